"""A black hole over mountains and a lake at dusk. The air is in front of it, and the stars behind.

python3 tools/run.py python examples/dusk.py dusk.blend
"""

import math
import sys

import bpy
from bpy.types import Material, Node, NodeTree, Scene, World
from mathutils import Vector, noise

import bh_lensing

SHORE, SIZE, CELLS = 900.0, 7000.0, 260  # metres, and the terrain's grid


def node_in(tree: NodeTree, kind: str) -> Node:
    """By type, since Blender may have translated its name."""
    return next(node for node in tree.nodes if node.type == kind)


def twilight() -> World:
    world = bpy.data.worlds.new("Dusk")
    tree = world.node_tree
    sky, background = tree.nodes.new("ShaderNodeTexSky"), node_in(tree, "BACKGROUND")
    sky.sun_disc, sky.ozone_density = False, 2.0
    sky.sun_elevation, sky.sun_rotation = math.radians(-2.5), math.radians(-38)
    background.inputs["Strength"].default_value = 0.8
    tree.links.new(sky.outputs[0], background.inputs["Color"])
    return world


def plain_material(name: str, colour: tuple[float, float, float], roughness: float) -> Material:
    material = bpy.data.materials.new(name)
    surface = node_in(material.node_tree, "BSDF_PRINCIPLED").inputs
    surface["Base Color"].default_value = (*colour, 1)
    surface["Roughness"].default_value = roughness
    return material


def add_mountains() -> None:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=CELLS, y_subdivisions=CELLS // 2, size=1)
    terrain = bpy.context.object
    terrain.name = "Mountains"
    for vertex in terrain.data.vertices:
        x, y = vertex.co.x * SIZE, SHORE + (vertex.co.y + 0.5) * SIZE / 3
        ridges = noise.ridged_multi_fractal(Vector((x, y, 300)) / 900, 0.9, 2.1, 6, 0.9, 2.2)
        inland, valley = min((y - SHORE) / 1200, 1), min(0.35 + abs(x - 150) / 1500, 1.2)
        vertex.co = (x, y, 190 * ridges * inland * valley - 4)
    rock = plain_material("Rock", (0.2, 0.19, 0.2), 1.0)
    node_in(rock.node_tree, "BSDF_PRINCIPLED").inputs["Specular IOR Level"].default_value = 0
    terrain.data.materials.append(rock)


def add_lake() -> None:
    water = plain_material("Water", (0.004, 0.008, 0.012), 0.06)
    tree = water.node_tree
    ripples, bump = tree.nodes.new("ShaderNodeTexNoise"), tree.nodes.new("ShaderNodeBump")
    ripples.inputs["Scale"].default_value, bump.inputs["Distance"].default_value = 0.35, 0.04
    tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"], ripples.inputs[0])
    tree.links.new(ripples.outputs[0], bump.inputs["Height"])
    tree.links.new(bump.outputs[0], node_in(tree, "BSDF_PRINCIPLED").inputs["Normal"])
    bpy.ops.mesh.primitive_plane_add(size=SIZE)
    bpy.context.object.name = "Lake"
    bpy.context.object.data.materials.append(water)


def build() -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bh_lensing.register()
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.world = "CYCLES", 32, twilight()
    scene.render.compositor_device = "CPU"
    bpy.ops.object.camera_add(location=(0, 0, 6), rotation=(math.radians(95), 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.lens, scene.camera.data.clip_end = 26, 2 * SIZE
    add_mountains()
    add_lake()

    bpy.ops.bh_lensing.add(preset="gargantua")
    hole = bpy.context.object
    hole.location = (5_000, 60_000, 15_000)
    hole.rotation_euler = (math.radians(21), math.radians(-12), 0)
    hole["mass"], hole["disk_brightness"], hole["star_brightness"] = 1000.0, 5.0, 0.3
    hole["sky_foreground"] = 1.0
    hole.bh_lensing.sky, hole.bh_lensing.lens_objects = "BOTH", False
    return scene


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build()
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1], relative_remap=False)
