"""The disk as it is rendered, against the formulae that it claims to follow."""

import math

import bpy
import geodesics
import numpy as np
import pytest
import scenes
from scipy.integrate import quad

from bh_lensing import rig

LUMINANCE = (0.2126, 0.7152, 0.0722)
SMOOTH = {"disk_turbulence": 0, "disk_brightness": 1}
EVEN = SMOOTH | {"disk_falloff": 0, "doppler_beaming": 0, "gravitational_redshift": 0}


def luminance(scene):
    return scenes.render(scene)[..., :3] @ LUMINANCE


def first_hits(scene, spin=0.0):
    views = scenes.pixel_views(scene)
    rays = geodesics.trace(spin, np.array(scene.camera.location), views.reshape(-1, 3))
    return rays.radius[0].reshape(views.shape[:2]), rays


def page_thorne(radius):
    """With no spin, from its definition as an integral over circular orbits."""

    def integrand(r):
        return math.sqrt(1 - 3 / r) * (r - 6) / (2 * (r - 3) ** 1.5)

    return 1.5 * radius**-3.5 / (1 - 3 / radius) * quad(integrand, 6, radius)[0]


def square(scene, size, samples=1):
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.cycles.samples = samples


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def log_pattern(scene, frame):
    scene.frame_set(frame)
    return np.log(luminance(scene) + 1e-3)


@pytest.fixture
def face_on(scene):
    """Looking down at a patch of evenly lit, opaque gas."""
    opaque = {"disk": "THIN", "disk_density": 100, "disk_outer": 60, "disk_turbulence": 1}
    hole = scenes.add(scene, **EVEN | opaque)
    scenes.aim(scene.camera, (0, -12, 200), (0, -12, 0))
    scene.camera.data.angle = math.radians(2)
    scenes.pinpoint(scene)
    square(scene, 48)
    return hole


def test_radiance_is_page_thorne_flux_times_the_fourth_power_of_the_shift(scene):
    scenes.add(scene, disk="THIN", disk_density=1000, disk_outer=40, **SMOOTH)
    scenes.frame_hole(scene, 50, 25, 60)
    scenes.pinpoint(scene)
    radius, rays = first_hits(scene)
    gas = (radius > 6.5) & (radius < 25)
    shift = geodesics.gas_shift(0.0, rays.radius[0], rays).reshape(radius.shape)[gas]
    flux = np.array([page_thorne(r) for r in radius[gas]]) / page_thorne(9.551)
    assert gas.sum() > 100 and shift.max() > 1.15
    assert luminance(scene)[gas] == pytest.approx(flux * shift**4, rel=0.015)


def test_each_shift_can_be_dialled_out(scene):
    hole = scenes.add(scene, disk="THIN", disk_density=1000, doppler_colour=0, **EVEN)
    scenes.frame_hole(scene, 50, 25, 50)
    scenes.pinpoint(scene)
    radius, _ = first_hits(scene)
    gas = (radius > 6.5) & (radius < 14)
    even = scenes.render(scene)[gas][:, :3]
    assert even @ LUMINANCE == pytest.approx(1, abs=1e-3) and np.ptp(even, axis=0).max() < 1e-3

    rig.configure(hole, {"doppler_colour": 1})
    picture = scenes.render(scene)
    blueness = picture[..., 2] / np.maximum(picture[..., 0], 1e-9)
    assert blueness[:, :12][gas[:, :12]].min() > blueness[:, 20:][gas[:, 20:]].max()


@pytest.mark.parametrize(("kelvin", "xy"), [(2856, (0.4476, 0.4074)), (6500, (0.3135, 0.3237))])
def test_the_colour_lies_on_the_planckian_locus(face_on, scene, kelvin, xy):
    rig.configure(face_on, {"disk_temperature": kelvin, "disk_turbulence": 0, "doppler_colour": 0})
    to_xyz = [(0.4124, 0.3576, 0.1805), LUMINANCE, (0.0193, 0.1192, 0.9505)]
    xyz = to_xyz @ scenes.render(scene)[24, 24, :3]
    assert xyz[:2] / xyz.sum() == pytest.approx(xy, abs=0.004)


@pytest.mark.parametrize(("disk", "haze"), [("THIN", 0), ("VOLUME", 0.5), ("VOLUME", 1)])
def test_the_optical_depth_straight_through_is_the_density(scene, disk, haze):
    scenes.flat_sky(scene, (1, 1, 1))
    dark = {"disk_brightness": 0, "disk_turbulence": 0, "disk_outer": 2000}
    scenes.add(scene, disk=disk, disk_haze=haze, disk_density=1.2, **dark)
    scenes.aim(scene.camera, (100, 0, 30), (100, 0, 0))
    scene.camera.data.angle, scene.cycles.samples = math.radians(1), 4
    assert luminance(scene).mean() == pytest.approx(math.exp(-1.2), rel=0.02)


def test_an_edge_on_disk_has_body_and_a_camera_can_sit_in_it(scene):
    hole = scenes.add(scene, disk="VOLUME", disk_thickness=0.1, disk_haze=0.5, **EVEN)
    scenes.aim(scene.camera, (12, -60, 0), (12, 0, 0))
    scene.camera.data.angle = math.radians(1.5)
    assert luminance(scene).min() > 0.9
    scenes.aim(scene.camera, (10, 0, 0.01), (10, 0, 50))
    rig.configure(hole, {"disk_density": 100})
    assert luminance(scene).min() > 0.9


def test_the_gas_turns_at_keplers_rate(face_on, scene):
    """A camera that is carried round with the gas sees the pattern stand still."""
    rig.configure(face_on, {"light_delay": 0})
    scene.camera.data.angle = math.radians(0.4)
    radius, _ = first_hits(scene)
    before = log_pattern(scene, 1)
    turn = 6 * 12 / 24 * radius.mean() ** -1.5
    likeness = []
    for angle in (turn, 0, 2 * turn):
        face_on.rotation_euler.z = -angle
        likeness.append(correlation(before, log_pattern(scene, 7)))
    assert likeness[0] > 0.9 and likeness[0] > max(likeness[1:]) + 0.03


def test_late_frames_keep_their_contrast_and_grain(face_on, scene):
    scenes.aim(scene.camera, (0, -15, 100), (0, -15, 0))
    scene.camera.data.angle = math.radians(8)

    def character(first):
        frames = np.array([log_pattern(scene, first + 150 * step) for step in range(5)])
        return [frames.std(), *(np.diff(frames, axis=axis).std() for axis in (1, 2))]

    assert character(20_000) == pytest.approx(character(1), rel=0.25)


def test_a_loop_closes_with_no_jump(face_on, scene):
    rig.configure(face_on, {"disk_loop": 300})
    first, second, last, again = (log_pattern(scene, frame) for frame in (0, 1, 299, 300))
    assert again == pytest.approx(first, abs=0.02)
    assert abs(last - again).mean() == pytest.approx(abs(second - first).mean(), rel=0.3)
    assert correlation(first, log_pattern(scene, 150)) < 0.5


def test_a_seed_gives_another_pattern(face_on, scene):
    first = log_pattern(scene, 1)
    rig.configure(face_on, {"disk_seed": 1})
    assert abs(correlation(first, log_pattern(scene, 1))) < 0.5


def test_the_gas_is_seen_as_it_was_when_its_light_left(face_on, scene):
    scenes.aim(scene.camera, (0, -40, 15), (0, 8, 8))
    scene.camera.data.angle = math.radians(0.5)
    radius, rays = first_hits(scene)
    assert 7 < radius.min() < radius.max() < 30
    distance = math.hypot(40, 15)
    lag = rays.time[0].mean() - (distance + 2 * math.log(distance / 2 - 1))
    delayed = log_pattern(scene, 1)
    likeness = []
    for offset in (-lag, 0):
        rig.configure(face_on, {"light_delay": 0, "disk_time": offset})
        likeness.append(correlation(delayed, log_pattern(scene, 1)))
    assert lag > 10 and likeness[0] > 0.98 and likeness[1] < 0.8


def test_an_image_paints_the_disk(face_on, scene):
    image = bpy.data.images.new("Halves", 64, 64)
    pixels = np.ones((64, 64, 4), np.float32)
    pixels[:, :32, 1:3] = pixels[:, 32:, :2] = 0
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    rig.configure(face_on, {"disk_turbulence": 0, "disk_saturation": 0, "disk_speed": 0})
    face_on.bh_lensing.disk_image = image
    picture = scenes.render(scene)
    assert picture[24, 0, :3] == pytest.approx((1, 0, 0), abs=0.01)
    assert picture[24, -1, :3] == pytest.approx((0, 0, 1), abs=0.01)


def test_jets_lie_along_the_axis_and_the_nearer_is_brighter(scene):
    scenes.add(scene, jets=True, jet_speed=0.8, disk_turbulence=0)
    scenes.frame_hole(scene, 120, 35, 40)
    square(scene, 33, 4)
    light = luminance(scene)
    assert light[:, :8].max() == light[:, -8:].max() == 0
    assert light[22:, 16].sum() > 3 * light[:11, 16].sum() > 0


@pytest.mark.parametrize(("haze", "clouds"), [(0.015, 0), (0.05, 0), (1.0, 0), (0.015, 1)])
def test_qualities_agree_and_sixteen_samples_are_clean(scene, haze, clouds):
    plain = {"sky": "WORLD", "lens_objects": False, "bloom": False}
    hole = scenes.add(scene, "gargantua", disk_haze=haze, disk_clouds=clouds, **plain)
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 64, 36, 16
    # One pixel of this frame is as fine as one of a 1080p frame of the whole disk.
    scenes.aim(scene.camera, scene.camera.location, (-6, 0, 0.5))
    scene.camera.data.angle = math.radians(55 / 30)

    def shown(seed):
        scene.cycles.seed = seed
        light = luminance(scene)
        return light / (1 + light)

    preview = shown(0)
    assert preview.mean() > 0.25 and np.std(shown(1) - preview) / math.sqrt(2) < 0.01
    for quality in ("DRAFT", "FINAL"):
        hole.bh_lensing.quality = quality
        assert np.abs(shown(0) - preview).mean() < 0.01


@pytest.mark.parametrize(("clouds", "spin"), [(0, 0), (1, 0), (0, 0.9)])
def test_eevee_draws_the_gas_that_cycles_does(scene, clouds, spin):
    plain = {"sky": "WORLD", "lens_objects": False, "bloom": False, "disk_lighting": 0}
    scenes.add(scene, "gargantua", disk_clouds=clouds, spin=spin, **plain)
    scenes.pinpoint(scene)
    scenes.frame_hole(scene, 40, 15)
    scenes.solve_each_ray(scene)
    in_cycles = luminance(scene)
    scene.render.engine = "BLENDER_EEVEE"
    difference = np.abs(luminance(scene) - in_cycles)
    assert in_cycles.max() > 2 and difference.mean() < 0.03 * in_cycles.mean()
