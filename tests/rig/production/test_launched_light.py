"""Launched objects and cameras, as rendered."""

import math

import bpy
import geodesics
import numpy as np
import pytest
import scenes
import stack

from bh_lensing import rig
from bh_lensing.solver.colour import LUMINANCE

SHIFTED = {"lens_objects": True, "object_redshift": 1.0, "disk_speed": 24.0}  # a frame is 1 M


def peep(scene, position, target):
    scenes.aim(scene.camera, position, target)
    scene.camera.data.lens, scene.render.resolution_x, scene.render.resolution_y = 5000, 4, 4
    scene.camera.data.sensor_width = 5


def colour_on(scene, frame):
    scene.frame_set(frame)
    return scenes.render(scene)[..., :3].mean(axis=(0, 1))


@pytest.mark.parametrize(
    ("backend", "stretch"),
    [
        ("NODES", 0),
        pytest.param("NODES", 1, marks=pytest.mark.slow),
        pytest.param("OSL", 0, marks=[pytest.mark.slow, scenes.needs_osl]),
    ],
)
def test_a_dropped_ball_dims_by_its_whole_shift_and_can_glow_red(scene, backend, stretch):
    hole = scenes.add(scene, **SHIFTED, backend=backend)
    peep(scene, (0.001, 0, 40), (0, 0, 0))
    scenes.ball((0, 0, 10), 0.02 if stretch else 0.3, scenes.glowing((1, 1, 1)))
    scene.camera.data.sensor_width = 0.2
    bpy.ops.bh_lensing.launch(speed=0, stretch=stretch)
    with scenes.without_the_add_on():
        for time, shift in (20, 0.735309), (50, 0.267631):
            assert colour_on(scene, 1 + time) @ LUMINANCE == pytest.approx(shift**4, rel=0.05)
    rig.configure(hole, {"object_dimming": 0.25})
    red, green, blue = colour = colour_on(scene, 51)
    assert colour @ LUMINANCE == pytest.approx(0.267631, rel=0.03) and red > 3 * green > 9 * blue


@pytest.mark.slow
def test_eevee_shifts_it_by_its_motion_too_and_follows_its_material(scene):
    scene.render.engine = "BLENDER_EEVEE"
    scenes.add(scene, **SHIFTED)
    peep(scene, (0.001, 0, 40), (0, 0, 0))
    scene.camera.data.lens, material = 1000, scenes.glowing((1, 0, 0))
    ball, nodes = scenes.ball((0, 0, 10), 0.3, material), material.node_tree.nodes
    count = len(nodes)
    rig.launch(scene, [ball], speed=0)
    nodes["Emission"].inputs["Color"].default_value = (1, 1, 1, 1)
    bpy.context.view_layer.update()
    with scenes.without_the_add_on():
        falling = colour_on(scene, 41) @ LUMINANCE
    assert ball.active_material == material and len(nodes) == count
    rig.remove_launch(scene, [ball])
    assert not [one for one in bpy.data.materials if "Launched" in one.name]
    assert falling == pytest.approx(0.479461**4, rel=0.05)


@pytest.mark.parametrize("spin", [0, pytest.param(0.9, marks=pytest.mark.slow)])
def test_an_orbiting_body_is_shifted_as_gas_would_be(scene, spin):
    """Coming, going, and in a second image, which is seen under the hole."""
    scenes.add(scene, **SHIFTED, spin=spin, light_delay=0.0, quality="FINAL")
    eye, plate = np.array([0, -38.0, 12]), scenes.ball((0, 0, 0), 0.6, scenes.glowing((1, 1, 1)))
    plate.scale.z = 0.02
    for target, crossing in ((-6, 1, 0), 0), ((7, 0, 0), 0), ((-3, -1.7, -5.3), 1):
        view = (target - eye) / np.linalg.norm(target - eye)
        ray = geodesics.trace(spin, eye, view)
        radius, azimuth = ray.radius[crossing, 0], ray.azimuth[crossing, 0]
        rate = 1 / (radius**1.5 + spin)
        clock = radius**0.75 * math.sqrt(radius**1.5 - 3 * radius**0.5 + 2 * spin) * rate
        shift = ray.blueshift[0] * clock / (1 - rate * ray.momentum[0])

        peep(scene, eye, target)
        plate.location = radius * math.cos(azimuth), radius * math.sin(azimuth), 0
        rig.launch(scene, [plate])
        assert colour_on(scene, 1) @ LUMINANCE == pytest.approx(shift**4, rel=0.03)
        rig.remove_launch(scene, [plate])


def test_a_launched_camera_sees_its_orbit_s_doppler_shift_and_falls_in(scene):
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.add(scene, disk_speed=24.0, sky_blueshift=1.0)
    peep(scene, (0, -10, 0), (1, -10, 0))
    (path,) = rig.launch(scene, [scene.camera], facing="PATH")
    speed, lapse = 8**-0.5, math.sqrt(0.8)
    ahead = math.sqrt((1 + speed) / (1 - speed)) / lapse
    with scenes.without_the_add_on():
        assert colour_on(scene, 70) @ LUMINANCE == pytest.approx(ahead**4, rel=0.02)
        assert colour_on(scene, -5) @ LUMINANCE == pytest.approx(lapse**-4, rel=0.02)

    # Dropped, and looking straight up from inside: g = 1 / (E + |dr / dtau|).
    path["speed"], path["facing"] = 0.0, 0
    path.update_tag()
    scene.frame_set(-5)
    scenes.aim(scene.camera, (0, -10, 0), (0, -20, 0))
    seen, radius = colour_on(scene, 50), scene.camera.matrix_world.translation.length
    assert 1 < radius < 1.9
    assert seen @ LUMINANCE == pytest.approx((lapse + math.sqrt(2 / radius - 0.2)) ** -4, rel=0.02)


@pytest.mark.parametrize(
    "engine", ["CYCLES", pytest.param("BLENDER_EEVEE", marks=pytest.mark.slow)]
)
def test_it_streaks_along_its_orbit_while_the_shutter_is_open(scene, engine):
    """A rigid ball and one of dust, from far above. Each sweeps 0.4 rad at 20 M, which is 8 M."""
    scenes.add(scene, lensing=False, light_delay=0.0, disk_speed=24 * 0.4 * 20**1.5)
    for side, stretch in (1, 0.0), (-1, 1.0):
        place = 20 * side * math.cos(0.4), -20 * side * math.sin(0.4), 0
        ball = scenes.ball(place, 0.5, scenes.glowing((1, 1, 1)))
        rig.launch(scene, [ball], stretch=stretch)
    scenes.aim(scene.camera, (0, 0, 50))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 48
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = engine, 96, 32
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1.0
    scene.cycles.samples = scene.eevee.taa_render_samples = scene.eevee.motion_blur_steps = 8
    scene.frame_set(2)
    with scenes.without_the_add_on():
        light = scenes.render(scene)[..., 0]
    heights = (np.arange(32) - 15.5) / 2
    for half in light[:, :48], light[:, 48:]:
        deviation = math.sqrt(np.average(heights**2, weights=half.sum(axis=1)))
        assert deviation == pytest.approx(8 / math.sqrt(12), rel=0.15)


@pytest.mark.slow
def test_it_is_shifted_beside_a_second_hole_too(scene):
    scenes.add(scene, **SHIFTED, disk="THIN", disk_inner=20, disk_outer=25)
    scenes.add(scene, mass=0.001, disk="THIN").location = (400, 0, 0)
    peep(scene, (0.001, 0, 40), (0, 0, 0))
    scene.camera.data.sensor_width = 0.2
    rig.launch(scene, [scenes.ball((0, 0, 10), 0.3, scenes.glowing((1, 1, 1)))], speed=0)
    assert colour_on(scene, 21) @ LUMINANCE == pytest.approx(0.735309**4, rel=0.05)


@pytest.mark.slow
def test_the_largest_shaders_still_leave_room_on_cycles_stack(scene):
    scene.render.resolution_x, scene.render.resolution_y = 4, 4
    scenes.compass_sky(scene)
    fullest = {"disk": "VOLUME", "jets": True, "sky": "BOTH", "jet_structure": 1.0}
    scenes.add(scene, spin=0.9, observer="LAUNCHED", **SHIFTED, **fullest)
    rig.launch(scene, [scenes.ball((0, 20, 0), 3), scene.camera])
    assert not stack.overflows(scene, 66)


@pytest.mark.slow
def test_a_camera_launched_on_a_circle_has_the_orbiting_observer_s_aberration(scene):
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    plain = {"observer_colour": 0.0, "observer_beaming": 0.0}
    hole = scenes.add(scene, spin=0.9, observer="ORBIT", **plain)
    hole.rotation_euler.z = 1
    scenes.aim(scene.camera, (0, -9, 0), (9, -12, 2))
    orbiting = scenes.render(scene)
    hole.bh_lensing.observer = "HOVER"
    hovering = scenes.render(scene)
    rig.launch(scene, [scene.camera])
    assert hole.bh_lensing.observer == "LAUNCHED" and abs(orbiting - hovering).max() > 0.05
    np.testing.assert_allclose(scenes.render(scene), orbiting, atol=5e-3)
