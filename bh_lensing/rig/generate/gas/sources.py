"""A hole's own gas, as the optics and a build see it."""

from bpy.types import NodeTree, Object

from ....expr import Scalar, constant
from ....expr.functions import cross, dot, length, maximum, sqrt
from ....expr.textures import users_group
from ....optics.hole import Frame, Hole
from ....optics.own import Box, NodeGas, Source, VolumeGas
from ...blender import stored
from ...live.inputs import live_transform
from . import shader
from .atlas import BOX
from .volume import baked_of


def nodes_of(hole: Object) -> NodeTree | None:
    """If it can be drawn."""
    tree = hole.bh_lensing.gas_nodes
    return tree if tree and not shader.fault_of(tree) else None


def has_own_gas(hole: Object) -> bool:
    return bool(nodes_of(hole) or baked_of(hole))


def named_groups(hole: Object, index: int) -> dict[str, NodeTree | None]:
    return {f"gas nodes {index}": nodes_of(hole), f"gas volume {index}": baked_of(hole)}


def signature(hole: Object) -> list[tuple[str, list[object]]]:
    """Empty for a hole that has none."""
    nodes, baked, thing = nodes_of(hole), baked_of(hole), hole.bh_lensing.gas_object
    told = [("nodes", shader.other_inputs(nodes))] if nodes else []
    return told + ([("volume", [_is_per_scene_unit(thing)])] if baked else [])


def live_sources(hole: Object, index: int, frame: Frame) -> tuple[Source, ...]:
    (nodes_name, nodes), (volume_name, baked) = named_groups(hole, index).items()
    sources: list[Source] = [NodeGas(nodes_name, frame.present)] if nodes else []
    if baked:
        sources.append(_live_volume(hole, volume_name, baked, frame))
    return tuple(sources)


def _live_volume(hole: Object, name: str, baked: NodeTree, frame: Frame) -> VolumeGas:
    thing = hole.bh_lensing.gas_object
    x, y, z, origin = live_transform(thing, hole, "ShaderNodeTree")
    own = map(users_group(name, {}).vector, BOX)
    centre, *edges = (x * one.x + y * one.y + z * one.z for one in own)
    edges = [frame.local_direction(edge) * (1 / frame.unit) for edge in edges]
    # An empty frame has a box of no size, and so has a volume that has been deleted.
    shown = (abs(dot(cross(edges[0], edges[1]), edges[2])) > 1e-20) * frame.present
    scale = constant(1) if _is_per_scene_unit(thing) else abs(dot(cross(x, y), z)) ** (1 / 3)
    hottest = baked[stored.HOTTEST]
    return VolumeGas(
        group=name,
        shown=shown,
        box=Box.of(frame.local_point(origin + centre), *edges),
        per_density=frame.unit / maximum(scale, 1e-20),
        hottest=None if hottest < 0 else hottest,
    )


def reach_of(hole: Object, live: Hole) -> Scalar:
    """For Geometry Nodes: a radius in M that holds all of it, on any frame."""
    reach = live.settings.disk_outer * bool(nodes_of(hole))
    if baked := baked_of(hole):
        *axes, origin = live_transform(hole.bh_lensing.gas_object, hole, "GeometryNodeTree")
        extents = zip(axes, baked[stored.EXTENT], strict=True)
        size = sqrt(sum(((length(axis) * extent) ** 2 for axis, extent in extents), constant(0)))
        reach = maximum(reach, length(live.frame.local_point(origin)) + size / live.frame.unit)
    return reach


def _is_per_scene_unit(thing: Object) -> bool:
    """As Cycles has it: unless it is told otherwise, a volume looks the same at any scale."""
    return thing.type == "VOLUME" and thing.data.render.space == "WORLD"
