"""Light paths round a spinning hole, in closed form, with no table and no stepping.

`spin` is the reversed one, as in `launch`. Mino time and u are scaled by about the impact
parameter, which keeps every coefficient near 1 for float32.
"""

from dataclasses import dataclass
from typing import NamedTuple

from ....expr import Scalar, Vector, constant, group
from ....expr.functions import clamp, cross, length, maximum, minimum, mix, rotate_z, sqrt
from ..launch import RadialPotential, hovers, launch_with_spin
from ..path import GreatCircle, Place, Sight
from .angular import Angular, angular_motion
from .chart import Chart, rebased
from .crossing import cameras_lead, hold_of
from .drag import Ease, Rates, Totals, half_gap_of
from .orbit import RadialOrbit, orbit_terms
from .radius import Descent, Radial, radial_motion, time_at

_SLACK = 0.01  # of a bound on the path, for the error of `Angular.angle_at`


@dataclass(frozen=True)
class RadialPath:
    """The radial motion, against Mino time since the camera."""

    radial: Radial
    descent: Descent
    orbit: RadialOrbit
    energy: Scalar
    scale: Scalar  # of u and of Mino time
    sense: Scalar  # 1 if x grows at first, as it does on the way in from infinity, else -1
    start: Scalar  # the orbit's time at the camera
    least_radius: Scalar  # of a ray that is not bound
    at_start: Totals
    at_turn: Totals

    def radius(self, time: Scalar) -> Scalar:
        return self.orbit.chart.radius(self.descent.phase_at(self._folded(time)[0]).x)

    def rough_radius(self, time: Scalar) -> Scalar:
        return self.orbit.rough_radius(self._folded(time)[0])

    def totals(self, time: Scalar, radius: Scalar) -> Totals:
        folded, past = self._folded(time)
        each = zip(self.orbit.totals(folded, radius), self.at_turn, self.at_start, strict=True)
        return Totals(
            *((mix(here, 2 * turn - here, past) - start) * self.sense for here, turn, start in each)
        )

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar, Scalar]:
        """Two times, and whether it is reached. Unless the ray is bound, x is the scaled u."""
        radial, bound, inwards = self.radial, self.orbit.bound, self.sense > 0
        reached = maximum(self.least_radius < radius * (1 + _SLACK), bound)
        x = self.scale / maximum(radius, self.least_radius) * (1 - _SLACK)
        entry = time_at(radial, sqrt(radial.y_squared_at(x, radial.speed(x))))
        near = maximum(entry - self.start, 0) * (inwards > bound)
        far = mix(self.start, 2 * self.orbit.turn - self.start, inwards) - entry
        return near / self.scale, far / self.scale, reached

    def _folded(self, time: Scalar) -> tuple[Scalar, Scalar]:
        """The orbit's time before the turn at which the radius is the same, and if that is past."""
        own, turn = self.start + self.sense * self.scale * time, self.orbit.turn
        return minimum(own, 2 * turn - own), own > turn


class KerrPath(NamedTuple):
    """No dataclass, so that a ray which asks only for the sky is not compiled whole."""

    sky: Vector
    escapes: Scalar
    end: Scalar
    angular_momentum: Scalar
    blueshift: Scalar
    angular: Angular
    radial: RadialPath

    @property
    def circle(self) -> GreatCircle:
        return self.angular.circle

    @property
    def impact(self) -> Scalar:
        return self.angular.typical_rate

    def radius(self, angle: Scalar) -> Scalar:
        return self.radial.radius(self._time(angle))

    def frame_drag(self, angle: Scalar) -> Scalar:
        return self._drag(angle, self.radius(angle))

    def travel_time(self, angle: Scalar) -> Scalar:
        polar = self.angular.polar_time(self._held(angle)) * self.radial.energy
        return polar + self.radial.totals(self._time(angle), self.radius(angle)).time

    def outline(self, angle: Scalar) -> Place:
        radius = self.radial.rough_radius(self._time(angle))
        return Place(radius, self._drag(angle, radius), constant(0))

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        """All of a bound ray is given."""
        *times, reached = self.radial.within(radius)
        near, far = map(self.angular.angle_at, times)
        return near, mix(self.end, minimum(far, self.end), self.escapes) * reached

    def _held(self, angle: Scalar) -> Scalar:
        """Beyond its ends the formulae overflow."""
        return clamp(angle, 0, self.end)

    def _time(self, angle: Scalar) -> Scalar:
        return self.angular.time_at(self._held(angle))

    def _drag(self, angle: Scalar, radius: Scalar) -> Scalar:
        time, angle = self._time(angle), self._held(angle)
        return self.radial.totals(time, radius).drag + self.angular.precessed(time, angle)


@group("Light Path")
def kerr_path(sight: Sight, true_spin: Scalar) -> KerrPath:
    """What only a fall needs is multiplied by `sight.infall` or `inside`, and so folds away."""
    spin = -true_spin
    u, direction, infall, velocity, blueshift, energy = launch_with_spin(sight, spin)
    angular, carter = angular_motion(direction, velocity, spin * energy)
    momentum = cross(direction, velocity).z
    lean, c2, c3, c4 = RadialPotential.of(spin, momentum, carter, energy)
    square, half_gap = abs(c2) + 4, half_gap_of(spin)
    scale, horizon = sqrt(square), 1 / (1 + half_gap)
    radial = radial_motion(c2 / square, c3 / (square * scale), c4 / square**2)

    # The camera and the horizon, each with its |u'|.
    camera_u, camera_speed = u * scale, abs(infall)
    horizon_u, horizon_speed = horizon * scale, abs(lean * horizon**2 + energy)
    inside = (u > horizon) * (not hovers(sight))
    deeper, speed = mix(horizon_u, camera_u, inside), mix(horizon_speed, camera_speed, inside)
    bound = radial.y_squared_at(camera_u, camera_speed) < 0
    last = radial.y_squared_at(deeper, speed)
    turns, inwards = maximum(last < 0, bound), infall > 0
    slope = mix(1, -maximum(speed, 1e-3), bound)
    chart, radial = rebased(radial, deeper * bound, slope)
    ease = Ease.of(radial, chart, abs(slope), energy, lean / square, inside * bound)
    unscaled = Chart(chart.base / scale, chart.rise / scale, chart.curve)
    rates = Rates(unscaled, ease, spin, energy, scale, lean, carter)

    # A bound ray from inside starts at its base, and ends where it is back at the horizon.
    based, away = bound * inside, abs(inwards - bound)
    x = chart.x(mix(camera_u, horizon_u, based))
    x_speed = mix(camera_speed, horizon_speed, based) * (x * chart.curve + 1) ** 2 / abs(slope)
    last_y = mix(sqrt(last), abs(radial.y_at_return()), turns)
    first, finish = time_at(radial, sqrt(radial.y_squared_at(x, x_speed))), time_at(radial, last_y)
    start = first * (1 - based)
    turn = mix(finish, mix(finish, radial.period - finish, radial.c3 > 0) / 2, turns)
    descent, hold = Descent.of(radial), hold_of(half_gap, sight.infall)
    orbit = RadialOrbit(unscaled, turn, spin, half_gap, hold, *orbit_terms(descent, rates, turn))

    least_radius = unscaled.radius(descent.phase_at(turn).x)
    at_turn = orbit.totals(turn, least_radius)
    radius, sense = length(sight.origin), 2 * away - 1
    own = orbit.totals(start, radius)
    lead = cameras_lead(spin, radius, sight.infall)
    at_start = Totals(own.drag - sense * lead.drag, own.time - sense * lead.time)

    possible = blueshift > 0
    duration = maximum(mix(start, turn * (1 + turns) - first, away), 0) / scale
    sweep = angular.true_angle_at(duration)
    drag = mix(at_start.drag, 2 * at_turn.drag - at_start.drag, inwards) - orbit.first_drag
    return KerrPath(
        sky=rotate_z(angular.circle.at(sweep), drag + angular.precessed(duration, sweep)),
        escapes=(maximum(turns, 1 - inwards) - bound) * possible,
        end=angular.angle_at(duration) * possible,
        angular_momentum=momentum * -energy,
        blueshift=maximum(blueshift, 1e-3),
        angular=angular,
        radial=RadialPath(
            radial, descent, orbit, energy, scale, sense, start, least_radius, at_start, at_turn
        ),
    )
