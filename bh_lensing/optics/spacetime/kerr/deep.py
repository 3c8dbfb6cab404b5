"""Light paths round a spinning hole, for a camera that may be deep: inside the horizon too.

From the photon region inwards some rays are bound, and run from horizon to horizon. A Möbius map of
u turns such a ray's quartic into that of a ray from infinity, with the same elliptic function. So
it is followed as one, from a base that is the horizon, or the camera if that is deeper.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ....expr import Expr, Scalar, constant, group
from ....expr.functions import cross, dot, length, maximum, mix, normalize, rotate_z, sqrt
from ....solver.tables import MAX_U
from ..launch import launch_with_spin
from ..path import Sight
from .bearing import angular_motion
from .crossing import cameras_lead, cameras_logarithms, held_logarithms
from .drag import Geodesic, Totals, gauss_points
from .path import KerrPath
from .radius import Radial, phase_at, time_at

DEEPEST = 1 / MAX_U  # as with no spin, so that a keyed spin passes through 0 with no jump


class Chart(NamedTuple):
    """Scaled u is base + slope x / (1 - curve x). For a ray that is not bound it is x."""

    base: Scalar
    slope: Scalar
    curve: Scalar

    @property
    def bound(self) -> Scalar:
        return self.slope < 0

    def scaled_u(self, x: Expr) -> Expr:
        return x / (1 - x * self.curve) * self.slope + self.base

    def x(self, scaled_u: Scalar) -> Scalar:
        beyond = scaled_u - self.base
        return maximum(beyond / (self.slope + self.curve * beyond), 1e-7)

    def stretch(self, x: Expr) -> Expr:
        """|du / dx|."""
        return 1 / (1 - x * self.curve) ** 2 * abs(self.slope)


@dataclass(frozen=True)
class DeepPath(KerrPath):
    """What its base class calls u and inwards are here x and the way in which that grows."""

    chart: Chart
    energy: Scalar

    def travel_time(self, angle: Scalar) -> Scalar:
        return self._totals_to(angle).time + self.angular.polar_time(angle) * self.energy

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        near, far = super().within(radius)
        return near * (1 - self.chart.bound), mix(far, self.end, self.chart.bound)

    def _scaled_u(self, angle: Scalar) -> Scalar:
        return maximum(self.chart.scaled_u(super()._scaled_u(angle)), 1e-7)

    def _totals(self, time: Scalar, scaled_u: Scalar) -> Totals:
        logarithms = held_logarithms(self.geodesic.half_gap, self.geodesic.scale / scaled_u)
        return _totals(self.geodesic, self.chart, self.energy, time, *logarithms)


@group("Light Path")
def deep_path(sight: Sight, true_spin: Scalar) -> DeepPath:
    spin, radius = -true_spin, maximum(length(sight.origin), DEEPEST)
    sight = sight._replace(origin=normalize(sight.origin) * radius)
    u, bearing, infall, velocity, blueshift, energy = launch_with_spin(sight, spin)
    angular, carter = angular_motion(bearing, velocity, spin * energy)
    momentum = cross(bearing, velocity).z
    geodesic = Geodesic.of(spin, momentum, carter, energy)
    scale, half_gap, horizon = geodesic.scale, geodesic.half_gap, 1 / (1 + geodesic.half_gap)

    # Of the camera and the horizon, each with its |u'|: the one that is deeper, and the other.
    inside, at_camera, at_horizon = (
        u > horizon,
        abs(infall),
        abs(energy + geodesic.lean * horizon**2),
    )
    deeper, speed = maximum(u, horizon) * scale, mix(at_horizon, at_camera, inside)
    bound = geodesic.radial.y_squared_at(u * scale, at_camera) < 0
    last = geodesic.radial.y_squared_at(deeper, speed)
    turns, inwards = maximum(last < 0, bound), infall > 0
    chart, radial = _rebased(geodesic.radial, deeper * bound, mix(1, -maximum(speed, 1e-3), bound))
    geodesic = replace(geodesic, radial=radial)

    # A bound ray from inside starts at its base, and ends where it is back at the horizon.
    based, away = bound * inside, abs(inwards - bound)
    x = chart.x(mix(u, horizon, based) * scale)
    first = time_at(
        radial, sqrt(radial.y_squared_at(x, mix(at_camera, at_horizon, based) / chart.stretch(x)))
    )
    finish = time_at(radial, mix(sqrt(last), abs(radial.y_at_return()), turns))
    start = first * (1 - based)
    turn = mix(finish, mix(finish, radial.period - finish, radial.c3 > 0) / 2, turns)
    greatest_x = phase_at(radial, turn).scaled_u

    turning_radius = scale / maximum(chart.scaled_u(greatest_x), 1e-7)
    at_turn = _totals(geodesic, chart, energy, turn, *held_logarithms(half_gap, turning_radius))
    logarithms = cameras_logarithms(half_gap, radius, sight.infall)
    own = _totals(geodesic, chart, energy, start, *logarithms)
    sense, lead = 2 * away - 1, cameras_lead(spin, radius, sight.infall)
    at_start = Totals(own.drag - sense * lead.drag, own.time - sense * lead.time)

    possible = blueshift > 0
    duration = maximum(mix(start, turn * (1 + turns) - first, away), 0) / scale
    sweep = angular.true_angle_at(duration)
    drag = mix(at_start.drag, 2 * at_turn.drag - at_start.drag, inwards)
    return DeepPath(
        sky=rotate_z(angular.circle.at(sweep), drag + angular.precessed(duration, sweep)),
        escapes=maximum(turns, 1 - inwards) * (1 - bound) * possible,
        end=angular.angle_at(duration) * possible,
        angular_momentum=-momentum * energy,
        blueshift=maximum(blueshift, 1e-3),
        angular=angular,
        geodesic=geodesic,
        sense=sense,
        start=start,
        turn=turn,
        greatest_u=greatest_x,
        at_start=at_start,
        at_turn=at_turn,
        chart=chart,
        energy=energy,
    )


@group("Rebase")
def _rebased(radial: Radial, base: Scalar, slope: Scalar) -> tuple[Chart, Radial]:
    """The chart in which x'^2 = 1 + c2 x^2 + c3 x^3 + c4 x^4 again. `slope` is u' at the base."""
    c2, c3, c4 = radial.c2, radial.c3, radial.c4
    curve = base * (c2 / 2 + base * (0.75 * c3 + base * c4)) / slope
    second = c2 + base * (3 * c3 + 6 * base * c4) - 6 * curve**2
    third = (c3 + 4 * base * c4) * slope - 4 * curve**3
    fourth = c4 * slope**2 - curve**4
    return Chart(base, slope, curve), replace(
        radial,
        c2=second,
        c3=third - 2 * curve * second,
        c4=fourth + curve * (curve * second - third),
        offset=radial.root + second / -12,
    )


@group("Deep Drag and Time")
def _totals(
    geodesic: Geodesic,
    chart: Chart,
    energy: Scalar,
    until: Scalar,
    winding: Scalar,
    tortoise: Scalar,
) -> Totals:
    """As `drag.totals`, from the chart's base, with the logarithms at the far end."""
    spin, scale, radial = geodesic.spin, geodesic.scale, geodesic.radial
    plain, by_area = constant(0), constant(0)
    for places, weights in gauss_points():
        y_squared, x = phase_at(radial, places * until)
        u_squared = chart.scaled_u(x) ** 2
        speed = ((y_squared + radial.offset) * x**2 * 2 - 1) * chart.stretch(x)
        # r^2 / (E r^2 + lean + |r'|).
        share = weights / maximum(u_squared * (geodesic.lean / scale**2) + speed + energy, 1e-6)
        plain += dot(share, u_squared)
        by_area += dot(share, (1, 1, 1))
    duration, plain = until / scale, plain * (geodesic.carter / scale**2)
    drag = (plain - energy) * duration
    time = (by_area * geodesic.carter + plain * spin**2 - geodesic.lean) * duration
    inwards = 1 - 2 * chart.bound
    return Totals((drag + winding * inwards) * spin, time - tortoise * inwards)
