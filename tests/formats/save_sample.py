"""Saves a shot and a preset with an earlier release, and renders the shot.

  save_sample.py -- RELEASE FOLDER

RELEASE.zip, beside this script, is `git archive` of that release's package. It writes sample.blend,
preset.json, settings.json, and two frames: lit.exr, and unlit.exr with no lamps, clouds or bloom.
"""

import json
import shutil
import sys
from pathlib import Path

import bpy

release, folder = sys.argv[-2], Path(sys.argv[-1]).resolve()
code = str(Path(__file__).with_name(f"{release}.zip"))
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
for frame, lighting in ((5, 0.0), (6, 0.75)):
    hole["disk_lighting"] = lighting
    hole.keyframe_insert('["disk_lighting"]', frame=frame)
hole.driver_add('["disk_time"]').driver.expression = "frame * 3"
sky.nodes["Background"].inputs["Strength"].keyframe_insert("default_value", frame=1)
compositor = next(one for one in bpy.data.node_groups if one.name == "Black Hole Compositing")
(bloom,) = (one for one in compositor.nodes if "Strength" in one.inputs)
bloom.inputs["Strength"].keyframe_insert("default_value", frame=1)
scene.frame_set(6)
bpy.ops.bh_lensing.save_preset(name="Format Sample")
shutil.move(presets.user_folder() / "Format Sample.json", folder / "preset.json")

# A second scene has every switch changed, and a stand-in for the World that the two share.
other = bpy.data.scenes.new("Switches")
other.world = scene.world
other.view_layers[0].update()
changed = {name: unusual(one) for name, one in PARAMETERS.items()}
odd = rig.add_hole(other, changed | {"table_size": 48})

# A third has footage, and no hole.
plate = bpy.data.scenes.new("Footage")
with bpy.context.temp_override(scene=plate, view_layer=plate.view_layers[0]):
    bpy.ops.bh_lensing.lens_footage(model="POLYNOMIAL")

render, formats = scene.render, scene.render.image_settings
render.engine, render.resolution_x, render.resolution_y = "CYCLES", 32, 18
scene.cycles.samples, scene.cycles.use_denoising, render.compositor_device = 4, False, "CPU"
scene.cycles.use_adaptive_sampling = False
formats.file_format, formats.color_depth, render.filepath = "OPEN_EXR", "32", "//lit.exr"
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "sample.blend"))
bpy.ops.render.render(write_still=True)
(folder / "settings.json").write_text(
    json.dumps({one.name: settings_of(one) for one in (hole, odd)})
)
hole["disk_clouds"] = 0.0
hole.update_tag()
scene.cycles.pixel_filter_type, scene.cycles.filter_width = "BOX", 0.01
scene.frame_set(5)
render.filepath, render.use_compositing, scene.cycles.samples = "//unlit.exr", False, 256
bpy.ops.render.render(write_still=True)
