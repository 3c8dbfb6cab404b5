"""Copies nodes from one tree to another, which Blender offers only through its editor."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from .blocks import role_of

_COMMON = {one.identifier for one in bpy.types.Node.bl_rna.properties} - {"mute"}
_NUMERIC = ("VALUE", "INT", "BOOLEAN", "VECTOR", "RGBA")
_COSMETIC = {"rna_type", "select", "active_index", "active_item", "paired_output", "frame_current"}


def feeding(socket: Any) -> list[Any]:
    """Every node that an input depends on."""
    sources: dict[Any, list[Any]] = {}
    for link in socket.id_data.links:
        sources.setdefault(link.to_node, []).append(link.from_node)
    for node in socket.id_data.nodes:
        if getattr(node, "paired_output", None):
            sources.setdefault(node.paired_output, []).append(node)
    found: list[Any] = []
    waiting = [link.from_node for link in socket.links]
    while waiting:
        node = waiting.pop()
        if node not in found:
            found.append(node)
            waiting += sources.get(node, [])
    return found


def copy_nodes(nodes: list[Any], tree: Any) -> dict[Any, Any]:
    """The copy of each node, with the links among them."""
    copies = {}
    for node in nodes:
        copies[node] = tree.nodes.new(node.bl_idname)
        copies[node].name = node.name
    for node, copy in copies.items():
        copy.location, copy.label = node.location_absolute, node.label
        _copy_settings(node, copy)
        if getattr(node, "paired_output", None):
            copy.pair_with_output(copies[node.paired_output])
    for node, copy in copies.items():
        for socket, twin in zip(sockets_of(node), sockets_of(copy), strict=True):
            if _has_value(socket) and _has_value(twin):
                twin.default_value = socket.default_value
    for link in nodes[0].id_data.links if nodes else ():
        if link.to_node in copies and link.from_node in copies and not link.is_muted:
            tree.links.new(twin_of(link.from_socket, copies), twin_of(link.to_socket, copies))
    return copies


def copy_numbers(node: Any, copy: Any) -> None:
    """Writes only what differs, since every write sets off a new render in the viewport."""
    pairs = [(node, copy, name) for name in live_settings(node) if hasattr(copy, name)]
    sockets = [
        *zip(node.inputs, copy.inputs, strict=False),
        *zip(node.outputs, copy.outputs, strict=False),
    ]
    pairs += [
        (a, b, "default_value") for a, b in sockets if a.type in _NUMERIC and b.type in _NUMERIC
    ]
    for source, target, name in pairs:
        new, old = np.ravel(getattr(source, name)), np.ravel(getattr(target, name))
        new = new[: len(old)]
        if len(new) == len(old) and (new != old).any():
            setattr(target, name, new.tolist() if len(new) > 1 else new.item())


def copy_animation(source: Any, tree: Any) -> None:
    """The action is shared, so that later edits to its keys reach both trees."""
    if source.animation_data:
        data = tree.animation_data_create()
        data.action = source.animation_data.action
        if data.action:
            data.action_slot = source.animation_data.action_slot
        paths = tuple(node.path_from_id() for node in tree.nodes)
        for curve in source.animation_data.drivers:
            if curve.data_path.startswith(paths):
                data.drivers.from_existing(src_driver=curve)


def twin_of(socket: Any, copies: dict[Any, Any]) -> Any:
    return sockets_of(copies[socket.node])[sockets_of(socket.node).index(socket)]


def sockets_of(node: Any) -> list[Any]:
    return [*node.inputs, *node.outputs]


def describe(struct: Any) -> Iterator[Any]:
    """A node's settings, apart from its sockets' values."""
    for one in _settings(struct):
        value = getattr(struct, one.identifier)
        if isinstance(value, bpy.types.ID):
            yield role_of(value) or value.name
        elif one.type == "POINTER" and value is not None:
            yield from describe(value)
        elif one.type == "COLLECTION":
            yield [list(describe(item)) for item in value]
        elif not one.is_readonly and not is_live(struct, one):
            yield tuple(value) if getattr(one, "is_array", False) else value


def live_settings(node: Any) -> list[str]:
    """Numbers that are not sockets, yet can be keyed: a Sky Texture's sun, say."""
    return [one.identifier for one in _settings(node) if is_live(node, one)]


def is_live(struct: Any, setting: Any) -> bool:
    keyable = setting.type == "FLOAT" and setting.is_animatable and not setting.is_readonly
    return keyable and isinstance(struct, bpy.types.Node)


def _has_value(socket: Any) -> bool:
    return getattr(socket, "default_value", "") != "" and not isinstance(
        socket.node, bpy.types.NodeReroute
    )


def _settings(struct: Any) -> list[Any]:
    skipped = _COSMETIC | (_COMMON if isinstance(struct, bpy.types.Node) else set())
    return [one for one in struct.bl_rna.properties if one.identifier not in skipped]


def _copy_settings(source: Any, target: Any) -> None:
    for one in _settings(source):
        name, value = one.identifier, getattr(source, one.identifier)
        if one.type == "COLLECTION":
            _copy_items(value, getattr(target, name))
        elif one.type == "POINTER" and one.is_readonly:
            if value is not None and not isinstance(value, bpy.types.ID | bpy.types.Node):
                _copy_settings(value, getattr(target, name))
        elif not target.is_property_readonly(name) and value != getattr(target, name):
            setattr(target, name, value)
    if isinstance(target, bpy.types.CurveMapping):
        target.update()


def _copy_items(items: Any, twins: Any) -> None:
    if hasattr(twins, "clear"):  # the sockets of a zone, a bundle or a menu
        twins.clear()
        for item in items:
            kind = [item.socket_type] if hasattr(item, "socket_type") else []
            twins.new(*kind, *([item.name] if hasattr(item, "name") else []))
        return
    # Stops and points sort themselves, so they are added and set from the right.
    while len(twins) > len(items):
        twins.remove(twins[-1])
    while len(twins) < len(items):
        twins.new(*((0.0,) if hasattr(items[0], "position") else (0.0, 0.0)))
    for twin in list(twins)[:-1] if items and hasattr(items[0], "position") else ():
        twin.position = 0.0
    for index in reversed(range(len(items))):
        _copy_settings(items[index], twins[index])
