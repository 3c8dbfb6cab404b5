"""Where the stepping back end's rays cross the disk's plane, and how that is judged."""

import numpy as np
import pytest
from references import wrapped

from bh_lensing.expr import choose_in_script, constant, repeat
from bh_lensing.expr.functions import atan2, length, vector
from bh_lensing.optics.geodesics.arc import geodesic_along
from bh_lensing.optics.geodesics.bounds import Wedge
from bh_lensing.optics.integrators import adaptive
from bh_lensing.optics.media.turbulence import Clock
from bh_lensing.optics.spacetime.launch import head_start
from bh_lensing.optics.spacetime.orbits import emitted_shift

CLOCK = Clock(constant(0), constant(24))


def hits(holes, origin, view):
    """(r, phi, time) at the first hole's first two crossings, and the shift at the first."""
    start, lead = adaptive.set_out(holes, origin, view), head_start(length(origin))
    stepper, state, fate, shift = start.stepper, start.state, start.fate, start.shift
    plane = Wedge(constant(1e8), constant(0), constant(0))

    def step(_, progress):
        state, fate, count, first, second, redshift = progress
        arc, state, fate = stepper.step(state)
        geodesic = geodesic_along(arc, 0, arc.end, shift, constant(0), lead)
        segment, trajectory = plane.crossings(geodesic).segment(geodesic, 0), geodesic.trajectory
        crosses, place = segment.is_met, trajectory.place(segment.centre)
        direction, momentum = trajectory.direction(segment.centre, place), geodesic.photon[0]
        here = vector(place.radius, atan2(direction.y, direction.x), geodesic.delay(place) + lead)
        doppler, clock = emitted_shift(holes[0].settings.spin, place.radius, momentum)
        seen = doppler * clock * shift.gravity * shift.motion
        first, redshift = choose_in_script(crosses * (count < 0.5), (here, seen), (first, redshift))
        second = choose_in_script(crosses * (abs(count - 1) < 0.5), here, second)
        return state, fate, count + crosses, first, second, redshift

    nothing = vector(0, 0, 0)
    start = (state, fate, constant(0), nothing, nothing, constant(0))
    return repeat(1000, start, step, lambda progress: progress[1])[3:]


def gas_can_orbit(radius, spin):
    return radius > 1.02 * (2 + 2 * np.cos(2 / 3 * np.arccos(-spin)))


def assert_hits_match(measured, rows, spin):
    *found, shift = measured
    for order, (radius, azimuth, time) in zip("12", (one.T for one in found), strict=True):
        met = gas_can_orbit(rows["r" + order], spin)
        assert met.sum() > 10
        assert radius[met] == pytest.approx(rows["r" + order][met], rel=2e-3)
        assert time[met] == pytest.approx(rows["time" + order][met], rel=2e-3)
        assert np.abs(wrapped(azimuth - rows["phi" + order])[met]).max() < 2e-3
    expected = rows["g1" if spin >= 0 else "g1_retro"]
    assert shift[expected > 0] == pytest.approx(expected[expected > 0], rel=2e-3)
