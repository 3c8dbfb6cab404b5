"""Skips the whole radial periods of a bound orbit, so that its hundredth costs what its first does.

After each, the radius is back where it was. The time and the drag have grown by a quadrature, and
the direction has run on along a great circle that precesses (Schmidt 2002; Drasco and Hughes 2004).
"""

import math
from typing import NamedTuple

from ....expr import Scalar, Vector, constant, group, repeat
from ....expr.functions import (
    acos,
    clamp,
    cos,
    cross,
    dot,
    floor,
    maximum,
    minimum,
    mix,
    normalize,
    polynomial,
    polynomial_slope,
    rotate_z,
    sin,
    sqrt,
    vector,
)
from ....expr.structure import pairwise, unfolded
from ...spacetime.orbits import horizon_radius
from .particle import Particle, ParticleState

_NODES = 24  # over half a period, three at a time
_ONES = (1.0, 1.0, 1.0)


class Apsides(NamedTuple):
    """u'^2 = scale (u - far) (near - u) (1 - third u) (1 - fourth u)."""

    far: Scalar
    near: Scalar
    scale: Scalar
    third: Scalar
    fourth: Scalar


@group("Skip Whole Orbits")
def skipped(particle: Particle, start: ParticleState, time: Scalar) -> ParticleState:
    """By the whole number of periods that is nearest to `time`. Other paths stay at their start."""
    is_bound, apsides = _apsides(particle, start)
    is_circling = particle.is_circling(start)
    # A circle repeats after any time at all. A short one leaves little to step.
    circle = Apsides(start.u, start.u, 1e3 * (particle.total + 1), unfolded(0), unfolded(0))
    is_eccentric = is_bound * (1 - is_circling)
    period = _period(particle, pairwise(lambda a, b: mix(a, b, is_eccentric), circle, apsides))

    plane = OrbitalPlane.of(particle, start)
    duration = period.z + particle.polar_time(plane.mean_height_squared) * period.x
    count = floor(time / duration + 0.5) * maximum(is_bound, is_circling)
    direction, velocity, excess = plane.after(count * period.x)
    elapsed = count * duration + particle.spin**2 * particle.energy * excess
    later = ParticleState(start.u, start.infall, direction, velocity, count * period.y, elapsed)
    return pairwise(lambda a, b: mix(a, b, count > 0), start, later)


def _apsides(particle: Particle, state: ParticleState) -> tuple[Scalar, Apsides]:
    """Whether it is bound. The two inner roots are divided out, since they stay apart where the
    apsides meet.
    """
    (c2, c3, c4), u = particle.quartic(), state.u
    c0 = state.infall**2 - u * polynomial((constant(2), c2, c3, c4), u)
    in_radius = (c4, c3, c2, constant(2), c0)

    def newton(_: Scalar, root: Scalar) -> Scalar:
        return clamp(root - polynomial(in_radius, root) / polynomial_slope(in_radius, root))

    fourth = repeat(5, unfolded(0), newton)
    d1 = 2 + fourth * c0
    d2 = c2 + fourth * d1
    d3 = maximum(c3 + fourth * d2, 0.1)
    # Viete's solution of the cubic that is left.
    middle = d2 / d3 / -3
    spread = sqrt(maximum(middle**2 - d1 / d3 / 3, 1e-9))
    cosine = (middle**3 - (middle * d1 + c0) / d3 / 2) / spread**3
    third = clamp(1 / (middle + 2 * spread * cos(acos(cosine) / 3)), 0, 100)

    b1 = d1 + third * c0
    scale = maximum(-d2 - third * b1, 0.1)
    near = (b1 + sqrt(b1**2 + 4 * scale * c0)) / (2 * scale)
    is_bound = (c0 < 0) * (cosine > -1) * (u < middle + spread) * (spread > 1e-4)
    is_bound *= near * horizon_radius(particle.spin) < 1
    return is_bound, Apsides(minimum(-c0 / (scale * near), near), near, scale, third, fourth)


def _period(particle: Particle, apsides: Apsides) -> Vector:
    """In Mino time; its drag; and its time less `Particle.polar_time`.

    The midpoint rule, in an anomaly between the true and the eccentric, converges geometrically.
    """
    squeeze = sqrt(apsides.far / apsides.near)

    def add(index: Scalar, total: Vector) -> Vector:
        sine = sin((constant((0.5, 1.5, 2.5)) + 3 * index) * (math.pi / 2 / _NODES)) ** 2
        whole = 1 - sine + sine * squeeze
        u = sine * squeeze / whole * (apsides.near - apsides.far) + apsides.far
        weight = 1 / (whole * sqrt((1 - u * apsides.third) * (1 - u * apsides.fourth)))
        flat = (u * particle.spin) ** 2
        rate = (u**2 * particle.lean + particle.energy) / (flat + 1 - 2 * u)
        drag, time = (rate - particle.energy) * particle.spin, rate * (flat + 1) / u**2
        return total + vector(dot(weight, _ONES), dot(weight, drag), dot(weight, time))

    total = repeat(_NODES // 3, unfolded((0, 0, 0)), add)
    return total * (sqrt(squeeze / apsides.scale) * (math.tau / _NODES))


class OrbitalPlane(NamedTuple):
    """The angle along it is a pendulum's, whose swing is under 2% on any bound orbit."""

    particle: Particle
    start: Vector
    ahead: Vector
    polar_rate: Scalar  # of the angle, were it over a pole

    @staticmethod
    def of(particle: Particle, state: ParticleState) -> "OrbitalPlane":
        half = (particle.total - particle.binding) / 2
        squared = half + sqrt(half**2 + particle.binding * particle.momentum**2)
        plane = OrbitalPlane(particle, state.direction, state.velocity, sqrt(maximum(squared, 0.1)))
        carried = plane._carried(state.direction)
        return plane._replace(ahead=normalize(state.velocity - carried))

    @property
    def mean_height_squared(self) -> Scalar:
        return self._highest_squared / 2 * (1 + self._swing / 4)

    def after(self, elapsed: Scalar) -> tuple[Vector, Vector, Scalar]:
        """The direction, its velocity, and the integral of the height squared less its mean."""
        usual = self._rate(self._highest_squared / 2)
        mean_rate = usual * (1 - 3 / 16 * self._swing**2)

        def along(angle: Scalar) -> tuple[Vector, Vector, Scalar]:
            direction = self.start * cos(angle) + self.ahead * sin(angle)
            ahead = self.ahead * cos(angle) - self.start * sin(angle)
            return direction, ahead, direction.z * ahead.z - self.start.z * self.ahead.z

        mean_angle = mean_rate * elapsed
        lead = along(mean_angle)[2] * self.particle.binding / (4 * usual**2)
        direction, ahead, wave = along(mean_angle + lead)
        velocity = ahead * self._rate(direction.z**2) + self._carried(direction)
        node = self._precession(mean_rate) * elapsed
        return rotate_z(direction, node), rotate_z(velocity, node), wave / (-2 * mean_rate)

    @property
    def _highest_squared(self) -> Scalar:
        return self.start.z**2 + self.ahead.z**2

    @property
    def _swing(self) -> Scalar:
        half = self._highest_squared / 2
        return self.particle.binding * half / self._rate(half) ** 2

    def _rate(self, height_squared: Scalar) -> Scalar:
        return sqrt(maximum(self.polar_rate**2 + self.particle.binding * (1 - height_squared), 0.1))

    def _precession(self, rate: Scalar) -> Scalar:
        cosine = self.particle.momentum / self.polar_rate
        return -cosine * self.particle.binding / (self.polar_rate + rate)

    def _carried(self, direction: Vector) -> Vector:
        return cross((0, 0, 1), direction) * self._precession(self._rate(direction.z**2))
