"""A camera that falls into a spinning hole, against an integration in ingoing coordinates."""

from functools import cache

import ingoing
import numpy as np
import pytest
import scenes
from marching import CLOCK, gas_can_orbit, hits
from observer_laws import falling_shadow
from references import angle_between, wrapped
from scipy.integrate import quad
from shaders import shade
from sightlines import (
    DISK_TOLERANCE,
    KERR_SKY_TOLERANCE,
    ORIGIN,
    SPIN,
    VIEW,
    aim,
    run,
    seen_along,
)

from bh_lensing.expr import constant, group
from bh_lensing.expr.functions import length, vector
from bh_lensing.optics.geodesics.analytic import follow
from bh_lensing.optics.hole import Style, fixed_hole
from bh_lensing.optics.integrators import adaptive
from bh_lensing.optics.integrators.disk_hit import first_crossing
from bh_lensing.optics.integrators.ray import Ray
from bh_lensing.optics.spacetime import Kerr, Spherical
from bh_lensing.optics.spacetime.launch import head_start

SPINS = [0.998, -0.998, 0.9, 0.5, -0.7, 1e-3, 0]
COLATITUDES = [0, 1e-3, 0.4, 1.0, 1.45, np.pi / 2, 2.3, np.pi]
LAST_SKY_TOLERANCE = 4e-3  # of the closed form, where a fall ends


def falling(spin, spacetime=None):
    return fixed_hole(Style(spacetime or Kerr(), observer="FALL"), {"spin": spin, "mass": 1.0})


def in_closed_form(origin, view, spin, spacetime=None):
    """Escape, the sky, its shift, (r, phi, time) at two crossings, and the gas's first shift."""
    hole = falling(spin, spacetime)
    leg = follow(hole, origin, view)
    seen = seen_along(leg.path, spin)
    crossings = (
        vector(hit.x, hit.y, time)
        for hit, time in zip(seen[2:4], (seen.times.x, seen.times.y), strict=True)
    )
    gas_shift = first_crossing(leg.geodesic(constant(0)), hole.orbits)[0].z
    return leg.escapes, leg.sky, leg.shift.motion, *crossings, gas_shift


def in_steps(origin, view, spin):
    holes = (falling(spin),)
    marched = adaptive.march(holes, CLOCK, Ray(origin, view, constant(0.5)))
    found = group("Hits", scripted=True)(hits)(holes, origin, view)
    return marched.escapes, marched.sky, marched.shift.motion, *found


@cache
def judged():
    """Cameras from 10 M to the end of the fall, a third of them within 0.1% of the horizon."""
    random, count = np.random.default_rng(1), 900
    spin = random.choice(SPINS, count)
    inner, outer = ingoing.horizons(spin)
    last = np.maximum(inner, 0.5) * 1.02
    depths = [last, (last + outer) / 2, outer * 0.999, outer, outer * 1.001, outer + 0.6]
    radius = np.choose(random.integers(0, 8, count), [*depths, 0 * spin + 3.2, 0 * spin + 10])
    alpha, roll = np.arccos(random.uniform(-1, 1, count)), random.uniform(0, 7, count)
    origin, view = aim(radius, random.choice(COLATITUDES, count), alpha, roll)

    right = np.cross(view, [0.3, 0.5, 0.8])
    right *= 1e-7 / np.linalg.norm(right, axis=-1, keepdims=True)
    views = np.concatenate([view, view + right, view + np.cross(view, right)])
    skies = ingoing.trace(np.tile(spin, 3), np.tile(origin, (3, 1)), views, 0, step=0.3).sky
    middle, *beside = np.split(skies, 3)
    gain = np.fmax(np.fmax(*(angle_between(sky, middle) / 1e-7 for sky in beside)), 1)
    return (origin, view, spin), ingoing.trace(spin, origin, view, step=0.08), gain, radius == last


def assert_falls_truly(results, last_sky_tolerance=KERR_SKY_TOLERANCE):
    (origin, _, spin), truth, gain, is_last = judged()
    escapes, sky, sky_shift, *crossings, gas_shift = results
    np.testing.assert_array_equal(escapes, truth.escapes)
    errors = angle_between(sky, truth.sky) / gain
    assert errors[truth.escapes & ~is_last].max() < KERR_SKY_TOLERANCE
    assert errors[truth.escapes & is_last].max() < last_sky_tolerance
    assert (sky_shift * truth.energy)[truth.escapes] == pytest.approx(1, rel=1e-3)

    # The judge's time runs to the camera's ingoing time, which is ahead by the tortoise coordinate.
    camera = np.linalg.norm(origin, axis=-1)
    tortoise = camera + 2 * np.log(np.maximum(camera / 2 - 1, 1e-3))
    for order, found in enumerate(crossings):
        radius, azimuth, time = found.T
        met = gas_can_orbit(truth.radius[order], spin) & (truth.radius[order] < 100)
        assert met.sum() > 10
        assert not np.isnan(truth.radius[order][gas_can_orbit(radius, spin) & (radius < 100)]).any()
        assert radius[met] == pytest.approx(truth.radius[order][met], rel=DISK_TOLERANCE)
        assert np.abs(wrapped(azimuth - truth.azimuth[order]))[met].max() < DISK_TOLERANCE
        late = np.abs(time + tortoise - truth.time[order])
        assert (late / np.maximum(np.abs(truth.time[order]), 20))[met].max() < DISK_TOLERANCE
    met = gas_can_orbit(truth.radius[0], spin)
    assert (met & ~truth.escapes & (camera < 2)).sum() > 10, "from horizon to horizon"
    assert gas_shift[met] == pytest.approx(truth.shift[0][met], rel=DISK_TOLERANCE)


def test_the_closed_form():
    assert_falls_truly(run(in_closed_form(ORIGIN, VIEW, SPIN), *judged()[0]), LAST_SKY_TOLERANCE)


def test_the_steps():
    assert_falls_truly(run(in_steps(ORIGIN, VIEW, SPIN), *judged()[0]))


def test_the_closed_form_as_nodes():
    assert_falls_truly(shade(in_closed_form, judged()[0]), LAST_SKY_TOLERANCE)


@scenes.needs_osl
def test_the_steps_in_osl():
    assert_falls_truly(shade(in_steps, judged()[0], osl=True))


@pytest.mark.parametrize("radius", [10, 3, 2.002, 2, 1.998, 1.2, 0.6, 0.3])
def test_a_little_spin_changes_little(radius):
    random, count = np.random.default_rng(2), 2000
    views = np.arccos(random.uniform(-1, 1, count)), random.uniform(0, 7, count)
    rays = aim(radius, random.choice(COLATITUDES, count), *views)
    escapes, sky, shift, first, _, gas_shift = run(
        in_closed_form(ORIGIN, VIEW, constant(0), Spherical()), *rays
    )
    # At the shadow's edge, any change is magnified without bound.
    lit = views[0] > falling_shadow(max(radius, 0.5)) + 0.05
    gas = lit & (first[:, 0] > 6) & (first[:, 0] < 30)
    # Deep down, a spin of 0.001 truly moves single rays by more than 1%, so their mean is judged.
    for spin in (0, 1e-5, 1e-3):
        seen = run(in_closed_form(ORIGIN, VIEW, SPIN), *rays, [[spin], [-spin]])
        assert (seen[0] != escapes).sum() <= 4
        for change in [
            (seen[1] - sky)[:, lit],
            4 * np.log((seen[2] / shift)[:, lit]),
            seen[3][:, gas, 0] / first[gas, 0] - 1,
            wrapped(seen[3] - first)[:, gas, 1],
            (seen[3] - first)[:, gas, 2] / 20,
            4 * np.log(seen[5][:, gas] / gas_shift[gas]),
        ]:
            assert np.abs(change.mean(axis=1) if spin > 1e-4 else change).max() < 0.01


@pytest.mark.parametrize("program", [in_closed_form, in_steps])
@pytest.mark.parametrize("spin", [0.998, -0.9, 0.3])
def test_nothing_jumps_at_the_horizon(program, spin):
    """The steps that straddle it are no longer than those on either side."""
    random, count = np.random.default_rng(3), 600
    radius = ingoing.horizons(spin)[1] + np.linspace(0.03, -0.03, 13)[:, None]
    views = random.uniform(1.2, 3.1, count), random.uniform(0, 7, count)
    rays = aim(radius, random.choice(COLATITUDES, count), *views)
    escapes, sky, shift, first, _, _ = run(program(ORIGIN, VIEW, SPIN), *rays, spin)
    delay = first[..., 2] - run(head_start(length(ORIGIN)), *rays)
    gas = (gas_can_orbit(first[..., 0], spin) & (first[..., 0] < 30)).all(axis=0)
    assert escapes.all(axis=0).mean() > 0.9 and gas.sum() > 10
    for changes, chosen, noise in [
        (np.linalg.norm(np.diff(sky, axis=0), axis=-1), escapes.all(axis=0), 1e-3),
        (np.diff(np.log(shift), axis=0), escapes.all(axis=0), 1e-3),
        (np.diff(first[..., 0], axis=0), gas, 0.02),
        (wrapped(np.diff(first[..., 1], axis=0)), gas, 1e-3),
        (np.diff(delay, axis=0), gas, 0.02),
    ]:
        changes = np.abs(changes[:, chosen])
        assert (changes < 1.2 * changes[[0, -1]].max(axis=0) + noise).all()


@pytest.mark.parametrize("program", [in_closed_form, in_steps])
def test_the_picture_stands_still_from_the_inner_horizon(program):
    random, count = np.random.default_rng(4), 300
    views = np.arccos(random.uniform(-1, 1, count)), random.uniform(0, 7, count)
    radius = ingoing.horizons(0.95)[0] * np.array([[1.0001], [1], [0.9], [0.01]])
    rays = aim(radius, random.choice(COLATITUDES, count), *views)
    results = run(program(ORIGIN, VIEW, SPIN), *rays, 0.95)
    assert all(np.isfinite(one).all() for one in results)
    escapes, sky, shift, *_ = results
    lit = escapes[0] > 0
    assert lit.mean() > 0.5 and (escapes == escapes[0]).all()
    assert np.percentile(angle_between(sky, sky[0])[:, lit], 95) < 2e-3
    assert np.abs(shift / shift[0] - 1)[:, lit].max() < 0.01


@pytest.mark.parametrize("camera", [3.0, 1.5, 0.6])
def test_the_tables_time_a_plunging_ray_truly(camera):
    """Ingoing time is regular at the horizon, so a quadrature gives the delay at any radius."""
    alpha = np.linspace(falling_shadow(camera) + 0.03, 2.5, 12)
    geodesic = follow(falling(0.0, Spherical()), ORIGIN, VIEW).geodesic(constant(0))
    place = geodesic.trajectory.place(geodesic.trajectory.end * 0.8)
    program = geodesic.trajectory.impact, place.radius, geodesic.delay(place)
    measured = run(program, *aim(np.full(12, camera), 1.0, alpha, 0.3))

    def lag(r, impact):
        speed = np.sqrt(1 - (impact / r) ** 2 * (1 - 2 / r))
        return (impact / r) ** 2 / (speed**2 + speed)

    def tortoise(r):
        return r + 2 * np.log(max(r / 2 - 1, 1e-3))

    common = tortoise(camera) + abs(tortoise(camera))
    for impact, radius, delay in zip(*measured, strict=True):
        true = quad(lag, camera, radius, (impact,))[0] + tortoise(radius) - common
        assert radius > 2.5 and delay == pytest.approx(true, abs=0.01)


def test_a_falling_frame_is_continuous_in_spin(scene):
    """Deep down, a spin of 0.001 truly moves the finest detail. One of 1e-6 does not."""
    scene.render.resolution_x, scene.render.resolution_y = 128, 72
    scene.cycles.samples = 3
    scenes.compass_sky(scene)
    hole = scenes.add(scene, "gargantua", observer="FALL", sky="WORLD", lens_objects=False)
    scene.render.use_compositing = False
    for distance in (10, 3, 1.5):
        scenes.frame_hole(scene, distance, 15, 140)
        frames = []
        for spin in (0.0, 1e-6, 0.001):
            hole["spin"] = spin
            hole.update_tag()
            frames.append(scenes.render(scene)[..., :3])
        still, barely, slowly = frames
        assert not np.array_equal(still, barely), "one spacetime drew both"
        assert np.abs(barely - still).mean() < 0.02 * still.mean()
        assert slowly.mean() == pytest.approx(still.mean(), rel=0.01)


@pytest.mark.parametrize("backend", ["NODES", pytest.param("OSL", marks=scenes.needs_osl)])
def test_the_skys_brightness_on_both_sides_of_the_horizon(scene, backend):
    """Above the pole, a faller's speed is sqrt(2r / (r^2 + a^2)), and nothing turns."""
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.pinpoint(scene)
    look = {"observer": "FALL", "observer_colour": 0.0, "observer_beaming": 1.0}
    hole = scenes.add(scene, model="KERR", backend=backend, **look)
    scene.camera.data.angle = np.radians(100)
    for spin, radius in (0.9, 1.45), (0.001, 2.002), (0.0, 1.2):
        hole["spin"] = spin
        hole.update_tag()
        scenes.aim(scene.camera, (0, 0, radius), (0, 1, radius + 0.5))
        shift = 1 / (
            1 + np.sqrt(2 * radius / (radius**2 + spin**2)) * scenes.pixel_views(scene)[..., 2]
        )
        assert scenes.render(scene)[..., 1] == pytest.approx(shift**4, rel=0.01)
