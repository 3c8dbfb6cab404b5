"""A hole's live values, as expressions.

They come through drivers, which hold no claim on what they read. So a hole can be deleted like any
object: its mass then reads 0, which the optics takes for no hole.
"""

from collections.abc import Collection
from typing import cast

import bpy
from bpy.types import ID, NodeTree, Object
from bpy.utils import escape_identifier

from ...expr import Scalar, Vector, constant
from ...expr.functions import maximum, vector
from ...optics.hole import Hole, Style, frame_of
from ...optics.settings import Settings
from ...parameters import KEYABLE
from ..blender.blocks import groups_in, role_of
from ..blender.drivers import VIEW_LAYER, Source, blocks_read_by, context_targets
from ..blender.live import formula, live_group, reading
from ..model.holes import instancers_of, is_local, number_of, scenes_of
from .cameras import launched_velocity

_VALUES, _INSTANCE = "values", "instance"


def live_hole(
    hole: Object, style: Style, tree_type: str = "ShaderNodeTree", names: Collection[str] = KEYABLE
) -> Hole:
    """Parameters that are not in `names` take their defaults."""
    usual = {name: constant(one.default) for name, one in KEYABLE.items()}
    moving = launched_velocity() if style.observer == "LAUNCHED" else {}
    values = {name: moving[name] if name in moving else keyed(hole, name) for name in names}
    settings = Settings(**usual | values)
    columns = _matrix(hole)
    instancers = placing_instancers(hole)
    hidden = reading(Source(hole, "hide_render")) if instancers else _is_hidden(hole, tree_type)
    for instancer in reversed(instancers):
        columns, is_hidden = _as_instanced(columns, instancer, tree_type)
        hidden = maximum(hidden, is_hidden)
    placing = columns, reading(_stored(hole, "mass")), hidden
    if tree_type == "ShaderNodeTree":  # where many trees share it, as one bundle
        return live_group("Keyed Values", Hole(frame_of(*placing), settings, style), role=_VALUES)
    placing, settings = live_group("Keyed Values", (placing, settings), tree_type, _VALUES)
    return Hole(frame_of(*placing), settings, style)


def keyed(hole: Object, name: str) -> Scalar:
    """Within its limits. To compare a NaN by size would stop the driver for good."""
    value, (low, high) = _stored(hole, name), KEYABLE[name].limits
    return formula(f"clamp(value, {low!r}, {high!r}) if value == value else {low!r}", value=value)


def _stored(hole: Object, name: str) -> Source:
    """With no add-on, a linked hole has only the properties that its own file holds."""
    fallback = KEYABLE[name].default if is_local(hole) else number_of(hole, name)
    return Source(hole, f'["{name}"]', fallback)


def placing_instancers(hole: Object) -> tuple[Object, ...]:
    """Those that the nodes follow: of its first scene."""
    return next((instancers_of(scene, hole) for scene in scenes_of(hole)), ())


def live_transform(thing: Object, hole: Object, tree_type: str) -> tuple[Vector, ...]:
    """The columns of an object's matrix. One that is instanced with the hole moves with it."""
    columns, member = live_group("Transform", _matrix(thing), tree_type), thing
    for instancer in reversed(placing_instancers(hole)):
        if member in instancer.instance_collection.all_objects.values():
            (columns, _), member = _as_instanced(columns, instancer, tree_type), instancer
    return columns


def _matrix(thing: Object) -> tuple[Vector, ...]:
    return tuple(_vector(thing, f"matrix_world[{column}]") for column in range(4))


def _vector(block: ID, path: str) -> Vector:
    return vector(*(reading(Source(block, f"{path}[{axis}]")) for axis in range(3)))


def _is_hidden(thing: Object, tree_type: str) -> Scalar:
    """A layer lacks what it excludes or its collections hide. A stale name is in neither list."""
    hidden = Source(thing, "hide_render")
    if tree_type == "CompositorNodeTree":  # whose drivers find no object in the layer
        return reading(hidden)
    in_scene, in_layer = (Source(where, _by_name(thing), -1) for where in (None, VIEW_LAYER))
    is_left_out = "hidden != 0 or (in_scene >= 0 and in_layer < 0)"
    return formula(is_left_out, hidden=hidden, in_scene=in_scene, in_layer=in_layer)


def _offset(instancer: Object) -> Vector:
    return _vector(instancer.instance_collection, "instance_offset")


def _as_instanced(
    columns: tuple[Vector, ...], instancer: Object, tree_type: str
) -> tuple[tuple[Vector, ...], Scalar]:
    placing = _matrix(instancer), _offset(instancer), _is_hidden(instancer, tree_type)
    (x, y, z, centre), offset, is_hidden = live_group("Instance", placing, tree_type, _INSTANCE)
    *axes, own = (x * one.x + y * one.y + z * one.z for one in (*columns[:3], columns[3] - offset))
    return (*axes, own + centre), is_hidden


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
