"""The grid of light probes round a hole, and the light between them.

A probe holds an intensity: the irradiance on a card that faces the hole, times the square of its
distance. It is the mean over azimuth and time, and leaves out what the faces' lamps give.
"""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import batched, pairwise

from ...expr import Scalar, Vector, constant
from ...expr.functions import asin, clamp, cos, floor, length, maximum, mix, normalize, sin, vector
from ..hole import Hole
from ..media.gas import Gas

LEAST_BALL = 6.0  # its radius in M, unless the disk's inner edge is set further out
ELEVATIONS = tuple(map(math.radians, (0.01, 1.5, 4, 8, 16, 32, 60, 78, 89.9)))
_NEARNESS = (0.13, 0.4, 0.72)  # of each row: the ball's radius over the distance
_RAYS = (1600, 800, 400)  # from each probe of a row
PROBE_COUNT = len(ELEVATIONS) * len(_NEARNESS)
_ROOT = 3  # beamed light varies steeply, so this root of it is what is interpolated


def ball_radius(hole: Hole | Gas) -> Scalar:
    return maximum(hole.settings.disk_inner, LEAST_BALL)


def probe_place(hole: Hole, probe: Scalar) -> Vector:
    up = _nth(ELEVATIONS, probe - _row(probe) * len(ELEVATIONS))
    return vector(cos(up), 0, sin(up)) * (ball_radius(hole) / _nth(_NEARNESS, _row(probe)))


def ray_count(probe: Scalar) -> Scalar:
    return _nth(_RAYS, _row(probe))


def encoded(intensity: Vector) -> Vector:
    return maximum(intensity, 0) ** (1 / _ROOT)


def intensity_at(hole: Hole | Gas, probes: Sequence[Vector], at: Vector) -> Vector:
    """From the `encoded` values of all the probes."""
    upward = _steps_passed(ELEVATIONS, asin(abs(normalize(at).z)))
    inward = _steps_passed(_NEARNESS, ball_radius(hole) / length(at))
    rows = batched(probes, len(ELEVATIONS), strict=True)
    return _between([_between(row, upward) for row in rows], inward) ** _ROOT


def _steps_passed(places: Sequence[float], value: Scalar) -> list[Scalar]:
    return [
        clamp(value * (1 / (high - low)) + low / (low - high)) for low, high in pairwise(places)
    ]


def _between(values: Sequence[Vector], fractions: Sequence[Scalar]) -> Vector:
    steps = zip(values[1:], fractions, strict=True)
    return reduce(lambda so_far, step: mix(so_far, *step), steps, values[0])


def _row(probe: Scalar) -> Scalar:
    return floor((probe + 0.5) / len(ELEVATIONS))


def _nth(values: Sequence[float], index: Scalar) -> Scalar:
    later = enumerate(values[1:])
    return reduce(
        lambda one, new: mix(one, new[1], index > new[0] + 0.5), later, constant(values[0])
    )
