"""Rays that run from horizon to horizon, which a camera in the photon region sees.

A Möbius map of u turns such a bound ray's quartic into that of a ray from infinity, with the same
elliptic function. So it is followed as one, in the new variable x, from a base that is the horizon,
or the camera if that is deeper.
"""

from dataclasses import replace
from typing import NamedTuple

from ....expr import Scalar
from ....expr.functions import maximum
from .radius import Radial


class Chart(NamedTuple):
    """Scaled u is (base + rise x) / (1 + curve x). For a ray that is not bound it is x."""

    base: Scalar
    rise: Scalar
    curve: Scalar

    def x(self, scaled_u: Scalar) -> Scalar:
        return maximum((scaled_u - self.base) / (self.rise - self.curve * scaled_u), 1e-7)

    def radius(self, x: Scalar) -> Scalar:
        return (x * self.curve + 1) / maximum(x * self.rise + self.base, 1e-13)


def rebased(radial: Radial, base: Scalar, slope: Scalar) -> tuple[Chart, Radial]:
    """The chart in which x'^2 = 1 + c2 x^2 + c3 x^3 + c4 x^4 again. `slope` is u' at the base."""
    c2, c3, c4 = radial.c2, radial.c3, radial.c4
    pulled = base * c4
    curve = ((c3 * 0.75 + pulled) * base + c2 * 0.5) * base / -slope
    squared = curve**2
    second = ((c3 * 0.5 + pulled) * base - squared) * 6 + c2
    third = (pulled * 4 + c3) * slope
    lifted = (squared * 2 + second) * curve
    return Chart(base, base * curve + slope, curve), replace(
        radial,
        c2=second,
        c3=lifted * 2 + third,
        c4=(lifted + third + squared * curve) * curve + c4 * slope**2,
        offset=second / -12 + radial.root,
    )
