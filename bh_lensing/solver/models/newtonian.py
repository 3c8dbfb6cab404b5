"""Constant speed, steered by the part of the pull 1/r^2 that lies across the ray.

That is a medium of refractive index e^u in flat space, so b = r e^u sin(alpha) is conserved. The
ray can circle at r = 1, where b = e. Rays are lost there, and not at r = 2.
"""

from dataclasses import dataclass

import numpy as np

from .base import Array
from .stepped import OrbitEquation

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)


@dataclass(frozen=True)
class Newtonian(OrbitEquation):
    identifier = "NEWTONIAN"
    label = "Newtonian"
    tooltip = "Constant speed, steered by Newton's pull, as in most shader toys: half the true bend"
    capture = 1.0

    def force(self, u: Array, slope: Array) -> Array:
        return slope * slope + u * (u - 1)

    def slope(self, u: Array, alpha: Array) -> Array:
        return u / np.tan(alpha)

    @property
    def critical_impact(self) -> float:
        return np.e

    def impact(self, u: Array, alpha: Array) -> Array:
        return np.sin(alpha) * np.exp(u) / u

    def critical_angle(self, u: Array) -> Array:
        return np.arcsin(u * np.exp(1 - u))

    def phase(self, b: Array, u: Array) -> Array:
        orbit = _Orbit(b)
        return orbit.phase(orbit.anomaly(u))

    def span(self, b: Array) -> Array:
        return _Orbit(b).phase(np.zeros_like(b)) * np.where(b > np.e, 2, 1)

    def inverse_radius(self, b: Array, phase: Array) -> Array:
        orbit = _Orbit(b)
        inward = orbit.phase(np.zeros_like(b))
        phase = inward - np.abs(inward - phase)
        anomaly = orbit.far * (1 - phase / inward)
        for _ in range(4):  # Newton's method, on a function that is nearly straight
            step = (orbit.phase(anomaly) - phase) / orbit.rate(anomaly)
            anomaly = np.clip(anomaly + step, 0, orbit.far)
        return orbit.deepest - orbit.rise(anomaly)


class _Orbit:
    """The inward leg, against an anomaly s that is 0 at its deepest point.

    The phase is the integral of b e^-u / cos(alpha) over u. In s that has no singularity at the
    periapsis and no peak near r = 1, so a few Gauss points give eight digits.
    """

    def __init__(self, b: Array) -> None:
        from scipy.special import lambertw

        self.b, self.escapes = b, b > np.e
        periapsis = -lambertw(-1 / np.maximum(b, np.e + 1e-12)).real
        self.deepest = np.where(self.escapes, periapsis, 1)
        # sin(alpha) at the deepest point, as a logarithm.
        self.aim = np.minimum(np.log(b) - 1, -1e-14) * ~self.escapes
        self.scale = np.where(self.escapes, 1 - periapsis, np.minimum(np.sqrt(-2 * self.aim), 1))
        self.far = self.anomaly(np.zeros_like(b))

    def rise(self, anomaly: Array) -> Array:
        """How far u is below its greatest."""
        return self.scale * np.where(self.escapes, 2 * np.sinh(anomaly / 2) ** 2, np.sinh(anomaly))

    def anomaly(self, u: Array) -> Array:
        rise = np.maximum(self.deepest - u, 0) / self.scale
        return np.where(self.escapes, 2 * np.arcsinh(np.sqrt(rise / 2)), np.arcsinh(rise))

    def rate(self, anomaly: Array) -> Array:
        """The phase gained as the anomaly falls."""
        anomaly = np.maximum(anomaly, 1e-7 * self.far)
        rise = self.rise(anomaly)
        growth = np.sqrt(rise**2 + self.scale * np.where(self.escapes, 2 * rise, self.scale))
        log_sine = self.aim + rise + np.log1p(-np.minimum(rise / self.deepest, 1 - 1e-16))
        return self.b * np.exp(rise - self.deepest) * growth / np.sqrt(-np.expm1(2 * log_sine))

    def phase(self, anomaly: Array) -> Array:
        half = (self.far - anomaly) / 2
        points = zip(_NODES, _WEIGHTS, strict=True)
        return half * sum(weight * self.rate(anomaly + half * (1 + x)) for x, weight in points)
