"""Light paths round a spinning hole, in closed form, with no table and no stepping.

`spin` is the reversed one, as in `launch`. Mino time and u are scaled by about the impact
parameter, which keeps every coefficient near 1 for float32.
"""

from dataclasses import dataclass

from ....expr import Scalar, Vector, group
from ....expr.functions import cross, maximum, minimum, mix, rotate_z, sqrt
from ..launch import launch_with_spin
from ..path import GreatCircle, Sight
from .bearing import Angular, angular_motion
from .drag import Geodesic, Totals, totals
from .radius import phase_at, time_at

_SLACK = 0.01  # of a bound on the path, for the error of `Angular.angle_at`


@dataclass(frozen=True)
class KerrPath:
    sky: Vector
    escapes: Scalar
    end: Scalar
    angular_momentum: Scalar
    blueshift: Scalar
    angular: Angular
    geodesic: Geodesic
    sense: Scalar  # 1 if the ray starts inwards, else -1
    start: Scalar  # the orbit's time at the camera
    turn: Scalar  # and at its deepest
    greatest_u: Scalar
    at_start: Totals
    at_turn: Totals

    @property
    def circle(self) -> GreatCircle:
        return self.angular.circle

    @property
    def impact(self) -> Scalar:
        return self.angular.typical_rate

    def radius(self, angle: Scalar) -> Scalar:
        return self.geodesic.scale / self._scaled_u(angle)

    def twist(self, angle: Scalar) -> Scalar:
        precession = self.angular.precessed(self.angular.time_at(angle), angle)
        return self._totals_to(angle).drag + precession

    def travel_time(self, angle: Scalar) -> Scalar:
        return self._totals_to(angle).time + self.angular.polar_time(angle)

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        radial, scaled_u = self.geodesic.radial, self.geodesic.scale / radius
        reached = scaled_u < self.greatest_u * (1 + _SLACK)
        scaled_u = minimum(scaled_u, self.greatest_u) * (1 - _SLACK)
        entry = time_at(radial, sqrt(radial.y_squared_at(scaled_u, radial.speed(scaled_u))))
        inwards = self.sense > 0
        near = maximum(entry - self.start, 0) * inwards
        far = mix(self.start, 2 * self.turn - self.start, inwards) - entry * self.escapes
        near, far = (self.angular.angle_at(time / self.geodesic.scale) for time in (near, far))
        return near, mix(self.end, minimum(far, self.end), self.escapes) * reached

    def _folded(self, angle: Scalar) -> tuple[Scalar, Scalar]:
        """The time on the way in at which the radius is the same, and whether the turn is past."""
        time = self.start + self.sense * self.geodesic.scale * self.angular.time_at(angle)
        return minimum(time, 2 * self.turn - time), time > self.turn

    def _scaled_u(self, angle: Scalar) -> Scalar:
        return maximum(phase_at(self.geodesic.radial, self._folded(angle)[0]).scaled_u, 1e-7)

    def _totals(self, time: Scalar, scaled_u: Scalar) -> Totals:
        return totals(self.geodesic, time, scaled_u)

    def _totals_to(self, angle: Scalar) -> Totals:
        time, past = self._folded(angle)
        there = self._totals(time, self._scaled_u(angle))
        drag, clock = (
            (mix(here, 2 * turn - here, past) - start) * self.sense
            for here, turn, start in zip(there, self.at_turn, self.at_start, strict=True)
        )
        return Totals(drag, clock)


@group("Light Path")
def kerr_path(sight: Sight, true_spin: Scalar) -> KerrPath:
    spin = -true_spin
    u, bearing, infall, velocity, blueshift, _ = launch_with_spin(sight, spin)
    angular, carter = angular_motion(bearing, velocity, spin)
    momentum = cross(bearing, velocity).z
    geodesic = Geodesic.of(spin, momentum, carter)
    radial, scale = geodesic.radial, geodesic.scale

    scaled_u, horizon = u * scale, 1 / (1 + geodesic.half_gap)
    at_camera = radial.y_squared_at(scaled_u, abs(infall))
    at_horizon = radial.y_squared_at(horizon * scale, abs(1 + geodesic.lean * horizon**2))
    turns, inwards = at_horizon < 0, infall > 0
    # From inside the photon region some rays run from horizon to horizon, on no orbit from outside.
    free = (at_camera > 0) * (u < horizon) * (blueshift > 0)
    last = mix(sqrt(at_horizon), radial.y_at_return(), turns)
    start, finish = time_at(radial, sqrt(at_camera)), time_at(radial, last)
    turn = mix(finish, (radial.period - finish) / 2, turns)
    greatest_u = phase_at(radial, turn).scaled_u

    at_start, at_turn = totals(geodesic, start, scaled_u), totals(geodesic, turn, greatest_u)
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
        geodesic=geodesic,
        sense=2 * inwards - 1,
        start=start,
        turn=turn,
        greatest_u=greatest_u,
        at_start=at_start,
        at_turn=at_turn,
    )
