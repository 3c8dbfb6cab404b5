"""Saves a shot and a preset with an earlier release, and renders the shot.

  save_sample.py -- VERSION FOLDER

VERSION.zip, beside this script, is `git archive` of the package as it wrote that format.
It writes sample.blend, sample.exr, preset.json and settings.json.
"""

import json
import shutil
import sys
from pathlib import Path

import bpy

version, folder = sys.argv[-2], Path(sys.argv[-1]).resolve()
code = str(Path(__file__).with_name(f"{version}.zip"))
sys.path.insert(0, code)

import bh_lensing  # noqa: E402
from bh_lensing import presets, rig  # noqa: E402
from bh_lensing.parameters import PARAMETERS  # noqa: E402

assert bh_lensing.__file__.startswith(code)


def unusual(one):
    """A value that is not the default, so that to lose it would show."""
    if one.choices:
        return next(choice for choice in one.choices if choice != one.default)
    if isinstance(one.default, bool):
        return not one.default
    if isinstance(one.default, int):
        return one.default + 8
    return one.default * 0.75 or 0.25


def settings_of(hole):
    return {
        name: hole[name] if one.keyable else getattr(hole.bh_lensing, name)
        for name, one in PARAMETERS.items()
    }


bpy.ops.wm.read_homefile(use_factory_startup=True)
bh_lensing.register()
scene, cube = bpy.context.scene, bpy.data.objects["Cube"]
cube.location, cube.scale = (-3, 3.5, -2), (0.5, 0.5, 0.5)
sky = scene.world.node_tree
sky.links.new(sky.nodes.new("ShaderNodeTexNoise").outputs[1], sky.nodes["Background"].inputs[0])
scene.world.cycles.sampling_method = "NONE"

# The shot, with every number changed but the mass and the inner edge, which frame it.
numbers = {name: unusual(one) for name, one in PARAMETERS.items() if one.keyable}
del numbers["mass"], numbers["disk_inner"]
switches = {"quality": "DRAFT", "disk_colour": "RAMP", "lens_objects": True, "sky": "BOTH"}
ramp = [[0.1, [0.2, 0.0, 0.6]], [0.9, [1.0, 0.9, 0.4]]]
hole = rig.add_hole(scene, numbers | switches | {"ramp": ramp, "bloom": True})
for frame, spin in ((1, 0.0), (9, 0.8)):
    hole["spin"] = spin
    hole.keyframe_insert('["spin"]', frame=frame)
scene.frame_set(5)
bpy.ops.bh_lensing.save_preset(name="Format Sample")
shutil.move(presets.user_folder() / "Format Sample.json", folder / "preset.json")

# A second scene has every switch changed, and a stand-in for the World that the two share.
other = bpy.data.scenes.new("Switches")
other.world = scene.world
changed = {name: unusual(one) for name, one in PARAMETERS.items()}
odd = rig.add_hole(other, changed | {"table_size": 48})

render, formats = scene.render, scene.render.image_settings
render.engine, render.resolution_x, render.resolution_y = "CYCLES", 32, 18
scene.cycles.samples, scene.cycles.use_denoising, render.compositor_device = 48, False, "CPU"
scene.cycles.use_adaptive_sampling = False
formats.file_format, formats.color_depth, render.filepath = "OPEN_EXR", "32", "//sample.exr"
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "sample.blend"))
bpy.ops.render.render(write_still=True)
(folder / "settings.json").write_text(
    json.dumps({one.name: settings_of(one) for one in (hole, odd)})
)
