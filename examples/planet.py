"""A planet that orbits behind a black hole, and stretches into an Einstein ring as it passes.

python3 tools/run.py python examples/planet.py planet.blend
"""

import math
import sys
from typing import Any

import bpy

import bh_lensing

ORBIT, FRAMES = 34.0, 240


def banded_material() -> Any:
    material = bpy.data.materials.new("Gas Giant")
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    bands, colours = nodes.new("ShaderNodeTexWave"), nodes.new("ShaderNodeValToRGB")
    bands.bands_direction = "Z"
    bands.inputs["Scale"].default_value, bands.inputs["Distortion"].default_value = 1.6, 5.0
    colours.color_ramp.elements[0].color = (0.03, 0.16, 0.6, 1)
    colours.color_ramp.elements[1].color = (0.35, 0.8, 1.0, 1)
    surface = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs
    surface["Roughness"].default_value, surface["Specular IOR Level"].default_value = 1.0, 0.0
    link(bands.outputs["Fac"], colours.inputs[0])
    link(colours.outputs[0], surface["Base Color"])
    return material


def build() -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bh_lensing.register()
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.frame_end = "CYCLES", 32, FRAMES
    scene.render.compositor_device = "CPU"
    tilt = math.radians(7)
    position = (0, -62 * math.cos(tilt), 62 * math.sin(tilt))
    bpy.ops.object.camera_add(location=position, rotation=(math.pi / 2 - tilt, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.lens = 46

    bpy.ops.bh_lensing.add(preset="gargantua")
    hole = bpy.context.object
    hole["mass"], hole["disk_outer"], hole["disk_lighting"] = 1.0, 13.0, 3.0
    bpy.ops.object.light_add(type="SUN", rotation=(math.radians(70), 0, math.radians(35)))
    bpy.context.object.data.energy = 4.0

    # The orbit's plane holds the camera, so the planet passes right behind the hole at half time.
    bpy.ops.object.empty_add(rotation=(-tilt, 0, 0))
    pivot = bpy.context.object
    pivot.name, pivot.rotation_mode = "Orbit", "ZXY"
    pivot.driver_add("rotation_euler", 2).driver.expression = f"2 * pi * (frame / {FRAMES} - 0.5)"
    bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48, radius=3.2)
    planet = bpy.context.object
    planet.name, planet.parent, planet.location = "Planet", pivot, (0, ORBIT, 0)
    planet.data.materials.append(banded_material())
    planet.data.shade_smooth()
    scene.frame_set(FRAMES // 2)
    return scene


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build()
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1], relative_remap=False)
