"""Hovering, orbiting, falling and freely moving cameras, through the NumPy emitter."""

import numpy as np
import pytest
from geodesics import trace
from observer_laws import aberrated, doppler, falling_shadow
from references import angle_between, wrapped
from scipy.integrate import quad
from sightlines import ORIGIN, SPIN, VIEW, aim, run, shadow_edge

from bh_lensing.expr import constant
from bh_lensing.optics.geodesics.analytic import follow
from bh_lensing.optics.geodesics.observer import Shift
from bh_lensing.optics.hole import Style, fixed_hole
from bh_lensing.optics.sky.tint import sky_tint
from bh_lensing.optics.spacetime import Kerr, Spherical
from bh_lensing.optics.spacetime.path import place_at

ANGLES = np.linspace(0.01, np.pi - 0.01, 60)
BOTH = pytest.mark.parametrize("spins", [False, True], ids=["schwarzschild", "kerr"])


def leg(observer, spins=False, **values):
    style = Style(Kerr() if spins else Spherical(), observer=observer)
    return follow(fixed_hole(style, {"mass": 1.0, "spin": SPIN} | values), ORIGIN, VIEW)


def shift_of(leg):
    return leg.shift.motion * leg.shift.gravity


def in_plane(wanted, radius, alpha, spin=0.0):
    return run(wanted, *aim(radius, np.pi / 2, alpha, np.pi / 2), spin)


@BOTH
@pytest.mark.parametrize("speed", [0.1, 0.6, 0.95])
def test_aberration_and_doppler_far_from_the_hole(spins, speed):
    moving = leg("VELOCITY", spins, velocity_x=-speed)
    sky, shift = in_plane((moving.sky, shift_of(moving)), 1e9, ANGLES, 0.5)
    assert angle_between(sky, [-1, 0, 0]) == pytest.approx(aberrated(ANGLES, speed), abs=2e-5)
    assert shift == pytest.approx(doppler(ANGLES, speed), rel=1e-4)


@pytest.mark.parametrize("dial", [0, 0.5])
def test_aberration_is_dialled_apart_from_the_doppler_shift(dial):
    moving = leg("VELOCITY", velocity_x=-0.8, aberration=dial)
    sky, shift = in_plane((moving.sky, shift_of(moving)), 1e9, ANGLES)
    assert angle_between(sky, [-1, 0, 0]) == pytest.approx(aberrated(ANGLES, 0.8 * dial), abs=2e-5)
    assert shift == pytest.approx(doppler(ANGLES, 0.8), rel=1e-4)


def test_a_speed_past_lights_is_held_below_it():
    moving = leg("VELOCITY", velocity_x=-0.9, velocity_y=0.9, velocity_z=0.9)
    sky, shift = in_plane((moving.sky, shift_of(moving)), 50, ANGLES)
    assert np.linalg.norm(sky, axis=-1) == pytest.approx(1, abs=1e-5)
    assert ((shift > 0.04) & (shift < 21)).all()


@BOTH
def test_a_hovering_camera_sees_the_sky_blueshifted(spins):
    radius = np.geomspace(2.05, 1e4, 30)
    shift = in_plane(shift_of(leg("HOVER", spins)), radius, 2.9)
    assert shift == pytest.approx((1 - 2 / radius) ** -0.5, rel=1e-5)


def test_a_blueshifted_sky_is_bluer_and_brighter_unless_dialled_down():
    def tint(dial, motion, gravity):
        dials = dict.fromkeys(["sky_blueshift", "observer_colour", "observer_beaming"], dial)
        shift = Shift(constant(motion), constant(gravity))
        return run(sky_tint(fixed_hole(Style(), dials), shift), [1, 0, 0], [1, 0, 0])

    red, green, blue = tint(1, 1, 1.5)
    assert 1 < red < green < blue
    assert tint(1, 1.5, 1) == pytest.approx([red, green, blue])
    assert tint(0, 1.5, 1.5) == pytest.approx([1, 1, 1], abs=0.01)


@pytest.mark.parametrize(("spins", "a"), [(False, 0), (True, 0.9), (True, -0.9)])
@pytest.mark.parametrize("r", [5, 9, 60])
def test_an_orbiting_camera_keeps_the_time_of_a_circular_orbit(spins, a, r):
    """Observed frequency is u^t (1 - Omega L_z) of that at infinity, for every ray."""
    orbiting = leg("ORBIT", spins)
    rays = aim(r, np.pi / 2, ANGLES, 40 * ANGLES)
    shift, momentum = run((shift_of(orbiting), orbiting.path.angular_momentum), *rays, a)
    clock = (r**1.5 + a) / np.sqrt(r**3 - 3 * r**2 + 2 * a * r**1.5)
    assert shift == pytest.approx(clock * (1 - momentum / (r**1.5 + a)), rel=2e-4)


def test_the_falling_cameras_shadow():
    radius, falling = np.geomspace(0.55, 1e3, 120), leg("FALL")
    edge = shadow_edge(lambda alpha: in_plane(falling.escapes, radius, alpha), radius.shape)
    assert edge == pytest.approx(falling_shadow(radius), rel=2e-5)
    assert falling_shadow(2.0) == pytest.approx(np.arccos(23 / 31))


@pytest.mark.parametrize("radius", [0.7, 1.5, 1.999, 2.0, 2.001, 2.6])
def test_the_sky_from_inside_and_outside_the_horizon(radius):
    alpha, falling = np.linspace(falling_shadow(radius) + 0.1, 3.1, 20), leg("FALL")
    energy = 1 - np.sqrt(2 / radius) * np.cos(alpha)
    sweep = [
        quad(lambda u, b=b: b / np.sqrt(1 - (b * u) ** 2 * (1 - 2 * u)), 0, 1 / radius)[0]
        for b in radius * np.sin(alpha) / energy
    ]
    sky, shift = in_plane((falling.sky, shift_of(falling)), radius, alpha)
    assert np.abs(wrapped(np.arctan2(sky[:, 1], sky[:, 0]) - sweep)).max() < 3e-4
    assert shift == pytest.approx(1 / energy, rel=1e-4)


def test_the_disk_does_not_jump_as_the_camera_falls_through_the_horizon():
    path = leg("FALL").path
    crossing = path.circle.first_crossing
    radius = np.linspace(2.01, 1.99, 41)[:, None]
    rays = aim(radius, 1.2, np.linspace(0.9, 1.9, 30), 0.3)
    met, gas = run((crossing < path.end, path.radius(crossing)), *rays)
    assert met.all()
    assert np.abs(np.diff(np.log(gas), axis=0)).max() < 1e-3


def test_falling_into_a_spinning_hole_has_the_energy_of_rest_at_infinity():
    """Along the axis, light from straight behind is redshifted by 1 + sqrt(2r / (r^2 + a^2))."""
    radius, falling = np.geomspace(2, 100, 20), leg("FALL", spins=True)
    shift = run(shift_of(falling), *aim(radius, 0, np.pi, 0), 0.9)
    assert shift == pytest.approx(1 / (1 + np.sqrt(2 * radius / (radius**2 + 0.81))), rel=1e-4)


def test_a_moving_camera_near_a_spinning_hole():
    moving = leg("VELOCITY", spins=True, velocity_x=-0.5)
    alpha = ANGLES[20:]
    rays = trace(0.9, *aim(8, np.pi / 2, aberrated(alpha, 0.5), 1.0))
    sky, shift = run((moving.sky, shift_of(moving)), *aim(8, np.pi / 2, alpha, 1.0), 0.9)
    assert angle_between(sky, rays.sky).max() < 1e-4
    assert shift == pytest.approx(rays.blueshift * doppler(alpha, 0.5), rel=1e-4)


def test_an_orbit_on_the_axis_is_not_steered_by_rounding():
    views = np.stack([np.sin(ANGLES), 0 * ANGLES, np.cos(ANGLES)], -1)
    for nudge in (0, 1e-7, -1e-7):
        motion = run(leg("ORBIT").shift.motion, [0, nudge, 6], views)
        assert motion == pytest.approx(1, abs=1e-4)


@BOTH
@pytest.mark.parametrize("observer", ["HOVER", "ORBIT", "FALL"])
def test_all_is_finite_down_to_the_centre(spins, observer):
    seen, rng = leg(observer, spins), np.random.default_rng(0)
    radius, spin = 10 ** rng.uniform(-6, 0.3, 2000), rng.choice([0.001, 0.9, -0.998], 2000)
    rays = aim(radius, rng.choice([0, 1, np.pi / 2, 1.58], 2000), *rng.uniform(0, 3.14, (2, 2000)))
    for part in run((seen.sky, seen.escapes, shift_of(seen), seen.path.end), *rays, spin):
        assert np.isfinite(part).all()


@BOTH
def test_a_place_beyond_either_end_of_a_path_is_finite(spins):
    """A window of gas may be centred there, and 0 times infinity would lose the whole ray."""
    rng, path = np.random.default_rng(1), leg("HOVER", spins).path
    rays = aim(10 ** rng.uniform(0.5, 3, 1000), *rng.uniform(0, 3.14, (3, 1000)))
    for angle in (constant(-1.5), constant(-1e-3), constant(0), path.end + 0.1, path.end + 7):
        assert all(np.isfinite(part).all() for part in run(place_at(path, angle), *rays, 0.9))
