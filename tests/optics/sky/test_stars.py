"""Lensed stars stay round points, and their light follows the magnification."""

import math

import geodesics
import numpy as np
import pytest
import scenes
from mathutils import Vector
from references import angle_between
from scipy import ndimage, optimize

from bh_lensing import rig
from bh_lensing.expr import Kind, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.appearance import Galaxy, MilkyWay
from bh_lensing.optics.sky import stars

LUMINANCE = (0.2126, 0.7152, 0.0722)
DISTANCE = 100.0


def starry(scene, size, **settings):
    scene.render.resolution_x = scene.render.resolution_y = size
    scenes.pinpoint(scene)
    return scenes.add(
        scene, sky="STARS", milky_way=0, **{"star_size": 3, "star_field": "RANDOM"} | settings
    )


def luminance(scene):
    return scenes.render(scene)[..., :3] @ LUMINANCE


def peaks(light, margin=5):
    """Of stars that stand clear of their neighbours, brightest first."""
    tops = (light == ndimage.maximum_filter(light, 2 * margin + 1)) & (light > 8 * np.median(light))
    found = [
        at for at in np.argwhere(tops) if margin <= at.min() and at.max() < len(light) - margin
    ]
    return sorted(found, key=lambda at: -light[tuple(at)])


def axis_ratio(light, at):
    patch = light[at[0] - 4 : at[0] + 5, at[1] - 4 : at[1] + 5]
    weights = np.maximum(patch - 0.1 * patch.max(), 0).ravel()
    small, large = np.linalg.eigvalsh(np.cov(np.indices((9, 9)).reshape(2, -1), aweights=weights))
    return math.sqrt(large / small)


def sweep(alpha):
    """The angle between the sky that a ray sees and the direction of the hole, with its sign."""
    sky = geodesics.trace(0.0, (0, -DISTANCE, 0), (math.sin(alpha), math.cos(alpha), 0), 0).sky[0]
    return math.atan2(sky[0], sky[1])


@pytest.mark.parametrize("spin", [0.0, 0.9])
def test_stars_by_the_ring_are_round(scene, spin):
    starry(scene, 256, spin=spin)
    ring = optimize.brentq(sweep, 0.1, 0.4, xtol=1e-5)
    scenes.aim(scene.camera, (0, -DISTANCE, 0), (DISTANCE * math.tan(ring), 0, 0))
    scene.camera.data.angle = math.radians(7)
    light, views = luminance(scene), scenes.pixel_views(scene)
    near = [
        at
        for at in peaks(light)
        if abs(angle_between(views[tuple(at)], (0, 1, 0)) / ring - 1) < 0.2
    ]
    assert len(near) >= 10
    assert np.median([axis_ratio(light, at) for at in near]) < 1.15


def test_a_stars_flux_follows_the_magnification(scene):
    hole = starry(scene, 96, mass=1e-6)
    scenes.aim(scene.camera, (0, 0, 0), (0, 1, 0))
    hole.location, scene.camera.data.angle = (0, 0, -DISTANCE), math.radians(30)
    light = luminance(scene)
    scenes.aim(scene.camera, (0, 0, 0), scenes.pixel_views(scene)[tuple(peaks(light)[0])])
    scene.camera.data.angle = math.radians(1)

    def star():
        """Its flux and direction. It is far brighter than any other in the frame."""
        light = luminance(scene)
        row, column = np.unravel_index(light.argmax(), light.shape)
        patch = np.s_[row - 6 : row + 7, column - 6 : column + 7]
        direction = (scenes.pixel_views(scene)[patch] * light[patch][..., None]).sum(axis=(0, 1))
        return light[patch].sum(), direction / np.linalg.norm(direction)

    unlensed, source = star()
    aside = np.cross(source, (0, 0, 1)) / np.linalg.norm(np.cross(source, (0, 0, 1)))
    rig.configure(hole, {"mass": 1.0})
    gains = []
    for alpha in np.linspace(0.5, 0.225, 24):
        beta = sweep(alpha)
        slope = (sweep(alpha + 1e-4) - sweep(alpha - 1e-4)) / 2e-4
        gains.append(math.sin(alpha) / (math.sin(beta) * slope))
        hole.location = DISTANCE * (source * math.cos(beta) - aside * math.sin(beta))
        scenes.aim(
            scene.camera,
            (0, 0, 0),
            source * math.cos(alpha - beta) + aside * math.sin(alpha - beta),
        )
        assert star()[0] / unlensed == pytest.approx(gains[-1], rel=0.03)
    assert max(gains) > 4


def test_faint_stars_outnumber_bright_ones_by_a_power_law(scene):
    starry(scene, 512, mass=1e-6, star_size=2)
    scene.camera.data.angle = math.radians(30)
    picture = scenes.render(scene)[..., :3]
    light = picture @ LUMINANCE
    found = peaks(light, 2)
    tops = np.array([light[tuple(at)] for at in found])
    slope = math.log(300 / 30) / math.log(tops[30] / tops[300])
    assert 0.9 < slope < 1.5
    blueness = np.array([picture[(*at, 2)] / picture[(*at, 0)] for at in found[:300]])
    assert blueness.min() < 0.45 and blueness.max() > 1.3


def test_unresolved_stars_keep_their_mean_light(scene):
    hole = starry(scene, 384, mass=1e-6, star_size=2)
    scene.camera.data.angle = math.radians(70)
    resolved = luminance(scene).mean()
    scene.render.resolution_x = scene.render.resolution_y = 8
    rig.configure(hole, {"star_size": 20})
    blurred = luminance(scene)
    assert np.ptp(blurred) < 1e-6 and blurred.mean() == pytest.approx(resolved, rel=0.25)


def test_stars_can_lie_over_the_users_world(scene):
    scenes.flat_sky(scene, (0.1, 0.2, 0.3))
    hole = starry(scene, 32)
    stars = scenes.render(scene)[..., :3]
    hole.bh_lensing.sky = "WORLD"
    world = scenes.render(scene)[..., :3]
    hole.bh_lensing.sky = "BOTH"
    assert stars.max() > 0 and world.max() == pytest.approx(0.3)
    assert scenes.render(scene)[..., :3] == pytest.approx(stars + world, abs=1e-6)


def test_the_galaxy_has_dark_lanes_and_resolves_into_stars(scene):
    hole = starry(scene, 96, mass=1e-6, star_size=1.5, star_brightness=0)
    rig.configure(hole, {"milky_way": 1})
    scenes.aim(scene.camera, scene.camera.location, scene.camera.location + Vector(MilkyWay.CENTRE))

    def seen(degrees, detail):
        rig.configure(hole, {"milky_way_detail": detail})
        scene.camera.data.angle = math.radians(degrees)
        return luminance(scene)

    def contrast(light):
        return np.percentile(light[32:64, 32:64], 95) / np.percentile(light[32:64, 32:64], 5)

    def points(light):
        return (light > 2 * ndimage.median_filter(light, 5)).sum()

    assert contrast(seen(40, 1)) > 3 * contrast(seen(40, 0))
    assert points(seen(3, 1)) > 30 and points(seen(3, 0)) == 0


def test_a_ray_finds_its_cell_to_a_thirtieth_of_the_finest():
    slopes, given = np.linspace(-1, 1, 300).reshape(-1, 3), variable("slopes", Kind.VECTOR)
    found = evaluate(stars._eighths_of_a_turn(given), {given: slopes})
    assert np.abs(found - np.arctan(slopes) * 4 / np.pi).max() * Galaxy.STAR_CELLS < 1 / 30
