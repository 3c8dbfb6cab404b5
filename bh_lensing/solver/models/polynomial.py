"""A least-squares polynomial from view angle to exit angle, fitted at one camera distance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import Chebyshev

from .base import Array, LightModel
from .schwarzschild import Schwarzschild

FIT_ANGLES = np.linspace(0, np.radians(80), 100)


@dataclass(frozen=True)
class Polynomial(LightModel):
    """It knows only the view angle, so the picture is the same from every distance."""

    identifier = "POLYNOMIAL"
    label = "Polynomial"
    tooltip = "A curve fitted at one distance, as in black-hole.js. For the sky and footage only"
    options = ("polynomial_degree", "polynomial_distance")
    has_paths = False

    polynomial_degree: int = 2
    polynomial_distance: float = 20.0
    coordinate_angle: bool = False

    def critical_angle(self, u: Array) -> Array:
        return self._exact.critical_angle(np.full_like(u, 1 / self.polynomial_distance))

    def sweep(self, u: Array, alpha: Array) -> Array:
        # A polynomial runs wild beyond its data, so from there the bend fades to nothing behind.
        last = FIT_ANGLES[-1]
        fade = np.minimum((np.pi - alpha) / (np.pi - last), 1)
        return np.pi - alpha + self._bend(np.minimum(alpha, last)) * fade + np.zeros_like(u)

    # Nothing draws along these orbits. The exact ones fill their tables.

    @property
    def critical_impact(self) -> float:
        return self._exact.critical_impact

    def impact(self, u: Array, alpha: Array) -> Array:
        return self._exact.impact(u, alpha)

    def phase(self, b: Array, u: Array) -> Array:
        return self._exact.phase(b, u)

    def span(self, b: Array) -> Array:
        return self._exact.span(b)

    def inverse_radius(self, b: Array, phase: Array) -> Array:
        return self._exact.inverse_radius(b, phase)

    @property
    def _exact(self) -> Schwarzschild:
        return Schwarzschild(self.coordinate_angle)

    @cached_property
    def _bend(self) -> Chebyshev:
        """The view angle less the exit angle. This basis keeps high degrees well conditioned."""
        u = np.array(1 / self.polynomial_distance)
        alpha = FIT_ANGLES[self.critical_angle(u) < FIT_ANGLES]
        bend = self._exact.sweep(u, alpha) + alpha - np.pi
        return Chebyshev.fit(alpha, bend, self.polynomial_degree)
