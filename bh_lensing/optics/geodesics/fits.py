"""Parts of a trajectory in forms that are cheap to read many times.

Cycles unrolls a march, and its time to compile one grows as the square of the nodes in it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    acos,
    atan,
    clamp,
    cos,
    dot,
    maximum,
    mix,
    rotate_z,
    sin,
    sqrt,
    tan,
    vector,
)
from ...expr.graph import component
from ...expr.ordering import march
from ..spacetime.kerr.drag import horizon_logarithms
from ..spacetime.path import GreatCircle, Place
from .trajectory import Interval, Trajectory

_ORDERS = ((0.0, 1.0, 2.0), (3.0, 4.0, 5.0), (6.0, 7.0, 8.0))
_DEGREE = 8


@dataclass(frozen=True)
class ConicFit:
    """1/r, frame drag, and time over r, each as a constant and a sinusoid through three places.

    That is exact for a straight ray and for a conic. Angles are from the middle place, and it is
    told in Newton's form, which stays precise however close the places are.
    """

    value: Vector
    slope: Vector
    curvature: Vector

    @staticmethod
    def through(places: tuple[Place, ...], before: Scalar, after: Scalar) -> "ConicFit":
        """The first and last are so far `before` and `after` the middle one."""
        first, middle, last = (
            vector(1, 0, time) / radius + vector(0, 1, 0) * frame_drag
            for radius, frame_drag, time in places
        )
        before, after = maximum(before, 1e-9), maximum(after, 1e-9)
        coming, going = (middle - first) * (1 / sin(before)), (last - middle) * (1 / sin(after))
        curvature = (going - coming) * (1 / (tan(before / 2) + tan(after / 2)))
        return ConicFit(middle, going - curvature * tan(after / 2), curvature)

    def place(self, angle: Scalar) -> Place:
        # One by one, since Cycles takes twice as long over a vector and cannot drop a part of it.
        sine, versine = sin(angle), sin(angle) * tan(angle / 2)
        u, frame_drag, lateness = (
            component(self.slope, part) * sine
            + (component(self.curvature, part) * versine + component(self.value, part))
            for part in range(3)
        )
        radius = 1 / maximum(u, 1e-7)
        return Place(radius, frame_drag, lateness * radius)

    def within(self, radius: Scalar) -> Interval:
        """A quadratic in tan(angle / 2). All is given of a fit that plunges, and so is convex."""
        excess, slope = self.value.x - 1 / radius, self.slope.x
        lead = -(self.curvature.x * 2 + excess)
        root, is_bounded = sqrt(slope**2 + lead * excess), lead > 1e-9
        near, far = (2 * atan((slope + side * root) / lead) for side in (-1, 1))
        return Interval(mix(-math.pi, near, is_bounded), mix(math.pi, far, is_bounded))


class ChebyshevFit(NamedTuple):
    """For a whole path's radius and frame drag."""

    circle: GreatCircle
    middle: Scalar
    per_angle: Scalar
    spin: Scalar
    inverse_radius: tuple[Vector, ...]  # three terms in each
    frame_drag: tuple[Vector, ...]  # less the part that grows without end at the horizon

    @staticmethod
    @group("Series of Path")
    def of(trajectory: Trajectory, span: Interval, spin: Scalar) -> "ChebyshevFit":
        """It is exact at both ends, where the radius is greatest and so its error would be too."""
        middle, half = (span.near + span.far) / 2, (span.far - span.near) / 2
        halved = (0.5, 1.0, 1.0), (1.0, 1.0, 1.0), (1.0, 1.0, 0.5)

        def add(
            index: Scalar, angle: Scalar, sums: tuple[Vector, ...]
        ) -> tuple[Scalar, tuple[Vector, ...]]:
            phase, place = index * (math.pi / _DEGREE), trajectory.place(angle)
            weight = ((abs(index - _DEGREE / 2) < _DEGREE / 2 - 0.5) + 1) / _DEGREE
            values = 1 / place.radius, place.frame_drag - horizon_logarithms(spin, place.radius)[0]
            orders = zip(_ORDERS, halved, strict=True)
            waves = [cos(phase * one) * ends * weight for one, ends in orders]
            terms = (wave * value for value in values for wave in waves)
            sums = tuple(total + term for total, term in zip(sums, terms, strict=True))
            return middle + half * cos(phase + math.pi / _DEGREE), sums

        sums = march(_DEGREE + 1, (span.far, tuple([vector(0, 0, 0)] * 6)), add)
        per_angle = 1 / maximum(half, 1e-20)
        return ChebyshevFit(trajectory.circle, middle, per_angle, spin, sums[:3], sums[3:])

    @group("Place in Series")
    def at(self, angle: Scalar) -> tuple[Vector, Scalar, Scalar]:
        """The direction, radius and frame drag."""
        phase = acos(clamp((angle - self.middle) * self.per_angle, -1, 1))
        waves = [cos(phase * orders) for orders in _ORDERS]
        inverse, frame_drag = (
            sum(map(dot, waves, terms), constant(0))
            for terms in (self.inverse_radius, self.frame_drag)
        )
        radius = 1 / maximum(inverse, 1e-7)
        frame_drag += horizon_logarithms(self.spin, radius)[0]
        return rotate_z(self.circle.at(angle), frame_drag), radius, frame_drag
