"""Finds the objects that a ray may go through, and sorts them into families that lie together."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Collection, Material, NodeTree, Object, Scene
from mathutils import Vector

from ..blender.drivers import is_animated
from .finishes import Finish
from .holes import is_hole

_TOGETHER = 0.25  # of their distance from the hole
_OF_GEOMETRY = ("MATERIAL", "OBJECT", "COLLECTION")
_SOCKETS = tuple(f"NodeSocket{kind.title()}" for kind in _OF_GEOMETRY)


class Clear(NamedTuple):
    """Objects of one family that a ray may go through."""

    objects: tuple[Object, ...]
    is_fog: bool
    is_glass: bool
    margin: float  # by which the copies that they scatter may outreach them


def clear_families(
    scene: Scene, holes: list[Object], finish: Callable[[Material], Finish]
) -> list[Clear]:
    """The largest first."""
    gases, parts_of = {hole.bh_lensing.gas_object for hole in holes}, cache(_parts_of)

    def finishes(thing: Object) -> set[Finish]:
        found, blocks, waiting = set(), set(), list[ID | None]([thing])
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
    clear = {one: found for one in filter(_may_render, every) if (found := finishes(one))}
    families: dict[tuple[Object, bool], list[list[Object]]] = {}
    for thing in sorted(clear, key=lambda one: -one.dimensions.length):
        is_fog = any(one.is_fog for one in clear[thing])
        _join(thing, families.setdefault((ancestor(thing), is_fog), []), holes[0])
    sorted_out = [
        Clear(
            tuple(members),
            is_fog,
            any(one.is_glass for thing in members for one in clear[thing]),
            max(map(_margin, members)),
        )
        for (_, is_fog), groups in families.items()
        for members in groups
    ]
    return sorted(sorted_out, key=lambda family: -family.objects[0].dimensions.length)


def ancestor(thing: Object) -> Object:
    """A hole's children are no family: they may lie on all sides of it."""
    return ancestor(thing.parent) if thing.parent and not is_hole(thing.parent) else thing


def _join(thing: Object, groups: list[list[Object]], hole: Object) -> None:
    """One root may hold a whole set, and a single hull round that would take in the hole."""
    for members in groups:
        first = _middle(members[0])
        reach = _TOGETHER * (first - hole.matrix_world.translation).length
        if (_middle(thing) - first).length <= reach + members[0].dimensions.length / 2:
            return members.append(thing)
    groups.append([thing])


def _middle(thing: Object) -> Vector:
    return thing.matrix_world @ Vector(np.mean(thing.bound_box, axis=0))


def _may_render(thing: Object) -> bool:
    return not thing.hide_render or is_animated(thing, "hide_render")


def _parts_of(block: ID) -> list[ID | None]:
    """The materials, and the blocks with materials, that it may render. In doubt, it does."""
    if isinstance(block, Collection):
        return [one for one in block.all_objects if _may_render(one)]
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


def _margin(thing: Object) -> float:
    """Rounded up to a power of two, so that a small edit needs no build."""
    reach = max((reach for _, reach in _scattered(thing)), default=0.0)
    return 2.0 ** math.ceil(math.log2(reach)) if reach > 0 else 0.0
