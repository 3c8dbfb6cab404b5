"""Finds the objects that a ray may go through: glass, cut-outs and volumes."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Collection, Material, NodeTree, Object, Scene
from mathutils import Vector

from ..blender.blocks import role_of
from ..blender.drivers import is_animated
from ..model.holes import holes_in, is_hole
from .material_flags import FlagsOf

_OF_GEOMETRY = ("MATERIAL", "OBJECT", "COLLECTION")
_SOCKETS = tuple(f"NodeSocket{kind.title()}" for kind in _OF_GEOMETRY)


@dataclass
class ObjectLists:
    """By how Geometry Nodes can find the boxes of their transmissive parts."""

    whole: set[Object] = field(default_factory=set)
    mixed: set[Object] = field(default_factory=set)  # of which only the faces in `materials` count
    materials: set[Material] = field(default_factory=set)
    # With how far they reach, since Geometry Nodes see no copies on vertices, faces or particles.
    scatterers: dict[Object, float] = field(default_factory=dict)

    @property
    def objects(self) -> set[Object]:
        return self.whole | self.mixed | self.scatterers.keys()


@dataclass
class Transmissive:
    surfaces: ObjectLists = field(default_factory=ObjectLists)
    volumes: ObjectLists = field(default_factory=ObjectLists)
    has_glass: bool = False
    box_count: float = 0  # infinite if instances may add any number
    cyclic: list[Object] = field(default_factory=list)  # left out, since they read the shells


class _Contents(NamedTuple):
    """Of all that an object may render."""

    surfaces: set[Material]
    volumes: set[Material]
    has_volume_object: bool
    hides_materials: bool  # from a Material Selection node
    reads_host: bool


def transmissive_in(scenes: Iterable[Scene], host: Object, flags_of: FlagsOf) -> Transmissive:
    """`host` is the object that holds the shells."""
    scenes, found, parts_of = list(scenes), Transmissive(), cache(_parts_of)
    gases = {hole.bh_lensing.gas_object for scene in scenes for hole in holes_in(scene)}

    @cache  # the many instances of one collection share a walk
    def contents_of(parts: frozenset[ID | None]) -> _Contents:
        blocks, waiting = set[ID](), list(parts)
        while waiting:
            block = waiting.pop()
            if block is not None and block not in blocks and block not in gases:
                blocks.add(block)
                waiting += parts_of(block)
        things = [one for one in blocks if isinstance(one, Object)]
        flags = {one: flags_of(one) for one in blocks if isinstance(one, Material)}
        found.has_glass |= any(one.is_glass for one in flags.values())
        return _Contents(
            surfaces={one for one, its in flags.items() if its.is_transmissive and not its.is_fog},
            volumes={one for one, its in flags.items() if its.is_fog},
            has_volume_object=any(one.type == "VOLUME" for one in things),
            hides_materials=any(map(_hides_materials, things)),
            reads_host=host in blocks,
        )

    for thing in _shown(scenes) - gases:
        inside = contents_of(frozenset([thing] if thing.type == "VOLUME" else parts_of(thing)))
        is_fog = bool(inside.volumes) or inside.has_volume_object
        if inside.reads_host and (is_fog or inside.surfaces):
            found.cyclic.append(thing)
        elif is_fog or inside.surfaces:
            _add(thing, inside, is_fog, found)
    return found


def _add(thing: Object, inside: _Contents, is_fog: bool, found: Transmissive) -> None:
    lists = found.volumes if is_fog else found.surfaces
    makes_instances = thing.instance_type == "COLLECTION" or any(_of_nodes(thing))
    if reaches := [reach for _, reach in _scattered(thing)]:
        lists.scatterers[thing] = _rounded_up(max(reaches))
    elif not makes_instances or inside.hides_materials or _hides_materials(thing):
        lists.whole.add(thing)
    else:
        lists.mixed.add(thing)
        found.volumes.materials |= inside.volumes
        if inside.surfaces:
            found.surfaces.mixed.add(thing)
            found.surfaces.materials |= inside.surfaces
    found.box_count += math.inf if makes_instances else 1


def _shown(scenes: list[Scene]) -> set[Object]:
    things = {thing for scene in scenes for layer in scene.view_layers for thing in layer.objects}
    things.update(*(one.background_set.objects for one in scenes if one.background_set))
    return {one for one in things if one and may_render(one)}


def may_render(thing: Object) -> bool:
    return not thing.hide_render or is_animated(thing, "hide_render")


def _hides_materials(thing: Object) -> bool:
    return any(slot.link == "OBJECT" for slot in thing.material_slots) or any(_scattered(thing))


def _parts_of(block: ID) -> list[ID | None]:
    """The materials, and the blocks with materials, that it may render. In doubt, it does."""
    if isinstance(block, Collection):
        return [one for one in block.all_objects if may_render(one)]
    if isinstance(block, NodeTree):
        sockets = (one for node in block.nodes for one in node.inputs if one.type in _OF_GEOMETRY)
        named = ("node_tree", *(kind.lower() for kind in _OF_GEOMETRY))
        held = (getattr(node, name, None) for node in block.nodes for name in named)
        return [*(one.default_value for one in sockets), *held]
    if not isinstance(block, Object) or is_hole(block) or role_of(block):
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
            middle = child.matrix_world @ Vector(np.mean(child.bound_box, axis=0))
            offset = (middle - thing.matrix_world.translation).length
            yield child, offset + child.dimensions.length / 2
    for kind in (system.settings for system in thing.particle_systems):
        kit = kind.instance_collection.all_objects if kind.instance_collection else ()
        copied = {"OBJECT": [kind.instance_object], "COLLECTION": kit}.get(kind.render_type, ())
        size = kind.particle_size * (kind.hair_length if kind.type == "HAIR" else 1)
        yield from ((one, one.dimensions.length * size) for one in copied if one)


def _rounded_up(margin: float) -> float:
    """To a power of two, so that a small edit changes no node."""
    return 2.0 ** math.ceil(math.log2(margin)) if margin > 0 else 0.0
