"""Ordinary things to put in a scene with a hole: panes, mirrors and fog."""

import math

import bpy
import pytest
import scenes

RED = (1, 0, 0)

# For a second case of a kind that every run already tries.
thorough = pytest.mark.slow


def also(*values):
    return pytest.param(*values, marks=thorough)


def principled(**values):
    material = bpy.data.materials.new("Prop")
    set_inputs(material, **{"Base_Color": (1, 1, 1, 1)} | values)
    return material


def set_inputs(material, **values):
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    for name, value in values.items():
        inputs[name.replace("_", " ")].default_value = value


def shaded_by(kind, socket="Surface", **values):
    material = bpy.data.materials.new("Prop")
    material.node_tree.nodes.remove(material.node_tree.nodes["Principled BSDF"])
    plug_in(material, kind, socket, **values)
    return material


def plug_in(shaded, kind, socket, **values):
    tree = shaded.node_tree
    closure = tree.nodes.new(kind)
    for name, value in values.items():
        closure.inputs[name].default_value = value
    tree.links.new(closure.outputs[0], tree.get_output_node("ALL").inputs[socket])
    return closure


def absorbing(shaded, density):
    return plug_in(
        shaded, "ShaderNodeVolumeAbsorption", "Volume", Color=(0, 0, 0, 1), Density=density
    )


def fog(density):
    return shaded_by("ShaderNodeVolumeAbsorption", "Volume", Color=(0, 0, 0, 1), Density=density)


def before_camera(scene, material, distance, size, depth=0.0):
    """A pane across the view, or a box of some depth."""
    bpy.context.view_layer.update()
    if depth:
        bpy.ops.mesh.primitive_cube_add(size=1)
    else:
        bpy.ops.mesh.primitive_plane_add(size=1)
    thing = bpy.context.object
    thing.parent, thing.location = scene.camera, (0, 0, -distance)
    thing.scale = (size, size, depth or 1)
    thing.data.materials.append(material)
    return thing


def moon(colour=RED):
    """Behind the hole, where a straight ray would find half of it over the shadow."""
    return scenes.ball((6, 20, -2.3), 3, scenes.glowing(colour))


def mirror_view(scene, material, distance=40.0, elevation=6.5):
    """The camera looks away from the hole, into a small mirror that shows it."""
    scenes.frame_hole(scene, distance, elevation)
    scene.camera.rotation_euler.rotate_axis("Y", math.pi)
    return before_camera(scene, material, 0.3, 1)
