"""The photon ring is thinner than a pixel, and yet is whole and has its flux at four samples."""

import math

import numpy as np
import pytest
import scenes
from scipy.ndimage import map_coordinates

WIDTH, HEIGHT = 480, 270
LEFT, RIGHT, BOTTOM, TOP = 180, 320, 145, 205  # the pixels round the top of the shadow
SHADOW = 0.5 * WIDTH * math.tan(math.asin(math.sqrt(27 * 0.95) / 40)) / math.tan(math.radians(27.5))


def top_of_shadow(scene, fineness):
    render = scene.render
    render.resolution_x, render.resolution_y = WIDTH * fineness, HEIGHT * fineness
    render.use_border = render.use_crop_to_border = True
    render.border_min_x, render.border_max_x = (LEFT + 0.01) / WIDTH, (RIGHT + 0.01) / WIDTH
    render.border_min_y, render.border_max_y = (BOTTOM + 0.01) / HEIGHT, (TOP + 0.01) / HEIGHT
    light = scenes.render(scene)[..., :3].mean(axis=-1)
    return light.reshape(TOP - BOTTOM, fineness, RIGHT - LEFT, fineness).mean(axis=(1, 3))


def flux_by_angle(light, centre):
    """Across the gap between the shadow's middle and the disk's first image."""
    angle, radius = np.meshgrid(
        np.radians(np.arange(35, 145)), np.arange(0.6, 1.17, 0.005) * SHADOW
    )
    rows = HEIGHT / 2 - 0.5 - BOTTOM + radius * np.sin(angle)
    columns = WIDTH / 2 - 0.5 - LEFT + centre + radius * np.cos(angle)
    return map_coordinates(light, [rows, columns], order=1).sum(axis=0)


@pytest.mark.parametrize(("spin", "centre"), [(0, 0), (0.9, 19)])
def test_the_ring_is_unbroken_and_keeps_its_flux(scene, spin, centre):
    scenes.add(scene, disk="THIN", spin=spin, disk_inner=7, disk_turbulence=0, disk_lighting=0)
    assert_whole(scene, centre)


@pytest.mark.slow
def test_so_it_is_beside_a_second_hole(scene):
    """Near enough that rays leap most of the way in."""
    scenes.add(scene, disk="THIN", disk_inner=7, disk_turbulence=0, disk_lighting=0)
    scenes.add(scene, mass=0.2).location = (0, 10, -50)
    assert_whole(scene, 0)


def assert_whole(scene, centre):
    scene.cycles.samples = 4
    quick = flux_by_angle(top_of_shadow(scene, 1), centre)
    # Through a pinpoint nothing is filtered, so this is the plain mean of 25 rays to a pixel.
    scenes.pinpoint(scene)
    scene.cycles.samples = 1
    converged = flux_by_angle(top_of_shadow(scene, 5), centre)
    assert quick.sum() == pytest.approx(converged.sum(), rel=0.05)
    trend = np.exp(np.polyval(np.polyfit(np.arange(110), np.log(quick), 4), np.arange(110)))
    assert (quick / trend).min() > 0.5


@pytest.mark.slow
def test_and_with_spin_beside_a_second_hole(scene):
    scenes.add(scene, disk="THIN", spin=0.9, disk_inner=7, disk_turbulence=0, disk_lighting=0)
    scenes.add(scene, mass=0.2).location = (0, 10, -50)
    assert_whole(scene, 19)


def test_face_on_each_sector_of_it_has_the_same_flux(scene):
    disk = {"disk_inner": 10, "disk_outer": 18, "disk_turbulence": 0, "disk_lighting": 0}
    scenes.add(scene, disk="THIN", **disk)
    scenes.frame_hole(scene, elevation=90)
    side = 140  # pixels, each as large as those of a frame that is WIDTH wide
    scene.render.resolution_x = scene.render.resolution_y = side
    scene.camera.data.lens *= WIDTH / side
    scene.cycles.samples = 4
    light = scenes.render(scene)[..., :3].mean(axis=-1)
    angle, radius = np.meshgrid(np.radians(np.arange(0, 360, 0.25)), np.arange(-4, 2.5, 0.1))
    places = [(side - 1) / 2 + (SHADOW + radius) * one(angle) for one in (np.sin, np.cos)]
    sectors = map_coordinates(light, places, order=1).sum(axis=0).reshape(120, -1).sum(axis=1)
    assert sectors.std() < 0.1 * sectors.mean()
