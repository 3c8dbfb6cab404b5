"""The scene's live values, as expressions.

They come through drivers on a group's outputs. Drivers hold no claim on what they read, so a hole
can be deleted like any object: its values then read 0, which the optics takes for no hole.
"""

from collections.abc import Collection, Mapping
from typing import cast

import bpy
from bpy.types import ID, NodeTree, Object
from bpy.utils import escape_identifier

from ...expr import Expr, Scalar, Vector, constant, group
from ...expr.blender import node
from ...expr.functions import cross, dot, maximum, vector
from ...expr.nodes import GROUP_NODES
from ...optics.hole import Hole, Settings, Style, place
from ...parameters import KEYABLE
from ..blender.blocks import groups_in, new_tree, role_of
from ..blender.drivers import (
    VIEW_LAYER,
    AnyOf,
    Source,
    blocks_read_by,
    context_targets,
    drive,
    drive_by_any,
)
from .holes import instancers_of, scenes_of

_VALUES, _INSTANCE = "values", "instance"
_COLUMNS = ("X Axis", "Y Axis", "Z Axis", "Centre")


def driven_group(
    title: str,
    sources: Mapping[str, Source | AnyOf | list[Source]],
    tree_type: str = "ShaderNodeTree",
    role: str = "group",
) -> dict[str, Expr]:
    """An expression for each source. A list of three makes a vector."""
    tree = new_tree(title, tree_type, role)
    for name, source in sources.items():
        socket_type = "NodeSocketVector" if isinstance(source, list) else "NodeSocketFloat"
        tree.interface.new_socket(name, in_out="OUTPUT", socket_type=socket_type)
    sockets = tree.nodes.new("NodeGroupOutput").inputs
    placed = node(GROUP_NODES[tree_type], node_tree=tree, label=title)
    values = {}
    for position, (name, source) in enumerate(sources.items()):
        if isinstance(source, list):
            for axis, part in enumerate(source):
                drive(sockets[position], "default_value", part, axis)
            values[name] = placed.vector(position)
        elif isinstance(source, AnyOf):
            drive_by_any(sockets[position], "default_value", source.sources)
            values[name] = placed.scalar(position)
        else:
            drive(sockets[position], "default_value", source)
            values[name] = placed.scalar(position)
    return values


def live_hole(
    hole: Object, style: Style, tree_type: str = "ShaderNodeTree", names: Collection[str] = KEYABLE
) -> Hole:
    """Parameters that are not in `names` take their defaults."""
    sources = _placing(hole)
    sources |= {name: Source(hole, f'["{name}"]', KEYABLE[name].if_absent) for name in names}
    live = driven_group("Keyed Values", sources, tree_type, _VALUES)
    raw = Settings(**{name: live.get(name, constant(one.default)) for name, one in KEYABLE.items()})
    columns, hidden = tuple(live[title] for title in _COLUMNS), _is_hidden(live, tree_type)
    if instancers := _instancers(hole):
        hidden = live["Hidden"]
    for instancer in reversed(instancers):
        columns, is_hidden = _as_instanced(columns, instancer, tree_type)
        hidden = maximum(hidden, is_hidden)
    # One group round both spares each tree that uses the hole a link for every value.
    frame, settings = group("Live Hole")(lambda: place(columns, raw, hidden))()
    return Hole(frame, settings, style)


def to_object(hole: Object, point: Vector) -> Vector:
    """Geometry Nodes: a point of the scene in the hole's own mesh, wherever that is instanced."""
    for instancer in _instancers(hole):
        # An Object Info node would also ask for its geometry, which holds the hole's: a cycle.
        live = driven_group("Instance", _matrix(instancer) | _offset(instancer), "GeometryNodeTree")
        x, y, z, centre = (live[title] for title in _COLUMNS)
        parts = (dot(cross(*pair), point - centre) for pair in ((y, z), (z, x), (x, y)))
        point = vector(*parts) / dot(cross(x, y), z) + live["Offset"]
    own = node("GeometryNodeObjectInfo", {0: node("GeometryNodeSelfObject").opaque()})
    inverse = node("FunctionNodeInvertMatrix", {0: own.opaque("Transform")}).opaque()
    return node("FunctionNodeTransformPoint", {0: point, 1: inverse}).vector()


def _instancers(hole: Object) -> tuple[Object, ...]:
    return next((instancers_of(scene, hole) for scene in scenes_of(hole)), ())


def live_transform(thing: Object, hole: Object, tree_type: str) -> tuple[Vector, ...]:
    """The columns of an object's matrix. One that is instanced with the hole moves with it."""
    columns, member = tuple(driven_group("Transform", _matrix(thing), tree_type).values()), thing
    for instancer in reversed(_instancers(hole)):
        if member in instancer.instance_collection.all_objects.values():
            (columns, _), member = _as_instanced(columns, instancer, tree_type), instancer
    return columns


def _matrix(thing: Object) -> dict[str, list[Source]]:
    return {
        title: [Source(thing, f"matrix_world[{column}][{row}]") for row in range(3)]
        for column, title in enumerate(_COLUMNS)
    }


def _placing(thing: Object) -> dict[str, Source | list[Source]]:
    sources = dict[str, Source | list[Source]](_matrix(thing))
    sources["Hidden"] = Source(thing, "hide_render")
    sources["In Scene"] = Source(None, _by_name(thing), -1)
    sources["In Layer"] = Source(VIEW_LAYER, _by_name(thing), -1)
    return sources


def _is_hidden(live: Mapping[str, Scalar], tree_type: str) -> Scalar:
    """A layer lacks what it excludes or its collections hide. A stale name is in neither list."""
    if tree_type == "CompositorNodeTree":  # whose drivers find no object in the layer
        return live["Hidden"]
    return maximum(live["Hidden"], (live["In Scene"] > -0.5) * (live["In Layer"] < -0.5))


def _offset(instancer: Object) -> dict[str, list[Source]]:
    kit = instancer.instance_collection
    return {"Offset": [Source(kit, f"instance_offset[{axis}]") for axis in range(3)]}


def _as_instanced(
    columns: tuple[Vector, ...], instancer: Object, tree_type: str
) -> tuple[tuple[Vector, ...], Scalar]:
    live = driven_group("Instance", _placing(instancer) | _offset(instancer), tree_type, _INSTANCE)
    x, y, z, centre = (live[title] for title in _COLUMNS)
    *axes, own = (
        x * one.x + y * one.y + z * one.z for one in (*columns[:3], columns[3] - live["Offset"])
    )
    return (*axes, own + centre), _is_hidden(live, tree_type)


def follow_names() -> None:
    """Points the drivers that find a hole by name at the name that it has now."""
    for tree in bpy.data.node_groups:
        if role_of(tree) in (_VALUES, _INSTANCE) and tree.is_editable:
            hole = next(blocks_read_by(tree), None)
            if hole is None:
                continue
            for target in context_targets(tree):
                if target.data_path.startswith("objects[") and target.data_path != _by_name(hole):
                    target.data_path = _by_name(hole)


def _by_name(hole: ID) -> str:
    return f'objects["{escape_identifier(hole.name)}"].pass_index'


def holes_read_by(tree: NodeTree) -> set[Object | None]:
    """With None if one has been deleted."""
    return _read_by(_VALUES, tree)


def instancers_read_by(*trees: NodeTree) -> set[Object | None]:
    is_any = any(role_of(tree) == _INSTANCE for tree in bpy.data.node_groups)
    return _read_by(_INSTANCE, *trees) if is_any else set()


def _read_by(role: str, *trees: NodeTree) -> set[Object | None]:
    groups = [one for one in groups_in(*trees) if role_of(one) == role]
    return {cast(Object | None, next(blocks_read_by(one), None)) for one in groups}
