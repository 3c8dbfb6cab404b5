"""Steps a ray round one hole, in Mino time, by Taylor series.

There u = 1/r and the direction are polynomial oscillators, with no trouble at the poles or the
horizon, and infinity is a few steps away. A step's series also gives every point within it. Frame
dragging and coordinate time are quadratures, but for what diverges, which is integrated by hand.
`spin` is the reversed one, as in `launch`.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...expr import Scalar, Vector, choose_in_script, constant, group
from ...expr.functions import (
    cross,
    dot,
    log,
    maximum,
    minimum,
    mix,
    normalize,
    polynomial,
    polynomial_slope,
    rotate_z,
    sqrt,
    vector,
)
from ..hole import Frame, Hole
from ..spacetime.kerr.crossing import cameras_lead, cameras_logarithms, held_logarithms
from ..spacetime.kerr.drag import Totals, half_gap_of
from ..spacetime.launch import TORTOISE_HOLD, Launch, RadialPotential, head_start
from ..spacetime.path import Sight
from .arc import ESCAPED, FARTHEST, STOPPED, ArcMotion
from .segment import PathPoint

_ORDER = 7
_PHASE = 0.45  # of the fastest oscillation, in one step
_FAST = 0.15  # an infall that is far enough from a turning point to be found from u
_EASING = 0.35  # e-folds of `Mino.ease`, in one step
_GAUSS_OFFSET = math.sqrt(0.15)
_GAUSS_PLACES = (0.5 - _GAUSS_OFFSET, 0.5, 0.5 + _GAUSS_OFFSET)

type _Series = tuple[Scalar, ...]


class MinoState(NamedTuple):
    u: Scalar
    infall: Scalar
    direction: Vector  # without the drag
    velocity: Vector
    drag: Scalar
    delay: Scalar


@dataclass(frozen=True)
class Mino:
    """One ray's constants, with those of its `RadialPotential`."""

    frame: Frame
    spins: bool
    spin: Scalar
    energy: Scalar
    momentum: Scalar
    total_momentum_squared: Scalar  # the direction's squared speed in the plane z = 0
    lean: Scalar
    c2: Scalar
    c3: Scalar
    c4: Scalar
    horizon: Scalar  # its u
    half_gap: Scalar  # between the two horizons

    @staticmethod
    def launched(hole: Hole, sight: Sight, start: Launch) -> tuple[Mino, MinoState]:
        spin, energy, radius = -hole.spin, start.energy, 1 / start.u
        momentum = cross(start.direction, start.velocity).z
        total_momentum_squared = (
            dot(start.velocity, start.velocity) - (spin * start.direction.z) ** 2
        )
        carter = total_momentum_squared + spin * (spin - 2 * momentum * energy)
        ray = Mino(
            hole.frame,
            hole.spacetime.spins,
            spin,
            energy,
            momentum,
            total_momentum_squared,
            *RadialPotential.of(spin, momentum, carter, energy),
            horizon=1 / hole.spacetime.horizon(spin),
            half_gap=half_gap_of(spin),
        )
        drag, delay = constant(0), -head_start(radius)
        if ray.spins:
            # The steps hold the logarithms further from the horizon than the camera may.
            own = cameras_logarithms(ray.half_gap, radius, sight.infall)
            held = held_logarithms(ray.half_gap, radius)
            sense, lead = _sense(start.infall), cameras_lead(spin, radius, sight.infall)
            drag = lead.drag + (held[0] - own[0]) * spin * sense
            delay += lead.time + (own[1] - held[1]) * sense
        return ray, MinoState(start.u, start.infall, start.direction, start.velocity, drag, delay)

    def step(self, state: MinoState) -> tuple[MinoArc, MinoState, Scalar]:
        arc = _expand(self, state)
        end, per_time = arc.end, 1 / arc.duration
        u, infall = polynomial(arc.u, end), polynomial_slope(arc.u, end) * per_time
        # Where the infall is fast, as it is deep inside, its error would swamp the ray's constants.
        exact = sqrt(1 + u**2 * (self.c2 + u * (self.c3 + u * self.c4))) * _sense(infall)
        infall = choose_in_script(abs(infall) > _FAST, exact, infall)
        next_state = MinoState(
            u,
            infall,
            polynomial(arc.direction, end),
            polynomial_slope(arc.direction, end) * per_time,
            arc.drag(end),
            arc.delay(end),
        )
        captured = (next_state.u > self.horizon * 0.997) * (next_state.infall > 0)
        return arc, next_state, mix(captured * STOPPED, ESCAPED, end < 1)

    def heading(self, state: MinoState) -> Vector:
        return self.frame.scene_direction(normalize(rotate_z(state.direction, state.drag)))

    def ease[N: (Scalar, Vector)](self, u: N, speed: N) -> N:
        """What divides the rates in Kerr's ingoing or outgoing coordinates, in place of Delta.

        `speed` is the infall, with the sense that it had at the step's start.
        """
        return maximum(u**2 * self.lean + speed + self.energy, 1e-5)

    def steep(self, u: Scalar, infall: Scalar, sense: Scalar) -> Totals:
        """The parts of the drag and of coordinate time that diverge."""
        u = maximum(u, 1 / FARTHEST)
        if self.spins:
            winding, tortoise = held_logarithms(self.half_gap, 1 / u)
            return Totals(winding * self.spin * sense, -tortoise * sense)
        # Held just off the horizon as `tortoise` is, so that a faller sees no jump.
        ratio = u / (1 + sense * infall) / maximum(1 - 2 * u, TORTOISE_HOLD * u)
        return Totals(constant(0), 2 * sense * log(ratio) - infall / u)

    def gentle_rates(self, u: Vector, speed: Vector, height: Vector) -> tuple[Vector, Vector]:
        """Of the rest of them, at three places."""
        if not self.spins:
            return vector(0, 0, 0), u * (self.c3 / 2) * (1 + 6 * u / (1 + speed))
        fraction = self.c3 / 2 / self.ease(u, speed)
        drag = (fraction * u**2 - self.energy) * self.spin
        polar = (height * self.spin) ** 2 * self.energy
        return drag, fraction * (1 + (u * self.spin) ** 2) + polar - self.lean


@dataclass(frozen=True)
class MinoArc:
    """Series in the fraction of the step."""

    ray: Mino
    duration: Scalar
    end: Scalar
    u: _Series
    direction: tuple[Vector, ...]
    gentle_drag: _Series
    gentle_time: _Series
    sense: Scalar

    def nearest(self, hole: int) -> Scalar:
        fractions = vector(0, 0.5, 1) * self.end
        u = polynomial(self.u, fractions)
        return 0.95 / maximum(maximum(u.x, u.y), u.z)

    def motion(self, hole: int, until: Scalar) -> ArcMotion:
        return ArcMotion(until / 2, self.duration * until, -self.ray.momentum * self.ray.energy)

    def seen_from(self, hole: int, fraction: Scalar) -> PathPoint:
        direction = polynomial(self.direction, fraction)
        return PathPoint(
            direction, self.drag(fraction), self._radius(fraction), self.delay(fraction)
        )

    def point(self, fraction: Scalar) -> tuple[Vector, Scalar]:
        seen = self.seen_from(0, fraction)
        return self.ray.frame.scene_point(seen.outward * seen.radius), 1 / seen.radius

    def drag(self, fraction: Scalar) -> Scalar:
        return polynomial(self.gentle_drag, fraction) + self._steep(fraction).drag

    def delay(self, fraction: Scalar) -> Scalar:
        return polynomial(self.gentle_time, fraction) + self._steep(fraction).time

    def _steep(self, fraction: Scalar) -> Totals:
        infall = polynomial_slope(self.u, fraction) / self.duration
        return self.ray.steep(polynomial(self.u, fraction), infall, self.sense)

    def _radius(self, fraction: Scalar) -> Scalar:
        return 1 / maximum(polynomial(self.u, fraction), 1 / FARTHEST)


@group("Step")
def _expand(ray: Mino, state: MinoState) -> MinoArc:
    duration, u, direction = _series(ray, state)
    sense = _sense(state.infall)
    places = constant(_GAUSS_PLACES)
    at_places = maximum(polynomial(u, places), 0)
    speeds = polynomial_slope(u, places) * (sense / duration)
    heights = polynomial([term.z for term in direction], places)
    steep = ray.steep(state.u, state.infall, sense)
    drag_rates, time_rates = ray.gentle_rates(at_places, speeds, heights)
    return MinoArc(
        ray,
        duration,
        choose_in_script(polynomial(u, 1.0) < 0, minimum(_root(u), 1 - 1e-6), constant(1)),
        u,
        direction,
        gentle_drag=_integral(state.drag - steep.drag, drag_rates * duration),
        gentle_time=_integral(state.delay - steep.time, time_rates * duration),
        sense=sense,
    )


def _sense(infall: Scalar) -> Scalar:
    return 2 * (infall > 0) - 1


class _Expansion(NamedTuple):
    duration: Scalar
    u: _Series
    direction: tuple[Vector, ...]


@group("Taylor Series")
def _series(ray: Mino, state: MinoState) -> _Expansion:
    duration = _duration(ray, state)
    u, direction = [state.u, state.infall * duration], [state.direction, state.velocity * duration]
    u_squared: list[Scalar] = []
    z_squared: list[Scalar] = []
    for k in range(_ORDER - 1):
        heights = [term.z for term in direction]
        u_squared.append(_square(u, k))
        z_squared.append(_square(heights, k))
        pull = ray.c2 * u[k] + 1.5 * ray.c3 * u_squared[k] + 2 * ray.c4 * _product(u_squared, u, k)
        # A bead on the unit sphere, in the potential -(spin z)^2 / 2.
        poleward = vector(0, 0, heights[k]) - _product(direction, z_squared, k) * 2
        swing = poleward * ray.spin**2 - direction[k] * ray.total_momentum_squared
        scale = duration**2 / ((k + 1) * (k + 2))
        u.append(pull * scale)
        direction.append(swing * scale)
    return _Expansion(duration, tuple(u), tuple(direction))


def _duration(ray: Mino, state: MinoState) -> Scalar:
    u = state.u
    stiffness = abs(ray.c3) * u + abs(ray.c4) * u**2 * 2
    if ray.spins:  # near the horizon, a small error in u is a large one in the drag
        stiffness *= 1 + 6 * minimum(u, 1) ** 2
    rate = sqrt(abs(ray.total_momentum_squared) + 2 * stiffness + 4) / _PHASE
    if ray.spins:
        speed, pull = abs(state.infall), u * (ray.c2 + u * (1.5 * ray.c3 + u * 2 * ray.c4))
        change = abs(2 * ray.lean * u * state.infall) + abs(pull)
        rate = maximum(rate, minimum(change / ray.ease(u, speed) / _EASING, rate * 30))
        rate = maximum(rate, state.infall / maximum(ray.horizon - u, 0.01))  # not far past it
    return 1 / rate


def _product[N: (Scalar, Vector)](a: Sequence[N], b: Sequence[Scalar], k: int) -> N:
    """One term of the product of two series."""
    return sum((a[i] * b[k - i] for i in range(1, k + 1)), a[0] * b[k])


def _square(a: Sequence[Scalar], k: int) -> Scalar:
    halves = sum((a[i] * a[k - i] for i in range((k + 1) // 2)), constant(0))
    return halves * 2 if k % 2 else halves * 2 + a[k // 2] ** 2


@group("Root")
def _root(series: _Series) -> Scalar:
    fraction = series[0] / (series[0] - polynomial(series, 1.0))
    for _ in range(2):
        fraction -= polynomial(series, fraction) / polynomial_slope(series, fraction)
    return fraction


def _integral(first: Scalar, rates: Vector) -> _Series:
    """Of the parabola through the rates at Gauss's places. At 1 it is Gauss's quadrature."""
    slope = (rates.z - rates.x) / (2 * _GAUSS_OFFSET)
    bend = (rates.x + rates.z - 2 * rates.y) / (2 * _GAUSS_OFFSET**2)
    return first, rates.y - slope / 2 + bend / 4, (slope - bend) / 2, bend / 3
