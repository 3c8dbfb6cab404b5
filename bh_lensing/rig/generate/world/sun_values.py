"""A Sky Texture's settings as the outputs of a group, for the sun that we draw.

Drivers could read them, but Blender cannot order a driver after a shader node's property, and
prints a trace for each. So the group has copies of their keys and drivers.
"""

from bpy.types import Node, NodeTree

from ....optics.sky.sun import Sun
from ...blender.animation_copy import follow_paths
from ...blender.blocks import new_tree


def new_sun_values() -> NodeTree:
    tree = new_tree("Own Sun")
    for name in Sun._fields:
        tree.interface.new_socket(name, in_out="OUTPUT", socket_type="NodeSocketFloat")
    tree.nodes.new("NodeGroupOutput")
    return tree


def follow_sun(sky: Node, tree: NodeTree) -> None:
    sockets = {one.name: one for node in tree.nodes for one in node.inputs if one.name}
    paths = {}
    for name in filter(sockets.__contains__, Sun._fields):
        if sockets[name].default_value != getattr(sky, name):
            sockets[name].default_value = getattr(sky, name)
        paths[sky.path_from_id(name)] = sockets[name].path_from_id("default_value")
    follow_paths(sky.id_data, tree, paths)
