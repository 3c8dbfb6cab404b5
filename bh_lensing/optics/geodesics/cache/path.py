"""A path that is read from the cache."""

from collections.abc import Callable
from dataclasses import dataclass

from ....expr import Scalar, Vector, constant, group
from ....expr.functions import asin, clamp, exp, length, log, maximum, normalize, polynomial, tan
from ....expr.graph import component
from ....expr.structure import unfolded
from ...spacetime.kerr.drag import horizon_logarithms
from ...spacetime.path import GreatCircle, Ring, Sight, direction_at, place_at
from ..chords import Spacing
from .entry import WARP, Entry
from .layout import Axes, CacheCoordinates, half_tangent_at, locate, ray_at, row_of

type Reader = Callable[[CacheCoordinates, bool], Entry]
"""With its corners, or without."""


@dataclass(frozen=True)
class _Curve:
    terms: tuple[Vector, ...]
    end: Scalar
    spin: Scalar
    captured: Scalar
    start: Scalar  # the camera's radius


@dataclass(frozen=True)
class CachedPath:
    sky: Vector
    escapes: Scalar
    circle: GreatCircle
    end: Scalar
    angular_momentum: Scalar
    impact: Scalar
    blueshift: Scalar
    inwards: Scalar
    curve: _Curve

    def radius(self, angle: Scalar) -> Scalar:
        return 1 / maximum(self._fitted(angle, 0), 1e-7)

    def frame_drag(self, angle: Scalar) -> Scalar:
        return self._fitted(angle, 1) + self._logarithms(angle)[0]

    def travel_time(self, angle: Scalar) -> Scalar:
        fitted = self._fitted(angle, 2) * self.radius(angle)
        return fitted + self.curve.start + self._logarithms(angle)[1]

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        """A bent ray enters a sphere after a straight one has entered a somewhat larger one."""
        reach = radius + 1 + 11 / maximum(radius, 2)
        entry = asin(self.impact / reach) * (1 + maximum(radius - 5, 0) / (radius + 1) ** 2)
        near = maximum(entry - asin(self.impact / self.curve.start), 0) * self.inwards
        return near, (self.end - entry * self.escapes) * (self.impact < reach)

    def _fitted(self, angle: Scalar, part: int) -> Scalar:
        """One by one, since most places need only the radius, and a vector is slow in Cycles."""
        half = self.end * (WARP / 2)
        x = tan(clamp(angle, 0, self.end) * WARP - half) / tan(half)
        return polynomial([component(term, part) for term in self.curve.terms], x)

    def _logarithms(self, angle: Scalar) -> tuple[Scalar, Scalar]:
        return horizon_logarithms(self.curve.spin, self.radius(angle), self.curve.captured)


@dataclass(frozen=True)
class CachedPathWithDifferentials(CachedPath):
    read: Reader
    sight: Sight
    axes: Axes
    column: Scalar
    opening: Scalar
    entry: Entry

    @property
    def corners(self) -> tuple[Vector, ...]:
        return self.entry.corners

    def slopes(self) -> tuple[Vector, Vector]:
        return self.entry.first_slope, self.entry.second_slope

    def ring(self) -> Ring:
        ring = self.entry.ring
        return Ring(log(self.opening / ring.x), ring.x, ring.y, ring.z)

    def outwards(self, step: Scalar) -> CachedPath:
        opening = self.opening * exp(step)
        entry = self.read(CacheCoordinates(self.column, row_of(self.sight.origin, opening)), False)
        return _path(self.sight, self.axes, opening, entry, self.curve.spin)


def cached_path(read: Reader, spin: Scalar, sight: Sight) -> CachedPathWithDifferentials:
    axes, column, opening = locate(sight)
    entry = read(CacheCoordinates(column, row_of(sight.origin, opening)), True)
    path = _path(sight, axes, opening, entry, spin)
    return CachedPathWithDifferentials(
        **vars(path), read=read, sight=sight, axes=axes, column=column, opening=opening, entry=entry
    )


@group("Light Path")
def _path(sight: Sight, axes: Axes, opening: Scalar, entry: Entry, spin: Scalar) -> CachedPath:
    start, course = length(sight.origin), entry.course
    heading = axes.away * course.x + axes.around * course.y
    end, escapes = course.z * length(heading), entry.photon.z > 0.5
    return CachedPath(
        sky=normalize(sight.view + axes.vector(entry.bend)),
        escapes=escapes,
        circle=GreatCircle(axes.outward, normalize(heading)),
        end=end,
        angular_momentum=entry.photon.x,
        impact=maximum(length(heading) * (2 * start) / (opening + 1 / opening), 1e-9),
        blueshift=entry.photon.y,
        inwards=opening < 1,
        curve=_Curve(entry.terms, end, spin, 1 - escapes, start),
    )


@group("Corners of Chords")
def corners_of(
    origin: Vector, coordinates: CacheCoordinates, entry: Entry, spin: Scalar, count: int
) -> tuple[Vector, ...]:
    """`Entry.corners`, from the rest of it."""
    path = _path(
        *ray_at(origin, coordinates), half_tangent_at(origin, coordinates.row), entry, spin
    )
    spacing = Spacing.of(path.end, path.escapes, constant(count), constant(0))
    return tuple(_corner(path, spacing, unfolded((index + 1) / count)) for index in range(count))


@group("Corner")
def _corner(path: CachedPath, spacing: Spacing, fraction: Scalar) -> Vector:
    angle = spacing.angle(fraction)
    return direction_at(path, angle) * (
        place_at(path, angle).radius + spacing.half_step(fraction) ** 2
    )
