"""The artist's ramp for Geometry Nodes, which cannot hold a shader's group. Drivers keep it."""

from bpy.types import ColorRamp, NodeTree, Object
from bpy.utils import escape_identifier

from ...blender.blocks import groups_in, new_tree, role_of
from ...blender.drivers import Source, drive
from ...model.ramp import own_ramp, ramp_node

_ROLE = "ramp copy"


def ramp_copy(hole: Object) -> NodeTree:
    own_ramp(hole)
    tree = new_tree("Disk Ramp Copy", "GeometryNodeTree", _ROLE)
    tree.interface.new_socket("Heat", in_out="INPUT", socket_type="NodeSocketFloat")
    tree.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
    kinds = ("NodeGroupInput", "ShaderNodeValToRGB", "NodeGroupOutput")
    heat, copy, colour = (tree.nodes.new(kind) for kind in kinds)
    heat.location.x, colour.location.x = -200, 300
    tree.links.new(heat.outputs[0], copy.inputs[0])
    tree.links.new(copy.outputs[0], colour.inputs[0])
    _follow(hole, tree)
    return tree


def follow_stops(hole: Object, *trees: NodeTree) -> None:
    """No driver can add or delete a stop."""
    for tree in groups_in(*trees):
        if role_of(tree) == _ROLE and tree.is_editable:
            _follow(hole, tree)


def _follow(hole: Object, tree: NodeTree) -> None:
    original = ramp_node(hole)
    ramp: ColorRamp = next(one for one in tree.nodes if one.type == "VALTORGB").color_ramp
    if not original:
        return
    count = len(original.color_ramp.elements)
    if tree.animation_data and len(ramp.elements) == count:
        return
    tree.animation_data_clear()
    while len(ramp.elements) > count:
        ramp.elements.remove(ramp.elements[-1])
    while len(ramp.elements) < count:
        ramp.elements.new(1.0)

    def read(path: str) -> Source:
        owner = f'nodes["{escape_identifier(original.name)}"].color_ramp'
        return Source(hole.bh_lensing.disk_ramp, f"{owner}.{path}")

    for name in "color_mode", "interpolation", "hue_interpolation":
        drive(ramp, name, read(name))
    for index, stop in enumerate(ramp.elements):
        drive(stop, "position", read(f"elements[{index}].position"))
        for channel in range(3):
            drive(stop, "color", read(f"elements[{index}].color[{channel}]"), channel)
