"""The grid of light probes round a hole, and the light between them.

A probe holds an intensity: the irradiance on a card that faces the hole, times the square of its
distance. It is the mean over azimuth and time, and leaves out what the faces' lamps give.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate, batched, pairwise

from ...expr import Scalar, Vector, constant
from ...expr.functions import clamp, cos, dot, floor, maximum, minimum, mix, sin, vector
from ...expr.rolling import at_index
from ..hole import Hole

LEAST_BALL = 6.0  # its radius in M, unless the disk's inner edge is set further out
_ELEVATIONS = tuple(map(math.radians, (0.01, 2.5, 7, 17, 33, 56, 78, 89.9)))
_RAYS = (5000, 5000, 3500, 2500)  # from each probe of a row, from the furthest row inwards
PROBE_COUNT = len(_ELEVATIONS) * len(_RAYS)
_BLEND = 0.1, 0.45  # of a probe with its neighbours: for a sheet, and for clouds
_ROOT = 3  # beamed light varies steeply, so this root of it is what is interpolated


def ball_radius(hole: Hole) -> Scalar:
    least = maximum(hole.settings.surface_radius, LEAST_BALL) if hole.style.surface else LEAST_BALL
    return maximum(hole.settings.disk_inner, least)


def probe_place(hole: Hole, probe: Scalar) -> Vector:
    up = at_index([*map(constant, _ELEVATIONS)], probe - _row(probe) * len(_ELEVATIONS))
    return vector(cos(up), 0, sin(up)) * (
        ball_radius(hole) / at_index(_nearness(hole), _row(probe))
    )


def ray_count(probe: Scalar) -> Scalar:
    return at_index([*map(constant, _RAYS)], _row(probe))


def encoded(intensity: Vector) -> Vector:
    return maximum(intensity, 0) ** (1 / _ROOT)


def denoised(hole: Hole, probe: Scalar, read: Callable[[Scalar], Vector]) -> Vector:
    """Blended with the probes above and below it, which `read` gives by number.

    Clouds are dear to trace and far from even, but they leave the light no sharp peak to lose.
    """
    clouds = hole.settings.disk_clouds * (hole.style.disk == "VOLUME")
    first, own = _row(probe) * len(_ELEVATIONS), read(probe)
    last = first + len(_ELEVATIONS) - 1 - hole.style.jets  # the view down a jet stands apart
    below, above = (read(clamp(probe + step, first, last)) for step in (-1, 1))
    return mix(own, (below + above) / 2, mix(*_BLEND, clouds) * (probe < last + 0.5))


def intensity_at(
    hole: Hole, probes: Sequence[Vector], elevation: Scalar, distance: Scalar
) -> Vector:
    """From the `encoded` values of all the probes. Both sides of the disk are alike."""
    inward = _steps_passed(_nearness(hole), ball_radius(hole) / distance)
    return _between(_rows_at(probes, elevation), inward) ** _ROOT


def nested_intensities(
    probes: Sequence[Vector], elevations: Sequence[float]
) -> tuple[list[Vector], list[Vector]]:
    """Two series whose steps are lights that add up. None of their values is negative.

    The first is the light at about twice the disk's radius. The second is how much more there is
    near the hole, over a level that comes first.
    """
    rows = [_rows_at(probes, constant(elevation)) for elevation in elevations]
    far = list(accumulate((((one[0] + one[1]) / 2) ** _ROOT for one in rows), _towards))
    near, level = (mix(one[2], one[3], 0.4) ** _ROOT for one in rows), reduce(maximum, far)
    more = (own - given + level for own, given in zip(near, far, strict=True))
    return far, list(accumulate(more, _towards, initial=level))


def _towards(last: Vector, new: Vector) -> Vector:
    """No channel goes against the others, since a light has only one sign."""
    return mix(minimum(last, new), maximum(last, new), dot(new - last, (1, 1, 1)) > 0)


def _nearness(hole: Hole) -> list[Scalar]:
    """The ball's radius over each row's distance. Edge on, the light has a kink at the rim."""
    past_rim = clamp(0.85 * ball_radius(hole) / maximum(hole.settings.disk_outer, 1), 0.02, 0.4)
    return [past_rim * 0.12, past_rim, mix(past_rim, 0.75, 0.4), constant(0.75)]


def _rows_at(probes: Sequence[Vector], elevation: Scalar) -> list[Vector]:
    upward = _steps_passed([*map(constant, _ELEVATIONS)], elevation)
    return [_between(row, upward) for row in batched(probes, len(_ELEVATIONS), strict=True)]


def _steps_passed(places: Sequence[Scalar], value: Scalar) -> list[Scalar]:
    return [clamp((value - low) * (1 / (high - low))) for low, high in pairwise(places)]


def _between(values: Sequence[Vector], fractions: Sequence[Scalar]) -> Vector:
    steps = zip(values[1:], fractions, strict=True)
    return reduce(lambda so_far, step: mix(so_far, *step), steps, values[0])


def _row(probe: Scalar) -> Scalar:
    return floor((probe + 0.5) / len(_ELEVATIONS))
