"""The camera as an observer: how its motion moves and shifts what it sees."""

from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    clamp,
    cross,
    dot,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    sqrt,
    vector,
)
from ..hole import Hole
from ..spacetime.launch import Metric
from ..spacetime.orbits import inner_horizon_radius
from ..spacetime.path import Sight

FALLING = ("FALL", "LAUNCHED")  # the observers that can cross the horizon
_TOP_SPEED = 0.995


class Shift(NamedTuple):
    """Observed frequency over that at infinity, split by cause so that each can be dialled down."""

    motion: Scalar
    gravity: Scalar


@group("Observer")
def observe(
    hole: Hole, origin: Vector, view: Vector, stepped: bool = False
) -> tuple[Sight, Scalar]:
    """A scene ray in the hole's frame, and the Doppler factor of the camera's motion.

    A fall is held where it ends. For a ray that is `stepped`, only the inner horizon ends it.
    """
    here, view = hole.frame.local_point(origin), hole.frame.local_direction(view)
    dial = hole.settings.aberration
    if hole.style.observer == "HOVER":
        return Sight(here, view, constant(0)), constant(1)
    if crosses_horizon(hole):
        end = inner_horizon_radius(hole.spin) if stepped else hole.spacetime.end_of_fall(hole.spin)
        here = normalize(here) * maximum(length(here), end)
        # No one hovers inside, so this factor is against infinity, and takes gravity in.
        if hole.style.observer == "FALL" or not hole.spacetime.has_gravity:
            return Sight(here, view, dial), hole.spacetime.falling_shift(here, view, hole.spin)
        velocity = _velocity_past_faller(hole, here)
        falling = hole.spacetime.falling_shift(here, _seen_at_rest(view, velocity), hole.spin)
        sight = Sight(here, _seen_at_rest(view, velocity * dial), dial)
        return sight, falling * _doppler(view, velocity)
    velocity = _velocity(hole, here)
    return Sight(here, _seen_at_rest(view, velocity * dial), constant(0)), _doppler(view, velocity)


def crosses_horizon(hole: Hole) -> bool:
    return hole.style.observer in FALLING


def total_shift(hole: Hole, doppler: Scalar, hovering_blueshift: Scalar) -> Shift:
    return Shift(doppler, constant(1) if crosses_horizon(hole) else hovering_blueshift)


def _velocity(hole: Hole, here: Vector) -> Vector:
    """Past the observer with no angular momentum."""
    settings, spacetime = hole.settings, hole.spacetime
    if hole.style.observer == "ORBIT":
        speed = spacetime.orbiting_speed(here, hole.spin)
        # On the axis only rounding would say which way is forwards, so the speed falls to 0 there.
        ahead = cross((0, 0, 1), here)
        return ahead * (clamp(speed, 0, _TOP_SPEED) / maximum(length(ahead), length(here) * 1e-3))
    keyed = vector(settings.velocity_x, settings.velocity_y, settings.velocity_z)
    return hole.frame.local_direction(normalize(keyed) * minimum(length(keyed), _TOP_SPEED))


def _velocity_past_faller(hole: Hole, here: Vector) -> Vector:
    """Of a launched camera. One with no such velocity reads a speed past light's, and hovers."""
    settings = hole.settings
    launched = vector(settings.velocity_x, settings.velocity_y, settings.velocity_z)
    hovering = normalize(here) * Metric.at(here, hole.spin).falling_speed
    velocity = mix(hole.frame.local_direction(launched), hovering, length(launched) > 1.5)
    return normalize(velocity) * minimum(length(velocity), _TOP_SPEED)


def _doppler(view: Vector, velocity: Vector) -> Scalar:
    return sqrt(1 - dot(velocity, velocity)) / (1 - dot(velocity, view))


def _seen_at_rest(view: Vector, velocity: Vector) -> Vector:
    contraction = sqrt(1 - dot(velocity, velocity))
    return normalize(view * contraction + velocity * (dot(view, velocity) / (1 + contraction) - 1))
