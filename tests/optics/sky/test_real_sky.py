"""The catalogue's stars are where they are, as bright as they are, and are lensed as points."""

import math

import bpy
import numpy as np
import pytest
import scenes
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Vector
from references import angle_between
from rigs import contents, quick
from scipy.spatial import KDTree

from bh_lensing import rig
from bh_lensing.expr import Kind, constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.hole import Style, fixed_hole
from bh_lensing.optics.sky import catalogue, real_sky
from bh_lensing.optics.sky.footprint import footprint
from bh_lensing.optics.spacetime.path import square_to
from bh_lensing.rig.editing.sky_aim import PLACES, aim_behind

LUMINANCE = (0.2126, 0.7152, 0.0722)
# Right ascension, declination and V, from Hipparcos.
SIRIUS, BETELGEUSE = (101.28717, -16.71611, -1.44), (88.79296, 7.40706, 0.45)
RIGEL, BELLATRIX = (78.63446, -8.20164, 0.18), (81.28275, 6.34969, 1.64)
ATLAS, PLEIONE = (57.29058, 24.05342, 3.62), (57.29675, 24.13672, 5.05)
GALACTIC_POLE, GALACTIC_CENTRE = (192.85948, 27.12825), (266.40499, -28.93617)


def in_scene(star, aim):
    """By the gnomonic projection about the aim, with east to the left."""
    (east, north), (east_0, north_0) = np.radians(star[:2]), np.radians(aim[:2])
    level = math.cos(north) * math.cos(east - east_0)
    ahead = math.sin(north_0) * math.sin(north) + math.cos(north_0) * level
    up = math.cos(north_0) * math.sin(north) - math.sin(north_0) * level
    return np.array([-math.cos(north) * math.sin(east - east_0), ahead, up])


def aimed(place):
    return dict(zip(("sky_right_ascension", "sky_declination"), np.radians(place[:2]), strict=True))


def open_sky(scene, size, degrees, place, **more):
    """The camera looks along +Y, and the hole is too small and far to bend anything."""
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.camera.data.angle = math.radians(degrees)
    scenes.aim(scene.camera, (0, 0, 100), (0, 1, 100))
    usual = {"sky": "STARS", "mass": 1e-6, "milky_way": 0, "star_size": 2}
    return scenes.add(scene, **usual | aimed(place) | more)


def measured(scene, picture, direction, pixels=4):
    """A star's flux, in radiance times steradians by channel, and its miss in pixels."""
    views = scenes.pixel_views(scene)
    pitch = scene.camera.data.sensor_width / scene.camera.data.lens / len(picture)
    is_near = angle_between(views, direction) < pixels * pitch
    axis = np.array(scene.camera.matrix_world.to_3x3() @ Vector((0, 0, -1)))
    light = picture[is_near][:, :3] * (pitch**2 * (views[is_near] @ axis) ** 3)[:, None]
    centre = (light @ LUMINANCE) @ views[is_near]
    return light.sum(axis=0), angle_between(centre / np.linalg.norm(centre), direction) / pitch


def flux_of(star):
    return real_sky.FAINTEST_FLUX * 10 ** (0.4 * (8 - star[2]))


@pytest.mark.parametrize(("deviation", "crowded"), [(2e-5, 0), (2.5e-4, 0), (1e-3, 10)])
def test_every_star_is_drawn_with_all_its_neighbours(deviation, crowded):
    """In a small frame, a few clusters have more than four images over one another."""
    stars, view = catalogue.catalogue(), variable("view", Kind.VECTOR)
    assert (stars.magnitude < 6.5).sum() == pytest.approx(8874, rel=0.01)
    assert len(stars.magnitude) == pytest.approx(41560, rel=0.01)
    assert catalogue.FILE.stat().st_size < 1e6
    places = catalogue.direction_of(stars.right_ascension, stars.declination)
    rays = places + np.random.default_rng(0).normal(0, deviation, places.shape)
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    seen = footprint(view, *square_to(view), constant(deviation))
    light = real_sky.catalogue_stars(fixed_hole(Style()), seen)
    found = evaluate(light, {view: rays}, {"stars": catalogue.star_table()}) @ LUMINANCE

    apart, nearest = KDTree(places).query(rays, 24)
    spots = np.exp(-0.5 * (apart / deviation) ** 2) / (math.tau * deviation**2)
    every = (stars.flux[nearest] * spots).sum(axis=1) * real_sky.FAINTEST_FLUX
    assert (np.abs(found / every - 1) > 0.15).sum() <= crowded


@pytest.mark.parametrize("deviation", [2e-3, 8e-3, 0.05])
def test_stars_that_blur_into_the_mean_keep_their_light(deviation):
    view, rays = variable("view", Kind.VECTOR), np.random.default_rng(1).normal(size=(400_000, 3))
    seen = footprint(view, *square_to(view), constant(deviation))
    light = real_sky.catalogue_stars(fixed_hole(Style()), seen)
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    found = evaluate(light, {view: rays}, {"stars": catalogue.star_table()}) @ LUMINANCE
    total = catalogue.catalogue().flux.sum() * real_sky.FAINTEST_FLUX
    assert found.mean() * 4 * math.pi == pytest.approx(total, rel=0.1)


@pytest.mark.parametrize(
    "engine", ["CYCLES", pytest.param("BLENDER_EEVEE", marks=pytest.mark.slow)]
)
def test_orion_and_the_pleiades(scene, engine, tmp_path):
    scene.render.engine, aim = engine, (88.0, -4.0)
    scenes.pinpoint(scene)
    hole = open_sky(scene, 320, 40, aim, star_brightness=0.1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sky.blend"))
    with scenes.without_the_add_on():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "sky.blend"))
        scene, hole = bpy.context.scene, bpy.data.objects["Black Hole"]

        def colours(picture, aim, *stars):
            for star in stars:
                flux, miss = measured(scene, picture, in_scene(star, aim))
                assert flux @ LUMINANCE == pytest.approx(0.1 * flux_of(star), rel=0.15)
                assert miss < 0.25
                yield flux[2] / flux[0]

        seen = colours(scenes.render(scene), aim, BETELGEUSE, RIGEL, BELLATRIX, SIRIUS)
        red, blue, bluer, _ = seen
        assert red < 0.5 and 1.2 < blue < bluer

        hole["sky_right_ascension"], hole["sky_declination"] = aimed(ATLAS).values()
        hole.update_tag()
        scene.camera.data.angle = math.radians(2)
        assert len(list(colours(scenes.render(scene), ATLAS, ATLAS, PLEIONE))) == 2


def test_a_star_has_two_images_with_a_point_masss_magnifications(scene):
    scenes.pinpoint(scene)
    hole, distance = open_sky(scene, 256, 3, SIRIUS, mass=1.0), 40_000
    ring = math.sqrt(4 / distance)
    hole.location = distance * np.array([-math.sin(ring / 2), math.cos(ring / 2), 0]) + (0, 0, 100)
    scene.camera.data.clip_end = 1e6
    picture = scenes.render(scene)
    for side in 1, -1:
        image = (0.5 + side * math.hypot(0.5, 2)) / 2
        angle = (image - 0.5) * ring
        flux, miss = measured(scene, picture, np.array([math.sin(angle), math.cos(angle), 0]))
        assert flux @ LUMINANCE == pytest.approx(flux_of(SIRIUS) / abs(1 - image**-4), rel=0.05)
        assert miss < 1  # the thin lens's own error is 0.7


def test_the_milky_way_is_on_the_galaxys_plane(scene):
    hole = open_sky(scene, 64, 110, GALACTIC_CENTRE, milky_way=1, star_brightness=0)
    views, light = scenes.pixel_views(scene), scenes.render(scene)[..., :3] @ LUMINANCE
    moments = np.einsum("ij,ijk,ijl->kl", light, views, views)
    _, axes = np.linalg.eigh(moments)
    assert abs(axes[:, 0] @ in_scene(GALACTIC_POLE, GALACTIC_CENTRE)) > math.cos(math.radians(3))
    assert abs(axes[1, 2]) > math.cos(math.radians(8))
    rig.configure(hole, aimed((86.4, 28.9)))  # straight away from the centre
    assert (scenes.render(scene)[..., :3] @ LUMINANCE).mean() < light.mean() / 3


def test_random_stars_stand_in_while_simplify_shrinks_the_table(scene):
    before, hole = contents(), open_sky(scene, 32, 10, SIRIUS)
    real = scenes.render(scene)
    scene.render.use_simplify, scene.cycles.texture_limit_render = True, "256"
    shrunk = scenes.render(scene)
    rig.configure(hole, {"star_field": "RANDOM"})
    assert "BH Table Stars" not in bpy.data.images
    assert (
        shrunk == pytest.approx(scenes.render(scene), abs=1e-5)
        and real.max() > 5 * shrunk[..., :3].max()
    )
    rig.remove_hole(hole)
    assert contents() == before


def test_a_place_is_put_behind_the_hole(scene):
    hole = quick(scene)
    assert (hole.bh_lensing.star_field, hole["sky_right_ascension"]) == ("REAL", 0)

    @settings(max_examples=60, deadline=None, derandomize=True)
    @given(st.floats(-0.5, 0.5), st.floats(-0.3, 0.3), st.booleans(), st.sampled_from([*PLACES]))
    def check(across, up, is_ahead, name):
        sight = np.array([across, 1 if is_ahead else -1, up])
        scenes.aim(scene.camera, -30 * sight)
        place = PLACES[name][1:]
        aim, miss = aim_behind(scene, hole, *np.radians(place))
        found = in_scene(place, np.degrees([*aim.values()]))
        assert miss < 1e-5 and angle_between(found, sight / np.linalg.norm(sight)) < 1e-5

    check()
    scenes.frame_hole(scene, elevation=0)
    bpy.ops.bh_lensing.aim_sky(place="GALACTIC_CENTRE")
    aim = np.degrees([hole["sky_right_ascension"], hole["sky_declination"]])
    assert aim == pytest.approx(GALACTIC_CENTRE, abs=0.01)
