"""Free bodies, against independent values and an integration of Hamilton's equations."""

import math
from typing import NamedTuple

import numpy as np
import pytest
from free_fall import fall
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from bh_lensing.expr import Kind, constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.geodesics.timelike import delay, particle
from bh_lensing.optics.geodesics.timelike.shift import BodyMotion, shift_along
from bh_lensing.optics.geodesics.timelike.worldline import Watch, follow_body, motion_of
from bh_lensing.optics.hole import Style, fixed_hole


class Flown(NamedTuple):
    place: object
    thrown: object
    energy: object
    momentum: object
    motion: object
    past_faller: object


DEFAULTS = {"spin": 0, "speed": 1, "heading": 0, "tilt": 0, "time": 0, "delay": 0, "rides": 0}
GIVEN = {name: variable(name) for name in DEFAULTS}
GIVEN |= {name: variable(name, Kind.VECTOR) for name in ("start", "camera")}


def _flown(spin, speed, heading, tilt, time, delay, rides, start, camera):
    thrown = particle.Throw(speed, heading, tilt).velocity(spin, start)
    watch = Watch(time, delay, camera, camera, rides)
    body, state = follow_body(spin, start, thrown, watch, constant(28))
    motion = motion_of(body, state)
    falling = particle.velocity_past_faller(body, state)
    return Flown(state.direction / state.u, thrown, body.energy, body.momentum, motion, falling)


FLOWN = _flown(**GIVEN)


def fly(**values):
    values = DEFAULTS | {"camera": (0, 0, 40)} | values
    return evaluate(FLOWN, {GIVEN[name]: value for name, value in values.items()})


def radius_of(place):
    return np.linalg.norm(place, axis=-1)


def on_the_plane(radius, azimuth):
    return radius * math.cos(azimuth), radius * math.sin(azimuth), 0


@pytest.mark.parametrize(
    ("spin", "radius", "speed", "energy", "momentum", "at_100", "at_300"),
    [
        (0, 20, 1, 0.9761871, 4.8507125, (20, 1.11803), (20, 3.35410)),
        (0, 20, 0.8, 0.9660123, 3.8401229, (15.95087, 1.03253), (12.89831, 8.56321)),
        (0.9, 10, 1, 0.9522402, 3.4572993, (10, 3.07477), (10, 9.22430)),
        (0.9, 10, 0.85, 0.9360651, 2.8915937, (4.80720, 5.32231), (5.45191, 15.84230)),
        (-0.7, 14, 0.95, 0.9639789, 4.1791351, (12.00172, 2.02037), (10.61174, 8.82034)),
    ],
)
def test_the_reference_orbits(spin, radius, speed, energy, momentum, at_100, at_300):
    flown = fly(spin=spin, start=(radius, 0, 0), speed=speed, time=[100, 300])
    assert (flown.energy, flown.momentum) == pytest.approx((energy, momentum), rel=1e-6)
    expected = on_the_plane(*at_100), on_the_plane(*at_300)
    np.testing.assert_allclose(flown.place, expected, atol=1e-3)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(
    spin=st.floats(-0.998, 0.998),
    radius=st.floats(4.5, 60),
    latitude=st.floats(-1.5, 1.5),
    speed=st.floats(-1.3, 1.3),
    heading=st.floats(-1.5, 1.5) | st.just(0),
    tilt=st.floats(-1.4, 1.4),
    time=st.sampled_from([25, 400]),
)
def test_any_throw_follows_its_geodesic(spin, radius, latitude, speed, heading, tilt, time):
    start = radius * np.array([0, math.cos(latitude), math.sin(latitude)])
    flown = fly(spin=spin, start=start, speed=speed, heading=heading, tilt=tilt, time=time)
    place, velocity = fall(spin, start, flown.thrown.astype(float), time)
    if radius_of(place) < 1.002 + math.sqrt(1 - spin**2):  # frozen, where the azimuth never ends
        assert radius_of(flown.place) == pytest.approx(radius_of(place), abs=2e-3)
    else:
        assert radius_of(flown.place - place) < 0.05
        np.testing.assert_allclose(flown.motion.velocity, velocity, atol=5e-3)


@pytest.mark.parametrize(
    ("spin", "radius", "speed", "tilt"),
    [pytest.param(0.9, 10, 0.9, 0.8, marks=pytest.mark.slow), (0.998, 4, 1.03, 0.5)],
)
def test_an_inclined_orbit_is_true_after_a_hundred_turns(spin, radius, speed, tilt):
    start, time = np.array([radius, 0.0, 0]), 100 * math.tau * radius**1.5
    flown = fly(spin=spin, start=start, speed=speed, tilt=tilt, time=time)
    assert radius_of(flown.place - fall(spin, start, flown.thrown.astype(float), time)[0]) < 0.01


def test_a_circle_stays_one_even_where_it_is_unstable():
    radii = np.array([3.2, 4, 6, 6.01, 50, 1e4])
    starts = radii[:, None] * (1, 0, 0)
    flown = fly(start=starts, time=100.25 * math.tau * radii**1.5)
    np.testing.assert_allclose(flown.place / radii[:, None], [(0, 1, 0)] * 6, atol=1e-3)
    inclined = fly(spin=0.9, start=(3, 0, 4), tilt=0.7, time=np.linspace(0, 7000, 50)).place
    np.testing.assert_allclose(radius_of(inclined), 5, atol=1e-4)
    assert np.ptp(inclined[:, 2]) > 8


def test_s2_advances_by_its_twelve_arcminutes():
    axis, eccentricity = 24521, 0.884649
    far, semi_latus = axis * (1 + eccentricity), axis * (1 - eccentricity**2)
    # Darwin's (1961) constants and radial period, for these apsides.
    momentum = semi_latus / math.sqrt(semi_latus - 3 - eccentricity**2)
    speed = momentum / math.hypot(far, momentum) * math.sqrt(far - 2)
    period = math.tau * axis**1.5 * (1 + 3 / axis)
    flown = fly(start=(far, 0, 0), speed=speed, time=period * np.array([0.5, 1, 10]))
    assert radius_of(flown.place) == pytest.approx([axis * (1 - eccentricity), far, far], rel=1e-5)
    advance = np.degrees(np.arctan2(flown.place[1:, 1], flown.place[1:, 0])) * 60
    assert advance == pytest.approx([12.16, 121.6], rel=2e-3)


def test_a_dropped_body_is_seen_to_slow_redden_and_freeze():
    flown = fly(start=(0, 0, 10), speed=0, delay=1, time=[0, 20, 40, 50, 60, 1e4])
    radii = [10, 8.635943, 5.229850, 3.325496, 2.237002, 2.001]
    np.testing.assert_allclose(flown.place[:, 2], radii, atol=1e-4)

    place, velocity, clock = variable("p", Kind.VECTOR), variable("v", Kind.VECTOR), variable("c")
    frame, up = fixed_hole(Style()).frame, constant((0, 0, 1))
    shift = shift_along(frame, constant(0), place, up, BodyMotion(velocity, clock))
    inputs = {place: flown.place, velocity: flown.motion.velocity, clock: flown.motion.clock}
    seen = evaluate(shift, inputs) / math.sqrt(1 - 2 / 40)
    np.testing.assert_allclose(seen[1:5], [0.735309, 0.479461, 0.267631, 0.062922], rtol=1e-3)
    assert 0 < seen[5] < 1e-12


def test_a_camera_falls_through_the_horizon_without_a_jump():
    times = np.linspace(0, 80, 801)
    flown = fly(start=(0, 0, 10), speed=0, rides=1, time=times)
    radii = flown.place[:, 2]
    assert radii[300] == pytest.approx(fall(0, (1e-6, 0, 10), np.zeros(3), 30)[0][2], abs=1e-3)
    assert (
        radii[-1] == pytest.approx(0.5)
        and -0.04 < np.diff(radii).min() <= np.diff(radii).max() < 1e-5
    )
    # The product of its four-velocity and that of the fall from far away.
    energy, flow = math.sqrt(0.8), np.sqrt(2 / radii)
    lorentz = (energy**2 + flow**2) / (energy + flow * np.sqrt(np.maximum(flow**2 - 0.2, 0)))
    np.testing.assert_allclose(flown.past_faller[:, 2], np.sqrt(1 - lorentz**-2), atol=1e-3)


@pytest.mark.parametrize(("radius", "camera"), [(2.1, 40), (4, 15), (10, 40), (30, 300)])
def test_the_travel_time_is_that_of_a_ray(radius, camera):
    def arrives(_, state):
        return state[0] - 1 / camera

    def is_captured(_, state):
        return state[0] - 0.499

    arrives.terminal = is_captured.terminal = True
    swept, times = [], []
    for angle in np.linspace(0.05, 3.1, 30):
        impact = radius * math.sin(angle) / math.sqrt(1 - 2 / radius)

        def rates(_, state, impact=impact):
            u = state[0]
            return state[1], 3 * u**2 - u, 1 / (impact * u**2 * (1 - 2 * u))

        start = 1 / radius, -math.cos(angle) / impact, 0
        ray = solve_ivp(rates, (0, math.pi), start, events=(arrives, is_captured), rtol=1e-7)
        if len(ray.t_events[0]):
            swept.append(ray.t[-1])
            times.append(ray.y[2, -1])

    point, spin, hold = variable("point", Kind.VECTOR), variable("spin"), variable("hold")
    viewer = delay.Viewer.at(spin, constant((camera, 0, 0)), hold, hold)
    time = delay.travel_time(viewer, point, delay.ingoing(spin, constant(radius), hold).tortoise)
    points = [on_the_plane(radius, one) for one in swept]
    assert max(swept) > 1.8
    np.testing.assert_allclose(evaluate(time, {point: points, spin: 0, hold: 1e-3}), times, atol=1)
