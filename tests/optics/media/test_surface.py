"""The neutron star's surface."""

import light_meter
import numpy as np
import pytest
import scenes
import stack
from hypothesis import given, settings
from hypothesis import strategies as st
from props import also, moon, thorough
from scipy.integrate import quad
from sightlines import ORIGIN, SPIN, VIEW, aim, shadow_edge

from bh_lensing.expr import constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.geodesics.analytic import follow
from bh_lensing.optics.geodesics.bounds import Ball
from bh_lensing.optics.hole import Style, fixed_hole
from bh_lensing.optics.media.surface import landing
from bh_lensing.optics.spacetime import Kerr, Spherical

RADIUS = variable("radius")
SEEN = {4: 0.94379, 5: 0.81764, 6: 0.74297, 8: 0.66419}  # the share of the surface, from afar
EVEN = {"surface_mottle": 0.0, "spot_heat": 1.0, "surface_period": 1e9, "surface_brightness": 1.0}


def land(radius, origin, view, spin=0.0):
    """The angle swept, whether the ray lands, and the radius that it is then at."""
    hole = fixed_hole(Style(Kerr() if spin else Spherical()), {"spin": SPIN})
    geodesic = follow(hole, ORIGIN, VIEW).geodesic(constant(0))
    angle, is_met = landing(Ball(RADIUS).crossings(geodesic).segment(geodesic, 0), RADIUS)
    wanted = angle, is_met, geodesic.trajectory.place(angle).radius
    inputs = {ORIGIN: origin, VIEW: view, RADIUS: radius, SPIN: spin}
    return evaluate(wanted, inputs, hole.spacetime.tables())


def limb(radius, distance):
    return np.arcsin(radius / distance * np.sqrt((1 - 2 / distance) / (1 - 2 / radius)))


def test_the_share_that_is_seen_is_the_published_one():
    radii = np.array(list(SEEN), float)
    edge = shadow_edge(lambda alpha: 1 - land(radii, *aim(1e4, 1.0, alpha, 0.5))[1], radii.shape)
    angle, is_met, _ = land(radii, *aim(1e4, 1.0, edge * (1 - 1e-5), 0.5))
    assert is_met.all()
    assert (1 - np.cos(angle)) / 2 == pytest.approx(list(SEEN.values()), rel=0.01)


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.floats(3.05, 60), st.floats(1.02, 300))
def test_rays_land_within_the_limb_where_the_orbit_equation_has_them(radius, further):
    distance = radius * further
    alpha = limb(radius, distance) * np.array([1e-3, 0.2, 0.6, 0.9, 0.99, 1.002, 1.05])
    angle, is_met, _ = land(radius, *aim(distance, 1.0, alpha, 0.5))
    np.testing.assert_array_equal(is_met, [1, 1, 1, 1, 1, 0, 0])
    impacts = distance * np.sin(alpha[:5]) / np.sqrt(1 - 2 / distance)
    truth = [
        quad(lambda u, b=b: (b**-2 - u**2 + 2 * u**3) ** -0.5, 1 / distance, 1 / radius)[0]
        for b in impacts
    ]
    assert angle[:5] == pytest.approx(truth, abs=3e-3)


def test_with_spin_the_outline_has_no_gaps():
    alpha, roll = np.linspace(1e-3, 0.3, 200)[:, None], np.linspace(0, 6, 12)
    _, is_met, radius = land(5.0, *aim(40.0, 1.3, alpha, roll), spin=0.7)
    assert (np.diff(is_met, axis=0) <= 0).all() and is_met[0].all() and not is_met[-1].any()
    assert radius[is_met > 0] == pytest.approx(5, rel=2e-3)


def star(scene, **values):
    plain = {"surface": True, "surface_radius": 5.0, "disk_speed": 0.0, "light_delay": 0.0}
    return scenes.add(scene, **plain | EVEN | values)


def luminance(scene, hole=None, **values):
    for name, value in values.items():
        hole[name] = value
        hole.update_tag()
    return scenes.render(scene)[..., :3] @ (0.2126, 0.7152, 0.0722)


def angles_from_centre(scene):
    inward = -np.array(scene.camera.location.normalized())
    return np.arccos(np.minimum(scenes.pixel_views(scene) @ inward, 1))


@pytest.mark.parametrize(
    "way",
    [
        "CYCLES",
        also("BLENDER_EEVEE"),
        pytest.param("OSL", marks=[thorough, scenes.needs_osl]),
    ],
)
def test_its_size_redshift_and_limb_darkening_are_right_at_any_keyed_radius(scene, way):
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.render.engine = "CYCLES" if way == "OSL" else way
    scenes.frame_hole(scene, 40, 20, 30)
    scenes.pinpoint(scene)
    hole = star(scene, backend="OSL" if way == "OSL" else "NODES")
    alpha = angles_from_centre(scene)
    for radius in (4.0, 8.0):
        sine = np.sin(alpha) / np.sin(limb(radius, 40))
        shift = ((1 - 2 / radius) / (1 - 2 / 40)) ** 2
        truth = shift * (0.5 + 0.75 * np.sqrt(np.maximum(1 - sine**2, 0))) * (sine < 1)
        judged = abs(sine - 1) > 0.01
        seen = luminance(scene, hole, surface_radius=radius)
        assert seen[judged] == pytest.approx(truth[judged], rel=0.02, abs=1e-4)


def test_the_spots_turn_with_it_and_the_far_one_is_seen_round_the_limb(scene):
    scene.render.resolution_x = scene.render.resolution_y = 48
    scenes.frame_hole(scene, 400, 0, 2)
    scenes.pinpoint(scene)
    spots = {"spot_heat": 3.0, "spot_size": 0.2, "spot_tilt": np.pi / 2, "surface_period": 4e4}
    hole = star(scene, **spots, surface_radius=4.0)
    # The camera is on -Y. Light from 90 degrees round leaves at about 60 to the vertical
    # (Beloborodov 2002), and the limb of so small a star is 153 degrees round.
    facing, sideways, later = (
        luminance(scene, hole, disk_time=turns * 4e4) for turns in (0.75, 0.0, 0.875)
    )
    assert facing[23:25, 23:25].min() > 50 * facing[24, 12]
    columns = np.flatnonzero(sideways[24] > 20 * sideways[24, 24]) - 23.5
    edge = np.tan(limb(4, 400)) / np.tan(np.radians(1)) * 24
    assert columns.sum() == 0 and abs(columns).mean() == pytest.approx(0.86 * edge, abs=1)
    assert 26 < later[24].argmax() < 40  # anticlockwise from above, so to the right
    assert later.sum() != pytest.approx(facing.sum(), rel=0.02)


@thorough
def test_the_side_that_comes_towards_us_is_beamed(scene):
    scene.render.resolution_x, scene.render.resolution_y = 49, 5
    scenes.frame_hole(scene, 400, 0, 2)
    scenes.pinpoint(scene)
    hole = star(scene, surface_period=200.0)
    row, impact = luminance(scene)[2], 400 * np.sin(angles_from_centre(scene)[2, 12]) / 0.9975
    rate, outflow = 2 * np.pi / hole["surface_period"], np.sqrt(1 - impact**2 * 0.6 / 25)
    doppler = np.sqrt(1 - 25 * rate**2 / 0.6) / (1 - rate * impact * np.array([1, -1]))
    truth = (0.6 / 0.995) ** 2 * doppler**4 * (0.5 + 0.75 * outflow * doppler)
    assert row[[12, 36]] == pytest.approx(truth, rel=0.02)


@thorough
def test_it_hides_the_disk_and_objects_behind_it_and_the_near_disk_hides_it(scene):
    scene.render.resolution_x, scene.render.resolution_y = 64, 36
    scenes.pinpoint(scene)
    moon()
    disk = {"disk": "THIN", "disk_inner": 9.0, "disk_density": 1e3, "disk_turbulence": 0.0}
    hole = star(scene, **disk, surface_radius=8.0, lens_objects=True, disk_brightness=0.0)
    alone = luminance(scene)
    is_star = angles_from_centre(scene) < 0.97 * limb(8, 40)
    upper = is_star & (np.arange(36) > 18)[:, None]
    assert alone[upper].min() > 0.3 and alone[is_star].min() < 0.01
    dark = luminance(scene, hole, disk_brightness=4.0, surface_brightness=0.0)
    assert dark[upper].max() < 1e-4 < dark[is_star].max()


@thorough
def test_with_lensing_off_it_is_a_plain_ball(scene):
    scenes.pinpoint(scene)
    star(scene, lensing=False)
    seen, sine = luminance(scene), np.sin(angles_from_centre(scene)) * 40 / 5
    assert seen[sine > 1.02].max() == 0
    truth = 0.6**2 * (0.5 + 0.75 * np.sqrt(1 - sine[sine < 0.9] ** 2))
    assert seen[sine < 0.9] == pytest.approx(truth, rel=0.03)


@pytest.mark.parametrize("radius", [also(5.0), also(12.0)])
def test_it_lights_the_scene_as_the_picture_has_it(scene, radius):
    star(scene, surface_radius=radius)
    card = light_meter.matte_card()
    for place in (light_meter.place(2 * radius + 4, 10), light_meter.place(70, 50)):
        lit = light_meter.light_on(card, scene, place)
        card.location = 0, 0, 500
        assert lit == pytest.approx(light_meter.light_in_the_picture(scene, place, 64), rel=0.1)


@thorough
def test_with_all_else_it_leaves_room_on_the_stack(scene):
    scene.render.resolution_x = scene.render.resolution_y = 4
    scenes.compass_sky(scene)
    moon()
    more = {"disk": "VOLUME", "jets": True, "sky": "BOTH", "observer": "ORBIT", "spin": 0.9}
    star(scene, **more, lens_objects=True, surface_mottle=1.0, disk_lighting=0.0)
    assert not stack.overflows(scene, 66)
