"""Gas on circular orbits, counter-clockwise about +Z (Bardeen, Press and Teukolsky 1972)."""

import math
from dataclasses import dataclass

from ...expr import Scalar, Vector, group
from ...expr.functions import acos, cos, log, maximum, mix, sqrt, vector
from ...expr.structure import unfolded


def horizon_radius(spin: Scalar) -> Scalar:
    return 1 + sqrt(1 - spin**2)


def inner_horizon_radius(spin: Scalar) -> Scalar:
    return 1 - sqrt(1 - spin**2)


def innermost_stable_orbit(spin: Scalar) -> Scalar:
    plus, minus = (1 + spin) ** (1 / 3), (1 - spin) ** (1 / 3)
    z1 = 1 + plus * minus * (plus + minus)
    z2 = sqrt(3 * spin**2 + z1**2)
    # 3 - z1 would cancel at low spin. It equals (plus + minus) (plus - minus)^2.
    return 3 + z2 - (plus - minus) * sqrt((plus + minus) * (3 + z1 + 2 * z2))


def photon_orbit(spin: Scalar) -> Scalar:
    """Inside it, nothing can orbit."""
    return 2 + 2 * cos(2 / 3 * acos(-spin))


def orbital_rate(spin: Scalar, radius: Scalar) -> Scalar:
    return 1 / (radius * sqrt(radius) + spin)


def _binding(spin: Scalar, radius: Scalar) -> Scalar:
    """r^(3/2) - 3 r^(1/2) + 2a, which is 0 on the photon orbit."""
    return sqrt(radius) * (radius - 3) + 2 * spin


@group("Emitted Shift")
def emitted_shift(spin: Scalar, radius: Scalar, angular_momentum: Scalar) -> tuple[Scalar, Scalar]:
    """Two factors of frequency at infinity over emitted frequency: Doppler's, and the clock's."""
    rate = orbital_rate(spin, radius)
    clock = sqrt(maximum(_binding(spin, radius) * rate * (1 - spin * rate), 1e-7))
    # The floor is reached only by haze off the plane, which moves as the gas beneath it does. The
    # sign is that of the photon's energy, which the camera's own shift leaves out too.
    return 1 / maximum(abs(rate * -angular_momentum + 1), 0.02), clock


@dataclass(frozen=True)
class PageThorne:
    """The flux from a thin disk (Page and Thorne 1974, eq. 15n), in x = sqrt(r)."""

    spin: Scalar
    roots: Vector
    weights: Vector
    offset: Scalar

    @staticmethod
    def of(spin: Scalar) -> "PageThorne":
        third = acos(spin) / 3
        roots = 2 * cos(vector(third - math.pi / 3, third + math.pi / 3, third + math.pi))
        # 3 (x_i - a)^2 / (x_i prod(x_i - x_j)), with a = x_i (3 - x_i^2) / 2: no 0/0 at no spin.
        weights = roots * (roots**2 - 1) / 4
        edge = innermost_stable_orbit(spin)
        offset = PageThorne(spin, roots, weights, unfolded(0))._torque(edge, unfolded(1))
        return PageThorne(spin, roots, weights, offset)

    def flux(self, radius: Scalar, unit: Scalar | float = 1.0) -> Scalar:
        """From one face, for a unit rate of accretion. Only outside the innermost stable orbit."""
        area = radius**2 * _binding(self.spin, radius)
        return self._torque(radius, unfolded(3 / (8 * math.pi) / unit)) / area

    @group("Torque")
    def _torque(self, radius: Scalar, scale: Scalar) -> Scalar:
        x, roots, weights = sqrt(radius), self.roots, self.weights * -scale
        still = x * scale + self.offset * -scale
        still = still + weights.x * log(x - roots.x) + weights.z * log(x - roots.z)
        spun = still + weights.y * log(x - roots.y) + (-0.75 * self.spin * scale) * log(radius)
        return mix(still, spun, abs(self.spin) > 0)


def hottest_radius(innermost_stable: Scalar) -> Scalar:
    """A fit. The flux there is within 1% of its peak at every spin."""
    return 1.66 * innermost_stable - 0.43


@dataclass(frozen=True)
class CircularOrbits:
    """What the gas asks of a spacetime."""

    spin: Scalar

    @property
    def photon(self) -> Scalar:
        return photon_orbit(self.spin)

    @property
    def innermost_stable(self) -> Scalar:
        return innermost_stable_orbit(self.spin)

    @property
    def profile(self) -> PageThorne:
        return PageThorne.of(self.spin)

    def rate(self, radius: Scalar) -> Scalar:
        return orbital_rate(self.spin, radius)

    def emitted_shift(self, radius: Scalar, angular_momentum: Scalar) -> tuple[Scalar, Scalar]:
        return emitted_shift(self.spin, radius, angular_momentum)
