"""`test_undo.py` runs this in Blender's window."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parents[2]))

import window as ui

import bh_lensing
from bh_lensing import rig


def built():
    return {tree.session_uid for tree in bpy.data.node_groups}


def steps():
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_percentage = "CYCLES", 10
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.samples, scene.cycles.time_limit = 2**20, 4
    hole = rig.add_hole(scene, {"disk": "NONE", "model": "POLYNOMIAL"})
    yield 0.5
    bpy.ops.render.render("INVOKE_DEFAULT")
    yield from ui.until(lambda: bpy.app.is_job_running("RENDER"), "the render starts")
    before = built()
    scene.collection.objects.link(hole.copy())
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(sys.argv[-1], "shot.blend")))
    yield 0.5
    assert bpy.app.is_job_running("RENDER") and built() == before
    yield from ui.until(lambda: built() != before, "the second hole is built")
    assert not bpy.app.is_job_running("RENDER")


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.render_display_type = "NONE"
bh_lensing.register()
ui.run(steps())
