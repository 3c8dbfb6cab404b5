"""A shader group of the artist's that makes gas: what it must have, and one to start from."""

import math
from typing import cast

import bpy
from bpy.types import NodeSocket, NodeTree, NodeTreeInterfaceSocket

from ....expr import Kind, Scalar, Value, Vector
from ....expr.blender import node
from ....expr.functions import length, rotate_z, vector
from ....expr.nodes import TreeWriter
from ...blender.blocks import role_of
from ...blender.groups import library

_SOCKETS = {
    ("INPUT", "Position"): "Vector",
    ("INPUT", "Time"): "Float",
    ("OUTPUT", "Density"): "Float",
    ("OUTPUT", "Color"): "Color",
}
_TRIPLES = {"Vector", "Color"}  # either serves for the other
_RING, _TUBE = 11.0, 3.5  # M


def can_make_gas(tree: NodeTree) -> bool:
    """Whether it is worth offering."""
    return tree.bl_idname == "ShaderNodeTree" and not role_of(tree)


def fault_of(tree: NodeTree) -> str | None:
    """Why the group cannot be drawn, if it cannot."""
    if tree.is_missing:
        return f"The gas's group '{tree.name}' is linked from a file that is missing"
    if not can_make_gas(tree):
        return f"The gas's group '{tree.name}' is not a shader group of your own"
    held, faults = _sockets_of(tree), []
    for (side, name), kind in _SOCKETS.items():
        found = held.get((side, name))
        if found is None:
            faults.append(f"has no {side.lower()} '{name}' ({kind})")
        elif found != kind and not {found, kind} <= _TRIPLES:
            faults.append(f"needs a {kind}, not a {found}, for its {side.lower()} '{name}'")
    return f"The gas's group '{tree.name}' {', and '.join(faults)}" if faults else None


def absent_sockets(tree: NodeTree) -> list[tuple[str, str]]:
    return [key for key in _SOCKETS if key not in _sockets_of(tree)]


def add_sockets(tree: NodeTree) -> None:
    for side, name in absent_sockets(tree):
        tree.interface.new_socket(
            name, in_out=side, socket_type=f"NodeSocket{_SOCKETS[side, name]}"
        )


def other_inputs(tree: NodeTree) -> list[object]:
    """Their defaults, of which the node that holds the group keeps a copy."""
    inputs = (one for one in _interface(tree) if one.in_out == "INPUT")
    others = (one for one in inputs if ("INPUT", one.name) not in _SOCKETS)
    values = [getattr(one, "default_value", ()) for one in others]
    return [tuple(one) if hasattr(one, "__len__") else one for one in values]


def starter() -> NodeTree:
    """A ring of turning clouds. It is the artist's from the start, so it has none of our marks."""
    tree = bpy.data.node_groups.new("Gas", "ShaderNodeTree")
    tree.use_fake_user = True  # or it would be lost on saving, once its hole has gone
    add_sockets(tree)
    writer = TreeWriter(tree, library({}))
    given = writer.add("NodeGroupInput").outputs
    position, time = writer.given(given[0], Kind.VECTOR), writer.given(given[1], Kind.SCALAR)
    writer.close_group(cast(list[NodeSocket], writer.write(_clouds(position, time))))
    ramp = next(one for one in tree.nodes if one.type == "VALTORGB").color_ramp
    ramp.elements[0].color, ramp.elements[1].color = (2.0, 1.0, 0.35, 1), (0.1, 0.01, 0.005, 1)
    middle = sum(one.location.x for one in tree.nodes) / len(tree.nodes)
    for one in tree.nodes:  # an editor opens on the origin, and a ramp is wider than a column
        one.location.x += 120 * (one.type == "GROUP_OUTPUT") - middle
    return tree


def _clouds(position: Vector, time: Scalar) -> tuple[Scalar, Vector]:
    turned = rotate_z(position, time * -round(1 / math.sqrt(_RING**3), 3))
    inputs: dict[str, Value] = {"Vector": turned, "Scale": 0.45, "Detail": 3.0, "Roughness": 0.6}
    billows = node("ShaderNodeTexNoise", inputs, label="Billows").scalar()
    off_ring = length(vector(length(position * (1.0, 1.0, 0.0)) - _RING, position.z * 2, 0)) / _TUBE
    edge: dict[int, Value] = {0: billows - 0.35 * off_ring, 1: 0.3, 2: 0.5}
    cover = node("ShaderNodeMapRange", edge, interpolation_type="SMOOTHSTEP").scalar()
    return cover * 1.5, node("ShaderNodeValToRGB", {0: cover}, label="Skin to Core").vector()


def _interface(tree: NodeTree) -> list[NodeTreeInterfaceSocket]:
    return [one for one in tree.interface.items_tree if isinstance(one, NodeTreeInterfaceSocket)]


def _sockets_of(tree: NodeTree) -> dict[tuple[str, str], str]:
    """The first of each name, which is the one that is linked."""
    return {
        (one.in_out, one.name): one.socket_type.removeprefix("NodeSocket")
        for one in reversed(_interface(tree))
    }
