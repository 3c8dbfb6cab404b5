"""EEVEE's World, which renders black if its uniforms take more than 64 KB."""

import numpy as np
import own_gas
import pytest
import scenes
import uniforms
from props import also, thorough

from bh_lensing import looks

KB = 1024
OTHER_LOOKS = [one for one in looks.BUILT_IN if one not in ("gargantua", "binary", "wormhole")]
EVERYTHING = {"spin": 0.9, "jets": True, "sky": "STARS"}
PLAIN = {"lens_objects": False, "bloom": False, "disk_lighting": 0}


@pytest.fixture
def counted(scene, monkeypatch):
    uniforms.keep_loops(monkeypatch)
    return scene


def add_in_a_row(scene, presets, **settings):
    for index, preset in enumerate(presets):
        hole = scenes.add(scene, preset, **PLAIN | settings)
        hole.location = (50 * index - 25 * (len(presets) - 1), 5 * index, 0)
    return hole


@pytest.mark.parametrize("preset", ["gargantua", *(also(one) for one in OTHER_LOOKS)])
def test_a_spinning_hole_with_jets_and_stars_binds_little(counted, preset):
    scenes.add(counted, preset, **EVERYTHING | PLAIN, disk_clouds=0.5)
    block, samplers = uniforms.bindings(counted)
    assert 5 * KB < block < 32 * KB and samplers <= 16


@thorough
def test_four_unlike_holes_with_all_their_gas_fit(counted):
    presets = ("gargantua", "m87", "quasar", "dust_ring")
    hole = add_in_a_row(counted, presets, **EVERYTHING)
    hole.bh_lensing.gas_nodes = own_gas.ball_nodes((0, 0, 9), 3, 0.1)
    block, samplers = uniforms.bindings(counted)
    assert 10 * KB < block < 32 * KB and samplers <= 16


@thorough
@pytest.mark.parametrize("preset", looks.BUILT_IN)
def test_each_preset_looks_as_it_does_in_cycles(scene, preset):
    scene.render.resolution_x, scene.render.resolution_y = 96, 54
    is_lone_hole = preset not in ("binary", "merger", "wormhole")
    hole = scenes.add(scene, preset, **PLAIN | (EVERYTHING if is_lone_hole else {"sky": "STARS"}))
    if is_lone_hole:
        hole.bh_lensing.gas_nodes = own_gas.ball_nodes((0, 0, 9), 3, 0.1)
    scenes.frame_hole(scene, 50, 12)
    scenes.pinpoint(scene)
    scenes.solve_each_ray(scene)
    in_cycles = scenes.render(scene)[..., :3]
    scene.render.engine = "BLENDER_EEVEE"
    error = np.abs(scenes.render(scene)[..., :3] - in_cycles).mean() / in_cycles.mean()
    print(preset, error)
    assert error < 0.15


@thorough
def test_two_unlike_spinning_holes_look_as_they_do_in_cycles(scene):
    scene.render.resolution_x, scene.render.resolution_y = 96, 54
    left = scenes.add(scene, "gargantua", **PLAIN | EVERYTHING)
    right = scenes.add(scene, "m87", **PLAIN, spin=0.5, disk="THIN", jets=False)
    left.location, right.location = (-22, 0, 0), (22, 5, 0)
    scenes.frame_hole(scene, 90, 12)
    scenes.pinpoint(scene)
    scenes.solve_each_ray(scene)
    in_cycles = scenes.render(scene)[..., :3]
    scene.render.engine = "BLENDER_EEVEE"
    in_eevee = scenes.render(scene)[..., :3]
    for half in (np.s_[:, :48], np.s_[:, 48:]):
        assert np.abs(in_eevee - in_cycles)[half].mean() < 0.15 * in_cycles[half].mean()


@thorough
def test_the_gas_is_as_in_cycles_from_inside_a_spinning_hole(scene):
    scene.render.resolution_x, scene.render.resolution_y = 96, 54
    scenes.add(scene, "gargantua", **PLAIN, spin=0.9, observer="FALL", disk_clouds=0, sky="WORLD")
    scenes.frame_hole(scene, 1.2, 15, 110)
    scenes.aim(scene.camera, scene.camera.location.copy(), (2.4, 0, 0))
    scenes.pinpoint(scene)
    scenes.solve_each_ray(scene)
    in_cycles = scenes.render(scene)[..., :3]
    scene.render.engine = "BLENDER_EEVEE"
    assert np.abs(scenes.render(scene)[..., :3] - in_cycles).mean() < 0.15 * in_cycles.mean()
