"""Where a ray is against the angle that it has swept, in one form for every way to follow it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...expr import Kind, Scalar, Vector, group
from ...expr.functions import rotate_z
from ...expr.graph import is_constant
from ...expr.structure import Closure, unfolded
from ..spacetime.path import GreatCircle, Outlined, Path, Place
from ..spacetime.spherical import SphericalPath


class Interval(NamedTuple):
    """Of angles. It is empty unless `near` is the less."""

    near: Scalar
    far: Scalar


@dataclass(frozen=True)
class Trajectory(ABC):
    """Its parts are those of `Path`."""

    circle: GreatCircle
    end: Scalar
    impact: Scalar
    escapes: Scalar
    has_drag: (
        Scalar  # the same for a whole frame, so that Cycles drops what a frame drag of 0 leaves be
    )
    is_tight: Scalar  # likewise: `within` is nowhere generous by a tenth of the radius

    @abstractmethod
    def place(self, angle: Scalar) -> Place: ...

    @abstractmethod
    def within(self, radius: Scalar) -> Interval: ...

    def direction(self, angle: Scalar, place: Place) -> Vector:
        return rotate_z(self.circle.at(angle), place.frame_drag)


@dataclass(frozen=True)
class SolvedTrajectory(Trajectory):
    """That of a whole `Path`. Its closures let one node group read tables, Kerr and the cache."""

    place_at: Closure[Place]
    inside: Closure[Interval]
    outline: Closure[Place]  # good enough for the ends of chords, and with no time

    @staticmethod
    @group("Trajectory")
    def of(path: Path) -> "SolvedTrajectory":
        place = Closure.of(partial(Place.on, path), angle=Kind.SCALAR)
        inside = Closure.of(lambda radius: Interval(*path.within(radius)), radius=Kind.SCALAR)
        outline = place
        if isinstance(path, Outlined):
            outline = Closure.of(path.outline, angle=Kind.SCALAR)
        has_drag = unfolded(not is_constant(path.frame_drag(path.end), 0))
        is_tight = unfolded(isinstance(path, SphericalPath) and path.is_exact)
        known = path.circle, path.end, path.impact, path.escapes, has_drag, is_tight
        return SolvedTrajectory(*known, place, inside, outline)

    def place(self, angle: Scalar) -> Place:
        return self.place_at(angle)

    def within(self, radius: Scalar) -> Interval:
        return self.inside(radius)
