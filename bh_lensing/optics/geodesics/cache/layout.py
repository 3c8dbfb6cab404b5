"""Where each of a camera's rays lies in the geodesic cache, which is a unit square.

Columns run round the direction of the hole, and rows away from it. The rows crowd towards the
shadow's edge from both sides, and two lie on it, so that no ray is blended with one across it.
"""

import math
from typing import NamedTuple

from ....expr import Scalar, Vector, constant, group, repeat
from ....expr.functions import (
    atan2,
    clamp,
    cos,
    cross,
    dot,
    exp,
    length,
    log,
    maximum,
    mix,
    normalize,
    sin,
    vector,
)
from ...spacetime import Spacetime
from ...spacetime.path import Sight, half_tangent

COLUMNS, INNER_ROWS, OUTER_ROWS = 129, 60, 112
DISTANCES = (5.0, 3e3)  # M. Nearer, the shadow may not surround the hole; further, float32 fails
NEAREST = 1e-5  # to the edge, in the square, of any ray that is solved

_SHADOW = 2.6  # about its tan(alpha / 2), times the camera's distance
_HALVINGS = 20
_FIRST_ROW = 0.04
_UP = (0, 0, 1)


class CacheCoordinates(NamedTuple):
    column: Scalar
    row: Scalar


class Axes(NamedTuple):
    """They turn with the ray, so what is told in them changes little from column to column."""

    away: Vector  # from the hole, in the picture
    around: Vector
    outward: Vector

    def vector(self, parts: Vector) -> Vector:
        return self.away * parts.x + self.around * parts.y + self.outward * parts.z


@group("Place in Cache")
def locate(sight: Sight) -> tuple[Axes, Scalar, Scalar]:
    """A ray's axes, its column, and its tan(alpha / 2)."""
    outward = normalize(sight.origin)
    around = normalize(cross(outward, sight.view) + vector(3e-13, 2e-13, 1e-13))
    away = cross(around, outward)
    column = atan2(dot(around, _UP), dot(away, _UP)) / math.tau + 0.5
    return Axes(away, around, outward), column, half_tangent(sight)


def row_of(origin: Vector, opening: Scalar) -> Scalar:
    """It is linear in the angle at both ends, and logarithmic between them."""
    zoom = length(origin) / _SHADOW
    return log((zoom * opening + 1) / (opening + 1)) / log(zoom)


def half_tangent_at(origin: Vector, row: Scalar) -> Scalar:
    zoom = length(origin) / _SHADOW
    grown = exp(clamp(row, 1e-4, 1 - 1e-4) * log(zoom))
    return (grown - 1) / (zoom - grown)


@group("Ray in Cache")
def ray_at(origin: Vector, coordinates: CacheCoordinates) -> tuple[Sight, Axes]:
    outward = normalize(origin)
    east = normalize(cross(_UP, outward) + vector(1e-12, 0, 0))
    turn = (coordinates.column - 0.5) * math.tau
    away = cross(outward, east) * cos(turn) + east * sin(turn)
    opening = half_tangent_at(origin, coordinates.row)
    view = normalize(away * (2 * opening) + outward * (opening**2 - 1))
    return Sight(origin, view, constant(0)), Axes(away, cross(outward, away), outward)


@group("Shadow's Edge")
def edge_row(spacetime: Spacetime, spin: Scalar, origin: Vector, column: Scalar) -> Scalar:
    def halve(index: Scalar, row: Scalar) -> Scalar:
        sight, _ = ray_at(origin, CacheCoordinates(column, row))
        return row + (0.5 - spacetime.path(sight, spin).escapes) * constant(0.5) ** (index + 1)

    return repeat(_HALVINGS, constant(0.5), halve)


def vertex_rows(index: Scalar, edge: Scalar) -> tuple[Scalar, Scalar]:
    """Where a row of vertices lies in a column, and the row of the ray that it holds."""
    outside = index > INNER_ROWS - 0.5
    steps = mix(1 - index / (INNER_ROWS - 1), (index - INNER_ROWS) / (OUTER_ROWS - 1), outside)
    reach, fraction = outside - edge, mix(_FIRST_ROW, 1, steps) ** 4
    held = maximum(fraction, NEAREST / abs(reach))
    return edge + reach * held * (steps > 1e-3), edge + reach * held
