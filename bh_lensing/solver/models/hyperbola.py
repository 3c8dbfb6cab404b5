"""A hyperbola with the hole at its focus, whose asymptotes differ by 4/b.

With a semi-axis a, the orbit is u = sin(phase) / b + a (1 - cos(phase)) / b^2, and it bends by
2 atan(a / b).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .base import HORIZON, Array, LightModel


@dataclass(frozen=True)
class Hyperbola(LightModel):
    identifier = "HYPERBOLA"
    label = "Hyperbola"
    tooltip = "The thin lens's bend of 4M/b, along a smooth hyperbola"

    @property
    def critical_impact(self) -> float:
        return _grazing_impact()

    def impact(self, u: Array, alpha: Array) -> Array:
        b = straight = np.sin(alpha) / u
        for _ in range(12):  # the axis hardly depends on b, so each pass gains a digit
            b = straight * _speed(b, u)
        return b

    def critical_angle(self, u: Array) -> Array:
        b = np.array(self.critical_impact)
        return np.arcsin(b * u / _speed(b, u))

    def phase(self, b: Array, u: Array) -> Array:
        # The orbit's equation is a quadratic in tan(phase / 2).
        u = np.minimum(u, 1 / _periapsis(b))
        radial = np.sqrt(np.maximum(_speed(b, u) ** 2 - (b * u) ** 2, 0))
        return 2 * np.arctan(b * u / (1 + radial))

    def span(self, b: Array) -> Array:
        whole = np.pi + 2 * np.arctan(_axis(b) / b)
        return np.where(b > self.critical_impact, whole, self.phase(b, np.array(HORIZON)))

    def inverse_radius(self, b: Array, phase: Array) -> Array:
        return np.sin(phase) / b + 2 * _axis(b) * (np.sin(phase / 2) / b) ** 2

    def least_impact(self, b: Array) -> Array:
        return np.where(b > self.critical_impact, _periapsis(b), b / _speed(b, np.array(HORIZON)))


def _axis(b: Array) -> Array:
    """Captured rays keep the grazing ray's, since 4/b grows without bound."""
    b = np.maximum(b, _grazing_impact())
    return b * np.tan(2 / b)


def _speed(b: Array, u: Array) -> Array:
    """b over r sin(alpha), as for a comet."""
    return np.sqrt(1 + 2 * _axis(b) * u)


def _periapsis(b: Array) -> Array:
    return b**2 / (_axis(b) + np.hypot(_axis(b), b))


@cache
def _grazing_impact() -> float:
    from scipy.optimize import brentq

    return brentq(lambda b: b * np.tan(np.pi / 4 - 1 / b) * HORIZON - 1, 3, 5)
