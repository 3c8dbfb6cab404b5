"""Steps a ray past several holes at once, in the scene's frame, by Runge and Kutta's rule.

Each hole adds the acceleration and the dragging that it would give the ray alone. That is exact
for one hole and an approximation for more: no such sum solves Einstein's equations.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from ...expr import Expr, Scalar, Value, Vector, constant, group
from ...expr.functions import (
    cross,
    distance,
    dot,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    sqrt,
    vector,
)
from ..hole import Frame, Hole
from ..spacetime.launch import Launch, head_start
from ..spacetime.orbits import horizon_radius, photon_orbit
from .arc import ESCAPED, FARTHEST, STOPPED, Pace, Spot

_STRIDE = 0.06  # of the distance to the nearest hole, at 1 M from it. It grows further out
_LONGEST_STRIDE = 0.25
_DEEPEST = 1.085  # M: nearer to the fastest holes, dragging is too stiff to follow
_STRAIGHT = 2e-5  # radians of bending still to come, below which a receding ray has escaped


class Flight(NamedTuple):
    position: Vector  # from the first hole, in the scene's units
    velocity: Vector  # without the dragging; about a unit vector
    delay: Scalar  # coordinate time since the camera, in the scene's units


class _Centre(NamedTuple):
    frame: Frame  # with the first hole at the origin
    spin: Scalar  # reversed, as in `launch`
    reach: Scalar  # of its gas, in M
    head_start: Scalar


@dataclass(frozen=True)
class Superposed:
    origin: Vector
    centres: tuple[_Centre, ...]

    @staticmethod
    def launched(
        holes: Sequence[Hole], starts: Sequence[Launch], camera: Vector, view: Vector
    ) -> tuple[Superposed, Flight]:
        origin, velocity, centres = holes[0].frame.centre, view, []
        for hole, start in zip(holes, starts, strict=True):
            frame, settings = hole.frame, hole.settings
            alone = frame.scene_direction(start.velocity * start.u - start.bearing * start.infall)
            velocity += (alone - view) * frame.present
            reach = maximum(
                settings.disk_outer * (hole.style.disk != "NONE"),
                settings.jet_length * hole.style.jets,
            )
            moved = Frame(**vars(frame) | {"centre": frame.centre - origin})
            centres.append(_Centre(moved, -hole.spin, reach, head_start(1 / start.u)))
        return Superposed(origin, tuple(centres)), Flight(camera - origin, velocity, constant(0))

    def step(self, state: Flight) -> tuple[Curve, Flight, Scalar]:
        first = _rates(self.centres, state)
        stride, leaving = _stride(self.centres, state, first)
        second = _rates(self.centres, _moved(state, first, stride / 2))
        third = _rates(self.centres, _moved(state, second, stride / 2))
        fourth = _rates(self.centres, _moved(state, third, stride))
        # The rule's own cubic, through the step.
        terms = [
            (
                start,
                a * stride,
                (b + c - a * 1.5 - d * 0.5) * (stride * (1 - leaving)),
                (a + d - b - c) * (stride * (1 - leaving) * (2 / 3)),
            )
            for start, a, b, c, d in zip(state, first, second, third, fourth, strict=True)
        ]
        curve = Curve(self, stride, *terms)
        next_state = curve.at(1.0)
        next_state = next_state._replace(velocity=mix(next_state.velocity, state.velocity, leaving))
        captured = reduce(maximum, (_captures(one, next_state) for one in self.centres))
        return curve, next_state, mix(captured * STOPPED, ESCAPED, leaving)

    def heading(self, state: Flight) -> Vector:
        return normalize(state.velocity)


@dataclass(frozen=True)
class Curve:
    """Cubics in the share of the step."""

    stepper: Superposed
    stride: Scalar
    position: tuple[Vector, ...]
    velocity: tuple[Vector, ...]
    delay: tuple[Scalar, ...]

    @property
    def end(self) -> Scalar:
        return constant(1)

    def at(self, share: Value) -> Flight:
        return Flight(*(_cubic(one, share) for one in (self.position, self.velocity, self.delay)))

    def pace(self, hole: int, share: Scalar) -> Pace:
        frame = self.stepper.centres[hole].frame
        _, a, b, c = self.position
        offset = self.at(share).position - frame.centre
        motion = (a + (b * 2 + c * (3 * share)) * share) * (1 / frame.unit)
        radius, outward = length(offset) / frame.unit, normalize(offset)
        closing, height = -dot(outward, motion), dot(outward, frame.z_axis)
        climb = (dot(motion, frame.z_axis) + closing * height) / radius
        # The bearing turns faster as the ray closes in: this is a bound, not its rate here.
        turn = length(motion) / radius
        return Pace(height, radius, climb, closing, turn, self.stride / frame.unit)

    def spot(self, hole: int, share: Scalar) -> Spot:
        centre, flight = self.stepper.centres[hole], self.at(share)
        here = centre.frame.local_point(flight.position)
        momentum = cross(here, centre.frame.local_direction(flight.velocity)).z
        delay = flight.delay / centre.frame.unit - centre.head_start
        return Spot(normalize(here), length(here), delay, -momentum)

    def point(self, share: Scalar) -> tuple[Vector, Scalar]:
        return self.stepper.origin + self.at(share).position, constant(1)


def _cubic(terms: tuple[Expr, ...], share: Value) -> Expr:
    return terms[0] + (terms[1] + (terms[2] + terms[3] * share) * share) * share


def _moved(state: Flight, rates: Flight, stride: Scalar) -> Flight:
    return Flight(*(value + rate * stride for value, rate in zip(state, rates, strict=True)))


def _rates(centres: tuple[_Centre, ...], state: Flight) -> Flight:
    rates = Flight(state.velocity, vector(0, 0, 0), constant(1))
    for centre in centres:
        rates = _moved(rates, _pull(centre, state), centre.frame.present)
    return rates


@group("Pull")
def _pull(centre: _Centre, state: Flight) -> Flight:
    """What one hole adds to the rates: `mino`'s equations, against the length r^2 d(Mino time)."""
    frame, velocity = centre.frame, state.velocity
    offset = state.position - frame.centre
    per_length = 1 / maximum(length(offset), frame.unit * 1e-3)
    outward, u = offset * per_length, frame.unit * per_length
    # A mirrored hole spins the other way.
    axis = cross(frame.x_axis, frame.y_axis)
    normal = cross(outward, velocity)
    height, around, spin_u = dot(outward, axis), dot(normal, axis), centre.spin * u
    total_momentum_squared = dot(normal, normal) - (spin_u * height) ** 2
    inward = 3 * u * (total_momentum_squared + spin_u * (spin_u - 2 * around)) + spin_u**2 * (
        1 + 2 * (height**2 + around**2 - total_momentum_squared)
    )
    acceleration = axis * (spin_u**2 * height) - outward * inward
    held = (2 - centre.spin * around) / maximum(1 - 2 * u + spin_u**2, 2e-4)
    drag = spin_u * u * held
    return Flight(
        cross(axis, outward) * drag,
        (acceleration + cross(axis, velocity) * drag) * per_length,
        2 * u * (1 + u * held) + (spin_u * height) ** 2,
    )


def _stride(centres: tuple[_Centre, ...], state: Flight, rates: Flight) -> tuple[Scalar, Scalar]:
    """The step's length, and whether it is the last one, which runs straight to infinity."""
    strides, leaving, farthest = [], constant(1), constant(0)
    dragging = maximum(distance(rates.position, state.velocity), 1e-3)
    for frame, spin, reach, _ in centres:
        apart = distance(state.position, frame.centre)
        radius = apart / frame.unit
        share = minimum(_STRIDE * sqrt(radius), _LONGEST_STRIDE)
        # Dragging diverges at the horizon.
        gap = maximum(1 - horizon_radius(spin) / radius, 0.003)
        closing = abs(dot(state.position - frame.centre, state.velocity)) / apart
        share = mix(share, minimum(share, 0.3 * gap / maximum(closing, 0.02)), abs(spin) > 0)
        # The rule's stages cut the corner of a dragged circle, and must stay well inside the gap.
        share = minimum(share / maximum(length(state.velocity), 0.5), 0.3 * sqrt(gap) / dragging)
        strides.append(mix(1e15, apart * share, frame.present))
        receding = dot(state.position - frame.centre, state.velocity) > 0
        leaving *= mix(1, receding * (radius > maximum(reach, 30)), frame.present)
        farthest = maximum(farthest, apart * frame.present)
    leaving *= length(rates.velocity) * farthest < 3 * _STRAIGHT
    stride = reduce(minimum, strides)
    return mix(stride, maximum(farthest, 1) * (FARTHEST / 100), leaving), leaving


def _captures(centre: _Centre, state: Flight) -> Scalar:
    offset = state.position - centre.frame.centre
    # No ray that is falling inside the innermost photon orbit comes back.
    radius = mix(horizon_radius(centre.spin), photon_orbit(abs(centre.spin)), 0.3)
    inside = length(offset) < centre.frame.unit * maximum(radius, _DEEPEST)
    return inside * (dot(offset, state.velocity) < 0) * centre.frame.present
