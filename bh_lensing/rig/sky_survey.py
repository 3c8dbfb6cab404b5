"""What the user's World is made of, and whether that has changed."""

import zlib
from typing import Any

from .blocks import groups_in
from .node_copy import describe, feeding, live_settings


def fingerprint(surface: Any, numbers: bool = False) -> str:
    """Changes with any edit that the copy does not follow by itself, or with any at all."""
    nodes = nodes_behind(surface)
    trees = {node.id_data for node in nodes}
    links = [
        (
            link.from_node.name,
            link.from_socket.identifier,
            link.to_node.name,
            link.to_socket.identifier,
        )
        for tree in trees
        for link in tree.links
        if link.to_node in nodes and not link.is_muted
    ]
    parts = [repr((one.name, one.bl_idname, *describe(one), *_choices(one))) for one in nodes]
    parts += [repr(_numbers(one)) for one in nodes if numbers]
    parts += map(repr, links + [link.from_socket.path_from_id() for link in surface.links])
    parts += [repr(_animation(tree)) for tree in trees]
    return f"{zlib.crc32(''.join(sorted(parts)).encode()):08x}"


def nodes_behind(surface: Any) -> set[Any]:
    """What feeds an input, inside groups too."""
    nodes = feeding(surface)
    groups = groups_in(*(one.node_tree for one in nodes if one.type == "GROUP"))
    return {*nodes, *(one for tree in groups for one in tree.nodes if one.type != "FRAME")}


def is_flat(surface: Any) -> bool:
    varying = ("TEX_", "NEW_GEOMETRY", "CAMERA", "SCRIPT")
    return not any(one.type.startswith(varying) for one in nodes_behind(surface))


def reads_the_window(surface: Any) -> bool:
    """Window coordinates are no direction, so what they place cannot be bent."""
    nodes = nodes_behind(surface)
    return any(one.type == "TEX_COORD" and one.outputs["Window"].is_linked for one in nodes)


def _animation(tree: Any) -> list[Any]:
    data = tree.animation_data
    if data is None:
        return []
    drivers = [(one.data_path, one.array_index, one.driver.expression) for one in data.drivers]
    return [*drivers, *([data.action.name, data.action_slot_handle] if data.action else [])]


def _choices(one: Any) -> list[Any]:
    return [socket.default_value for socket in one.inputs if socket.type in ("MENU", "STRING")]


def _numbers(one: Any) -> list[Any]:
    values: list[Any] = [
        getattr(socket, "default_value", 0) for socket in (*one.inputs, *one.outputs)
    ]
    values += [getattr(one, name) for name in live_settings(one)]
    return [tuple(value) if hasattr(value, "__len__") else value for value in values]
