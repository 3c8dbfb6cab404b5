"""A title that falls into a black hole. The tides draw it out, and it reddens as it freezes.

python3 tools/run.py python examples/title.py title.blend
"""

import math
import sys
from typing import cast

import bpy
from bpy.types import Material, Object, Scene, TextCurve

import bh_lensing

HOLD, FRAMES = 24, 240  # it can be read for a second before it goes


def glowing() -> Material:
    material = bpy.data.materials.new("Title")
    surface = material.node_tree.nodes["Principled BSDF"].inputs
    surface["Base Color"].default_value = (0, 0, 0, 1)
    surface["Specular IOR Level"].default_value = 0.0
    surface["Emission Color"].default_value = (1, 1, 1, 1)
    surface["Emission Strength"].default_value = 1.5
    return material


def add_title(words: str) -> Object:
    bpy.ops.object.text_add(location=(9.5, -9, 9.5), rotation=(math.radians(80), 0, 0))
    title = bpy.context.object
    text = cast(TextCurve, title.data)
    text.body, text.size, text.extrude, text.resolution_u = words, 1.7, 0.12, 4
    text.align_x, text.align_y = "CENTER", "CENTER"
    text.materials.append(glowing())
    return title


def build() -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bh_lensing.register()
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.frame_end = "CYCLES", 32, FRAMES
    scene.render.compositor_device, scene.render.use_motion_blur = "CPU", True
    tilt = math.radians(9)
    position = (0, -52 * math.cos(tilt), 52 * math.sin(tilt))
    bpy.ops.object.camera_add(location=position, rotation=(math.pi / 2 - tilt, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.lens = 46
    scene.camera.data.shift_x, scene.camera.data.shift_y = 0.08, 0.05

    bpy.ops.bh_lensing.add(preset="gargantua")
    hole = bpy.context.object
    hole["mass"], hole["disk_outer"], hole["disk_speed"] = 1.0, 13.0, 16.0

    add_title("EVENT HORIZON")
    scene.frame_set(HOLD)
    bpy.ops.bh_lensing.launch(speed=-0.2, stretch=0.7)
    scene.frame_set(164)
    return scene


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build()
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1], relative_remap=False)
