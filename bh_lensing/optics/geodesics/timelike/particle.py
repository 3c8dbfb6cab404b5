"""A free particle in Kerr's metric: its constants of motion, and its equations in Mino time.

With u = 1/r, u'^2 is a quartic in u (Carter 1968). The direction is a unit vector on a sphere, so
the poles are ordinary points. Time and azimuth are Kerr's ingoing ones, smooth at the horizon.
"""

from typing import NamedTuple

from ....expr import Real, Scalar, Vector, constant, group
from ....expr.functions import (
    clamp,
    cos,
    cross,
    dot,
    length,
    maximum,
    mix,
    normalize,
    polynomial,
    sign,
    sin,
    sqrt,
)
from ....expr.structure import unfolded
from ...spacetime.launch import Metric

TOP_SPEED = 0.999
_ROUNDING = 3e-6  # of the radial force, against gravity's


class ParticleState(NamedTuple):
    u: Scalar
    infall: Scalar  # du / d(Mino time)
    direction: Vector  # these two are yet to be turned about Z by the drag
    velocity: Vector
    drag: Scalar  # these two count from the start
    time: Scalar


class Particle(NamedTuple):
    """Per unit mass."""

    spin: Scalar
    energy: Scalar
    momentum: Scalar  # about Z
    total: Scalar  # L^2 + Q
    binding: Scalar  # a^2 (1 - E^2), which pulls the direction to the equator

    @property
    def carter(self) -> Scalar:
        """K = Q + (L - aE)^2."""
        return self.total + self.spin * self.energy * (self.spin * self.energy - 2 * self.momentum)

    @property
    def lean(self) -> Scalar:
        return self.spin * (self.spin * self.energy - self.momentum)

    def quartic(self, mass_squared: Real = 1.0) -> tuple[Scalar, Scalar, Scalar]:
        """u'^2 = E^2 - 1 + 2u + c2 u^2 + c3 u^3 + c4 u^4."""
        c2 = 2 * self.energy * self.lean - self.spin**2 * mass_squared - self.carter
        return c2, 2 * self.carter, self.lean**2 - self.spin**2 * self.carter

    def force(self, mass_squared: Real = 1.0) -> tuple[Scalar, ...]:
        """u'', as a polynomial in u."""
        c2, c3, c4 = self.quartic(mass_squared)
        return constant(mass_squared), c2, 1.5 * c3, 2 * c4

    def polar_time(self, height_squared: Scalar) -> Scalar:
        """The part of dt / d(Mino time) that does not depend on the radius."""
        return self.spin**2 * self.energy * height_squared - self.lean

    def is_circling(self, state: ParticleState) -> Scalar:
        """To within rounding, which would otherwise throw it off an unstable circle."""
        force = polynomial(self.force(), state.u)
        return abs(force) + abs(state.infall) / sqrt(state.u) < _ROUNDING * (
            1 + self.carter * state.u
        )


class Throw(NamedTuple):
    speed: Scalar  # over that of a circular orbit. Below 0 it is against the disk's turn
    heading: Scalar  # from sideways towards the hole
    tilt: Scalar  # of sideways, from the disk's turn towards +Z

    def sideways(self, point: Vector) -> Vector:
        outward = normalize(point)
        east = cross((0, 0, 1), outward)
        east = normalize(mix(east, (0, 1, 0), length(east) < 1e-6))
        ahead = east * cos(self.tilt) + cross(outward, east) * sin(self.tilt)
        return ahead * sign(self.speed + 1e-30)

    def velocity(self, spin: Scalar, point: Vector) -> Vector:
        """Past the observer with no angular momentum. It is held under light's speed."""
        ahead = self.sideways(point)
        speed = clamp(abs(self.speed) * circular_speed(spin, point, ahead), 0, TOP_SPEED)
        return (ahead * cos(self.heading) - normalize(point) * sin(self.heading)) * speed


@group("Circular Speed")
def circular_speed(spin: Scalar, point: Vector, ahead: Vector) -> Scalar:
    """The speed that keeps the radius, in a level direction. Over 1 where there is none.

    The radial force over the Lorentz factor squared is a quadratic in the speed.
    """
    metric = Metric.at(point, spin)
    trial = sqrt(metric.u) / 2

    def force(speed: Scalar) -> Scalar:
        particle, _ = _released(metric, ahead * speed, unfolded(1), 1 - speed**2)
        return polynomial(particle.force(1 - speed**2), metric.u)

    behind, still, onward = force(-trial), force(unfolded(0)), force(trial)
    slope, curve = (onward - behind) / 2, (onward + behind) / 2 - still
    return 2 * still * trial / maximum(sqrt(slope**2 - 4 * still * curve) - slope, 1e-6)


def released(spin: Scalar, point: Vector, velocity: Vector) -> tuple[Particle, ParticleState]:
    """From a point outside the horizon, with a velocity past the hovering observer."""
    lorentz = 1 / sqrt(1 - dot(velocity, velocity))
    return _released(Metric.at(point, spin), velocity * lorentz, lorentz, unfolded(1))


@group("Constants of Motion")
def _released(
    metric: Metric, proper: Vector, lorentz: Scalar, mass_squared: Scalar
) -> tuple[Particle, ParticleState]:
    spin, direction, depth = metric.spin, metric.direction, sqrt(metric.sigma * metric.delta)
    energy = lorentz * depth / metric.area + metric.dragged_energy(proper)
    velocity = metric.launch(proper, constant(0), constant(1)).velocity
    binding = spin**2 * (mass_squared - energy**2)
    total = dot(velocity, velocity) + binding * direction.z**2
    infall = -depth * dot(direction, proper)
    return (
        Particle(spin, energy, cross(direction, velocity).z, total, binding),
        ParticleState(metric.u, infall, direction, velocity, unfolded(0), unfolded(0)),
    )


def velocity_past_hoverer(particle: Particle, state: ParticleState) -> tuple[Vector, Scalar]:
    """And the rate of the particle's own clock, against coordinate time. Outside the horizon."""
    metric = Metric.at(state.direction / state.u, particle.spin)
    depth = sqrt(maximum(metric.sigma * metric.delta, 1e-9))
    proper = _proper_across(metric, state) - state.direction * (state.infall / depth)
    slowness = 1 / sqrt(1 + dot(proper, proper))
    return proper * slowness, slowness * depth / metric.area


def velocity_past_faller(particle: Particle, state: ParticleState) -> Vector:
    """Past the observer who has fallen from far away, on either side of the horizon.

    The radial boost between the two only scales `inward`, the Lorentz factor less the radial part.
    """
    metric = Metric.at(state.direction / state.u, particle.spin)
    dragging = 2 * particle.spin * state.u**3 / metric.area**2
    inward = particle.energy - dragging * particle.momentum + state.infall / metric.area
    inward /= 1 + metric.falling_speed
    across = _proper_across(metric, state)
    outward = (1 + dot(across, across)) / inward
    return (across * 2 + state.direction * (outward - inward)) / (outward + inward)


def _proper_across(metric: Metric, state: ParticleState) -> Vector:
    east = cross((0, 0, 1), state.direction)
    flattening = metric.bulge / ((metric.area + metric.sigma) * metric.area)
    across = state.velocity - east * (dot(east, state.velocity) * flattening)
    return across * (state.u / sqrt(metric.sigma))
