"""The places from which the gas's light is measured, and the light between them.

A station's value is the light on a card that faces the hole, less what the faces' lamps give it,
times the square of its distance. A grid of them holds the mean over azimuth and time. A visit is a
station that follows an object, and holds how far the light there, now, is from that mean.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from ...expr import Expr, Scalar, Vector, constant, group
from ...expr.functions import (
    asin,
    clamp,
    cos,
    distance,
    floor,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    sin,
    vector,
)
from ..hole import Hole
from ..media.gas import Gas

LEAST_BALL = 6.0  # its radius in M, unless the disk's inner edge is set further out
_ELEVATIONS = tuple(map(math.radians, (0.01, 1.5, 4, 8, 16, 32, 60, 78, 89.9)))
_NEARNESS = (0.13, 0.4, 0.72)  # the ball's radius over the distance
_GRID_RAYS = (1600, 800, 400)  # from each station that is so near
_VISIT_RAYS, _ALL_VISITS_RAYS = 8000, 18000
GRID = len(_ELEVATIONS) * len(_NEARNESS)
MOST_VISITS = 8
_ROOT = 3
_REACH, _SPOT = 0.12, 0.01  # over its distance: where a visit counts by half, and where fully


class Gathered(NamedTuple):
    disk: Vector
    jets: Scalar  # their luminance


class Visit(NamedTuple):
    place: Vector
    excess: Gathered


def ball_radius(hole: Hole | Gas) -> Scalar:
    return maximum(hole.settings.disk_inner, LEAST_BALL)


def grid_place(hole: Hole, station: Scalar) -> Vector:
    row = floor((station + 0.5) / len(_ELEVATIONS))
    up = nth(_ELEVATIONS, station - row * len(_ELEVATIONS))
    return vector(cos(up), 0, sin(up)) * (ball_radius(hole) / nth(_NEARNESS, row))


def ray_count(station: Scalar, visits: Scalar) -> Scalar:
    """The visits are numbered after the grid, and share a budget."""
    of_visit = floor(minimum(_ALL_VISITS_RAYS / visits, _VISIT_RAYS))
    return nth([*_GRID_RAYS, of_visit], floor((station + 0.5) / len(_ELEVATIONS)))


def stored(total: Gathered) -> Gathered:
    """A station's sum as it is interpolated: a root, since beamed light varies steeply."""
    return Gathered(*(maximum(one, 0) ** (1 / _ROOT) for one in total))


def excess(
    hole: Hole, place: Vector, own: Gathered, grid: Callable[[Scalar], Gathered]
) -> Gathered:
    """Of a visit's stored value over the grid's. `grid` reads a station by its number."""
    upward, inward = (sum(shares, constant(0)) for shares in _shares(ball_radius(hole), place))
    low, row = (
        minimum(floor(upward), len(_ELEVATIONS) - 2),
        minimum(floor(inward), len(_NEARNESS) - 2),
    )
    firsts = (low + one * len(_ELEVATIONS) for one in (row, row + 1))
    rows = [_between([grid(first), grid(first + 1)], [upward - low]) for first in firsts]
    mean = _between(rows, [inward - row])
    return Gathered(own.disk - mean.disk, own.jets - mean.jets)


def light_at(gas: Gas, grid: Sequence[Gathered], visits: Sequence[Visit], at: Vector) -> Gathered:
    upward, inward = _shares(ball_radius(gas), at)
    rows = (grid[first : first + len(_ELEVATIONS)] for first in range(0, GRID, len(_ELEVATIONS)))
    mean = _between([_between(row, upward) for row in rows], inward)
    total, weights = Gathered(vector(0, 0, 0), constant(0)), constant(1)
    for visit in visits:
        total, weights = _with_visit(total, weights, visit, at)
    parts = zip(mean, total, strict=True)
    return Gathered(*(maximum(usual + more / weights, 0) ** _ROOT for usual, more in parts))


@group("Visit")
def _with_visit(
    total: Gathered, weights: Scalar, visit: Visit, at: Vector
) -> tuple[Gathered, Scalar]:
    weight = (_REACH**2 / ((distance(at, visit.place) / length(at)) ** 2 + _SPOT**2)) ** 2
    parts = zip(total, visit.excess, strict=True)
    return Gathered(*(so_far + more * weight for so_far, more in parts)), weights + weight


def _shares(radius: Scalar, at: Vector) -> tuple[list[Scalar], list[Scalar]]:
    """How much of each step of the grid a point is past: upwards, and inwards."""

    def past(places: Sequence[float], value: Scalar) -> list[Scalar]:
        steps = pairwise(places)
        return [clamp(value * (1 / (high - low)) + low / (low - high)) for low, high in steps]

    return past(_ELEVATIONS, asin(abs(normalize(at).z))), past(_NEARNESS, radius / length(at))


def _between(values: Sequence[Gathered], shares: Sequence[Scalar]) -> Gathered:
    disk, jets = values[0]
    for value, share in zip(values[1:], shares, strict=True):
        disk, jets = mix(disk, value.disk, share), mix(jets, value.jets, share)
    return Gathered(disk, jets)


def nth(values: Sequence[float | Expr], index: Scalar) -> Expr:
    later = enumerate(values[1:])
    return reduce(
        lambda one, new: mix(one, new[1], index > new[0] + 0.5), later, constant(values[0])
    )
