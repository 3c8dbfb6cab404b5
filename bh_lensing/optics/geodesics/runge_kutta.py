"""Steps a ray past several holes at once, by Runge and Kutta's rule. `superposition` is the law."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from ...expr import Real, Scalar, Vector, constant, group
from ...expr.functions import (
    cross,
    distance,
    dot,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    polynomial,
    sqrt,
    vector,
)
from ..hole import Hole
from ..spacetime.orbits import horizon_radius
from .arc import ESCAPED, FARTHEST, STOPPED, ArcMotion
from .segment import PathPoint
from .superposition import Centre, Outset, pull

_STRIDE = 0.06  # of the distance to the nearest hole, at 1 M from it. It grows further out
_LONGEST_STRIDE = 0.25
_STRAIGHT = 2e-5  # radians of bending still to come, below which a receding ray has escaped


class RayState(NamedTuple):
    position: Vector  # from the first hole, in the scene's units
    velocity: Vector  # without the dragging; about a unit vector
    delay: Scalar  # coordinate time since the camera, in the scene's units


@dataclass(frozen=True)
class Superposed:
    origin: Vector
    centres: tuple[Centre, ...]
    reaches: tuple[Scalar, ...]  # of each hole's gas, in M

    @staticmethod
    def launched(holes: Sequence[Hole], start: Outset) -> tuple[Superposed, RayState]:
        reaches = tuple(
            maximum(
                hole.settings.disk_outer * (hole.style.disk != "NONE"),
                hole.settings.jet_length * hole.style.jets,
            )
            for hole in holes
        )
        stepper = Superposed(holes[0].frame.centre, start.centres, reaches)
        return stepper, RayState(start.position, start.velocity, constant(0))

    def step(self, state: RayState) -> tuple[CubicArc, RayState, Scalar]:
        first = _rates(self.centres, state)
        stride, leaving = _stride(self, state, first)
        second = _rates(self.centres, _moved(state, first, stride / 2))
        third = _rates(self.centres, _moved(state, second, stride / 2))
        fourth = _rates(self.centres, _moved(state, third, stride))
        # The rule's own cubic, through the step.
        stages = state, first, second, third, fourth
        curve = CubicArc(
            self,
            stride,
            _cubic([one.position for one in stages], stride, leaving),
            _cubic([one.velocity for one in stages], stride, leaving),
            _cubic([one.delay for one in stages], stride, leaving),
        )
        next_state = curve.at(1.0)
        next_state = next_state._replace(velocity=mix(next_state.velocity, state.velocity, leaving))
        captured = reduce(maximum, (_captures(one, next_state) for one in self.centres))
        return curve, next_state, mix(captured * STOPPED, ESCAPED, leaving)

    def heading(self, state: RayState) -> Vector:
        return normalize(state.velocity)


@dataclass(frozen=True)
class CubicArc:
    """Cubics in the fraction of the step."""

    stepper: Superposed
    stride: Scalar
    position: tuple[Vector, ...]
    velocity: tuple[Vector, ...]
    delay: tuple[Scalar, ...]

    @property
    def end(self) -> Scalar:
        return constant(1)

    def at(self, fraction: Real) -> RayState:
        return RayState(
            polynomial(self.position, fraction),
            polynomial(self.velocity, fraction),
            polynomial(self.delay, fraction),
        )

    def nearest(self, hole: int) -> Scalar:
        return self.seen_from(hole, constant(0)).radius * (1 - 2 * _LONGEST_STRIDE)

    def motion(self, hole: int, until: Scalar) -> ArcMotion:
        centre = self.stepper.centres[hole]
        frame = centre.frame
        first, last = (self.seen_from(hole, fraction).radius for fraction in (constant(0), until))
        middle = until * first / (first + last)
        flight = self.at(middle)
        here, heading = frame.local_point(flight.position), frame.local_direction(flight.velocity)
        per_area = self.stride * until / (frame.unit * first * last)
        outward = normalize(flight.position - frame.centre)
        well = pull(centre, outward, 1 / length(here), flight.velocity).well
        # Were this hole alone. It is 1 unless other holes have sped the ray up.
        own_energy = sqrt(maximum(dot(flight.velocity, flight.velocity) - well, 1e-2))
        return ArcMotion(middle, per_area, -cross(here, heading).z / own_energy)

    def seen_from(self, hole: int, fraction: Scalar) -> PathPoint:
        centre, flight = self.stepper.centres[hole], self.at(fraction)
        here = centre.frame.local_point(flight.position)
        delay = flight.delay / centre.frame.unit - centre.head_start
        return PathPoint(normalize(here), constant(0), length(here), delay)

    def point(self, fraction: Scalar) -> tuple[Vector, Scalar]:
        return self.stepper.origin + self.at(fraction).position, constant(1)


def _cubic[N: (Scalar, Vector)](stages: list[N], stride: Scalar, leaving: Scalar) -> tuple[N, ...]:
    start, a, b, c, d = stages
    curved = stride * (1 - leaving)
    return (
        start,
        a * stride,
        (b + c - a * 1.5 - d * 0.5) * curved,
        (a + d - b - c) * (curved * (2 / 3)),
    )


def _moved(state: RayState, rates: RayState, stride: Scalar) -> RayState:
    return RayState(
        state.position + rates.position * stride,
        state.velocity + rates.velocity * stride,
        state.delay + rates.delay * stride,
    )


def _rates(centres: tuple[Centre, ...], state: RayState) -> RayState:
    rates = RayState(state.velocity, vector(0, 0, 0), constant(1))
    for centre in centres:
        rates = _moved(rates, _pull(centre, state), centre.frame.present)
    return rates


@group("Pull")
def _pull(centre: Centre, state: RayState) -> RayState:
    """What one hole adds to the rates."""
    frame, velocity = centre.frame, state.velocity
    offset = state.position - frame.centre
    per_length = 1 / maximum(length(offset), frame.unit * 1e-3)
    outward, u = offset * per_length, frame.unit * per_length
    axis, (inward, upward, drag, lateness, *_) = centre.axis, pull(centre, outward, u, velocity)
    acceleration = axis * upward - outward * inward + cross(axis, velocity) * drag
    return RayState(cross(axis, outward) * drag, acceleration * per_length, lateness)


def _stride(stepper: Superposed, state: RayState, rates: RayState) -> tuple[Scalar, Scalar]:
    """The step's length, and whether it is the last one, which runs straight to infinity."""
    strides, leaving, farthest = [], constant(1), constant(0)
    dragging = maximum(distance(rates.position, state.velocity), 1e-3)
    for (frame, spin, *_), reach in zip(stepper.centres, stepper.reaches, strict=True):
        apart = distance(state.position, frame.centre)
        radius = apart / frame.unit
        fraction = minimum(_STRIDE * sqrt(radius), _LONGEST_STRIDE)
        # Dragging diverges at the horizon.
        gap = maximum(1 - horizon_radius(spin) / radius, 0.003)
        closing = abs(dot(state.position - frame.centre, state.velocity)) / apart
        fraction = mix(
            fraction, minimum(fraction, 0.3 * gap / maximum(closing, 0.02)), abs(spin) > 0
        )
        # The rule's stages cut the corner of a dragged circle, and must stay well inside the gap.
        fraction = minimum(
            fraction / maximum(length(state.velocity), 0.5), 0.3 * sqrt(gap) / dragging
        )
        strides.append(mix(1e15, apart * fraction, frame.present))
        receding = dot(state.position - frame.centre, state.velocity) > 0
        leaving *= mix(1, receding * (radius > maximum(reach, 30)), frame.present)
        farthest = maximum(farthest, apart * frame.present)
    leaving *= length(rates.velocity) * farthest < 3 * _STRAIGHT
    stride = reduce(minimum, strides)
    return mix(stride, maximum(farthest, 1) * (FARTHEST / 100), leaving), leaving


def _captures(centre: Centre, state: RayState) -> Scalar:
    offset = state.position - centre.frame.centre
    return (length(offset) < centre.capture) * (dot(offset, state.velocity) < 0)
