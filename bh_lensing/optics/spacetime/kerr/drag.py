"""Frame dragging and coordinate time along the radial motion round a spinning hole.

Both diverge at the horizon, and time at infinity too. In Kerr's ingoing coordinates neither does,
so what is left for Gauss's quadrature is smooth, and the change of coordinates is two logarithms.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....expr import Scalar, constant, group
from ....expr.functions import dot, log, maximum
from .radius import Radial, phase_at

_POINTS = 6


@dataclass(frozen=True)
class Geodesic:
    radial: Radial
    spin: Scalar
    scale: Scalar  # of u and of Mino time
    lean: Scalar  # a^2 - a L_z
    carter: Scalar  # K
    half_gap: Scalar  # between the two horizons


class Totals(NamedTuple):
    drag: Scalar
    time: Scalar


@group("Drag and Time")
def totals(geodesic: Geodesic, until: Scalar, scaled_u: Scalar, points: int = _POINTS) -> Totals:
    """On the way in from infinity, until a Mino time and u there. Time has any origin."""
    spin, scale, half_gap = geodesic.spin, geodesic.scale, geodesic.half_gap
    shift = geodesic.radial.offset + geodesic.lean / (2 * scale**2)
    places, weights = np.polynomial.legendre.leggauss(points)
    plain, by_area = constant(0), constant(0)
    for three in np.split(np.arange(points), points // 3):
        phase = phase_at(geodesic.radial, constant(tuple((places[three] + 1) / 2)) * until)
        # 2 / (r^2 + lean + |r'|), scaled.
        share = tuple(weights[three] / 4) / maximum(phase.y_squared + shift, 1e-9)
        plain += dot(share, (1, 1, 1))
        by_area += dot(share, 1 / phase.scaled_u**2)
    duration, plain = until / scale, plain * (geodesic.carter / scale**2)
    drag = (plain - 1) * duration
    time = (by_area * geodesic.carter + plain * spin**2 - geodesic.lean) * duration

    radius = scale / maximum(scaled_u, 1e-7)
    outer = maximum(radius - (1 + half_gap), 1e-4)
    winding = log(1 + 2 * half_gap / outer) / (2 * half_gap)
    tortoise = radius + 2 * log(outer) + 2 * (half_gap - 1) * winding
    return Totals((drag + winding) * spin, time - tortoise)
