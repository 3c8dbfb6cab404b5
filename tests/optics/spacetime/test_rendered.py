"""Light paths as Cycles and EEVEE draw them."""

import math

import bpy
import numpy as np
import pytest
import scenes
from mathutils import Euler, Matrix, Vector
from observer_laws import aberrated, doppler, falling_shadow
from references import angle_between, rays, table, triples
from shaders import shade
from sightlines import (
    DISK_TOLERANCE,
    KERR_SKY_TOLERANCE,
    SKY_TOLERANCE,
    Seen,
    assert_sees,
    hit_errors,
    integrated,
    seen_along,
    sky_error,
    tabulated,
    time_errors,
)

from bh_lensing import rig
from bh_lensing.expr import constant
from bh_lensing.optics.spacetime.kerr.path import kerr_path
from bh_lensing.optics.spacetime.path import Sight
from bh_lensing.optics.spacetime.spherical import spherical_path
from bh_lensing.solver.models import Schwarzschild
from bh_lensing.solver.tables import bake

MODELS = pytest.mark.parametrize(
    ("model", "spin", "tolerance"),
    [("SCHWARZSCHILD", 0.0, SKY_TOLERANCE), ("KERR", 0.9, KERR_SKY_TOLERANCE)],
    ids=["schwarzschild", "kerr"],
)
MASS = 0.25


def displaced(hole):
    """Moves, turns and scales a hole. Returns the matrix from its frame, in M, to the scene."""
    hole.location, hole.rotation_euler, hole.scale = (3, -2, 1.5), (0.7, -0.4, 2.1), (3, 3, 3)
    hole["mass"] = MASS
    hole.update_tag()
    return Matrix.LocRotScale(hole.location, Euler(hole.rotation_euler), hole.scale * MASS)


def panorama(scene):
    """Makes the camera see all round, and returns the direction of each pixel."""
    scene.camera.data.type, scene.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    width, height = scene.render.resolution_x, scene.render.resolution_y
    longitude, latitude = np.meshgrid(
        ((np.arange(width) + 0.5) / width - 0.5) * 2 * np.pi,
        ((np.arange(height) + 0.5) / height - 0.5) * np.pi,
    )
    level = np.cos(latitude)
    views = np.stack([level * np.sin(longitude), np.sin(latitude), -level * np.cos(longitude)], -1)
    return views @ np.array(scene.camera.matrix_world.to_3x3()).T


def aovs(scene, turn):
    """The sky in the hole's frame, the first hit and the times, with a row for each pixel."""
    sky, hit, times = (
        scenes.render_pass(scene, name).reshape(-1, 3) for name in ("bh_sky", "bh_disk", "bh_time")
    )
    return sky @ turn, hit, times


def assert_aovs_match(measured, truth, gain, tolerance):
    sky, hit, times = measured
    np.testing.assert_array_equal(np.linalg.norm(sky, axis=-1) > 0.5, truth.escapes > 0)
    assert sky_error(sky, truth, gain).max() < tolerance
    radius = truth.first_hit[:, 0]
    assert not hit[np.isnan(radius)].any()
    gas = (radius > 2.2) & (radius < 200)
    assert np.nanmax(hit_errors(hit, truth.first_hit)[gas]) < DISK_TOLERANCE
    second = (truth.second_hit[:, 0] > 2.2) & (truth.second_hit[:, 0] < 200)
    assert time_errors(times, truth)[np.c_[gas, second]].max() < DISK_TOLERANCE


def test_schwarzschild_nodes_on_every_reference_ray():
    def program(origin, view):
        return seen_along(spherical_path(Sight(origin, view, constant(0)), True), constant(0))

    rows = rays(0)
    seen = shade(program, [triples(rows), triples(rows, "d")], bake(Schwarzschild()))
    assert_sees(Seen(*seen), *tabulated(rows), SKY_TOLERANCE)


def test_kerr_nodes_on_every_reference_ray():
    def program(origin, view, spin):
        return seen_along(kerr_path(Sight(origin, view, constant(0)), spin), spin)

    rows = table("rays")
    seen = shade(program, [triples(rows), triples(rows, "d"), rows["spin"]])
    assert_sees(Seen(*seen), *tabulated(rows), KERR_SKY_TOLERANCE)


@pytest.mark.parametrize(
    ("model", "spins", "tolerance"),
    [("SCHWARZSCHILD", [0, 0], SKY_TOLERANCE), ("KERR", [0.998, -0.7], KERR_SKY_TOLERANCE)],
    ids=["schwarzschild", "kerr"],
)
def test_aovs_of_reference_rays_through_the_rig(scene, model, spins, tolerance):
    """Each ray is the middle pixel of a long lens."""
    hole = scenes.add(scene, model=model)
    to_scene = displaced(hole)
    scenes.pinpoint(scene)
    scene.render.resolution_x = scene.render.resolution_y = 5
    scene.camera.data.lens = 1e6
    chosen, measured = [], []
    for spin, camera in zip(spins, ["near_pole", "plane"], strict=True):
        rows = rays(spin)
        rows = rows[(rows["camera"] == camera) & (rows["captured"] == 0)]
        chosen.append(row := rows[np.argsort(-rows["crossings"], kind="stable")[:1]])
        hole["spin"] = float(spin)
        hole.update_tag()
        origin, view = Vector(triples(row)[0]), Vector(triples(row, "d")[0])
        scenes.aim(scene.camera, to_scene @ origin, to_scene @ (origin + view * 1e3))
        measured.append([one[12] for one in aovs(scene, np.array(to_scene.to_3x3().normalized()))])
    measured = np.array(measured).transpose(1, 0, 2)
    assert_aovs_match(measured, *tabulated(np.concatenate(chosen)), tolerance)


@MODELS
@pytest.mark.parametrize("lens", ["perspective", "panorama"])
def test_aovs_of_a_whole_picture(scene, model, spin, tolerance, lens):
    to_scene = displaced(scenes.add(scene, model=model, spin=spin))
    turn = np.array(to_scene.to_3x3().normalized())
    scenes.pinpoint(scene)
    origin = np.array([3, -22, 4] if lens == "perspective" else [-4, 2, -1.5])
    scenes.aim(scene.camera, to_scene @ Vector(origin), to_scene @ Vector((1, 0, 0.5)))
    views = scenes.pixel_views(scene) if lens == "perspective" else panorama(scene)
    truth, gain = integrated(spin, origin, views.reshape(-1, 3) @ turn)
    assert 0.05 < truth.escapes.mean() < 0.95
    assert_aovs_match(aovs(scene, turn), truth, gain, tolerance)


def test_kerr_with_no_spin_draws_what_schwarzschild_does(scene):
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    hole = scenes.add(scene, disk="THIN", disk_turbulence=0.0)
    still = scenes.render(scene)
    hole.bh_lensing.model = "KERR"
    assert still[..., :3].min() < 0.01 < 1 < still.max()
    assert scenes.render(scene) == pytest.approx(still, rel=1e-2, abs=1e-2)  # from the path map
    scenes.solve_each_ray(scene)
    assert scenes.render(scene) == pytest.approx(still, rel=5e-3, abs=1e-3)


def test_eevee_agrees_with_cycles(scene):
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    scene.render.resolution_x, scene.render.resolution_y = 33, 19  # a pixel looks dead at the hole
    scene.world.probe_resolution = "128"
    hole = scenes.add(scene)
    scenes.frame_hole(scene, distance=25, elevation=0)
    scenes.solve_each_ray(scene)
    for settings in [{"model": "SCHWARZSCHILD"}, {"model": "KERR", "spin": 0.9}]:
        rig.configure(hole, settings)
        pictures = []
        for scene.render.engine in ("CYCLES", "BLENDER_EEVEE"):
            pictures.append(scenes.render(scene)[..., :3])
        cycles, eevee = pictures
        assert (cycles.sum(-1) == 0).sum() > 50
        assert np.abs(eevee - cycles).max() < 1e-3


def test_a_keyed_velocity_aberrates_and_beams_the_sky(scene):
    scenes.pinpoint(scene)
    hole = scenes.add(scene, observer="VELOCITY", velocity_y=0.6, observer_colour=0.0)
    hole.rotation_euler = (0.7, -0.4, 2.1)
    scenes.aim(scene.camera, (0, 0, 1e7), (1, 2, 1e7))
    ahead = angle_between(panorama(scene), [0, 1, 0])
    sky = scenes.render_pass(scene, "bh_sky")
    assert angle_between(sky, [0, 1, 0]) == pytest.approx(aberrated(ahead, 0.6), abs=1e-4)
    scenes.flat_sky(scene, (1, 1, 1))
    bpy.context.view_layer.objects.active = hole
    bpy.ops.bh_lensing.bake()
    brightness = scenes.render(scene)[..., 1].ravel()[np.argsort(doppler(ahead, 0.6).ravel())]
    assert brightness[0] < 0.3 < 3 < brightness[-1]
    assert (np.diff(brightness) > -1e-3 * brightness[1:]).all()


def test_a_hovering_camera_sees_a_blue_sky_in_a_small_window(scene):
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.pinpoint(scene)
    scenes.add(scene, sky_blueshift=1.0)
    scenes.aim(scene.camera, (0, -2.5, 0))
    from_hole = angle_between(panorama(scene), [0, 1, 0])
    picture = scenes.render(scene)[..., :3]
    window = from_hole > np.pi - math.asin(27**0.5 / 2.5 * 0.2**0.5)
    np.testing.assert_array_equal(picture[..., 1] > 0, window)
    assert (np.diff(picture[window]) > 0).all()
    assert picture[window].min() > 1


def test_a_falling_camera_crosses_the_horizon_with_no_jump(scene):
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    scenes.add(scene, observer="FALL", disk="THIN", disk_turbulence=0.0)
    pictures = []
    for radius in (2.0015, 2.0005, 1.9995):
        scenes.frame_hole(scene, distance=radius, elevation=20)
        views = panorama(scene)
        pictures.append(scenes.render(scene)[..., :3])
    outside, across = np.diff(pictures, axis=0)
    assert np.abs(across - outside).max() < 0.1 * np.abs(outside).max()

    from_hole = angle_between(views, -np.array(scene.camera.location))
    for radius in (6.0, 1.0):
        scenes.frame_hole(scene, distance=radius, elevation=20)
        lit = scenes.render_pass(scene, "bh_sky").any(-1)
        np.testing.assert_array_equal(lit, from_hole > falling_shadow(radius))
