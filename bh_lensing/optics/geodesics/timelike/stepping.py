"""One step of a particle in Mino time.

The radius follows its Taylor series, along which Gauss's rule sums the time and the drag. The
direction runs exactly along a great circle, between two kicks towards the equator.
"""

import math
from typing import overload

from ....expr import Scalar, Vector, constant, group
from ....expr.functions import (
    cos,
    dot,
    length,
    maximum,
    normalize,
    polynomial,
    polynomial_slope,
    sin,
    sqrt,
)
from .particle import Particle, ParticleState

_ORDER = 7
_STRIDE = 0.4  # radians of the radial motion, or the fraction by which the radius changes
_NODES = tuple(0.5 + side * math.sqrt(0.15) for side in (-1, 0, 1))
_WEIGHTS = (5 / 18, 8 / 18, 5 / 18)


def force_about(particle: Particle, u: Scalar) -> tuple[Scalar, ...]:
    """u'', as a polynomial in the change of u."""
    terms = particle.force()
    return polynomial(terms, u), polynomial_slope(terms, u), terms[2] + 3 * terms[3] * u, terms[3]


def longest_step(particle: Particle, state: ParticleState, force: tuple[Scalar, ...]) -> Scalar:
    radial = abs(force[1]) + abs(force[2] * state.infall) ** (2 / 3)
    relative = (state.infall / state.u) ** 2 + abs(force[0]) / state.u
    inclination = 1 - particle.momentum**2 / maximum(particle.total, 1e-9)
    return _STRIDE / sqrt(radial + relative + 8 * abs(particle.binding * inclination) + 1e-4)


@overload
def radial_rates(particle: Particle, u: Scalar, infall: Scalar) -> tuple[Scalar, Scalar]: ...
@overload
def radial_rates(particle: Particle, u: Vector, infall: Vector) -> tuple[Vector, Vector]: ...
def radial_rates[N: (Scalar, Vector)](particle: Particle, u: N, infall: N) -> tuple[N, N]:
    """Of the drag, and of the time less `Particle.polar_time`."""
    squared, spin = u**2, particle.spin
    rate = (squared * particle.carter + 1) / (squared * particle.lean + particle.energy + infall)
    return (rate - particle.energy) * spin, rate / squared + rate * spin**2


@group("Geodesic Step")
def stepped(
    particle: Particle, state: ParticleState, force: tuple[Scalar, ...], step: Scalar
) -> ParticleState:
    series, nodes = _radial_series(state, force), constant(_NODES) * step
    drag, time = radial_rates(particle, polynomial(series, nodes), polynomial_slope(series, nodes))
    direction, velocity = _turned(particle, state, step)
    polar = particle.polar_time((state.direction.z**2 + direction.z**2) / 2)
    return ParticleState(
        polynomial(series, step),
        polynomial_slope(series, step),
        direction,
        velocity,
        state.drag + dot(drag, _WEIGHTS) * step,
        state.time + (dot(time, _WEIGHTS) + polar) * step,
    )


def _radial_series(state: ParticleState, force: tuple[Scalar, ...]) -> list[Scalar]:
    zero = constant(0)
    change, square = [zero, state.infall, force[0] / 2], [zero]
    for k in range(1, _ORDER - 1):
        pairs = (change[j] * change[k - j] * (1 + (2 * j < k)) for j in range(1, k // 2 + 1))
        square.append(sum(pairs, zero))
        cube = sum((change[j] * square[k - j] for j in range(1, k)), zero)
        pull = force[1] * change[k] + force[2] * square[k] + force[3] * cube
        change.append(pull / ((k + 1) * (k + 2)))
    return [state.u, *change[1:]]


def _turned(particle: Particle, state: ParticleState, step: Scalar) -> tuple[Vector, Vector]:
    strength = particle.binding * step / 2

    def kick(direction: Vector) -> Vector:
        return (direction * direction.z - (0, 0, 1)) * (direction.z * strength)

    velocity = state.velocity + kick(state.direction)
    speed = length(velocity)
    cosine, sine = cos(speed * step), sin(speed * step)
    direction = normalize(state.direction * cosine + velocity * (sine / speed))
    velocity = velocity * cosine - state.direction * (sine * speed) + kick(direction)
    # Holding Carter's constant keeps the kicks' error from growing with the angle.
    return direction, normalize(velocity) * sqrt(particle.total - particle.binding * direction.z**2)
