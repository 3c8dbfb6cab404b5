"""A path in one form for every spacetime, so that the groups which follow it are built once."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...expr import Kind, Scalar, Vector, constant, group
from ...expr.functions import rotate_z
from ...expr.graph import is_constant
from ...expr.structure import Closure, unfolded
from ..spacetime.path import GreatCircle, Outlined, Path, Place
from ..spacetime.spherical import SphericalPath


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
    twists: Scalar  # the same for a whole frame, so that Cycles drops what a twist of 0 leaves be
    is_tight: Scalar  # likewise: `within` is nowhere generous by a tenth of the radius
    place: Closure[Place]
    within: Closure[Span]
    outline: Closure[Place]  # good enough for the ends of chords, and with no time

    @staticmethod
    @group("Track")
    def of(path: Path) -> "Track":
        place = Closure.of(partial(Place.on, path), angle=Kind.SCALAR)
        within = Closure.of(partial(_within, path), radius=Kind.SCALAR)
        outline = place
        if isinstance(path, Outlined):
            outline = Closure.of(partial(_on_outline, path), angle=Kind.SCALAR)
        twists = unfolded(not is_constant(path.twist(path.end), 0))
        known = twists, unfolded(isinstance(path, SphericalPath) and path.is_exact)
        return Track(
            path.circle, path.end, path.impact, path.escapes, *known, place, within, outline
        )

    def bearing(self, angle: Scalar, place: Place) -> Vector:
        return rotate_z(self.circle.at(angle), place.twist)


def _on_outline(path: Outlined, angle: Scalar) -> Place:
    return Place(path.outline(angle), constant(0), constant(0))


def _within(path: Path, radius: Scalar) -> Span:
    return Span(*path.within(radius))
