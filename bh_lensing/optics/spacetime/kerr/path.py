"""Light paths round a spinning hole, in closed form, with no table and no stepping.

`spin` is the reversed one, as in `launch`. Mino time and u are scaled by about the impact
parameter, which keeps every coefficient near 1 for float32.
"""

from dataclasses import dataclass, replace

from ....expr import Scalar, Vector, group
from ....expr.functions import clamp, cross, length, maximum, minimum, mix, rotate_z, sqrt
from ..launch import RadialPotential, hovers, launch_with_spin
from ..path import GreatCircle, Sight
from .angular import Angular, angular_motion
from .chart import rebased
from .crossing import cameras_lead, hold_of
from .drag import Ease, RadialOrbit, Totals, half_gap_of, totals
from .radius import radial_motion, time_at, x_at

_SLACK = 0.01  # of a bound on the path, for the error of `Angular.angle_at`


@dataclass(frozen=True)
class KerrPath:
    sky: Vector
    escapes: Scalar
    end: Scalar
    angular_momentum: Scalar
    blueshift: Scalar
    angular: Angular
    geodesic: RadialOrbit
    sense: Scalar  # 1 if x grows at first, as it does on the way in from infinity, else -1
    start: Scalar  # the orbit's time at the camera
    turn: Scalar  # and where x is greatest
    greatest_x: Scalar
    at_start: Totals
    at_turn: Totals

    @property
    def circle(self) -> GreatCircle:
        return self.angular.circle

    @property
    def impact(self) -> Scalar:
        return self.angular.typical_rate

    def radius(self, angle: Scalar) -> Scalar:
        time, _ = self._folded(self._held(angle))
        return self.geodesic.radius(x_at(self.geodesic.radial, time))

    def frame_drag(self, angle: Scalar) -> Scalar:
        angle = self._held(angle)
        precession = self.angular.precessed(self.angular.time_at(angle), angle)
        return self._totals_to(angle).drag + precession

    def travel_time(self, angle: Scalar) -> Scalar:
        angle = self._held(angle)
        return self.angular.polar_time(angle) * self.geodesic.energy + self._totals_to(angle).time

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        """All of a bound ray is given. For any other, x is the scaled u."""
        radial, scale, bound = self.geodesic.radial, self.geodesic.scale, self.geodesic.bound
        reached = maximum(scale / radius < self.greatest_x * (1 + _SLACK), bound)
        x = minimum(scale / radius, self.greatest_x) * (1 - _SLACK)
        entry = time_at(radial, sqrt(radial.y_squared_at(x, radial.speed(x))))
        inwards = self.sense > 0
        near = maximum(entry - self.start, 0) * (inwards > bound)
        far = mix(self.start, 2 * self.turn - self.start, inwards) - entry
        near, far = (self.angular.angle_at(time / scale) for time in (near, far))
        return near, mix(self.end, minimum(far, self.end), self.escapes) * reached

    def _held(self, angle: Scalar) -> Scalar:
        """Beyond its ends the formulae overflow."""
        return clamp(angle, 0, self.end)

    def _folded(self, angle: Scalar) -> tuple[Scalar, Scalar]:
        """The time before the turn at which the radius is the same, and whether that is past."""
        time = self.start + self.sense * self.geodesic.scale * self.angular.time_at(angle)
        return minimum(time, 2 * self.turn - time), time > self.turn

    def _totals_to(self, angle: Scalar) -> Totals:
        time, past = self._folded(angle)
        there = totals(self.geodesic, time, self.radius(angle))
        drag, clock = (
            (mix(here, 2 * turn - here, past) - start) * self.sense
            for here, turn, start in zip(there, self.at_turn, self.at_start, strict=True)
        )
        return Totals(drag, clock)


@group("Light Path")
def kerr_path(sight: Sight, true_spin: Scalar, is_rolled: bool = False) -> KerrPath:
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
    radial = replace(radial, is_rolled=is_rolled)
    ease = Ease.of(radial, chart, abs(slope), energy, lean / square, inside * bound)
    hold = hold_of(half_gap, sight.infall)
    geodesic = RadialOrbit(radial, chart, ease, spin, energy, scale, lean, carter, half_gap, hold)

    # A bound ray from inside starts at its base, and ends where it is back at the horizon.
    based, away = bound * inside, abs(inwards - bound)
    x = chart.x(mix(camera_u, horizon_u, based))
    x_speed = mix(camera_speed, horizon_speed, based) * (x * chart.curve + 1) ** 2 / abs(slope)
    last_y = mix(sqrt(last), abs(radial.y_at_return()), turns)
    first, finish = time_at(radial, sqrt(radial.y_squared_at(x, x_speed))), time_at(radial, last_y)
    start = first * (1 - based)
    turn = mix(finish, mix(finish, radial.period - finish, radial.c3 > 0) / 2, turns)
    greatest_x = x_at(radial, turn)

    at_turn = totals(geodesic, turn, geodesic.radius(greatest_x))
    radius, sense = length(sight.origin), 2 * away - 1
    own = totals(geodesic, start, radius)
    lead = cameras_lead(spin, radius, sight.infall)
    at_start = Totals(own.drag - sense * lead.drag, own.time - sense * lead.time)

    possible = blueshift > 0
    duration = maximum(mix(start, turn * (1 + turns) - first, away), 0) / scale
    sweep = angular.true_angle_at(duration)
    drag = mix(at_start.drag, 2 * at_turn.drag - at_start.drag, inwards)
    return KerrPath(
        sky=rotate_z(angular.circle.at(sweep), drag + angular.precessed(duration, sweep)),
        escapes=(maximum(turns, 1 - inwards) - bound) * possible,
        end=angular.angle_at(duration) * possible,
        angular_momentum=momentum * -energy,
        blueshift=maximum(blueshift, 1e-3),
        angular=angular,
        geodesic=geodesic,
        sense=sense,
        start=start,
        turn=turn,
        greatest_x=greatest_x,
        at_start=at_start,
        at_turn=at_turn,
    )
