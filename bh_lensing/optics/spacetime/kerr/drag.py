"""Frame dragging and coordinate time along the radial motion round a spinning hole.

Both diverge at the horizon, and time at infinity too. In Kerr's ingoing coordinates neither does,
so what is left for Gauss's quadrature is smooth, and the change of coordinates is two logarithms.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....expr import Scalar, Value, Vector, constant, group
from ....expr.functions import dot, log, maximum, sqrt
from ..launch import RadialPotential
from .radius import Radial, phase_at, radial_motion

_POINTS = 6


@dataclass(frozen=True)
class Geodesic:
    radial: Radial
    spin: Scalar
    scale: Scalar  # of u and of Mino time
    lean: Scalar  # a^2 - a L_z
    carter: Scalar  # K
    half_gap: Scalar  # between the two horizons

    @staticmethod
    def of(spin: Scalar, momentum: Scalar, carter: Scalar, energy: Value = 1) -> "Geodesic":
        lean, c2, c3, c4 = RadialPotential.of(spin, momentum, carter, energy)
        square = abs(c2) + 4
        scale = sqrt(square)
        radial = radial_motion(c2 / square, c3 / (square * scale), c4 / square**2)
        return Geodesic(radial, spin, scale, lean, carter, half_gap_of(spin))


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
def totals(geodesic: Geodesic, until: Scalar, scaled_u: Scalar) -> Totals:
    """On the way in from infinity, until a Mino time and u there. Time has any origin."""
    spin, scale = geodesic.spin, geodesic.scale
    shift = geodesic.radial.offset + geodesic.lean / (2 * scale**2)
    plain, by_area = constant(0), constant(0)
    for places, weights in gauss_points():
        phase = phase_at(geodesic.radial, places * until)
        # 2 / (r^2 + lean + |r'|), scaled.
        share = constant(weights) / 2 / maximum(phase.y_squared + shift, 1e-9)
        plain += dot(share, (1, 1, 1))
        by_area += dot(share, 1 / phase.scaled_u**2)
    duration, plain = until / scale, plain * (geodesic.carter / scale**2)
    drag = (plain - 1) * duration
    time = (by_area * geodesic.carter + plain * spin**2 - geodesic.lean) * duration

    winding, tortoise = logarithms(geodesic.half_gap, scale / maximum(scaled_u, 1e-7), 1e-4, 1e-4)
    return Totals((drag + winding) * spin, time - tortoise)


def logarithms(
    half_gap: Scalar, radius: Scalar, winding_hold: Value, time_hold: Value
) -> tuple[Scalar, Scalar]:
    """The integrals of 1 / Delta out to infinity, and of (r^2 + a^2) / Delta up to the radius.

    Each logarithm is held at its own distance from the horizon.
    """
    outer = radius - (1 + half_gap)
    winding = log(1 + 2 * half_gap / maximum(outer, winding_hold)) / (2 * half_gap)
    return winding, radius + 2 * log(maximum(outer, time_hold)) + 2 * (half_gap - 1) * winding
