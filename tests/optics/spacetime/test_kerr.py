"""The closed-form paths round a spinning hole, through the NumPy emitter."""

import ingoing
import numpy as np
import pytest
from geodesics import trace
from observer_laws import aberrated, doppler
from references import angle_between, table, triples
from sightlines import (
    KERR,
    KERR_SKY_TOLERANCE,
    SKY_TOLERANCE,
    SPHERICAL,
    aim,
    assert_sees,
    hit_errors,
    integrated,
    look,
    run,
    shadow_edge,
    sky_error,
    tabulated,
    time_errors,
)

from bh_lensing.expr import variable

SPINS = [0.998, -0.998, 0.9, 0.5, 1e-4, 0]
COLATITUDES = [0, 1e-3, 0.4, 1.0, 1.45, 1.57, np.pi / 2, 2.3, np.pi]


def cameras(random, count, radii):
    return tuple(random.choice(among, count) for among in (SPINS, radii, COLATITUDES))


def assert_follows_geodesics(spin, origin, view):
    # Dragging diverges at the horizon, and with it the error in phi that one in r makes.
    radii = (1.15 * (1 + np.sqrt(1 - spin**2)), 100)
    truth = integrated(spin, origin, view)
    assert_sees(look(KERR, origin, view, spin), *truth, KERR_SKY_TOLERANCE, radii)


def test_the_judge_matches_the_reference():
    rows = table("rays")
    judged, _ = integrated(rows["spin"], triples(rows), triples(rows, "d"))
    truth, gain = tabulated(rows)
    np.testing.assert_array_equal(judged.escapes, truth.escapes)
    assert sky_error(judged.sky, truth, gain).max() < 1e-6
    assert np.nanmax(time_errors(judged.times, truth)) < 5e-5
    for hit, true_hit in zip(judged[2:4], truth[2:4], strict=True):
        np.testing.assert_array_equal(np.isnan(hit), np.isnan(true_hit))
        assert np.nanmax(hit_errors(hit, true_hit)) < 5e-5


def test_reference_rays():
    rows = table("rays")
    seen = look(KERR, triples(rows), triples(rows, "d"), rows["spin"])
    assert_sees(seen, *tabulated(rows), KERR_SKY_TOLERANCE)


def test_any_camera_looking_any_way():
    random, count = np.random.default_rng(1), 3000
    spin, radius, colatitude = cameras(random, count, [4, 6, 15, 40, 300])
    near_hole = np.arctan(random.uniform(0, 10, count) / (radius - 2))
    alpha = np.where(random.random(count) < 0.7, near_hole, np.arccos(random.uniform(-1, 1, count)))
    assert_follows_geodesics(spin, *aim(radius, colatitude, alpha, random.uniform(0, 7, count)))


def test_rays_that_are_nearly_radial():
    random, count = np.random.default_rng(2), 2000
    spin, radius, colatitude = cameras(random, count, [4, 10, 40])
    alpha = 10 ** random.uniform(-7, -0.3, count)
    alpha = np.where(random.random(count) < 0.5, alpha, np.pi - alpha)
    assert_follows_geodesics(spin, *aim(radius, colatitude, alpha, random.uniform(0, 7, count)))


def test_rays_that_graze_the_shadow():
    random, count = np.random.default_rng(3), 600
    spin, radius, colatitude = cameras(random, count, [4.5, 10, 40])
    roll = random.uniform(0, 7, count)

    def escapes(alpha):
        return run(KERR.escapes, *aim(radius, colatitude, alpha, roll), spin)

    offset = random.choice([-1, 1], count) * 10 ** random.uniform(-4, -1, count)
    alpha = shadow_edge(escapes, count) * (1 + offset)
    assert_follows_geodesics(spin, *aim(radius, colatitude, alpha, roll))


def test_the_sky_and_the_gas_from_inside_the_photon_region():
    random, count = np.random.default_rng(4), 1000
    spin, radius, colatitude = cameras(random, count, [2.2, 2.6, 3.2])
    alpha, roll = np.arccos(random.uniform(-1, 1, count)), random.uniform(0, 7, count)
    origin, view = aim(radius, colatitude, alpha, roll)
    truth = integrated(spin, origin, view)
    radii = (1.15 * (1 + np.sqrt(1 - spin**2)), 100)
    assert_sees(look(KERR, origin, view, spin), *truth, KERR_SKY_TOLERANCE, radii)
    outwards = alpha > np.pi / 2
    bound = outwards & (truth[0].escapes == 0) & (truth[0].first_hit[:, 0] > radii[0])
    assert bound.sum() > 10, "rays from horizon to horizon that meet the plane"


def test_gas_in_the_ergosphere_is_seen_by_light_of_negative_energy_too():
    """The judge's camera falls, so it is given the view that the hovering one has."""
    random, count, a, r = np.random.default_rng(7), 300, 0.998, 1.5
    colatitude = random.uniform(1.1, 1.5, count)
    alpha, roll = np.arccos(random.uniform(-1, 1, count)), random.uniform(0, 7, count)
    ring = r**2 + a**2
    speed = np.sqrt(2 * r * ring / (ring**2 - (a * np.sin(colatitude)) ** 2 * (ring - 2 * r)))
    falling = aberrated(alpha, -speed)
    truth = ingoing.trace(a, *aim(r, colatitude, falling, roll), crossings=1, step=0.08)
    radius, _, shift = look(KERR, *aim(r, colatitude, alpha, roll), a).first_hit.T
    met = (truth.radius[0] > 1.24) & (truth.radius[0] < 100)
    assert (truth.energy[met] < 0).sum() > 10
    assert radius[met] == pytest.approx(truth.radius[0, met], rel=2e-3)
    assert (shift * doppler(falling, speed))[met] == pytest.approx(truth.shift[0, met], rel=2e-3)


@pytest.mark.parametrize("colatitude", [0, 0.7, 1.45, np.pi / 2])
@pytest.mark.parametrize(("facing", "width"), [(-1, 1.7), (1, 0.4)])
def test_a_dense_picture_has_no_specks_or_seams(colatitude, facing, width):
    """The middle row and column are exact, so the axis and the plane are in the picture."""
    x, y = np.meshgrid(*[np.linspace(-width, width, 401)] * 2)
    radius = 8 if facing < 0 else 4
    origin, view = aim(radius, colatitude, np.arctan2(np.hypot(x, y), -facing), np.arctan2(y, x))
    escapes, sky = run((KERR.escapes, KERR.sky), origin, view, 0.998)
    for lit, seen in [(escapes, sky), (escapes.T, sky.transpose(1, 0, 2))]:
        # The shadow is convex.
        assert np.abs(np.diff(lit)).sum(axis=1).max() <= 2
        # A smooth sky's fourth differences fall with the fourth power of its steps.
        step = np.linalg.norm(np.diff(seen, axis=1), axis=-1)
        windows = np.lib.stride_tricks.sliding_window_view
        # One wild pixel spoils two steps of the four, and so cannot hide itself.
        usual = np.sort(windows(step, 4, axis=1))[..., 1]
        smooth = windows(lit, 5, axis=1).all(-1) & (usual < 0.012)
        gain = np.maximum(usual / 0.004, 1)
        kink = np.linalg.norm(np.diff(seen, 4, axis=1), axis=-1)
        assert (kink / gain)[smooth].max() < KERR_SKY_TOLERANCE


def test_no_spin_is_schwarzschild():
    random, count = np.random.default_rng(5), 5000
    _, radius, colatitude = cameras(random, count, [4, 10, 40])
    alpha = np.arcsin(np.sqrt(1 - 2 / radius) / radius * 5.6) + random.uniform(0, 1.4, count)
    origin, view = aim(radius, colatitude, alpha, random.uniform(0, 7, count))
    still = look(SPHERICAL, origin, view)
    for spin in (-1e-7, 0, 1e-7):
        seen = look(KERR, origin, view, spin)
        assert seen.escapes.all()
        assert angle_between(seen.sky, still.sky).max() < SKY_TOLERANCE
        gas = (still.first_hit[:, 0] > 6) & (still.first_hit[:, 0] < 100)
        assert hit_errors(seen.first_hit[gas], still.first_hit[gas]).max() < 1e-3


@pytest.mark.parametrize("row", table("landmarks"), ids=lambda row: str(row["spin"]))
def test_shadow_extents(row):
    far, roll = 1e6, np.linspace(-np.pi / 2, np.pi / 2, 721)

    def escapes(alpha):
        return run(KERR.escapes, *aim(far, np.pi / 2, alpha, roll), row["spin"])

    extent = far * np.sin(shadow_edge(escapes, roll.shape))
    # Gas that turns counter-clockwise comes towards the camera in the west.
    sides = (row["shadow_pro"], row["shadow_retro"])[:: -1 if row["spin"] < 0 else 1]
    assert extent[[0, -1]] == pytest.approx(sides, rel=1e-4)
    assert (extent * np.cos(roll)).max() == pytest.approx(row["shadow_half_height"], rel=1e-4)


def test_energy_and_angular_momentum():
    random, count = np.random.default_rng(6), 200
    spin, radius, colatitude = cameras(random, count, [2.2, 4, 40])
    origin, view = aim(radius, colatitude, *random.uniform(0, 3, (2, count)))
    rays = trace(spin, origin, view, crossings=0)
    blueshift, momentum = run((KERR.blueshift, KERR.angular_momentum), origin, view, spin)
    assert blueshift == pytest.approx(rays.blueshift, rel=1e-4)
    assert momentum == pytest.approx(rays.momentum, rel=1e-4, abs=1e-4)


def test_the_outline_that_chords_follow_is_close_to_the_true_path():
    random, count = np.random.default_rng(5), 4000
    spin, radius, colatitude = cameras(random, count, [4.5, 10, 40, 300])
    alpha = np.minimum(random.uniform(0, 14, count) / radius, np.pi)
    rays = aim(radius, colatitude, alpha, random.uniform(0, 7, count))
    angle = KERR.end * (fraction := variable("fraction"))
    wanted = KERR.outline(angle), KERR.radius(angle), KERR.frame_drag(angle), KERR.escapes
    rough, true, drag, escapes = run(wanted, *rays, spin, {fraction: np.c_[0.02:0.98:20j]})
    errors = np.hypot(rough.radius / true - 1, rough.frame_drag - drag) * (true > 2.5)
    assert np.quantile(errors.max(axis=0)[escapes > 0], 0.99) < 1e-4
    assert errors.max() < 0.02
