"""Light paths round a spinning hole, in closed form, with no table and no stepping.

A ray traced into the past round a hole of spin a is a photon sent forwards round one of spin -a,
so `spin` below is the reversed one. Mino time and u are scaled by about the impact parameter,
which keeps every coefficient near 1 for float32.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..expr import Expr, Scalar, Vector, constant, group
from ..expr.functions import (
    cos,
    cross,
    dot,
    length,
    log,
    maximum,
    minimum,
    mix,
    normalize,
    rotate_z,
    sin,
    sqrt,
    vector,
)
from .hole import horizon_radius
from .kerr_bearing import Angular, angular_motion
from .kerr_radius import Radial, depth_at, radial_motion, time_at
from .path import GreatCircle, Sight

_LEAST_TURNING = 3.0  # no ray with a smaller -c2 turns back outside the horizon


class Launch(NamedTuple):
    """A photon of unit energy, with its velocities in Mino time."""

    u: Scalar
    bearing: Vector
    infall: Scalar  # du / d(time)
    velocity: Vector  # of the bearing, without frame dragging
    blueshift: Scalar  # 0 if the energy is negative, which only a captured photon's can be


class _Totals(NamedTuple):
    drag: Scalar
    time: Scalar


@dataclass(frozen=True)
class _Orbit:
    radial: Radial
    spin: Scalar
    momentum: Scalar
    scale: Scalar


@dataclass(frozen=True)
class KerrPath:
    sky: Vector
    escapes: Scalar
    end: Scalar
    angular_momentum: Scalar
    blueshift: Scalar
    angular: Angular
    orbit: _Orbit
    sense: Scalar  # 1 if the ray starts inwards, else -1
    start: Scalar  # the orbit's time at the camera
    turn: Scalar  # and at its deepest
    at_start: _Totals
    at_turn: _Totals

    @property
    def circle(self) -> GreatCircle:
        return self.angular.circle

    @property
    def impact(self) -> Scalar:
        return 1 / self.angular.pace

    def radius(self, angle: Scalar) -> Scalar:
        return self.orbit.scale / maximum(depth_at(self.orbit.radial, self._folded(angle)[0]), 1e-7)

    def twist(self, angle: Scalar) -> Scalar:
        precession = self.angular.precessed(self.angular.time_at(angle), angle)
        return self._totals_to(angle).drag + precession

    def travel_time(self, angle: Scalar) -> Scalar:
        angular = self.angular
        wave = (angle - sin(angle) * cos(2 * angular.node + angle)) / 2
        return (
            self._totals_to(angle).time
            + (angular.spin * self.circle.tilt) ** 2 * wave * angular.pace
        )

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        radial, u = self.orbit.radial, self.orbit.scale / radius
        reached = u < depth_at(radial, self.turn) * 1.001
        entry = time_at(radial, radial.y_at(u, radial.speed(u)))
        inwards = self.sense > 0
        near = maximum(entry - self.start, 0) * inwards
        far = mix(self.start, 2 * self.turn - self.start, inwards) - entry * self.escapes
        near, far = (self.angular.angle_at(time / self.orbit.scale) for time in (near, far))
        return near, minimum(far, self.end) * reached

    def _folded(self, angle: Scalar) -> tuple[Scalar, Scalar]:
        """The time on the way in at which the radius is the same, and whether the turn is past."""
        time = self.start + self.sense * self.orbit.scale * self.angular.time_at(angle)
        return minimum(time, 2 * self.turn - time), time > self.turn

    def _totals_to(self, angle: Scalar) -> _Totals:
        time, past = self._folded(angle)
        there = _totals(self.orbit, time, 6)
        drag, clock = (
            (mix(here, 2 * turn - here, past) - start) * self.sense
            for here, turn, start in zip(there, self.at_turn, self.at_start, strict=True)
        )
        return _Totals(drag, clock)


def launch(sight: Sight, spin: Scalar) -> Launch:
    """From the frame of the observer with no angular momentum. `spin` is the reversed one."""
    radius, bearing = maximum(length(sight.origin), 1e-3), normalize(sight.origin)
    u = 1 / radius
    flat = (spin * u) ** 2
    # Sigma, Delta and A of Bardeen, Press and Teukolsky (1972), over their powers of r.
    sigma, delta = 1 + flat * bearing.z**2, maximum(1 - 2 * u + flat, 1e-6)
    bulge = flat * (sigma + 2 * u)
    area = sqrt(sigma**2 + bulge * (1 - bearing.z**2))
    normal = cross(bearing, sight.view)
    energy = (sigma * sqrt(delta) + 2 * spin * u**2 * normal.z) / (area * sqrt(sigma))
    blueshift = (energy > 1e-3) / maximum(energy, 1e-3)
    sideways = cross(normal, bearing) * sigma + cross((0, 0, 1), bearing) * (
        normal.z * bulge / (area + sigma)
    )
    infall = -sqrt(sigma * delta) * dot(bearing, sight.view) * blueshift
    return Launch(u, bearing, infall, sideways * (radius * blueshift / sqrt(sigma)), blueshift)


@group("Light Path")
def kerr_path(sight: Sight, true_spin: Scalar) -> KerrPath:
    spin = -true_spin
    u, bearing, infall, velocity, blueshift = launch(sight, spin)
    angular, carter = angular_motion(bearing, velocity, spin)
    momentum = cross(bearing, velocity).z
    eta = carter - (momentum - spin) ** 2
    barrier = dot(velocity, velocity) - spin**2 * (1 + bearing.z**2)
    scale = sqrt(abs(barrier) + 4)
    radial = radial_motion(-barrier / scale**2, 2 * carter / scale**3, -(spin**2) * eta / scale**4)
    orbit = _Orbit(radial, spin, momentum, scale)

    depth, horizon = u * scale, scale / (horizon_radius(spin) * 1.002)
    ys = (
        radial.y_at(depth, abs(infall)),
        radial.y_at(horizon, radial.speed(horizon)),
        radial.y_at_return(),
    )
    times = time_at(radial, vector(*ys))
    start, periapsis = times.x, (radial.period - times.z) / 2
    depths = depth_at(radial, vector(start, periapsis, 1))
    turns = (barrier > _LEAST_TURNING) * (depths.y < horizon) * (depths.y > 0)
    # From inside the photon region some rays run from horizon to horizon, on no orbit from outside.
    free = (abs(depths.x / depth - 1) < 0.02) * (depth < horizon) * (blueshift > 0)
    inwards = infall > 0
    turn = maximum(mix(times.y, periapsis, turns), start)

    at_start, at_turn = _totals(orbit, start, 6), _totals(orbit, turn, 9, turns)
    duration = mix(start, turn * (1 + turns) - start, inwards) / scale
    sweep = angular.exact_angle_at(duration)
    drag = mix(at_start.drag, 2 * at_turn.drag - at_start.drag, inwards)
    return KerrPath(
        sky=rotate_z(angular.circle.at(sweep), drag + angular.precessed(duration, sweep)),
        escapes=maximum(turns, 1 - inwards) * free,
        end=angular.angle_at(duration) * free,
        angular_momentum=-momentum,
        blueshift=maximum(blueshift, 1e-3),
        angular=angular,
        orbit=orbit,
        sense=2 * inwards - 1,
        start=start,
        turn=turn,
        at_start=at_start,
        at_turn=at_turn,
    )


@group("Drag and Time")
def _totals(orbit: _Orbit, until: Scalar, points: int, turning: Scalar = constant(0)) -> _Totals:  # noqa: B008
    """Frame dragging and coordinate time on the way in, by Gauss's quadrature.

    The parts of the time that diverge at infinity are integrated by hand.
    """
    radial, spin, scale = orbit.radial, orbit.spin, orbit.scale
    places, weights = np.polynomial.legendre.leggauss(points)
    drag, time = constant(0), constant(0)
    for three in np.split(np.arange(points), points // 3):
        depth = depth_at(radial, constant(tuple((places[three] + 1) / 2)) * until)
        weight = tuple(weights[three] / 2)
        u = depth * (1 / scale)
        held = (2 - u * (spin * orbit.momentum)) / maximum(1 + u * (u * spin**2 - 2), 1e-5)
        curve: Expr = depth * (radial.c3 / 2 + depth * radial.c4) * scale**2
        drag += dot(u * held, weight)
        time += dot(curve * (1 + 2 * u / (1 + radial.speed(depth))) + 2 * held, weight)
    depth = maximum(depth_at(radial, until), 1e-7)
    speed = radial.speed(depth) * (1 - turning)
    ends = 2 * log(depth / (1 + speed)) - speed * scale / depth
    return _Totals(drag * spin * until / scale, ends + time * until / scale)
