"""The M87* preset, against the Event Horizon Telescope's measurements of 2019."""

import math

import numpy as np
import pytest
import scenes
from scipy import constants
from scipy.ndimage import gaussian_filter, map_coordinates

SUN = 1476.6  # GM/c², in metres
M = 6.5e9 * SUN / (16.8e6 * constants.parsec) / constants.arcsec * 1e6  # in microarcseconds
SIZE, PIXEL = 64, 1.5


def ring(picture):
    """The mean diameter of its ridge, about its own centre, and how dark that centre is."""
    centre, radii = np.full(2, (SIZE - 1) / 2), np.arange(0, SIZE / 2, 0.1)
    turn = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    spokes = np.stack([np.sin(turn), np.cos(turn)])
    for _ in range(4):
        profiles = map_coordinates(picture, centre[:, None, None] + spokes[..., None] * radii)
        ridge = radii[profiles.argmax(axis=1)]
        centre += 2 * (spokes * ridge).mean(axis=1)
    return 2 * ridge.mean() * PIXEL, profiles[0, 0] / profiles.max(axis=1).mean()


def test_the_ring_is_42_microarcseconds_across(scene):
    scenes.add(scene, "m87", bloom=False, sky="WORLD")
    scene.render.resolution_x = scene.render.resolution_y = SIZE
    scene.cycles.samples = 2
    scenes.frame_hole(scene, 1000, 73, math.degrees(SIZE * PIXEL / M / 1000))
    sharp = scenes.render(scene)[..., :3] @ (0.2126, 0.7152, 0.0722)
    for picture in (sharp, gaussian_filter(sharp, 20 / 2.355 / PIXEL)):
        diameter, centre = ring(picture)
        assert diameter == pytest.approx(42, abs=1.5) and centre < 0.3


def test_the_thick_ring_is_whole_from_just_above_its_plane(scene):
    scenes.add(scene, "m87", bloom=False, sky="WORLD")
    halves = []
    for elevation in 0, 2.5:
        scenes.frame_hole(scene, 40, elevation, 35)
        halves.append(scenes.render(scene)[9:, :, :3].mean())
    assert halves[1] > 0.7 * halves[0] > 0
