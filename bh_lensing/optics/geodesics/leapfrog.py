"""Leapfrog steps past several holes, each of the same angle about whichever hole is passed fastest.

Against that angle the pull is smooth from infinity to the photon sphere, as in Binet's equation, so
one leap brings a ray in from any distance. Each kick is weighted by the angle about its own hole.
Cycles takes a time to compile them that grows as the square of the number of nodes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

from ...expr import Real, Scalar, Vector, constant, group
from ...expr.functions import cross, distance, dot, length, maximum, minimum, mix, rotate, sqrt
from ..hole import Hole
from .observer import crosses_horizon
from .superposition import Centre, Outset, pull

_SWEEP, _SWEEP_PER_HOLE = 8.2, 1.25  # radians. A ray that needs more counts as captured
_SWEEP_IN_FALL = 5.0
_LONGEST = 1e4  # leap, over the camera's distance
_STEEP = 6.0  # in a fall, no leap changes M / r by more than its angle over this
_WINDING = 5.0  # M
_NEAREST = 0.3  # M. A captured ray may land anywhere, and its kick must stay finite


class Kick(NamedTuple):
    """One hole's `Pull`, against the angle about that hole over the angular momentum."""

    inward: Scalar  # of the line to the hole
    upward: Scalar
    turn: Scalar
    tidal: Scalar


class Flight(NamedTuple):
    position: Vector
    velocity: Vector  # without the dragging
    kicks: tuple[Kick, ...]  # here. They end one leap and begin the next
    going: Scalar  # 0 once it has stopped


@dataclass(frozen=True)
class Leapfrog:
    centres: tuple[Centre, ...]
    angle: float  # of one leap
    least_rate: Scalar  # leaps per unit of length
    falls: bool  # then rays may start inside a horizon, where leaps must be shorter

    @staticmethod
    def of(holes: Sequence[Hole], start: Outset) -> "Leapfrog":
        frames = [centre.frame for centre in start.centres]
        sizes = [(distance(start.position, one.centre) + one.unit) * one.present for one in frames]
        rate = 1 / (_LONGEST * maximum(reduce(maximum, sizes), 1e-9))
        return Leapfrog(start.centres, holes[0].style.quality.leap, rate, crosses_horizon(holes[0]))

    @property
    def leaps(self) -> int:
        sweep = _SWEEP + _SWEEP_PER_HOLE * len(self.centres) + _SWEEP_IN_FALL * self.falls
        return math.ceil(sweep / self.angle)

    def flight(self, position: Vector, velocity: Vector, going: Scalar) -> Flight:
        kicks = tuple(_kick(velocity, one, one.frame.centre - position) for one in self.centres)
        return Flight(position, velocity, kicks, going)

    def is_captured_by(self, index: int, last: Flight) -> Scalar:
        """Or is still winding round it when the leaps run out."""
        frame = self.centres[index].frame
        return distance(last.position, frame.centre) < _WINDING * frame.unit

    def is_gone(self, flight: Flight) -> Scalar:
        """It has taken the longest leap, and so is as good as at the sky."""
        return length(flight.position) * self.least_rate > 0.1

    def escapes(self, last: Flight) -> Scalar:
        escapes = last.going > 0.5
        for frame, *_ in self.centres:
            escapes *= mix(1, dot(last.position - frame.centre, last.velocity) > 0, frame.present)
        return escapes


class Leap(NamedTuple):
    flight: Flight  # at its end
    stride: Scalar  # affine length
    first_tides: tuple[Scalar, ...]  # the tidal part of each hole's kick
    last_tides: tuple[Scalar, ...]


@group("Leap")
def leap(stepper: Leapfrog, flight: Flight, fraction: Real = 1) -> Leap:
    """A `fraction` of a leap ends on the curved path, not on the chord."""
    centres, (position, velocity, kicks, going) = stepper.centres, flight
    starts = [centre.frame.centre - position for centre in centres]
    guess = going * fraction / _rate(stepper, starts, velocity)
    ahead = velocity * guess
    weights = [_weight(start, start - ahead, guess) for start in starts]
    velocity, first_tides = _kicked(velocity, centres, starts, kicks, weights)
    turns = [kick.turn * weight for kick, weight in zip(kicks, weights, strict=True)]

    # Measured again, the leap sweeps just the angle for which the ray has been kicked.
    stride = going * fraction / _rate(stepper, starts, velocity)
    position += velocity * stride
    finishes = [centre.frame.centre - position for centre in centres]
    kicks = tuple(map(partial(_kick, velocity), centres, finishes))
    weights = [_weight(*ends, stride) for ends in zip(starts, finishes, strict=True)]
    undragged, last_tides = _kicked(velocity, centres, finishes, kicks, weights)

    velocity = undragged
    for index, (centre, finish) in enumerate(zip(centres, finishes, strict=True)):
        going *= length(finish) > minimum(centre.capture, length(starts[index]))
        # Dragging is a turn about each hole's axis. They are added, so that no hole comes first.
        if centre.spins:
            turn = turns[index] + kicks[index].turn * weights[index]
            position += finish - rotate(finish, centre.axis, turn)
            velocity += rotate(undragged, centre.axis, turn) - undragged
    return Leap(Flight(position, velocity, kicks, going), stride, first_tides, last_tides)


@group("Pull")
def _kick(velocity: Vector, centre: Centre, inwards: Vector) -> Kick:
    apart = maximum(length(inwards), _NEAREST * centre.frame.unit)
    u = centre.frame.unit * centre.frame.present / apart
    its = pull(centre, inwards * (-1 / apart), u, velocity)
    return Kick(its.inward, its.upward * apart, its.drag * apart, its.tidal)


def elapsed(centres: Sequence[Centre], start: Vector, finish: Vector, stride: Scalar) -> Scalar:
    """Time runs as 1 / (1 - 2M / r), taken at about the logarithmic mean of the two radii."""
    rate = constant(1)
    for frame, *_ in centres:
        near, far = length(frame.centre - start), length(frame.centre - finish)
        above = sqrt(near * far) * (2 / 3) + ((near + far) * (1 / 6) + frame.unit * -2)
        rate += 2 * frame.unit * frame.present / maximum(above, frame.unit / 2)
    return rate * stride


def _kicked(
    velocity: Vector,
    centres: Sequence[Centre],
    lines: Sequence[Vector],
    kicks: Sequence[Kick],
    weights: Sequence[Scalar],
) -> tuple[Vector, tuple[Scalar, ...]]:
    for centre, inwards, kick, weight in zip(centres, lines, kicks, weights, strict=True):
        velocity += inwards * (kick.inward * weight)
        if centre.spins:
            velocity += centre.axis * (kick.upward * weight)
    return velocity, tuple(kick.tidal * weight for kick, weight in zip(kicks, weights, strict=True))


def _rate(stepper: Leapfrog, lines: Sequence[Vector], velocity: Vector) -> Scalar:
    """The inverse of the length after which a straight ray has swept the angle about any hole."""
    rate = stepper.least_rate
    for centre, inwards in zip(stepper.centres, lines, strict=True):
        sweep = length(cross(inwards, velocity)) / math.tan(stepper.angle) + dot(inwards, velocity)
        per_area = centre.frame.present / dot(inwards, inwards)
        if stepper.falls:  # a ray that climbs steeply sweeps no angle, and yet is slowed
            sweep = maximum(sweep, length(velocity) * (_STEEP / stepper.angle * centre.frame.unit))
        rate = maximum(rate, sweep * per_area)
    return rate


def _weight(start: Vector, finish: Vector, stride: Scalar) -> Scalar:
    """tan(angle / 2) over the angular momentum, which keeps a circular orbit's radius exactly."""
    return stride / (length(start) * length(finish) + dot(start, finish))
