"""What the cache keeps of a ray. All of it is smooth enough to blend between neighbours."""

import math
from typing import NamedTuple

import numpy as np

from ....expr import Scalar, Vector, constant, group
from ....expr.functions import (
    atan,
    clamp,
    cross,
    dot,
    length,
    log,
    maximum,
    minimum,
    mix,
    tan,
    vector,
)
from ...spacetime import Spacetime
from ...spacetime.kerr.drag import horizon_logarithms
from ...spacetime.path import Path, place_at
from .layout import Axes, CacheCoordinates, half_tangent_at, ray_at

TERMS = 10
WARP = 0.2  # per radian. The polynomials' variable is the tangent of this times the angle
_LONGEST = 11.0  # radians of a path that are kept: past the last crossing that is drawn
_RING_OFFSETS = (3e-3, 3e-4)  # in rows

_PLACES = -np.cos(np.linspace(0, math.pi, TERMS))
_TO_TERMS = np.linalg.inv(np.vander(_PLACES, increasing=True))


class Entry(NamedTuple):
    """`bend` and `course` must blend precisely, and so are told in the ray's `Axes`."""

    bend: Vector  # the sky, less the view
    first_slope: Vector
    second_slope: Vector
    course: Vector  # the circle's heading times `impact`, over a straight ray's; and `end` over it
    photon: Vector  # angular momentum, blueshift, and whether it escapes
    ring: Vector  # `Ring.edge`, `sweep` and `winding`
    terms: tuple[Vector, ...]  # of polynomials for 1/r, the frame drag and the time
    corners: tuple[Vector, ...] = ()  # of its chords, in the hole's frame


@group("Column of Cache")
def column_ring(
    spacetime: Spacetime, spin: Scalar, origin: Vector, edge: CacheCoordinates
) -> Vector:
    """`Entry.ring`, which is the same all along a column."""
    opening, ends, logs = half_tangent_at(origin, edge.row), [], []
    for step in _RING_OFFSETS:
        row = edge.row + step
        ends.append(spacetime.path(ray_at(origin, CacheCoordinates(edge.column, row))[0], spin).end)
        logs.append(log(log(half_tangent_at(origin, row) / opening)))
    winding = (ends[1] - ends[0]) / (logs[0] - logs[1])
    return vector(opening, ends[0] + winding * logs[0], winding)


@group("Entry of Cache")
def entry_at(
    spacetime: Spacetime,
    spin: Scalar,
    origin: Vector,
    coordinates: CacheCoordinates,
    edge: Scalar,
    ring: Vector,
) -> Entry:
    sight, axes = ray_at(origin, coordinates)
    path = spacetime.path(sight, spin)

    # Two more rays, at equal angles across and along the column, on this side of the edge.
    sine = dot(sight.view, axes.away)
    step = sine * clamp(abs(coordinates.row - edge) / 8, 1e-6, 4e-3)
    step = maximum(step, 1e-3 * (dot(sight.view, axes.outward) > 0))
    slopes = []
    for side in (axes.around, cross(axes.around, sight.view)):
        beside = sight._replace(view=sight.view + side * step)
        slopes.append((spacetime.path(beside, spin).sky - path.sky) * (1 / step))

    heading = _told(path.circle.across, axes) * (path.impact / (length(origin) * sine))
    # The horizon itself is left out, where rounding alone decides the logarithms.
    end = minimum(path.end * (0.998 + 0.002 * path.escapes), _LONGEST)
    return Entry(
        bend=_told(path.sky - sight.view, axes) * path.escapes,
        first_slope=slopes[0] * path.escapes,
        second_slope=slopes[1] * path.escapes,
        course=vector(heading.x, heading.y, end / length(heading)),
        photon=vector(path.angular_momentum, path.blueshift, path.escapes),
        ring=ring,
        terms=_terms(path, spin, length(origin), end),
    )


def _told(direction: Vector, axes: Axes) -> Vector:
    return vector(*(dot(direction, axis) for axis in axes))


@group("Fit Path")
def _terms(path: Path, spin: Scalar, start: Scalar, end: Scalar) -> tuple[Vector, ...]:
    """Through Chebyshev's points. The time is divided by the radius, with which it grows."""
    reach, values = tan(end * (WARP / 2)), []
    for place in _PLACES:
        radius, frame_drag, time = place_at(path, maximum(atan(reach * place) / WARP + end / 2, 0))
        winding, waiting = horizon_logarithms(spin, radius, 1 - path.escapes)
        values.append(vector(1 / radius, frame_drag - winding, (time - waiting - start) / radius))
    # At infinity the limits are known, and the formulae are all rounding.
    values[-1] = mix(values[-1], vector(0, values[-1].y, 1), path.escapes * (path.end < _LONGEST))
    return tuple(
        sum(
            (value * weight for value, weight in zip(values, row, strict=True)), constant((0, 0, 0))
        )
        for row in _TO_TERMS
    )
