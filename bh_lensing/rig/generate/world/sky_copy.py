"""The user's World, as a group from a direction to a colour.

Nodes take no direction but the ray's own, so the sky is lensed in a copy. Its nodes keep their
names, so the original's action and drivers animate it too. Drivers could not simply read the
original: the World holds the copy, so that would be a dependency cycle.
"""

import operator
from collections.abc import Callable, Mapping
from typing import NamedTuple, cast

import bpy
from bpy.types import Node, NodeSocket, NodeTree, Object

from ....expr import Expr, Kind, Vector, constant, variable
from ....expr.blender import choose_per_frame, node, unrolls_loops
from ....expr.functions import clamp, mix
from ....expr.nodes import TreeWriter
from ....expr.structure import Function
from ....optics.colour import Palette
from ....optics.sky.sun import Sun, sun_disc
from ...blender import stored
from ...blender.animation_copy import follow_animation
from ...blender.batch import for_each
from ...blender.blocks import claim, groups_in, new_tree, role_of
from ...blender.drivers import Channel, drive
from ...blender.groups import library
from ...blender.node_copy import carries, copy_nodes, copy_numbers, feeding, twin_of
from ...blender.working_space import from_rec709
from .sun_values import follow_sun, new_sun_values

_ROLE = "sky"
_BLACK = (0.0, 0.0, 0.0, 1.0)
_DIRECTION = "Lensed Direction"
# What the outputs of these nodes are in a World, as a multiple of the ray's direction.
_AIMED = {
    "TEX_COORD": {"Generated": 1, "Object": 1, "Reflection": -1, "Normal": -1},
    "NEW_GEOMETRY": {"Position": 1, "Normal": -1, "True Normal": -1, "Incoming": -1},
}


class _Address(NamedTuple):
    """Finds a socket again once its node has been replaced."""

    node: str
    is_output: bool
    place: int


def _formula(title: str, formula: Callable[..., Expr], **kinds: Kind) -> Function:
    inputs = tuple(variable(name, kind) for name, kind in kinds.items())
    return Function(title, inputs, (("Colour", formula(*inputs)),))


_GLOW = _formula("Background", operator.mul, colour=Kind.VECTOR, strength=Kind.SCALAR)
_DARK = _formula("Muted", lambda: constant((0, 0, 0)))
_CLOSURES = {
    "BACKGROUND": _GLOW,
    "EMISSION": _GLOW,
    "ADD_SHADER": _formula("Add", operator.add, a=Kind.VECTOR, b=Kind.VECTOR),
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


def renew_copy(group: NodeTree, surface: NodeSocket) -> None:
    """Gives all that read the group's copy of the sky a new one."""
    group[stored.OWN_SKY].user_remap(copy_sky(surface))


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
    for sun in tree.nodes:
        sky = original.nodes.get(sun[stored.SUN_OF]) if stored.SUN_OF in sun else None
        if sky and sky.type == "TEX_SKY" and sun.node_tree:
            follow_sun(sky, sun.node_tree)


def _redirect(tree: NodeTree, groups: dict[NodeTree, NodeTree]) -> None:
    """Rewrites copied nodes to read a direction input, and to pass colours for closures."""
    copies = list(tree.nodes)
    names = [copy.name for copy in copies]
    # Changing a socket's type drops its links.
    links = [
        (_address(link.from_node, link.from_socket), _address(link.to_node, link.to_socket))
        for link in filter(carries, tree.links)
    ]
    tree.links.clear()
    closures = [
        _address(copy, one) for copy in copies for one in copy.inputs if one.type == "SHADER"
    ]
    for item in list(tree.interface.items_tree):
        if getattr(item, "socket_type", "") == "NodeSocketShader":
            item.socket_type = "NodeSocketColor"
            tree.interface.items_tree[item.index].default_value = _BLACK
    tree.interface.new_socket(_DIRECTION, in_out="INPUT", socket_type="NodeSocketVector")
    writer = TreeWriter(tree, library({}))
    # Other trees cannot be built in the middle of a batch.
    inner = {copy: _group_for(copy, writer, groups) for copy in copies}
    for_each(tree, copies, lambda copy: _convert(copy, inner[copy], writer))
    nodes = dict(tree.nodes.items())

    def blacken(address: _Address) -> None:
        socket = _socket_at(nodes, address)
        if socket and socket.type == "RGBA" and nodes[address.node].type != "REROUTE":
            socket.default_value = _BLACK

    def join(addresses: tuple[_Address, _Address]) -> None:
        source, target = (_socket_at(nodes, address) for address in addresses)
        if source and target:
            tree.links.new(source, target)

    for_each(tree, closures, blacken)
    for_each(tree, links, join)

    direction = tree.nodes.new("NodeGroupInput").outputs[_DIRECTION]
    copies = [nodes[name] for name in names]
    for copy in copies:
        copy[stored.ORIGINAL] = True
        if copy.type == "TEX_SKY" and copy.sun_disc and "SCATTERING" in copy.sky_type:
            _add_sun(copy, writer.given(direction, Kind.VECTOR), writer)
    readers: dict[NodeSocket, list[NodeSocket]] = {}
    for link in tree.links:
        readers.setdefault(link.from_socket, []).append(link.to_socket)
    for_each(tree, copies, lambda copy: _aim(copy, direction, readers, writer))


def _group_for(copy: Node, writer: TreeWriter, groups: dict[NodeTree, NodeTree]) -> NodeTree | None:
    """What stands for a group of the user's, or for a closure."""
    if copy.type == "GROUP" and copy.node_tree:
        return _copy_group(copy.node_tree, groups)
    if copy.type in _CLOSURES:
        return writer.library.tree_of(_DARK if _is_dark(copy) else _CLOSURES[copy.type])
    return None


def _is_dark(closure: Node) -> bool:
    """Muted, a Background gives nothing, where a group would pass its colour on."""
    return closure.mute and _CLOSURES[closure.type] is _GLOW


def _convert(copy: Node, group: NodeTree | None, writer: TreeWriter) -> None:
    if group is None:
        _pass_colours(copy)
    elif copy.type == "GROUP":
        copy.node_tree = group
    else:
        colour = writer.add("ShaderNodeGroup", node_tree=group, location=copy.location_absolute)
        colour.mute, name = copy.mute and not _is_dark(copy), copy.name
        writer.tree.nodes.remove(copy)
        colour.name = name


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


def _address(owner: Node, socket: NodeSocket) -> _Address:
    side = owner.outputs if socket.is_output else owner.inputs
    return _Address(owner.name, socket.is_output, list(side).index(socket))


def _socket_at(nodes: Mapping[str, Node], address: _Address) -> NodeSocket | None:
    side = nodes[address.node].outputs if address.is_output else nodes[address.node].inputs
    return side[address.place] if address.place < len(side) else None


def _aim(
    copy: Node,
    direction: NodeSocket,
    readers: Mapping[NodeSocket, list[NodeSocket]],
    writer: TreeWriter,
) -> None:
    tree, ray = copy.id_data, writer.given(direction, Kind.VECTOR)
    if copy.type == "GROUP" and _DIRECTION in copy.inputs:
        tree.links.new(direction, copy.inputs[_DIRECTION])
    elif copy.type in _AIMED:
        for socket in filter(readers.get, copy.outputs):
            if (aimed := _aimed(copy, socket.name, ray)) is not None:
                (replacement,) = cast(list[NodeSocket], writer.write([aimed]))
                if socket.name == "Object" and copy.object:
                    _follow_object(replacement.node, copy.object)
                for reader in readers[socket]:
                    tree.links.new(replacement, reader)
    elif copy.type.startswith("TEX_") and copy.type not in ("TEX_IMAGE", "TEX_WHITE_NOISE"):
        for socket in copy.inputs:
            if socket.name == "Vector" and not socket.is_linked:
                tree.links.new(direction, socket)


def _aimed(copy: Node, output: str, ray: Vector) -> Vector | None:
    if output == "Camera":
        spaces = {"convert_from": "WORLD", "convert_to": "CAMERA"}
        return node("ShaderNodeVectorTransform", {0: ray}, **spaces).vector()
    if output == "Object" and copy.object:
        return node("ShaderNodeMapping", {0: ray}, vector_type="TEXTURE").vector()
    factor = _AIMED.get(copy.type, {}).get(output)
    return None if factor is None else ray * factor


def _follow_object(mapping: Node, thing: Object) -> None:
    for socket, channel in zip(mapping.inputs[1:], ("LOC", "ROT", "SCALE"), strict=True):
        for index, axis in enumerate("XYZ"):
            drive(socket, "default_value", Channel(thing, f"{channel}_{axis}"), index)


def _add_sun(sky: Node, ray: Vector, writer: TreeWriter) -> None:
    """A Sky Texture takes a direction only with its sun off, so we draw that ourselves."""
    sky.sun_disc = False
    readers = [link.to_socket for link in sky.outputs[0].links]
    settings = writer.add("ShaderNodeGroup", node_tree=new_sun_values(), label="Sun")
    settings[stored.SUN_OF] = sky.name
    values = [writer.given(socket, Kind.SCALAR) for socket in settings.outputs]
    sun = sun_disc(Sun(*values), ray, sky.sky_type, Palette(from_rec709=from_rec709()))
    if bpy.app.version < (5, 3):  # there EEVEE draws no sun
        sun *= choose_per_frame(unrolls_loops(), constant(1), constant(0))
    with_sun = writer.given(sky.outputs[0], Kind.VECTOR) + sun
    (total,) = cast(list[NodeSocket], writer.write([with_sun]))
    for reader in readers:
        writer.tree.links.new(total, reader)
