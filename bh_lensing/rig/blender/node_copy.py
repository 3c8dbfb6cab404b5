"""Copies nodes from one tree to another, which Blender offers only through its editor."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, cast

import bpy
from bpy.types import Node, NodeLink, NodeSocket, NodeTree, bpy_struct

from .batch import for_each
from .blocks import groups_in, role_of

_COMMON = {one.identifier for one in bpy.types.Node.bl_rna.properties} - {"mute"}
_NUMERIC = ("VALUE", "INT", "BOOLEAN", "VECTOR", "RGBA")
_COSMETIC = {"rna_type", "select", "active_index", "active_item", "paired_output"}
_COSMETIC |= {"enum_definition"}  # a Menu Switch's name for itself
_COSMETIC |= {"frame_current", "is_valid"}  # Blender itself changes these


class _Setting(NamedTuple):
    identifier: str
    type: str
    is_readonly: bool


_settings_by_kind: dict[str, list[_Setting]] = {}


def carries(link: NodeLink) -> bool:
    return link.is_valid and not link.is_muted and not link.to_socket.is_unavailable


def feeding(socket: NodeSocket) -> list[Node]:
    """Every node that an input depends on."""
    sources: dict[Node, list[Node]] = {}
    for link in filter(carries, socket.id_data.links):
        sources.setdefault(link.to_node, []).append(link.from_node)
    for node in socket.id_data.nodes:
        if getattr(node, "paired_output", None):
            sources.setdefault(node.paired_output, []).append(node)
    found: dict[Node, None] = {}
    waiting = [link.from_node for link in filter(carries, socket.links)]
    while waiting:
        node = waiting.pop()
        if node not in found:
            found[node] = None
            waiting += sources.get(node, [])
    return list(found)


def nodes_behind(surface: NodeSocket) -> set[Node]:
    """What feeds an input, and all that its groups hold."""
    nodes = feeding(surface)
    groups = groups_in(*(one.node_tree for one in nodes if one.type == "GROUP"))
    return {*nodes, *(one for tree in groups for one in tree.nodes if one.type != "FRAME")}


def nodes_read(sockets: Iterable[NodeSocket]) -> set[Node]:
    """What feeds the inputs, inside groups too. A group's spare nodes are left out."""
    nodes = {node for socket in sockets for node in feeding(socket)}
    groups = {one.node_tree for one in nodes if one.type == "GROUP" and one.node_tree}
    return nodes.union(*map(nodes_read_in, groups))


def nodes_read_in(group: NodeTree) -> set[Node]:
    ends = (one for one in group.nodes if one.type == "GROUP_OUTPUT" and one.is_active_output)
    return nodes_read(socket for end in ends for socket in end.inputs)


def copy_nodes(nodes: list[Node], tree: NodeTree) -> dict[Node, Node]:
    """The copy of each node, with the links among them."""
    copies: dict[Node, Node] = {}
    twins: dict[NodeSocket, NodeSocket] = {}

    def place(node: Node) -> None:
        copy = copies[node] = tree.nodes.new(node.bl_idname)
        copy.name, copy.location, copy.label = node.name, node.location_absolute, node.label

    def set_up(node: Node) -> None:
        _copy_settings(node, copies[node])
        if getattr(node, "paired_output", None):
            copies[node].pair_with_output(copies[node.paired_output])

    def fill(node: Node) -> None:
        for socket, twin in zip(sockets_of(node), sockets_of(copies[node]), strict=True):
            twins[socket] = twin
            if _has_value(node, socket) and socket.default_value != "":
                twin.default_value = socket.default_value

    def join(link: NodeLink) -> None:
        if link.to_node in copies and link.from_node in copies and carries(link):
            tree.links.new(twins[link.from_socket], twins[link.to_socket])

    for step in (place, set_up, fill):
        for_each(tree, nodes, step)
    for_each(tree, nodes[0].id_data.links if nodes else (), join)
    return copies


def copy_numbers(node: Node, copy: Node) -> None:
    """Writes only what differs, since every write sets off a new render in the viewport."""
    for name in filter(lambda name: hasattr(copy, name), _live_settings(node)):
        value, twin = getattr(node, name), getattr(copy, name)
        if not isinstance(value, bpy.types.bpy_struct):
            if _plain(value) != _plain(twin):
                setattr(copy, name, value)
        elif list(describe(value)) != list(describe(twin)):
            _copy_settings(value, twin)
            copy.id_data.update_tag()
    for side, twins in ((node.inputs, copy.inputs), (node.outputs, copy.outputs)):
        for socket, twin in zip(side, twins, strict=False):
            if socket.type in _NUMERIC and twin.type in _NUMERIC and _has_value(node, socket):
                _copy_value(socket, twin)


def twin_of(socket: NodeSocket, copies: dict[Node, Node]) -> NodeSocket:
    return sockets_of(copies[socket.node])[sockets_of(socket.node).index(socket)]


def sockets_of(node: Node) -> list[NodeSocket]:
    return [*node.inputs, *node.outputs]


def describe(struct: bpy_struct) -> Iterator[object]:
    """Its settings. Of a node, those that `copy_numbers` follows are left out."""
    live = _live_settings(struct) if isinstance(struct, bpy.types.Node) else []
    for one in _settings(struct):
        shown = one.type in ("POINTER", "COLLECTION") or not one.is_readonly
        if shown and one.identifier not in live:
            yield _plain(getattr(struct, one.identifier))


def _plain(value: object) -> object:
    """In a form that can be compared and printed."""
    if isinstance(value, bpy.types.ID):
        return role_of(value) or value.name
    if isinstance(value, bpy.types.bpy_struct):
        return list(describe(value))
    if hasattr(value, "__len__") and not isinstance(value, str):
        return [_plain(item) for item in cast(Iterable[object], value)]
    return value


def _live_settings(node: Node) -> list[str]:
    """Numbers that are not sockets: a Sky Texture's sun, a ramp, a curve."""
    return [
        one.identifier
        for one in _settings(node)
        if one.type == ("POINTER" if one.is_readonly else "FLOAT")
        and not isinstance(getattr(node, one.identifier), bpy.types.ID | None)
    ]


def _has_value(node: Node, socket: NodeSocket) -> bool:
    return hasattr(socket, "default_value") and node.type != "REROUTE"


def _copy_value(socket: NodeSocket, twin: NodeSocket) -> None:
    new, old = _plain(socket.default_value), _plain(twin.default_value)
    if isinstance(new, list) and isinstance(old, list):
        new = (new + old[len(new) :])[: len(old)]  # a colour may have become a vector
    if type(new) is type(old) and new != old:
        twin.default_value = new


def _settings(struct: bpy_struct) -> list[_Setting]:
    if (kind := struct.rna_type.identifier) not in _settings_by_kind:
        skipped = _COSMETIC | (_COMMON if isinstance(struct, bpy.types.Node) else set())
        _settings_by_kind[kind] = [
            _Setting(one.identifier, one.type, one.is_readonly)
            for one in struct.bl_rna.properties
            if one.identifier not in skipped
        ]
    return _settings_by_kind[kind]


def _copy_settings(source: bpy_struct, target: bpy_struct) -> None:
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
    """Blender has a class for each kind of collection, and no base for their methods."""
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
