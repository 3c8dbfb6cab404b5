"""Under Time Stretching, all that moves keeps the time of the keys."""

import bpy
import numpy as np
import own_gas
import props
import pytest
import scenes
from rigs import assert_alike, assert_unlike, quick
from worlds import place

from bh_lensing import rig
from bh_lensing.rig.blender import stored
from bh_lensing.rig.editing import osl_export, shots
from bh_lensing.rig.model.holes import holes_in

TURNING = {"disk": "THIN", "disk_speed": 300, "disk_pattern_scale": 0.1, "disk_loop": 9}


def at_half_speed(scene, look, frame=6):
    """What is seen on a frame, and on twice that frame with the time stretched."""
    scene.frame_set(frame)
    usual = look()
    scene.render.frame_map_new = 200
    scene.frame_set(2 * frame)
    return usual, look()


@pytest.mark.parametrize("engine", ["CYCLES", props.also("BLENDER_EEVEE")])
def test_the_gas_and_its_loop(scene, engine):
    scene.render.engine = engine
    scenes.add(scene, model="NEWTONIAN", **TURNING)
    scenes.frame_hole(scene, 30, 70)
    usual, stretched = at_half_speed(scene, lambda: scenes.render(scene))
    assert_alike(stretched, usual, 0.01)
    scene.frame_set(6)
    assert_unlike(scenes.render(scene), usual)


def test_the_shutter(scene):
    scenes.add(scene, model="NEWTONIAN", **TURNING)
    scenes.frame_hole(scene, 30, 70)
    scene.render.use_motion_blur = True

    def blurred():
        scene.render.motion_blur_shutter = scene.render.frame_map_new / 100
        return scenes.render(scene)

    assert_alike(*at_half_speed(scene, blurred), 0.01)


def test_the_sheet_in_the_vector_pass(scene):
    scene.view_layers[0].use_pass_vector = True
    scenes.add(scene, model="NEWTONIAN", lens_objects=True, **TURNING | {"disk_speed": 5})
    scenes.frame_hole(scene, 30, 70)
    usual, stretched = at_half_speed(scene, lambda: scenes.render_pass(scene, "Vector")[..., :2])
    assert np.abs(stretched).sum() / np.abs(usual).sum() == pytest.approx(0.5, rel=0.02)


def test_a_binary_and_its_time_offset(scene):
    first = quick(scene, companion={}, disk_speed=240)
    second = holes_in(scene)[1]
    usual, stretched = at_half_speed(scene, lambda: second.matrix_world.translation[:])
    assert stretched == pytest.approx(usual) and usual[1] > 1
    rig.configure(first, {"disk_speed": 0, "disk_time": 60})
    bpy.context.view_layer.update()
    assert second.matrix_world.translation[:] == pytest.approx(usual)


def test_a_shot_spans_the_frames_that_are_rendered(scene):
    hole, scene.frame_end = quick(scene), 10
    usual = shots.add_shot(scene, hole, "fly_by")
    scene.frame_set(10)
    end = usual.location[:]
    scene.render.frame_map_new = 200
    stretched = shots.add_shot(scene, hole, "fly_by")
    assert stretched.location[:] == pytest.approx(end)


def test_exported_osl(scene):
    scenes.add(scene, **TURNING)
    usual, stretched = at_half_speed(scene, lambda: osl_export.source(scene))
    assert stretched == usual


def test_a_volume_is_baked_for_the_frames_that_are_shown(scene):
    scene.frame_end, scene.render.frame_map_new = 3, 50
    thing = own_gas.ball_object(scene, 3.0, 0.1, voxels=4)
    tree = thing.modifiers[0].node_group
    frame = place(tree, "GeometryNodeInputSceneTime").outputs["Frame"]
    tree.links.new(frame, tree.nodes["Math.001"].inputs[1])
    hole = scenes.add(scene, model="NEWTONIAN", table_size=48)
    hole.bh_lensing.gas_object = thing
    assert hole.bh_lensing.gas_baked[stored.FRAMES][:] == (2, 6)
