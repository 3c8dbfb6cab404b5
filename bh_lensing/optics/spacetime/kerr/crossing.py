"""The azimuth and the clock of a camera that falls through a spinning hole's horizon.

Boyer and Lindquist's diverge there. Its azimuth is read as Doran's (2000), which stays the same all
through a fall from rest far away, and nears theirs as r^-1.5. `spin` is the reversed one.
"""

import math

import numpy as np

from ....expr import Scalar, constant, group
from ....expr.functions import dot, mix, sqrt
from ..launch import tortoise
from .drag import Totals, half_gap_of, logarithms

_HOLD = 0.15  # of the half gap between the horizons. At no spin is a photon orbit so near
_GAUSS = np.polynomial.legendre.leggauss(6)


def hold_of(half_gap: Scalar, infall: Scalar) -> Scalar:
    """A camera that does not fall keeps Boyer and Lindquist's azimuth right up to the horizon."""
    return mix(1e-4, _HOLD * half_gap, infall)


def held_logarithms(half_gap: Scalar, radius: Scalar) -> tuple[Scalar, Scalar]:
    """Exact wherever gas can orbit. Further in, a path is told in Kerr's ingoing coordinates."""
    return logarithms(half_gap, radius, _HOLD * half_gap)


def cameras_logarithms(half_gap: Scalar, radius: Scalar, infall: Scalar) -> tuple[Scalar, Scalar]:
    return logarithms(half_gap, radius, hold_of(half_gap, infall))


@group("Crossing")
def cameras_lead(spin: Scalar, radius: Scalar, infall: Scalar) -> Totals:
    """The frame drag and the travel time with which its rays start.

    The time swaps the camera's tortoise coordinate for that in `head_start`, so that what is left
    of a delay is smooth through the horizon.
    """
    winding, own_tortoise = cameras_logarithms(half_gap_of(spin), radius, infall)
    frame_drag = (_ingoing_azimuth(spin, radius) - winding) * spin
    return Totals(frame_drag * infall, (own_tortoise - 2 * math.log(2) - tortoise(radius)) * infall)


def _ingoing_azimuth(spin: Scalar, radius: Scalar) -> Scalar:
    """Its gain in a fall, over the spin: the integral of 1 / (w + sqrt(2rw)), w = r^2 + a^2."""
    reach, total = radius**-0.5, constant(0)
    for places, weights in zip(*(one.reshape(2, 3) for one in _GAUSS), strict=True):
        x = tuple((places + 1) / 2) * reach
        ring = (x**2 * spin) ** 2 + 1
        total += dot(x / (ring + x * sqrt(ring * 2)), tuple(weights / 2))
    return 2 * total * reach
