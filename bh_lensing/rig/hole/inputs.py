"""The scene's live values, as expressions.

They come through drivers on a group's outputs. Drivers hold no claim on what they read, so a hole
can be deleted like any object: its values then read 0, which the optics takes for no hole.
"""

from collections.abc import Collection, Mapping
from typing import cast

import bpy
from bpy.types import ID, NodeTree, Object
from bpy.utils import escape_identifier

from ...expr import Expr, constant
from ...expr.blender import node
from ...expr.functions import maximum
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

_VALUES = "values"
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
    sources: dict[str, Source | list[Source]] = {
        title: [Source(hole, f"matrix_world[{column}][{row}]") for row in range(3)]
        for column, title in enumerate(_COLUMNS)
    }
    sources["Hidden"] = Source(hole, "hide_render")
    # A layer lacks what it excludes or its collections hide. A stale name is in neither list.
    by_name = _by_name(hole)
    sources |= {"In Scene": Source(None, by_name, -1), "In Layer": Source(VIEW_LAYER, by_name, -1)}
    sources |= {name: Source(hole, f'["{name}"]', KEYABLE[name].if_absent) for name in names}
    live = driven_group("Keyed Values", sources, tree_type, _VALUES)
    raw = Settings(**{name: live.get(name, constant(one.default)) for name, one in KEYABLE.items()})
    hidden = maximum(live["Hidden"], (live["In Scene"] > -0.5) * (live["In Layer"] < -0.5))
    frame, settings = place(tuple(live[title] for title in _COLUMNS), raw, hidden)
    return Hole(frame, settings, style)


def follow_names() -> None:
    """Points the drivers that find a hole by name at the name that it has now."""
    for tree in bpy.data.node_groups:
        if role_of(tree) == _VALUES and tree.is_editable:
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
    groups = [group for group in groups_in(tree) if role_of(group) == _VALUES]
    return {cast(Object | None, next(blocks_read_by(group), None)) for group in groups}
