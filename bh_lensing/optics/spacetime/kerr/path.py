"""Light paths round a spinning hole, in closed form, with no table and no stepping.

A ray traced into the past round a hole of spin a is a photon sent forwards round one of spin -a,
so `spin` below is the reversed one. Mino time and u are scaled by about the impact parameter,
which keeps every coefficient near 1 for float32.
"""

from dataclasses import dataclass
from typing import NamedTuple

from ....expr import Scalar, Vector, group
from ....expr.functions import cross, dot, length, maximum, minimum, mix, normalize, rotate_z, sqrt
from ..path import GreatCircle, Sight
from .bearing import Angular, angular_motion
from .drag import Orbit, Totals, totals
from .radius import phase_at, radial_motion, time_at

_SLACK = 0.01  # of a bound on the path, for the error of `Angular.angle_at`


class Launch(NamedTuple):
    """A photon of unit energy, with its velocities in Mino time."""

    u: Scalar
    bearing: Vector
    infall: Scalar  # du / d(time)
    velocity: Vector  # of the bearing, without frame dragging
    blueshift: Scalar  # 0 if the energy is negative, which only a captured photon's can be


@dataclass(frozen=True)
class KerrPath:
    sky: Vector
    escapes: Scalar
    end: Scalar
    angular_momentum: Scalar
    blueshift: Scalar
    angular: Angular
    orbit: Orbit
    sense: Scalar  # 1 if the ray starts inwards, else -1
    start: Scalar  # the orbit's time at the camera
    turn: Scalar  # and at its deepest
    deepest: Scalar
    at_start: Totals
    at_turn: Totals

    @property
    def circle(self) -> GreatCircle:
        return self.angular.circle

    @property
    def impact(self) -> Scalar:
        return self.angular.typical_rate

    def radius(self, angle: Scalar) -> Scalar:
        return self.orbit.scale / self._depth(angle)

    def twist(self, angle: Scalar) -> Scalar:
        precession = self.angular.precessed(self.angular.time_at(angle), angle)
        return self._totals_to(angle).drag + precession

    def travel_time(self, angle: Scalar) -> Scalar:
        return self._totals_to(angle).time + self.angular.delay(angle)

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        radial, depth = self.orbit.radial, self.orbit.scale / radius
        reached = depth < self.deepest * (1 + _SLACK)
        depth = minimum(depth, self.deepest) * (1 - _SLACK)
        entry = time_at(radial, sqrt(radial.y_squared_at(depth, radial.speed(depth))))
        inwards = self.sense > 0
        near = maximum(entry - self.start, 0) * inwards
        far = mix(self.start, 2 * self.turn - self.start, inwards) - entry * self.escapes
        near, far = (self.angular.angle_at(time / self.orbit.scale) for time in (near, far))
        return near, mix(self.end, minimum(far, self.end), self.escapes) * reached

    def _folded(self, angle: Scalar) -> tuple[Scalar, Scalar]:
        """The time on the way in at which the radius is the same, and whether the turn is past."""
        time = self.start + self.sense * self.orbit.scale * self.angular.time_at(angle)
        return minimum(time, 2 * self.turn - time), time > self.turn

    def _depth(self, angle: Scalar) -> Scalar:
        return maximum(phase_at(self.orbit.radial, self._folded(angle)[0]).depth, 1e-7)

    def _totals_to(self, angle: Scalar) -> Totals:
        time, past = self._folded(angle)
        there = totals(self.orbit, time, self._depth(angle))
        drag, clock = (
            (mix(here, 2 * turn - here, past) - start) * self.sense
            for here, turn, start in zip(there, self.at_turn, self.at_start, strict=True)
        )
        return Totals(drag, clock)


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
    orbit = _orbit(spin, momentum, carter)
    radial, scale = orbit.radial, orbit.scale

    depth, horizon = u * scale, 1 / (1 + orbit.half_gap)
    at_camera = radial.y_squared_at(depth, abs(infall))
    at_horizon = radial.y_squared_at(horizon * scale, abs(1 + orbit.lean * horizon**2))
    turns, inwards = at_horizon < 0, infall > 0
    # From inside the photon region some rays run from horizon to horizon, on no orbit from outside.
    free = (at_camera > 0) * (u < horizon) * (blueshift > 0)
    last = mix(sqrt(at_horizon), radial.y_at_return(), turns)
    start, finish = time_at(radial, sqrt(at_camera)), time_at(radial, last)
    turn = mix(finish, (radial.period - finish) / 2, turns)
    deepest = phase_at(radial, turn).depth

    at_start, at_turn = totals(orbit, start, depth), totals(orbit, turn, deepest)
    duration = maximum(mix(start, turn * (1 + turns) - start, inwards), 0) / scale
    sweep = angular.true_angle_at(duration)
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
        deepest=deepest,
        at_start=at_start,
        at_turn=at_turn,
    )


def _orbit(spin: Scalar, momentum: Scalar, carter: Scalar) -> Orbit:
    """From r'^2 = (r^2 + lean)^2 - K (r^2 - 2r + a^2)."""
    lean = spin * (spin - momentum)
    barrier = carter - 2 * lean
    square = abs(barrier) + 4
    scale = sqrt(square)
    c4 = (lean**2 - carter * spin**2) / square**2
    radial = radial_motion(-barrier / square, 2 * carter / (square * scale), c4)
    return Orbit(radial, spin, scale, lean, carter, sqrt(maximum(1 - spin**2, 1e-6)))
