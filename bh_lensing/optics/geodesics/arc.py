"""A ray that is followed one smooth step at a time, as a script can."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ...expr import Scalar, Vector, constant
from ...expr.functions import atan2, clamp, cross, dot, length, maximum, mix
from ..spacetime.path import GreatCircle, Place
from .fits import ConicFit
from .observer import Shift
from .segment import Geodesic, PathPoint, Photon
from .trajectory import Interval, Trajectory

GOING, ESCAPED, STOPPED = 0.0, 1.0, 2.0  # a ray's fates
FARTHEST = 1e7  # M: infinity, where a point is needed
_LEAST_SWEEP = 1e-5  # a radial ray must still sweep an angle that float32 can divide up
_MEASURABLE = 1e-3  # a sweep whose parts can be told from directions


class ArcMotion(NamedTuple):
    """Of a part of an arc, as one hole has it."""

    middle: Scalar  # the fraction of the arc at which it has swept about half of its angle
    per_area: Scalar  # its affine length, over the product of the radii at its ends
    angular_momentum: Scalar


class Arc(Protocol):
    """One step. A `fraction` of it runs from 0 to `end`; `hole` is an index."""

    @property
    def end(self) -> Scalar:
        """1, unless the ray reaches infinity sooner."""

    def nearest(self, hole: int) -> Scalar:
        """A radius that it does not come within. It is cheap."""

    def motion(self, hole: int, until: Scalar) -> ArcMotion: ...

    def seen_from(self, hole: int, fraction: Scalar) -> PathPoint: ...

    def point(self, fraction: Scalar) -> tuple[Vector, Scalar]:
        """In the scene; and a weight with which a straight line is the points' weighted mean."""


class Stepper[State](Protocol):
    def step(self, state: State) -> tuple[Arc, State, Scalar]:
        """The next arc, and the ray's state and fate at its end."""

    def heading(self, state: State) -> Vector:
        """In the scene: where the light of a ray that has escaped came from."""


@dataclass(frozen=True)
class ArcTrajectory(Trajectory):
    arc: Arc
    hole: int
    until: Scalar  # the fraction of the arc at its `end`
    middle: Scalar  # the angle at `ArcMotion.middle`
    skew: Scalar  # of the Möbius map from angles to fractions, which is exact at those three
    fit: ConicFit

    def place(self, angle: Scalar) -> Place:
        # With spin an arc is not quite on its circle. A Newton step puts its crossings right.
        circle, guess = self.circle, self.arc.seen_from(self.hole, self._fraction(angle))
        climb = circle.height_at(angle + math.pi / 2) / (circle.tilt**2 + 1e-6)
        error = (guess.direction.z - circle.height_at(angle)) * climb * (self.end > _MEASURABLE)
        seen = self.arc.seen_from(self.hole, self._fraction(angle - error))
        return Place(seen.radius, seen.frame_drag, seen.delay)

    def _fraction(self, angle: Scalar) -> Scalar:
        ahead = clamp(angle, 0, self.end) * self.skew
        return self.until * ahead / (ahead + maximum(self.end - angle, 0))

    def within(self, radius: Scalar) -> Interval:
        near, far = (clamp(one + self.middle, 0, self.end) for one in self.fit.within(radius))
        return Interval(near, far)


def geodesic_along(
    arc: Arc, hole: int, until: Scalar, shift: Shift, jitter: Scalar, head_start: Scalar
) -> Geodesic:
    """The arc up to a fraction of it."""
    motion = arc.motion(hole, until)
    points = [arc.seen_from(hole, fraction) for fraction in (constant(0), motion.middle, until)]
    first, middle, last = (one.direction for one in points)
    whole = _angle_between(first, last)
    end = maximum(whole, _LEAST_SWEEP)
    before = mix(end / 2, _angle_between(first, middle), whole > _MEASURABLE)
    places = tuple(Place(one.radius, constant(0), constant(0)) for one in points)
    trajectory = ArcTrajectory(
        circle=GreatCircle.through(first, last - first),
        end=end,
        impact=end / maximum(motion.per_area, 1e-20),
        escapes=constant(1),
        has_drag=constant(1),
        is_tight=constant(0),
        fit=ConicFit.through(places, before, end - before),
        arc=arc,
        hole=hole,
        until=until,
        middle=before,
        skew=motion.middle * (end - before) / ((until - motion.middle) * before),
    )
    photon = Photon(motion.angular_momentum, shift)
    return Geodesic(trajectory, photon, end, jitter, head_start, constant(0), is_adaptive=True)


def _angle_between(first: Vector, second: Vector) -> Scalar:
    return atan2(length(cross(first, second)), dot(first, second))
