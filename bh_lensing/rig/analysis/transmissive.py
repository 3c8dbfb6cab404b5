"""Finds the objects that a ray may go through, and sorts them into families that lie together."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Collection, Material, NodeTree, Object, Scene
from mathutils import Vector

from ..blender.drivers import is_animated
from ..model.holes import is_hole
from .material_flags import Finish

_TOGETHER = 0.25  # of their distance from the hole
_MOST_MEMBERS = 24
_SIDES = np.random.default_rng(0).normal(size=(200, 3))
_SIDES /= np.linalg.norm(_SIDES, axis=1, keepdims=True)
_OF_GEOMETRY = ("MATERIAL", "OBJECT", "COLLECTION")
_SOCKETS = tuple(f"NodeSocket{kind.title()}" for kind in _OF_GEOMETRY)


class Clear(NamedTuple):
    """Objects of one family that a ray may go through."""

    objects: tuple[Object, ...]
    is_fog: bool
    is_glass: bool
    margin: float  # by which the rest of it, and the copies that it scatters, may outreach them


class _Cluster(NamedTuple):
    middle: Vector
    reach: float
    members: list[Object]


def clear_families(
    scene: Scene, holes: list[Object], finish: Callable[[Material], Finish]
) -> list[Clear]:
    """The largest first."""
    gases, parts_of = {hole.bh_lensing.gas_object for hole in holes}, cache(_parts_of)

    def finishes(thing: Object) -> set[Finish]:
        is_whole = thing in gases or thing.type == "VOLUME"
        return finishes_behind(frozenset([thing] if is_whole else parts_of(thing)))

    @cache  # the many instances of one collection share a walk
    def finishes_behind(parts: frozenset[ID | None]) -> set[Finish]:
        found, blocks, waiting = set(), set(), list(parts)
        while waiting:
            block = waiting.pop()
            if block is None or block in blocks or block in gases:
                continue
            blocks.add(block)
            if isinstance(block, Material):
                found.add(finish(block))
            elif isinstance(block, Object) and block.type == "VOLUME":
                found.add(Finish(is_clear=True, is_fog=True))
            else:
                waiting += parts_of(block)
        return {one for one in found if one.is_clear}

    shown = dict.fromkeys(thing for layer in scene.view_layers for thing in layer.objects if thing)
    every = (*shown, *(scene.background_set.objects if scene.background_set else ()))
    clear = {one: found for one in filter(may_render, every) if (found := finishes(one))}
    families: dict[tuple[Object, bool], list[_Cluster]] = {}
    # Rounded, since equal things would otherwise change places as they turn.
    for thing in sorted(clear, key=lambda one: (-float(f"{one.dimensions.length:.3g}"), one.name)):
        is_fog = any(one.is_fog for one in clear[thing])
        _join(thing, families.setdefault((ancestor(thing), is_fog), []), holes[0])
    sorted_out = []
    for (root, is_fog), clusters in families.items():
        for members in (one.members for one in clusters):
            outermost, overhang = _outermost(members, root)
            is_glass = any(one.is_glass for thing in members for one in clear[thing])
            reach = max((reach for one in members for _, reach in _scattered(one)), default=0.0)
            sorted_out.append(Clear(outermost, is_fog, is_glass, _rounded_up(overhang + reach)))
    return sorted(sorted_out, key=lambda family: -family.objects[0].dimensions.length)


def ancestor(thing: Object) -> Object:
    """A hole's children are no family: they may lie on all sides of it."""
    return ancestor(thing.parent) if thing.parent and not is_hole(thing.parent) else thing


def _join(thing: Object, clusters: list[_Cluster], hole: Object) -> None:
    """One root may hold a whole set, and a single hull round that would take in the hole."""
    middle = _middle(thing)
    for one in clusters:
        if (middle - one.middle).length <= one.reach:
            return one.members.append(thing)
    reach = _TOGETHER * (middle - hole.matrix_world.translation).length
    clusters.append(_Cluster(middle, reach + thing.dimensions.length / 2, [thing]))


def _outermost(members: list[Object], root: Object) -> tuple[tuple[Object, ...], float]:
    """Those that stand for all, since each costs nodes; and how far the rest may overhang them."""
    if len(members) <= _MOST_MEMBERS:
        return tuple(members), 0.0
    boxes = np.array([one.bound_box for one in members])
    matrices = np.array([one.matrix_world for one in members])
    corners = np.einsum("nij,nkj->nki", matrices[:, :3, :3], boxes) + matrices[:, None, :3, 3]
    # The sides turn with the root, so that moving it changes no choice.
    sides = _SIDES @ np.array(root.matrix_world.to_quaternion().to_matrix()).T
    reaches, chosen = (corners @ sides.T).max(axis=1), {0}
    for _ in range(_MOST_MEMBERS):
        overhangs = reaches - reaches[list(chosen)].max(axis=0)
        chosen.add(int(overhangs.max(axis=1).argmax()))
    # Between the sides that were tried, it can be somewhat more.
    margin = overhangs.max() + 0.02 * (reaches.max(axis=0) - reaches.min(axis=0)).max()
    return tuple(members[index] for index in sorted(chosen)), margin


def _middle(thing: Object) -> Vector:
    return thing.matrix_world @ Vector(np.mean(thing.bound_box, axis=0))


def may_render(thing: Object) -> bool:
    return not thing.hide_render or is_animated(thing, "hide_render")


def _parts_of(block: ID) -> list[ID | None]:
    """The materials, and the blocks with materials, that it may render. In doubt, it does."""
    if isinstance(block, Collection):
        return [one for one in block.all_objects if may_render(one)]
    if isinstance(block, NodeTree):
        sockets = (one for node in block.nodes for one in node.inputs if one.type in _OF_GEOMETRY)
        named = ("node_tree", *(kind.lower() for kind in _OF_GEOMETRY))
        held = (getattr(node, name, None) for node in block.nodes for name in named)
        return [*(one.default_value for one in sockets), *held]
    if not isinstance(block, Object) or is_hole(block):
        return []
    kit = block.instance_collection if block.instance_type == "COLLECTION" else None
    copied = (one for one, _ in _scattered(block))
    return [*(slot.material for slot in block.material_slots), kit, *copied, *_of_nodes(block)]


def _of_nodes(thing: Object) -> Iterator[ID | None]:
    for modifier in thing.modifiers:
        if modifier.type == "NODES" and modifier.show_render and modifier.node_group:
            yield modifier.node_group
            for one in modifier.node_group.interface.items_tree:
                if getattr(one, "socket_type", "") in _SOCKETS and one.in_out == "INPUT":
                    yield getattr(modifier.properties.inputs, one.identifier).value


def _scattered(thing: Object) -> Iterator[tuple[Object, float]]:
    """What it copies on to its vertices, faces or particles, and how far each copy may reach."""
    if thing.instance_type in ("VERTS", "FACES"):
        for child in thing.children:
            offset = (_middle(child) - thing.matrix_world.translation).length
            yield child, offset + child.dimensions.length / 2
    for kind in (system.settings for system in thing.particle_systems):
        kit = kind.instance_collection.all_objects if kind.instance_collection else ()
        copied = {"OBJECT": [kind.instance_object], "COLLECTION": kit}.get(kind.render_type, ())
        size = kind.particle_size * (kind.hair_length if kind.type == "HAIR" else 1)
        yield from ((one, one.dimensions.length * size) for one in copied if one)


def _rounded_up(margin: float) -> float:
    """To a power of two, so that a small edit needs no build."""
    return 2.0 ** math.ceil(math.log2(margin)) if margin > 0 else 0.0
