"""Objects dim and redden by the ratio of the clocks."""

import math

import numpy as np
import pytest
import scenes

from bh_lensing import rig
from bh_lensing.solver.colour import LUMINANCE


def probe_colour(scene, radius):
    """Of a white ball on the spin axis, which the camera at 40 M looks straight down."""
    scene.objects["Icosphere"].location = (0, 0, radius - 0.3)
    return scenes.render(scene)[..., :3].mean(axis=(0, 1))


def clock(radius, spin):
    return math.sqrt(1 - 2 * radius / (radius**2 + spin**2))


def test_a_lowered_probe_dims_and_reddens(scene):
    hole = scenes.add(scene, lens_objects=True, object_redshift=1.0)
    scenes.ball((0, 0, 0), 0.3, scenes.glowing((1, 1, 1)))
    scenes.aim(scene.camera, (0.001, 0, 40))
    scene.camera.data.lens, scene.render.resolution_x, scene.render.resolution_y = 5000, 4, 4
    scene.camera.data.sensor_width = 5
    for spin, dial, radius in [(0, 1, 20), (0, 1, 3), (0, 0.5, 3), (0.9, 1, 2.5), (0, 0, 3)]:
        rig.configure(hole, {"spin": spin, "object_redshift": dial})
        colour, ratio = probe_colour(scene, radius), clock(radius, spin) / clock(40, spin)
        assert colour @ LUMINANCE == pytest.approx(ratio ** (4 * dial), rel=0.03)
        assert (colour[0] > 1.01 * colour[2]) == (dial > 0)

    # Wien's law, at the 555 nm where the eye is keenest, for a body at 6500 K.
    rig.configure(hole, {"object_redshift": 1, "radiometry": "VISIBLE"})
    ratio = clock(4, 0) / clock(40, 0)
    expected = math.expm1(25900 / 6500) / math.expm1(25900 / (6500 * ratio))
    assert probe_colour(scene, 4) @ LUMINANCE == pytest.approx(expected, rel=0.06)


def test_a_probe_is_shifted_by_the_younger_of_two_holes_too(scene):
    plain = {"object_redshift": 1.0, "quality": "DRAFT"}
    scenes.add(scene, mass=1e-4, **plain).location = (50, 0, 0)
    scenes.add(scene, lens_objects=True, **plain)
    scenes.ball((0, 0, 0), 0.3, scenes.glowing((1, 1, 1)))
    scenes.aim(scene.camera, (0.001, 0, 40))
    scene.camera.data.lens, scene.render.resolution_x, scene.render.resolution_y = 5000, 4, 4
    scene.camera.data.sensor_width = 5
    ratio = clock(4, 0) / clock(40, 0)
    assert probe_colour(scene, 4) @ LUMINANCE == pytest.approx(ratio**4, rel=0.03)


def test_a_falling_camera_that_looks_back_has_no_black_pixel(scene):
    scenes.flat_sky(scene, (1, 1, 1))
    hole = scenes.add(scene, observer="FALL")
    scenes.aim(scene.camera, (0, -10, 1), (0, -20, 2))
    scenes.pinpoint(scene)
    expected = scenes.render(scene)
    assert 0.1 < expected[..., :3].mean() < 0.4
    hole.bh_lensing.lens_objects = True
    np.testing.assert_allclose(scenes.render(scene), expected, rtol=2e-3)
    scene.view_layers[0].use_pass_z = True
    np.testing.assert_allclose(scenes.render(scene), expected, rtol=2e-3)
    assert scenes.render_pass(scene, "Depth").min() > 1e3
