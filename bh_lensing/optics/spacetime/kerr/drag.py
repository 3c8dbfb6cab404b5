"""Frame dragging and coordinate time along the radial motion round a spinning hole.

Both diverge at the horizon, and time at infinity too. In Kerr's ingoing coordinates neither does,
so what is left for Gauss's quadrature is smooth, and the change of coordinates is two logarithms.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....expr import Scalar, Vector, constant, group, repeat
from ....expr.functions import dot, log, maximum, sqrt
from ....expr.rolling import at_index
from ..launch import TORTOISE_HOLD
from .chart import Chart
from .radius import Radial, phase_at

_POINTS = 6


class Ease(NamedTuple):
    """What divides the rates in place of Delta: E r^2 + lean + |r'|, in the chart's terms.

    Times (u / x + u curve)^2, it is `size` (y^2 + level + (linear + square / x) / x).
    """

    size: Scalar
    level: Scalar
    linear: Scalar
    square: Scalar  # 0 unless the chart's base lies inside the horizon

    @staticmethod
    def of(
        radial: Radial, chart: Chart, speed: Scalar, energy: Scalar, lean: Scalar, inside: Scalar
    ) -> "Ease":
        """`speed` is |u'| at the chart's base, and `lean` is scaled."""
        base, rise, curve = chart
        leaning, curving, size = lean * rise, energy * curve, speed * 2
        return Ease(
            size,
            (leaning * rise + curving * curve) / size + radial.offset,
            (leaning * base + curving) / speed,
            (lean * base**2 + energy - speed) / size * inside,
        )

    def at[N: (Scalar, Vector)](self, y_squared: N, per_x: N) -> N:
        """Without its `size`."""
        return maximum(y_squared + self.level + per_x * self.linear + per_x**2 * self.square, 1e-9)


@dataclass(frozen=True)
class RadialOrbit:
    radial: Radial  # of x
    chart: Chart
    ease: Ease
    spin: Scalar
    energy: Scalar
    scale: Scalar  # of u and of Mino time
    lean: Scalar  # a^2 E - a L_z
    carter: Scalar  # K
    half_gap: Scalar  # between the two horizons
    hold: Scalar  # of the `logarithms`

    @property
    def bound(self) -> Scalar:
        return self.chart.base / self.scale > 0

    def radius(self, x: Scalar) -> Scalar:
        base, rise, curve = self.chart
        return (x * curve + 1) / maximum(x * (rise / self.scale) + base / self.scale, 1e-13)


class Totals(NamedTuple):
    drag: Scalar
    time: Scalar


def half_gap_of(spin: Scalar) -> Scalar:
    return sqrt(maximum(1 - spin**2, 1e-6))


def gauss_points() -> Iterator[tuple[Vector, tuple[float, ...]]]:
    """Places from 0 to 1, three at a time, and weights that add up to 1."""
    places, weights = np.polynomial.legendre.leggauss(_POINTS)
    for three in np.split(np.arange(_POINTS), _POINTS // 3):
        yield constant(tuple((places[three] + 1) / 2)), tuple(weights[three] / 2)


@group("Drag and Time")
def totals(geodesic: RadialOrbit, until: Scalar, radius: Scalar) -> Totals:
    """From the chart's base, until a Mino time and the radius there. Time has any origin."""
    spin, scale, ease = geodesic.spin, geodesic.scale, geodesic.ease
    base, rise, curve = geodesic.chart
    # Drag and time share these sums, by powers of 1 / x, so neither keeps a vector on the stack.
    plain = once = twice = constant(0)
    if geodesic.radial.is_rolled:
        plain, once, twice = _rolled_sums(geodesic, until)
    else:
        for places, weights in gauss_points():
            y_squared, _, far = phase_at(geodesic.radial, places * until)
            fraction = weights / ease.at(y_squared, far)
            plain += dot(fraction, (1, 1, 1))
            once += dot(fraction, far)
            twice += dot(fraction * far, far)
    by_u = ((twice * (base / rise) + once * 2) * (base / rise) + plain) * (rise / scale) ** 2
    by_one = (plain * curve + once * 2) * curve + twice
    duration, carter = until / scale, geodesic.carter / ease.size
    drag = (by_u * carter - geodesic.energy) * duration
    time = ((by_u * spin**2 + by_one) * carter - geodesic.lean) * duration

    winding, tortoise = logarithms(geodesic.half_gap, radius, geodesic.hold)
    inwards = geodesic.bound * -2 + 1
    return Totals((winding * inwards + drag) * spin, time - tortoise * inwards)


def _rolled_sums(geodesic: RadialOrbit, until: Scalar) -> tuple[Scalar, ...]:
    places, weights = np.polynomial.legendre.leggauss(_POINTS)
    points = [(constant(a / 2), constant(b / 2)) for a, b in zip(places, weights, strict=True)]

    def add(index: Scalar, sums: tuple[Scalar, ...]) -> tuple[Scalar, ...]:
        place, weight = at_index(points, index)
        y_squared, _, far = phase_at(geodesic.radial, (place + 0.5) * until)
        fraction = weight / geodesic.ease.at(y_squared, far)
        return sums[0] + fraction, sums[1] + fraction * far, sums[2] + fraction * far * far

    nothing: tuple[Scalar, ...] = (constant(0),) * 3
    return repeat(_POINTS, nothing, add)


def logarithms(half_gap: Scalar, radius: Scalar, hold: Scalar) -> tuple[Scalar, Scalar]:
    """The integrals of 1 / Delta out to infinity, and of (r^2 + a^2) / Delta up to the radius.

    The first stands still within `hold` of the horizon, and the second as `launch.tortoise` does.
    """
    outer = radius - (1 + half_gap)
    winding = log(1 + 2 * half_gap / maximum(outer, hold)) / (2 * half_gap)
    return winding, radius + 2 * log(maximum(outer, TORTOISE_HOLD)) + 2 * (half_gap - 1) * winding


def horizon_logarithms(
    spin: Scalar, radius: Scalar, weight: Scalar | float = 1.0
) -> tuple[Scalar, Scalar]:
    """The parts of drag and time that grow without end at the horizon, as no polynomial can."""
    half_gap = half_gap_of(spin)
    winding = log(2 * half_gap / maximum(radius - (1 + half_gap), 1e-4) + 1)
    return winding * (weight * (spin / (-2 * half_gap))), winding * (weight * (1 / half_gap + 1))
