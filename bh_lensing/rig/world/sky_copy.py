"""The user's World, as a group from a direction to a colour.

Nodes take no direction but the ray's own, so the sky is lensed in a copy. Its nodes keep their
names, so the original's action and drivers animate it too. Drivers could not simply read the
original: the World holds the copy, so that would be a dependency cycle.
"""

from collections.abc import Callable

import bpy
from bpy.types import Node, NodeSocket, NodeTree, Object

from ...expr import Expr, Kind, Vector, constant, variable
from ...expr.blender import node
from ...expr.functions import clamp, mix
from ...expr.nodes import TreeWriter
from ...expr.structure import Function
from ...optics.sky.sun import Sun, sun_disc
from ..blender import stored
from ..blender.animation_copy import follow_animation
from ..blender.blocks import claim, groups_in, new_tree, role_of
from ..blender.drivers import Channel, Source, drive
from ..blender.groups import library
from ..blender.node_copy import carries, copy_nodes, copy_numbers, feeding, twin_of

_ROLE = "sky"
_BLACK = (0.0, 0.0, 0.0, 1.0)
_DIRECTION = "Lensed Direction"
# What the outputs of these nodes are in a World, as a multiple of the ray's direction.
_BEARINGS = {
    "TEX_COORD": {"Generated": 1, "Object": 1, "Reflection": -1, "Normal": -1},
    "NEW_GEOMETRY": {"Position": 1, "Normal": -1, "True Normal": -1, "Incoming": -1},
}


def _formula(title: str, formula: Callable[..., Expr], **kinds: Kind) -> Function:
    inputs = tuple(variable(name, kind) for name, kind in kinds.items())
    return Function(title, inputs, (("Colour", formula(*inputs)),))


_GLOW = _formula("Background", Expr.__mul__, colour=Kind.VECTOR, strength=Kind.SCALAR)
_DARK = _formula("Muted", lambda: constant((0, 0, 0)))
_CLOSURES = {
    "BACKGROUND": _GLOW,
    "EMISSION": _GLOW,
    "ADD_SHADER": _formula("Add", Expr.__add__, a=Kind.VECTOR, b=Kind.VECTOR),
    "MIX_SHADER": _formula(
        "Mix",
        lambda at, a, b: mix(a, b, clamp(at)),
        factor=Kind.SCALAR,
        a=Kind.VECTOR,
        b=Kind.VECTOR,
    ),
}


def copy_sky(surface: NodeSocket) -> NodeTree:
    """A group that gives, for any direction, what feeds the input `surface`."""
    tree = new_tree("Own Sky", role=_ROLE)
    tree.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketShader")
    copies = copy_nodes(feeding(surface), tree)
    output = tree.nodes.new("NodeGroupOutput")
    output.location = surface.node.location_absolute
    for link in filter(carries, surface.links):
        tree.links.new(twin_of(link.from_socket, copies), output.inputs[0])
    _redirect(tree, {})
    _follow(surface.id_data, tree)
    return tree


def note_copy(group: NodeTree) -> None:
    """Spares `follow_world` a search through all the groups of the optics."""
    for tree in groups_in(group):
        if role_of(tree) == _ROLE and stored.ORIGINAL not in tree:
            group[stored.OWN_SKY] = tree


def follow_world(wrapper: Node) -> None:
    """Brings the numbers, keys and drivers of a wrapper's copy up to date. It adds no node."""
    for tree in groups_in(wrapper.node_tree and wrapper.node_tree.get(stored.OWN_SKY)):
        if role_of(tree) == _ROLE and tree.is_editable:
            _follow(tree.get(stored.ORIGINAL) or wrapper.id_data, tree)


def _follow(original: NodeTree, tree: NodeTree) -> None:
    copies = [copy for copy in tree.nodes if stored.ORIGINAL in copy]
    for copy in copies:
        if copy.name in original.nodes:
            copy_numbers(original.nodes[copy.name], copy)
    follow_animation(original, tree, copies)


def _redirect(tree: NodeTree, groups: dict[NodeTree, NodeTree]) -> None:
    """Rewrites copied nodes to read a direction input, and to pass colours for closures."""
    copies = list(tree.nodes)
    # Changing a socket's type drops its links.
    links = [
        (_address(link.from_socket), _address(link.to_socket))
        for link in filter(carries, tree.links)
    ]
    tree.links.clear()
    closures = [_address(one) for copy in copies for one in copy.inputs if one.type == "SHADER"]
    for item in list(tree.interface.items_tree):
        if getattr(item, "socket_type", "") == "NodeSocketShader":
            item.socket_type = "NodeSocketColor"
            tree.interface.items_tree[item.index].default_value = _BLACK
    tree.interface.new_socket(_DIRECTION, in_out="INPUT", socket_type="NodeSocketVector")
    writer = TreeWriter(tree, library({}))
    names = [copy.name for copy in copies]
    for copy in copies:
        if copy.type == "GROUP" and copy.node_tree:
            copy.node_tree = _copy_group(copy.node_tree, groups)
        elif copy.type in _CLOSURES:
            _replace_closure(copy, writer)
        else:
            _pass_colours(copy)
    for socket in filter(None, (_socket_at(tree, *address) for address in closures)):
        if socket.type == "RGBA" and socket.node.type != "REROUTE":
            socket.default_value = _BLACK
    for source, target in links:
        ends = _socket_at(tree, *source), _socket_at(tree, *target)
        if all(ends):
            tree.links.new(*ends)

    direction = tree.nodes.new("NodeGroupInput").outputs[_DIRECTION]
    for copy in (tree.nodes[name] for name in names):
        copy[stored.ORIGINAL] = True
        _aim(copy, direction, writer)


def _copy_group(group: NodeTree, groups: dict[NodeTree, NodeTree]) -> NodeTree:
    if group not in groups:
        groups[group] = tree = claim(group.copy(), _ROLE, f"BH Own {group.name}"[:60])
        tree.use_fake_user, tree[stored.ORIGINAL] = False, group
        tree.animation_data_clear()  # or to replace a node would delete the user's keys
        _redirect(tree, groups)
        _follow(group, tree)
    return groups[group]


def _pass_colours(copy: Node) -> None:
    """For zones, bundles and switches, whose sockets are of a type that the user chooses."""
    if getattr(copy, "data_type", "") == "SHADER":
        copy.data_type = "RGBA"
    for name in ("repeat_items", "bundle_items", "input_items", "output_items"):
        for item in getattr(copy, name, ()):
            if item.socket_type == "SHADER":
                item.socket_type = "RGBA"


def _replace_closure(closure: Node, writer: TreeWriter) -> None:
    # Muted, a Background gives nothing, where a group would pass its colour on.
    dark = closure.mute and _CLOSURES[closure.type] is _GLOW
    tree = writer.library.tree_of(_DARK if dark else _CLOSURES[closure.type])
    colour = writer.add("ShaderNodeGroup", node_tree=tree, location=closure.location_absolute)
    colour.mute = closure.mute and not dark
    name = closure.name
    writer.tree.nodes.remove(closure)
    colour.name = name


def _address(socket: NodeSocket) -> tuple[str, bool, int]:
    side = socket.node.outputs if socket.is_output else socket.node.inputs
    return socket.node.name, socket.is_output, list(side).index(socket)


def _socket_at(tree: NodeTree, name: str, is_output: bool, index: int) -> NodeSocket | None:
    side = tree.nodes[name].outputs if is_output else tree.nodes[name].inputs
    return side[index] if index < len(side) else None


def _aim(copy: Node, direction: NodeSocket, writer: TreeWriter) -> None:
    tree, ray = copy.id_data, writer.given(direction, Kind.VECTOR)
    if copy.type == "GROUP" and _DIRECTION in copy.inputs:
        tree.links.new(direction, copy.inputs[_DIRECTION])
    elif copy.type in _BEARINGS:
        for socket in copy.outputs:
            if socket.is_linked and (bearing := _bearing(copy, socket.name, ray)) is not None:
                (replacement,) = writer.write([bearing])
                if socket.name == "Object" and copy.object:
                    _follow_object(replacement.node, copy.object)
                for reader in [link.to_socket for link in socket.links]:
                    tree.links.new(replacement, reader)
    elif copy.type.startswith("TEX_") and copy.type not in ("TEX_IMAGE", "TEX_WHITE_NOISE"):
        if copy.type == "TEX_SKY" and copy.sun_disc and "SCATTERING" in copy.sky_type:
            _add_sun(copy, ray, writer)
        for socket in copy.inputs:
            if socket.name == "Vector" and not socket.is_linked:
                tree.links.new(direction, socket)


def _bearing(copy: Node, output: str, ray: Vector) -> Vector | None:
    if output == "Camera":
        spaces = {"convert_from": "WORLD", "convert_to": "CAMERA"}
        return node("ShaderNodeVectorTransform", {0: ray}, **spaces).vector()
    if output == "Object" and copy.object:
        return node("ShaderNodeMapping", {0: ray}, vector_type="TEXTURE").vector()
    factor = _BEARINGS.get(copy.type, {}).get(output)
    return None if factor is None else ray * factor


def _follow_object(mapping: Node, thing: Object) -> None:
    for socket, channel in zip(mapping.inputs[1:], ("LOC", "ROT", "SCALE"), strict=True):
        for index, axis in enumerate("XYZ"):
            drive(socket, "default_value", Channel(thing, f"{channel}_{axis}"), index)


def _add_sun(sky: Node, ray: Vector, writer: TreeWriter) -> None:
    """A Sky Texture takes a direction only with its sun off, so we draw that ourselves."""
    sky.sun_disc = False
    readers = [link.to_socket for link in sky.outputs[0].links]
    values = []
    for name in Sun._fields:
        socket = writer.add("ShaderNodeValue", label=name).outputs[0]
        drive(socket, "default_value", Source(writer.tree, sky.path_from_id(name)))
        values.append(writer.given(socket, Kind.SCALAR))
    sun = sun_disc(Sun(*values), ray, sky.sky_type)
    if bpy.app.version < (5, 3):
        # There EEVEE draws no sun. Only in Cycles is a ray that reaches the World endless.
        sun *= node("ShaderNodeLightPath").scalar("Ray Length") > 1e30
    (total,) = writer.write([writer.given(sky.outputs[0], Kind.VECTOR) + sun])
    for reader in readers:
        writer.tree.links.new(total, reader)
