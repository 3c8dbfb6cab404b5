"""A small black hole over a table, in a closed room. It renders in EEVEE and in Cycles.

python3 tools/run.py python examples/room.py room.blend
"""

import math
import sys

import bpy
from bpy.types import Material, Scene

import bh_lensing

type Triple = tuple[float, float, float]


def paint(colour: Triple, other: Triple | None = None, tile: float = 0.25) -> Material:
    """Plain, or tiled in two colours. It glows a little, in place of light that has bounced."""
    material = bpy.data.materials.new("Paint")
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    tiles, where = nodes.new("ShaderNodeTexChecker"), nodes.new("ShaderNodeNewGeometry")
    tiles.inputs["Color1"].default_value = (*colour, 1)
    tiles.inputs["Color2"].default_value = (*(other or colour), 1)
    tiles.inputs["Scale"].default_value = 1 / tile
    link(where.outputs["Position"], tiles.inputs["Vector"])
    surface = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs
    surface["Roughness"].default_value, surface["Specular IOR Level"].default_value = 1.0, 0.0
    glow = nodes.new("ShaderNodeMapRange")
    glow.inputs["To Max"].default_value = 0.25
    link(nodes.new("ShaderNodeLightPath").outputs["Is Camera Ray"], glow.inputs["Value"])
    link(glow.outputs[0], surface["Emission Strength"])
    material.cycles.emission_sampling = "NONE"
    for name in "Base Color", "Emission Color":
        link(tiles.outputs["Color"], surface[name])
    return material


def box(place: Triple, size: Triple, material: Material) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=place, scale=size)
    bpy.context.object.data.materials.append(material)


def build() -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bh_lensing.register()
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.diffuse_bounces = 32, 0
    scene.render.compositor_device = "CPU"
    bpy.ops.object.camera_add(location=(0.35, -1.7, 1.3))
    scene.camera = bpy.context.object
    scene.camera.rotation_euler = (math.radians(82), 0, math.radians(11.6))
    scene.camera.data.lens = 30

    box((0, -0.4, 1.39), (5.1, 4.2, 2.8), paint((0.5, 0.55, 0.55), (0.12, 0.25, 0.33)))
    wood = paint((0.35, 0.17, 0.07), (0.28, 0.12, 0.05), 0.1)
    box((0, 0.05, 0.73), (1.5, 0.9, 0.04), wood)
    for x in -0.68, 0.68:
        for y in -0.33, 0.43:
            box((x, y, 0.355), (0.06, 0.06, 0.71), wood)
    box((-0.52, 0.25, 0.86), (0.1, 0.16, 0.22), paint((0.6, 0.05, 0.04)))
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.07, location=(0.5, 0.1, 0.82))
    bpy.context.object.data.materials.append(paint((0.1, 0.5, 0.12)))
    bpy.context.object.data.shade_smooth()
    bpy.ops.object.light_add(type="POINT", radius=0.2, location=(1.2, -1.0, 2.3))
    bpy.context.object.data.energy = 90

    bpy.ops.bh_lensing.add(preset="gargantua")
    hole = bpy.context.object
    hole.location, hole.rotation_euler = (0, 0, 1.08), (math.radians(2), math.radians(-10), 0)
    hole["mass"], hole["disk_outer"] = 0.018, 14.0
    return scene


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build()
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1], relative_remap=False)
