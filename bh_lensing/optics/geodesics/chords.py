"""The straight pieces of a whole path, along which objects are looked for."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Real, Scalar, Vector, group
from ...expr.functions import cos, cross, mix, rotate, sin, smoothstep
from ...expr.structure import Closure, unfolded
from ..hole import Frame
from ..spacetime.path import Place
from .trajectory import SolvedTrajectory

_LONGER_AT_ENDS = 0.3
_FAR_PASS = (2.0, 2.8)  # sweeps between which both ends of a path come to point at the hole


class Spacing(NamedTuple):
    """Where along a path the chords end, against their fraction of all the chords.

    A chord that runs towards the hole strays less from the path, and so can be longer.
    """

    begin: Scalar  # the angle at which the first starts
    span: Scalar
    waver: Scalar
    chords: Scalar

    @staticmethod
    def of(end: Scalar, escapes: Scalar, count: Scalar, begin: Scalar) -> "Spacing":
        passes_by = escapes * smoothstep(_FAR_PASS[0], _FAR_PASS[1], end)
        return Spacing(begin, end - begin, passes_by * (end - begin) * _LONGER_AT_ENDS, count)

    def angle(self, fraction: Scalar, plus: Real = 0) -> Scalar:
        # Cycles drops this sum only by way of a choice, for the usual chords that begin at 0.
        even = self.span * fraction + mix(plus, plus + self.begin, self.begin > 0)
        return self.waver * (sin(fraction * math.tau) / math.tau) + even

    def half_step(self, fraction: Scalar) -> Scalar:
        """A chord sags by 3/8 step^2 at most. Its ends move out by the mean, this one's square."""
        half = 0.5 / self.chords
        return self.waver * (cos(fraction * math.tau) * half) + self.span * half


@dataclass(frozen=True)
class Chords:
    """Their points are in the scene."""

    outline: Closure[Place]
    place: Closure[Place]
    has_drag: Scalar
    centre: Vector
    start: Vector  # the circle's, one M long
    normal: Vector
    pole: Vector  # about which spin drags it
    spacing: Spacing

    @staticmethod
    def along(path: SolvedTrajectory, frame: Frame, count: Scalar, begin: Scalar) -> "Chords":
        start, across = map(frame.scene_direction, (path.circle.start, path.circle.across))
        axes = start * frame.unit, cross(start, across), cross(frame.x_axis, frame.y_axis)
        spacing = Spacing.of(path.end, path.escapes, count, begin)
        return Chords(path.outline, path.place_at, path.has_drag, frame.centre, *axes, spacing)

    def corner(self, fraction: Scalar, plus: Real = 0) -> Vector:
        """`plus` is added to its angle."""
        return self._corner(fraction, unfolded(plus))

    def point(self, angle: Scalar) -> Vector:
        """On the path itself."""
        return replace(self, outline=self.place)._lifted(angle, unfolded(0))

    @group("Corner")
    def _corner(self, fraction: Scalar, plus: Scalar) -> Vector:
        return self._lifted(self.spacing.angle(fraction, plus), self.spacing.half_step(fraction))

    @group("Point on Path")
    def _lifted(self, angle: Scalar, root_of_lift: Scalar) -> Vector:
        place, level = self.outline(angle), rotate(self.start, self.normal, angle)
        direction = mix(level, rotate(level, self.pole, place.frame_drag), self.has_drag)
        return self.centre + direction * (root_of_lift**2 + place.radius)
