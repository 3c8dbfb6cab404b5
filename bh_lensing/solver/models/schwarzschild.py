"""The exact paths of u'' = 3u^2 - u, by elliptic integrals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .base import HORIZON, Array
from .stepped import OrbitEquation

CRITICAL_IMPACT = 27**0.5
_PHOTON_SPHERE = 1 / 3


@dataclass(frozen=True)
class Schwarzschild(OrbitEquation):
    identifier = "SCHWARZSCHILD"
    label = "Schwarzschild"
    tooltip = "Exact paths round a hole with no spin"
    capture = HORIZON

    # Start rays with u' = u / tan(alpha), as many write-ups do. No camera measures that angle.
    coordinate_angle: bool = False

    def force(self, u: Array, slope: Array) -> Array:
        return u * (3 * u - 1)

    def slope(self, u: Array, alpha: Array) -> Array:
        return u / np.tan(alpha) * (1 if self.coordinate_angle else np.sqrt(1 - 2 * u))

    @property
    def critical_impact(self) -> float:
        return CRITICAL_IMPACT

    def impact(self, u: Array, alpha: Array) -> Array:
        across = np.sin(alpha) ** 2 if self.coordinate_angle else 1
        return np.sin(alpha) / (u * np.sqrt(1 - 2 * u * across))

    def critical_angle(self, u: Array) -> Array:
        # On the critical orbit, b u' = (1 - 3u) sqrt(1 + 6u).
        across = CRITICAL_IMPACT * u * (1 if self.coordinate_angle else np.sqrt(1 - 2 * u))
        return np.arctan2(across, (1 - 3 * u) * np.sqrt(1 + 6 * u))

    def critical_opening(self, u: Array) -> Array:
        if self.coordinate_angle:
            return super().critical_opening(u)
        # (1 - b u') / (b u) on the critical orbit.
        root = np.sqrt(1 + 6 * u)
        return CRITICAL_IMPACT * u * 2 * (root + 2) / (3 * (1 + root) ** 2)

    def phase(self, b: Array, u: Array) -> Array:
        from scipy.special import elliprf

        roots = _roots(b)
        u = np.where(b > CRITICAL_IMPACT, np.minimum(u, roots[1].real), u)
        # DLMF 19.29.4, which holds for a complex pair of roots too.
        x, y, z = (np.sqrt(1 - u / root) for root in roots)
        integral = elliprf((x * y + z) ** 2, (x * z + y) ** 2, (y * z + x) ** 2)
        return 2 * b * u * integral.real

    def span(self, b: Array) -> Array:
        return self.phase(b, np.array(HORIZON)) * np.where(b > CRITICAL_IMPACT, 2, 1)

    def inverse_radius(self, b: Array, phase: Array) -> Array:
        from scipy.special import ellipj, ellipkinc

        roots = _roots(b)
        low, middle = roots[0].real, roots[1].real
        escapes = b > CRITICAL_IMPACT
        # Three real roots give sn^2, and one gives (1 - cn) / (1 + cn) (Darwin 1959).
        gap = np.abs(roots[2] - low)
        parameter = np.where(escapes, (middle - low) / gap, 0.5 + (middle - low) / (2 * gap))
        rate = np.sqrt(np.where(escapes, gap / 2, 2 * gap))
        start = np.where(
            escapes,
            np.arcsin(np.sqrt(np.minimum(-low / (middle - low), 1))),
            2 * np.arctan(np.sqrt(-low / gap)),
        )
        sn, cn, _, _ = ellipj(ellipkinc(start, parameter) + rate * phase, parameter)
        return low + np.where(escapes, (middle - low) * sn**2, gap * (1 - cn) / (1 + cn + 1e-300))

    def sweep_at_opening(self, u: Array, opening: Array) -> Array:
        if self.coordinate_angle:
            return super().sweep_at_opening(u, opening)
        b = 2 * opening / (u * (opening**2 + 1 - 2 * u))
        phase = self.phase(b, u)
        inwards = (opening**2 < 1 - 2 * u) & (u < _PHOTON_SPHERE)
        sweep = np.array(phase)
        sweep[inwards] = self.span(b[inwards]) - phase[inwards]
        return sweep


def _roots(b: Array) -> tuple[NDArray[np.complex128], ...]:
    """Of 2u^3 - u^2 + 1/b^2: the negative one, then the periapsis if there is one."""
    angle = 2 / 3 * np.arcsin(CRITICAL_IMPACT / np.asarray(b) + 0j)
    # (1 + 2 cos(angle + 2 pi k / 3)) / 6, written so that nothing cancels at large b.
    even, odd = np.sin(angle / 2) ** 2 / 3, np.sin(angle) / (2 * 3**0.5)
    first, second, third = even - odd, even + odd, 0.5 - 2 * even
    return first.real + 0j, second, third
