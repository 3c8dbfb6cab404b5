"""A path in one form for every spacetime, so that the groups which follow it are built once."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...expr import Scalar, Vector, group
from ...expr.functions import rotate_z
from ...expr.structure import Closure
from ..spacetime.path import GreatCircle, Path, Place, place_at


class Span(NamedTuple):
    near: Scalar
    far: Scalar


@dataclass(frozen=True)
class Track:
    """Its parts are those of `Path`."""

    circle: GreatCircle
    end: Scalar
    impact: Scalar
    escapes: Scalar
    place: Closure[Place]
    within: Closure[Span]

    @staticmethod
    def of(path: Path) -> "Track":
        place, within = Closure.of(partial(place_at, path)), Closure.of(partial(_within, path))
        return Track(path.circle, path.end, path.impact, path.escapes, place, within)

    def bearing(self, angle: Scalar, place: Place) -> Vector:
        return rotate_z(self.circle.at(angle), place.twist)


@group("Within")
def _within(path: Path, radius: Scalar) -> Span:
    return Span(*path.within(radius))
