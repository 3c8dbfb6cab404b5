"""A blurred frame is the mean of sub-frames across the shutter."""

import numpy as np
import props
import pytest
import scenes

from bh_lensing.rig.problems import find_problems

STEPS = 8


def slide(thing, per_frame):
    start = thing.location.copy()
    for axis, speed in enumerate(per_frame):
        thing.driver_add(
            "location", axis
        ).driver.expression = f"{start[axis]} + {speed} * (frame - 5)"


def errors(scene, opens=-0.5):
    """Of the blurred frame and of the sharp one, against the mean of sub-frames."""
    scene.render.motion_blur_shutter, scene.render.use_persistent_data = 1.0, True
    scene.cycles.samples, pictures = 16, []
    for step in range(STEPS):
        frame = 5 + opens + (step + 0.5) / STEPS
        scene.frame_set(int(frame), subframe=frame % 1)
        scene.cycles.seed = step
        pictures.append(scenes.render(scene)[..., :3])
    mean = np.mean(pictures, axis=0)
    scene.frame_set(5)
    scene.cycles.samples = 64
    sharp = scenes.render(scene)[..., :3]
    scene.render.use_motion_blur = True
    blurred = scenes.render(scene)[..., :3]
    return [np.abs(one - mean).mean() / mean.mean() for one in (blurred, sharp)]


@pytest.mark.parametrize(("position", "opens"), [("CENTER", -0.5), props.also("START", 0)])
def test_turning_gas(scene, position, opens):
    scenes.add(scene, disk="THIN", disk_speed=900, disk_pattern_scale=0.05, lens_objects=opens == 0)
    scenes.frame_hole(scene, 30, 70)
    scene.render.motion_blur_position = position
    blurred, sharp = errors(scene, opens)
    assert blurred < 0.05 and sharp > 4 * blurred


@pytest.mark.parametrize("lens_objects", [False, props.also(True)])
def test_a_moving_hole(scene, lens_objects):
    scenes.compass_sky(scene)
    slide(scenes.add(scene, lens_objects=lens_objects), (6, 0, 2))
    blurred, sharp = errors(scene)
    assert blurred < 0.012 and sharp > 4 * blurred


def test_a_camera_that_moves_with_the_hole_sees_it_still(scene):
    scenes.compass_sky(scene)
    hole = scenes.add(scene, lens_objects=True, disk="THIN", disk_speed=0, disk_lighting=0)
    props.moon().parent = scene.camera.parent = hole
    slide(hole, (9, 3, 2))
    scene.frame_set(5)
    scene.cycles.samples, scene.render.motion_blur_shutter = 32, 1.0
    still = scenes.render(scene)
    scene.render.use_motion_blur = True
    assert np.abs(scenes.render(scene) - still)[..., :3].mean() < 0.01 * still[..., :3].mean()


def test_a_fast_approach_loses_none_of_the_sky(scene):
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.add(scene, lens_objects=True, sky_blueshift=0)
    props.moon()
    scenes.frame_hole(scene, 30, field=90)
    slide(scene.camera, (0, 10, 0))
    scene.frame_set(5)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1.0
    scene.cycles.samples = 8
    assert scenes.render(scene)[:, :4, :3] == pytest.approx(1, abs=0.01)


def test_the_panel_mends_a_lens_that_would_lag_behind_a_shaking_camera(scene):
    hole = scenes.add(scene, lens_objects=True)
    props.moon()
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 64, 36, 4
    scenes.flat_sky(scene, (0, 1, 0))
    shadow = scenes.render(scene)[..., :3].max(axis=-1) < 1e-4
    scene.camera.driver_add("location", 0).driver.expression = "0.4 * sin((frame - 1) * 12)"
    scene.render.use_motion_blur, scene.camera.cycles.motion_steps = True, 4
    assert (scenes.render(scene)[shadow, 0] > 0.1).sum() > 10
    (problem,) = (one for one in find_problems(scene, hole) if one.key == "lens blur")
    problem.mend()
    assert (scenes.render(scene)[shadow, 0] > 0.1).sum() == 0
