"""The artist's colour ramp. It lives in a group of its own, which rebuilds leave alone."""

import bpy
from bpy.types import Node, NodeTree, Object

from ...expr.nodes import fill_ramp
from ...expr.textures import Stops
from ..blender.blocks import claim, new_tree
from ..blender.working_space import stops_from_rec709
from .holes import is_hole, is_local

_EMBERS: Stops = (
    (0.2, (0.5, 0.03, 0.0)),
    (0.55, (1.0, 0.25, 0.03)),
    (0.8, (1.0, 0.6, 0.2)),
    (1.0, (1.0, 0.95, 0.8)),
)


def ramp_node(hole: Object) -> Node | None:
    """None if the hole has no ramp, or the user has deleted it."""
    tree = hole.bh_lensing.disk_ramp
    return next((node for node in tree.nodes if node.type == "VALTORGB"), None) if tree else None


def stops_of(hole: Object) -> Stops:
    node = ramp_node(hole)
    if node is None:
        return stops_from_rec709(_EMBERS)
    return tuple((stop.position, tuple(stop.color[:3])) for stop in node.color_ramp.elements)


def set_ramp(hole: Object, stops: Stops) -> None:
    tree = new_tree("Disk Ramp", role="ramp")
    tree.interface.new_socket("Heat", in_out="INPUT", socket_type="NodeSocketFloat")
    tree.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
    kinds = ("NodeGroupInput", "ShaderNodeValToRGB", "NodeGroupOutput")
    heat, ramp, colour = nodes = [tree.nodes.new(kind) for kind in kinds]
    for column, node in enumerate(nodes):
        node.location.x = 300 * column
    tree.links.new(heat.outputs[0], ramp.inputs[0])
    tree.links.new(ramp.outputs[0], colour.inputs[0])
    fill_ramp(ramp.color_ramp, stops)
    hole.bh_lensing.disk_ramp = tree


def own_ramp(hole: Object) -> NodeTree:
    """The hole's group: made if it is missing or broken, and copied if a duplicate shares it."""
    tree = hole.bh_lensing.disk_ramp
    if not is_local(hole):
        return tree
    if ramp_node(hole) is None or len(tree.links) < 2:
        set_ramp(hole, stops_of(hole))
    elif any(
        is_hole(other) and other.name < hole.name and other.bh_lensing.disk_ramp == tree
        for other in bpy.data.objects
    ):
        hole.bh_lensing.disk_ramp = claim(tree.copy(), "ramp", "BH Disk Ramp")
    return hole.bh_lensing.disk_ramp
