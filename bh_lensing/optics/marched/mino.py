"""Steps a ray round one hole, in Mino time, by Taylor series.

There u = 1/r and the bearing are polynomial oscillators, with no trouble at the poles or the
horizon, and infinity is a few steps away. A step's series also gives every point within it. Frame
dragging and coordinate time are quadratures. `spin` is the reversed one, as in `launch`.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...expr import Expr, Scalar, Value, Vector, choose_in_script, constant, group
from ...expr.functions import (
    cross,
    dot,
    length,
    log,
    maximum,
    minimum,
    mix,
    normalize,
    rotate_z,
    sqrt,
    vector,
)
from ..hole import Frame, Hole
from ..spacetime.launch import Launch, RadialPotential, head_start
from .arc import ESCAPED, FARTHEST, STOPPED, Pace, Spot

_ORDER = 7
_PHASE = 0.45  # of the fastest oscillation, in one step
_APPROACH = 0.4  # of the way to the horizon, in one step, where dragging diverges there
_GAUSS_OFFSET = math.sqrt(0.15)
_GAUSS_PLACES = (0.5 - _GAUSS_OFFSET, 0.5, 0.5 + _GAUSS_OFFSET)

type _Series = tuple[Expr, ...]


class MinoState(NamedTuple):
    u: Scalar
    infall: Scalar
    bearing: Vector  # without the drag
    velocity: Vector
    drag: Scalar
    delay: Scalar


@dataclass(frozen=True)
class Mino:
    """One ray's constants, with those of its `RadialPotential`."""

    frame: Frame
    spins: bool
    spin: Scalar
    momentum: Scalar
    total_momentum_squared: Scalar  # the bearing's squared speed in the plane z = 0
    c2: Scalar
    c3: Scalar
    c4: Scalar
    horizon: Scalar  # its u

    @staticmethod
    def launched(hole: Hole, start: Launch) -> tuple[Mino, MinoState]:
        spin = -hole.spin
        momentum = cross(start.bearing, start.velocity).z
        total_momentum_squared = dot(start.velocity, start.velocity) - (spin * start.bearing.z) ** 2
        carter = total_momentum_squared + spin * (spin - 2 * momentum)
        _, c2, c3, c4 = RadialPotential.of(spin, momentum, carter)
        ray = Mino(
            hole.frame,
            hole.spacetime.spins,
            spin,
            momentum,
            total_momentum_squared,
            c2,
            c3,
            c4,
            horizon=1 / hole.spacetime.horizon(spin),
        )
        delay = -head_start(1 / start.u)
        return ray, MinoState(
            start.u, start.infall, start.bearing, start.velocity, constant(0), delay
        )

    def step(self, state: MinoState) -> tuple[MinoArc, MinoState, Scalar]:
        arc = _expand(self, state)
        end, per_time = arc.end, 1 / arc.duration
        u, infall = _value(arc.u, end), _slope(arc.u, end) * per_time
        if not self.spins:
            # Deep inside, the infall is so fast that its error would swamp the ray's constants.
            exact = sqrt(1 + u**2 * (self.c2 + u * self.c3)) * arc.sense
            infall = choose_in_script(u > self.horizon, exact, infall)
        next_state = MinoState(
            u,
            infall,
            _value(arc.bearing, end),
            _slope(arc.bearing, end) * per_time,
            _value(arc.drag, end),
            arc.delay(end),
        )
        captured = (next_state.u > self.horizon * 0.997) * (next_state.infall > 0)
        return arc, next_state, mix(captured * STOPPED, ESCAPED, end < 1)

    def heading(self, state: MinoState) -> Vector:
        return self.frame.scene_direction(normalize(rotate_z(state.bearing, state.drag)))

    def held(self, u: Expr) -> Expr:
        """The factor in dragging and time that diverges at the horizon."""
        return (2 - u * (self.spin * self.momentum)) / maximum(1 + u * (u * self.spin**2 - 2), 1e-5)

    def steep_time(self, u: Scalar, infall: Scalar, sense: Scalar) -> Scalar:
        """The part of coordinate time that diverges, integrated by hand."""
        u = maximum(u, 1 / FARTHEST)
        ratio = u / (1 + sense * infall)
        if not self.spins:
            # Held just off the horizon as `tortoise` is, so that a faller sees no jump.
            ratio /= maximum(1 - 2 * u, 2e-3 * u)
        return 2 * sense * log(ratio) - infall / u

    def gentle_time_rate(self, u: Expr, speed: Expr, height: Expr) -> Expr:
        """The rest of it. `speed` is the infall, with the sense that it had at the step's start."""
        curve, far = u * (self.c3 / 2 + u * self.c4), 2 * u / (1 + speed)
        if not self.spins:
            return curve * (1 + 3 * far)
        return curve * (1 + far) + 2 * self.held(u) + (height * self.spin) ** 2


@dataclass(frozen=True)
class MinoArc:
    """Series in the share of the step."""

    ray: Mino
    duration: Scalar
    end: Scalar
    u: _Series
    bearing: _Series
    drag: _Series
    gentle_time: _Series
    sense: Scalar

    def pace(self, hole: int, share: Scalar) -> Pace:
        heights = tuple(term.z for term in self.bearing)
        radius = self._radius(share)
        return Pace(
            height=_value(heights, share),
            radius=radius,
            climb=_slope(heights, share),
            closing=_slope(self.u, share) * radius**2,
            turn=length(self.bearing[1]) + abs(_slope(self.drag, share)),
            speed=self.duration * radius**2,
        )

    def spot(self, hole: int, share: Scalar) -> Spot:
        bearing = rotate_z(_value(self.bearing, share), _value(self.drag, share))
        return Spot(bearing, self._radius(share), self.delay(share), -self.ray.momentum)

    def point(self, share: Scalar) -> tuple[Vector, Scalar]:
        spot = self.spot(0, share)
        return self.ray.frame.scene_point(spot.bearing * spot.radius), 1 / spot.radius

    def delay(self, share: Scalar) -> Scalar:
        infall = _slope(self.u, share) / self.duration
        steep = self.ray.steep_time(_value(self.u, share), infall, self.sense)
        return _value(self.gentle_time, share) + steep

    def _radius(self, share: Scalar) -> Scalar:
        return 1 / maximum(_value(self.u, share), 1 / FARTHEST)


@group("Step")
def _expand(ray: Mino, state: MinoState) -> MinoArc:
    duration, u, bearing = _series(ray, state)
    sense = 2 * (state.infall > 0) - 1
    places = constant(_GAUSS_PLACES)
    at_places = maximum(_value(u, places), 0)
    speeds = _slope(u, places) * (sense / duration)
    heights = _value([term.z for term in bearing], places)
    clock = state.delay - ray.steep_time(state.u, state.infall, sense)
    return MinoArc(
        ray,
        duration,
        choose_in_script(_value(u, 1.0) < 0, minimum(_root(u), 1 - 1e-6), constant(1)),
        u,
        bearing,
        drag=_integral(state.drag, _drag_rates(ray, _value(u, places)) * duration),
        gentle_time=_integral(clock, ray.gentle_time_rate(at_places, speeds, heights) * duration),
        sense=sense,
    )


def _drag_rates(ray: Mino, u: Vector) -> Vector:
    return u * ray.held(u) * ray.spin


class _Expansion(NamedTuple):
    duration: Scalar
    u: _Series
    bearing: _Series


@group("Taylor Series")
def _series(ray: Mino, state: MinoState) -> _Expansion:
    duration = _duration(ray, state)
    u, bearing = [state.u, state.infall * duration], [state.bearing, state.velocity * duration]
    u_squared: list[Expr] = []
    z_squared: list[Expr] = []
    for k in range(_ORDER - 1):
        heights = [term.z for term in bearing]
        u_squared.append(_product(u, u, k))
        z_squared.append(_product(heights, heights, k))
        pull = ray.c2 * u[k] + 1.5 * ray.c3 * u_squared[k] + 2 * ray.c4 * _product(u_squared, u, k)
        # A bead on the unit sphere, in the potential -(spin z)^2 / 2.
        poleward = vector(0, 0, heights[k]) - _product(bearing, z_squared, k) * 2
        swing = poleward * ray.spin**2 - bearing[k] * ray.total_momentum_squared
        scale = duration**2 / ((k + 1) * (k + 2))
        u.append(pull * scale)
        bearing.append(swing * scale)
    return _Expansion(duration, tuple(u), tuple(bearing))


def _duration(ray: Mino, state: MinoState) -> Scalar:
    u = state.u
    stiffness = abs(ray.c3) * u + abs(ray.c4) * u**2 * 2
    rate = sqrt(abs(ray.total_momentum_squared) + 2 * stiffness + 4) / _PHASE
    if ray.spins:
        gap = maximum(ray.horizon - u, 0.01)
        pull = abs(u * (ray.c2 + u * (1.5 * ray.c3 + u * 2 * ray.c4)))
        rate = maximum(rate, (abs(state.infall) + sqrt(pull * gap * _APPROACH)) / (gap * _APPROACH))
    return 1 / rate


def _product(a: Sequence[Expr], b: Sequence[Expr], k: int) -> Expr:
    """One term of the product of two series."""
    if a is not b:
        return sum((a[i] * b[k - i] for i in range(1, k + 1)), a[0] * b[k])
    halves = sum((a[i] * a[k - i] for i in range((k + 1) // 2)), constant(0))
    return halves * 2 if k % 2 else halves * 2 + a[k // 2] ** 2


def _value(series: Sequence[Expr], share: Value) -> Expr:
    total = series[-1]
    for term in reversed(series[:-1]):
        total = total * share + term
    return total


def _slope(series: Sequence[Expr], share: Value) -> Expr:
    return _value([term * k for k, term in enumerate(series)][1:], share)


@group("Root")
def _root(series: _Series) -> Scalar:
    share = series[0] / (series[0] - _value(series, 1.0))
    for _ in range(2):
        share -= _value(series, share) / _slope(series, share)
    return share


def _integral(first: Scalar, rates: Vector) -> _Series:
    """Of the parabola through the rates at Gauss's places. At 1 it is Gauss's quadrature."""
    slope = (rates.z - rates.x) / (2 * _GAUSS_OFFSET)
    bend = (rates.x + rates.z - 2 * rates.y) / (2 * _GAUSS_OFFSET**2)
    return first, rates.y - slope / 2 + bend / 4, (slope - bend) / 2, bend / 3
