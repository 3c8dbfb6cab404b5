"""Plates and node trees for the tests of the compositor."""

from itertools import pairwise

import bpy
import numpy as np
import scenes

from bh_lensing.rig.generate.compositing import compositor
from bh_lensing.rig.generate.compositing.footage import wiring as footage_wiring


def image(pixels, name="Plate"):
    height, width, channels = pixels.shape
    rgba = np.ones((height, width, 4), np.float32)
    rgba[..., :channels] = pixels
    block = bpy.data.images.new(name, width, height, alpha=True, float_buffer=True)
    block.pixels.foreach_set(rgba.ravel())
    block.pack()
    return block


def lens(scene, pixels, values=(), **choices):
    """Lenses an array, and sets some of the group's inputs."""
    bpy.ops.bh_lensing.lens_footage(image=image(pixels).name, **choices)
    node = footage_wiring.footage_node(scene)
    for name, value in dict(values).items():
        node.inputs[name].default_value = value
    return node


def output(scene, name):
    """Renders one of the group's outputs, which then stays linked."""
    node = footage_wiring.footage_node(scene)
    node.id_data.links.new(node.outputs[name], compositor.final_socket(scene))
    return scenes.render(scene)


def users_tree(scene, *idnames):
    """A chain of nodes that ends in the output. Returns them, the output last."""
    tree = bpy.data.node_groups.new("Mine", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    nodes = [tree.nodes.new(idname) for idname in (*idnames, "NodeGroupOutput")]
    for source, target in pairwise(nodes):
        tree.links.new(source.outputs[0], target.inputs[0])
    if hasattr(scene, "compositor_effects"):
        scene.compositor_effects.new("Mine").node_group = tree
    else:
        scene.compositing_node_group = tree
    return nodes


def state(scene):
    """All that joining the compositor may change."""
    trees = [
        (
            tree.name,
            {node.name: node.location[:] for node in tree.nodes},
            {
                (link.from_socket.path_from_id(), link.to_socket.path_from_id())
                for link in tree.links
            },
        )
        for tree in compositor.trees_of(scene)
    ]
    groups = {tree.name for tree in bpy.data.node_groups if tree.type == "COMPOSITING"}
    effects = len(getattr(scene, "compositor_effects", ()))
    return trees, groups, effects, scene.render.compositor_precision, scene.render.film_transparent
