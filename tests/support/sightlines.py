"""Cameras' rays, what the optics sees along them, and how that is judged."""

from typing import NamedTuple

import numpy as np
from geodesics import gas_shift, trace
from references import angle_between, triples, wrapped

from bh_lensing.expr import Kind, constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.expr.functions import atan2, vector
from bh_lensing.optics.spacetime.kerr.path import kerr_path
from bh_lensing.optics.spacetime.orbits import emitted_shift
from bh_lensing.optics.spacetime.path import Sight, direction_at
from bh_lensing.optics.spacetime.spherical import spherical_path
from bh_lensing.solver.models import Schwarzschild
from bh_lensing.solver.tables import bake

ORIGIN, VIEW = variable("origin", Kind.VECTOR), variable("view", Kind.VECTOR)
SPIN = variable("spin")
SPHERICAL = spherical_path(Sight(ORIGIN, VIEW, constant(0)), is_exact=True)
ANY_LAW = spherical_path(Sight(ORIGIN, VIEW, constant(0)))
KERR = kerr_path(Sight(ORIGIN, VIEW, constant(0)), SPIN)

SKY_TOLERANCE, KERR_SKY_TOLERANCE = 1e-4, 5e-4  # radians, times the sky's gain
DISK_TOLERANCE = 2e-3


class Seen(NamedTuple):
    """Each hit is (r, phi, g) at a crossing of z = 0. What does not exist is 0."""

    escapes: object
    sky: object
    first_hit: object
    second_hit: object
    times: object


def seen_along(path, spin):
    hits, times = [], []
    for angle in (path.circle.first_crossing, path.circle.first_crossing + np.pi):
        radius, direction = path.radius(angle), direction_at(path, angle)
        doppler, clock = emitted_shift(spin, radius, path.angular_momentum)
        hit = vector(radius, atan2(direction.y, direction.x), doppler * clock * path.blueshift)
        hits.append(hit * (angle < path.end))
        times.append(path.travel_time(angle) * (angle < path.end))
    return Seen(path.escapes, path.sky, *hits, vector(*times, 0))


def run(wanted, origin, view, spin=0.0, more=(), model=None):
    inputs = {ORIGIN: origin, VIEW: view, SPIN: spin, **dict(more)}
    return evaluate(wanted, inputs, bake(model or Schwarzschild()))


def look(path, origin, view, spin=0.0):
    return run(seen_along(path, SPIN), origin, view, spin)


def aim(radius, colatitude, alpha, roll):
    """From a camera over +X, `alpha` from the hole and `roll` from south towards east.

    Both vectors are rounded to float32, so that a float64 judge is asked about the same ray.
    """
    radius, colatitude, alpha, roll = (
        one[..., None] for one in np.broadcast_arrays(radius, colatitude, alpha, roll)
    )
    x, y, z = np.eye(3)
    sin, cos = np.sin(colatitude), np.cos(colatitude).round(12)
    outward, south = x * sin + z * cos, x * cos - z * sin
    view = (south * np.cos(roll) + y * np.sin(roll)) * np.sin(alpha) - outward * np.cos(alpha)
    return np.float32(outward * radius).astype(float), np.float32(view).astype(float)


def shadow_edge(escapes, shape=()):
    """The view angle at which `escapes(alpha)` turns true, by bisection."""
    low, high = np.zeros(shape), np.full(shape, np.pi)
    for _ in range(40):
        middle = (low + high) / 2
        outside = escapes(middle) > 0
        low, high = np.where(outside, low, middle), np.where(outside, middle, high)
    return high


def tabulated(rows):
    """What rows of `rays.csv` say is seen, and the sky's gain. What does not exist is NaN."""
    hits = []
    for n in "12":
        shift = np.where(rows["spin"] < 0, rows[f"g{n}_retro"], rows[f"g{n}"])
        hits.append(np.stack([rows[f"r{n}"], rows[f"phi{n}"], shift], -1))
    times = np.stack([rows["time1"], rows["time2"]], -1)
    return Seen(1 - rows["captured"], triples(rows, "sky_"), *hits, times), rows["sky_gain"]


def integrated(spin, origin, view):
    """The same for any rays, by stepping along them."""
    rays = trace(spin, origin, view)
    right = np.cross(view, [0.3, 0.5, 0.8])
    right *= 1e-10 / np.linalg.norm(right, axis=-1, keepdims=True)
    middle, *beside = (
        trace(spin, origin, view + nudge, crossings=0, step=0.2).sky
        for nudge in (0, right, np.cross(view, right))
    )
    gain = np.fmax(*(angle_between(sky, middle) / 1e-10 for sky in beside))
    # As in the table, there is no g where no gas can orbit stably.
    r, a = rays.radius, spin
    shift = np.where(r**2 - 6 * r + 8 * a * r**0.5 > 3 * a**2, gas_shift(a, r, rays), np.nan)
    hits = np.stack([r, rays.azimuth, shift], -1)
    return Seen(1 - rays.captured, rays.sky, *hits, rays.time.T), gain


def sky_error(sky, truth, gain):
    return (angle_between(sky, truth.sky) / np.fmax(gain, 1))[truth.escapes > 0]


def hit_errors(hit, true_hit):
    """Relative in r and g, and in radians for phi. NaN where there is nothing to compare."""
    errors = np.abs(hit / true_hit - 1)
    errors[:, 1] = np.abs(wrapped(hit[:, 1] - true_hit[:, 1]))
    return errors


def time_errors(times, truth):
    """Relative, but for paths shorter than 20 M, across which the gas barely moves."""
    return np.abs(times[:, :2] - truth.times) / np.maximum(truth.times, 20)


def assert_sees(seen, truth, gain, sky_tolerance, radii=(0, np.inf)):
    """Crossings outside `radii` are not judged."""
    assert all(np.isfinite(part).all() for part in seen)
    np.testing.assert_array_equal(seen.escapes, truth.escapes)
    assert sky_error(seen.sky, truth, gain).max() < sky_tolerance
    late = time_errors(seen.times, truth).T
    for hit, true_hit, lateness in zip(seen[2:4], truth[2:4], late, strict=True):
        radius = np.where(np.isnan(true_hit[:, 0]), hit[:, 0], true_hit[:, 0])
        judged = (radius > radii[0]) & (radius < radii[1])
        assert not np.isnan(true_hit[judged, 0]).any(), "a crossing that does not exist"
        assert np.nanmax(hit_errors(hit, true_hit)[judged], initial=0) < DISK_TOLERANCE
        assert lateness[judged].max(initial=0) < DISK_TOLERANCE
