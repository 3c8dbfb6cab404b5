"""The thin lens: two straight pieces, turned by 4/b where the first comes nearest to the hole."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .base import HORIZON, Array, LightModel

_SHARPEST = 1.5  # a captured ray that turned through a right angle would sweep backwards


@dataclass(frozen=True)
class BentRay(LightModel):
    identifier = "BENT_RAY"
    label = "Bent Ray"
    tooltip = "The thin lens: two straight pieces, turned by 4M/b at the closest approach"

    @property
    def critical_impact(self) -> float:
        return _grazing_impact()

    def impact(self, u: Array, alpha: Array) -> Array:
        return np.sin(alpha) / u

    def critical_angle(self, u: Array) -> Array:
        return np.arcsin(np.minimum(self.critical_impact * u, 1))

    def phase(self, b: Array, u: Array) -> Array:
        # A camera is always on the first piece, since its ray has not turned yet.
        return np.arcsin(np.minimum(b * u, 1))

    def span(self, b: Array) -> Array:
        falls = _turn(b) + np.arcsin(np.minimum(_miss(b) * HORIZON, 1))
        captured = np.where(b * HORIZON < 1, self.phase(b, np.array(HORIZON)), falls)
        return np.where(b > self.critical_impact, np.pi + _turn(b), captured)

    def inverse_radius(self, b: Array, phase: Array) -> Array:
        return np.where(phase < np.pi / 2, np.sin(phase) / b, np.sin(phase - _turn(b)) / _miss(b))

    def least_impact(self, b: Array) -> Array:
        return np.where(b > self.critical_impact, _miss(b), b)


def _turn(b: Array) -> Array:
    return np.minimum(4 / b, _SHARPEST)


def _miss(b: Array) -> Array:
    """How near the second piece comes to the centre."""
    return b * np.cos(_turn(b))


@cache
def _grazing_impact() -> float:
    from scipy.optimize import brentq

    return brentq(lambda b: _miss(b) * HORIZON - 1, 3, 5)
