"""The regions that hold media, and where a ray crosses them.

A ray's latitude is a sine of the angle that it has swept. So its crossings of a wedge or a cone are
known windows of that angle, and no disk is too thin to be found.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from ...expr import Scalar, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import (
    acos,
    asin,
    clamp,
    cos,
    maximum,
    minimum,
    mix,
    modulo,
    smoothstep,
    sqrt,
)
from ...expr.structure import unfolded
from .segment import Geodesic, PathSegment
from .trajectory import Interval

_PHOTON_SPHERE = 3.1  # and a little, inside which `within` tells no radii apart
_SAG = 0.03  # sine of the latitude by which a path may stray from a chord
_ABUTTING = 0.9, 1.5  # half widths
_WIDEST_CHORD = 0.5  # radians


@dataclass(frozen=True)
class Crossings:
    """A series of windows, pi apart, cut to the angles from `near` to `far`."""

    first_centre: Scalar
    half_width: Scalar
    near: Scalar
    far: Scalar

    @staticmethod
    def over(any_centre: Scalar, half_width: Scalar, near: Scalar, far: Scalar) -> "Crossings":
        earliest = near - half_width
        last_missed = earliest - modulo(earliest - any_centre, math.pi)
        return Crossings(last_missed + math.pi, half_width, near, far)

    def segment(self, geodesic: Geodesic, order: Scalar | int) -> PathSegment:
        order = constant(order)
        return PathSegment(geodesic, *self._window(unfolded(order * math.pi)), order)

    @group("Window")
    def _window(self, turn: Scalar) -> tuple[Scalar, Scalar, Scalar, Scalar]:
        """Where they all but abut, the first is never a sliver, since it gets the most samples."""
        least = smoothstep(*_ABUTTING, self.half_width) * (math.pi / 2)
        centre = self.first_centre + turn
        start = maximum(centre - self.half_width, least * (turn > 0) + self.near)
        finish = maximum(centre + self.half_width, least + self.near)
        return start, centre, clamp(finish, start, maximum(self.far, start)), start < self.far


class ChordEnd(NamedTuple):
    height: Scalar  # above the hole's plane
    radius: Scalar


@dataclass(frozen=True)
class Bounds(ABC):
    """About the hole's centre and axis, in M."""

    reach: Scalar  # its greatest radius, and 0 where it is empty
    most_crossings: ClassVar[int]  # that are drawn. Later images are far thinner than a pixel

    @abstractmethod
    def crossings(self, geodesic: Geodesic) -> Crossings: ...

    @abstractmethod
    def latitudes_along(self, first: ChordEnd, last: ChordEnd) -> Interval:
        """The fractions of a step's chord between which the step may be at its latitudes."""

    def span(self, geodesic: Geodesic) -> Interval:
        near, far = geodesic.trajectory.within(maximum(self.reach, 1e-3))
        return Interval(near, minimum(far, geodesic.stop) * (self.reach > 0))


@dataclass(frozen=True)
class Wedge(Bounds):
    """Round the plane z = 0. Its crossings are centred on that plane, and make the photon ring."""

    height: Scalar  # the sine of its highest latitude
    hollow: Scalar  # a radius inside which it holds nothing
    most_crossings = 3

    @group("Through Wedge")
    def crossings(self, geodesic: Geodesic) -> Crossings:
        circle = geodesic.trajectory.circle
        half_width = asin(minimum(self.height / circle.tilt, 1))
        return Crossings.over(-circle.phase, half_width, *self.span(geodesic))

    def latitudes_along(self, first: ChordEnd, last: ChordEnd) -> Interval:
        side = 2 * (first.height > 0) - 1
        above, later = (
            side * one.height - (self.height + _SAG) * one.radius for one in (first, last)
        )
        below, sunk = (
            side * one.height + (self.height + _SAG) * one.radius for one in (first, last)
        )
        enters = maximum(above, 0) / maximum(above - later, 1e-9)
        return Interval(enters, below / maximum(below - sunk, 1e-9))

    @group("Span of Wedge")
    def span(self, geodesic: Geodesic) -> Interval:
        """A captured ray that is inside the hollow has done with it."""
        trajectory, (near, far) = geodesic.trajectory, Bounds.span(self, geodesic)
        plunged = mix(minimum(trajectory.within(self.hollow).near, far), far, trajectory.escapes)
        known = mix(far, plunged, self.hollow > _PHOTON_SPHERE)
        return Interval(near, choose_per_frame(trajectory.is_tight, known, far))


@dataclass(frozen=True)
class Cone(Bounds):
    """Round the axis, both ways."""

    width: Scalar  # the sine of its half angle
    most_crossings = 2

    @group("Through Cone")
    def crossings(self, geodesic: Geodesic) -> Crossings:
        circle, (near, far) = geodesic.trajectory.circle, self.span(geodesic)
        half_width = acos(minimum(sqrt(1 - self.width**2) / circle.tilt, 1))
        return Crossings.over(math.pi / 2 - circle.phase, half_width, near, far * (half_width > 0))

    def latitudes_along(self, first: ChordEnd, last: ChordEnd) -> Interval:
        """A step may pass over it with both ends outside, but then they are near."""
        least = cos(asin(self.width) + _WIDEST_CHORD / 2)
        short, later = (least * one.radius - abs(one.height) for one in (first, last))
        return Interval(maximum(short, 0) / maximum(short - later, 1e-9), constant(1))


@dataclass(frozen=True)
class Ball(Bounds):
    """Its one crossing may wind round the hole, with other media in the middle of it."""

    most_crossings = 1

    def crossings(self, geodesic: Geodesic) -> Crossings:
        near, far = self.span(geodesic)
        return Crossings((near + far) / 2, abs(far - near) / 2, near, far)

    def latitudes_along(self, first: ChordEnd, last: ChordEnd) -> Interval:
        return Interval(constant(0), constant(1))
