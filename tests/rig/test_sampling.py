"""Cycles' sampling is borrowed where it is still Blender's own, and given back."""

import bpy
import pytest
import scenes

import bh_lensing
from bh_lensing import rig
from bh_lensing.rig.sync import scene_data

BARE = {"disk": "NONE", "model": "POLYNOMIAL"}


@pytest.fixture
def start_up():
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bh_lensing.register()
    return bpy.context.scene


def sampling(scene):
    names = "samples", "adaptive_min_samples", "adaptive_threshold", "use_denoising"
    own = {name: getattr(scene.cycles, name) for name in names}
    return own | {"map": scene.world.cycles.sampling_method}


def changed(scene, before):
    return {name for name, value in sampling(scene).items() if value != before[name]}


def test_lit_objects_keep_their_threshold_and_the_denoiser(start_up):
    before = sampling(start_up)
    hole = rig.add_hole(start_up, BARE)
    assert changed(start_up, before) == before.keys()
    start_up.render.use_motion_blur = True
    scene_data.sync(start_up)
    assert changed(start_up, before) == before.keys() - {"samples"}
    scenes.ball((0, 5, 0), 1)
    scene_data.sync(start_up)
    assert changed(start_up, before) == {"adaptive_min_samples", "map"}
    rig.remove_hole(hole)
    assert sampling(start_up) == before


def test_what_the_user_chose_stands_and_a_sky_that_lights_keeps_its_map(start_up):
    scenes.compass_sky(start_up)
    start_up.cycles.adaptive_min_samples, start_up.cycles.samples = 40, 100
    before = sampling(start_up)
    hole = rig.add_hole(start_up, BARE)
    assert changed(start_up, before) == {"adaptive_threshold", "use_denoising"}
    start_up.cycles.adaptive_threshold, start_up.cycles.adaptive_min_samples = 0.25, 0
    start_up.cycles.samples = 8  # which happens to be ours
    scene_data.sync(start_up)
    rig.remove_hole(hole)
    chosen = {"adaptive_threshold": 0.25, "adaptive_min_samples": 0, "samples": 8}
    assert sampling(start_up) == before | chosen
