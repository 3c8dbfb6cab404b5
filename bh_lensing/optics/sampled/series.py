"""A stretch of a path as Chebyshev's series, for a march that takes too many steps to ask the path.

Cycles unrolls a march, and its time to compile one grows as the square of the nodes in it.
"""

import math
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import acos, clamp, computed_after, cos, dot, maximum, vector
from ..geodesics.cache.entry import horizon_logarithms
from .track import Span, Track

_ORDERS = ((0.0, 1.0, 2.0), (3.0, 4.0, 5.0), (6.0, 7.0, 8.0))
_DEGREE = 8


class Series(NamedTuple):
    middle: Scalar
    per_angle: Scalar
    spin: Scalar
    inverse_radius: tuple[Vector, ...]  # three terms in each
    twist: tuple[Vector, ...]  # less the part that grows without end at the horizon

    def at(self, angle: Scalar) -> tuple[Scalar, Scalar]:
        """The radius and the twist."""
        return _at(self, angle)


@group("Series of Path")
def series_of(track: Track, span: Span, spin: Scalar) -> Series:
    """It is exact at both ends, where the radius is greatest and so its error would be too."""
    middle, half = (span.near + span.far) / 2, (span.far - span.near) / 2

    def add(index: Scalar, sums: tuple[Vector, ...]) -> tuple[Vector, ...]:
        phase = index * (math.pi / _DEGREE)
        place = track.place(computed_after(middle + half * cos(phase), *sums))
        weight = ((abs(index - _DEGREE / 2) < _DEGREE / 2 - 0.5) + 1) / _DEGREE
        values = 1 / place.radius, place.twist - _winding(spin, place.radius)
        halved = (0.5, 1.0, 1.0), (1.0, 1.0, 1.0), (1.0, 1.0, 0.5)
        waves = [
            cos(phase * one) * ends * weight for one, ends in zip(_ORDERS, halved, strict=True)
        ]
        terms = (wave * value for value in values for wave in waves)
        return tuple(total + term for total, term in zip(sums, terms, strict=True))

    sums = repeat(_DEGREE + 1, tuple([vector(0, 0, 0)] * 6), add)
    return Series(middle, 1 / maximum(half, 1e-20), spin, sums[:3], sums[3:])


@group("Place in Series")
def _at(series: Series, angle: Scalar) -> tuple[Scalar, Scalar]:
    phase = acos(clamp((angle - series.middle) * series.per_angle, -1, 1))
    waves = [cos(phase * orders) for orders in _ORDERS]
    inverse, twist = (
        sum(map(dot, waves, terms), constant(0)) for terms in (series.inverse_radius, series.twist)
    )
    radius = 1 / maximum(inverse, 1e-7)
    return radius, twist + _winding(series.spin, radius)


def _winding(spin: Scalar, radius: Scalar) -> Scalar:
    return horizon_logarithms(spin, radius)[0]
