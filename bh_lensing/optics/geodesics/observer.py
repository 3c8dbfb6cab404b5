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
    rotate_z,
    sqrt,
    vector,
)
from ..hole import Hole
from ..spacetime.kerr.crossing import cameras_lead
from ..spacetime.launch import Metric
from ..spacetime.orbits import horizon_radius, inner_horizon_radius
from ..spacetime.path import Sight
from .timelike.delay import LET_THROUGH

FALLING = ("FALL", "LAUNCHED")  # the observers that can cross the horizon
_TOP_SPEED = 0.995
_HELD_FALL = 0.85  # nearer the horizon, Wigner's turn would whip round


class Shift(NamedTuple):
    """Observed frequency over that at infinity, split by cause so that each can be dialled down."""

    motion: Scalar
    gravity: Scalar


@group("Observer")
def observe(
    hole: Hole, origin: Vector, view: Vector, stepped: bool = False, keeps_azimuth: bool = False
) -> tuple[Sight, Scalar]:
    """A scene ray in the hole's frame, and the Doppler factor of the camera's motion.

    A fall is held where it ends. For a ray that is `stepped`, only the inner horizon ends it.
    A solver that `keeps_azimuth` does not read a falling camera's as Doran's.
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
        return _launched(hole, here, view, keeps_azimuth)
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


def _launched(hole: Hole, here: Vector, view: Vector, keeps_azimuth: bool) -> tuple[Sight, Scalar]:
    """It moves past the observer who falls from far away, whose frame holds through the horizon.

    A camera with no launch reads a speed past light's, and hovers.
    """
    settings, spin, dial = hole.settings, hole.spin, hole.settings.aberration
    given = vector(settings.velocity_x, settings.velocity_y, settings.velocity_z)
    outward, falling = normalize(here), Metric.at(here, spin).falling_speed
    velocity = mix(hole.frame.local_direction(given), outward * falling, length(given) > 1.5)
    velocity = normalize(velocity) * minimum(length(velocity), _TOP_SPEED)
    view = _without_wigner_turn(view, outward * -minimum(falling, _HELD_FALL), velocity, dial)
    shift = hole.spacetime.falling_shift(here, _seen_at_rest(view, velocity), spin)
    shift *= _doppler(view, velocity)
    view = _seen_at_rest(view, velocity * dial)
    if hole.spacetime.spins and not keeps_azimuth:
        # A falling camera's azimuth is read as Doran's, and a launch gives Boyer and Lindquist's.
        radius = maximum(length(here), horizon_radius(spin) + LET_THROUGH)
        turn = -cameras_lead(-spin, radius, dial).drag
        here, view = rotate_z(here, turn), rotate_z(view, turn)
    return Sight(here, view, dial), shift


def _without_wigner_turn(view: Vector, first: Vector, second: Vector, dial: Scalar) -> Vector:
    """Two boosts are one boost and a turn. Undone, the camera points as an orbiting one would."""
    a, b = (one * (1 / (1 + sqrt(1 - dot(one, one)))) for one in (first, second))
    gibbs = cross(a, b) * (dial / (1 + dot(a, b)))
    return view + cross(gibbs, view + cross(gibbs, view)) * (2 / (1 + dot(gibbs, gibbs)))


def _doppler(view: Vector, velocity: Vector) -> Scalar:
    return sqrt(1 - dot(velocity, velocity)) / (1 - dot(velocity, view))


def _seen_at_rest(view: Vector, velocity: Vector) -> Vector:
    contraction = sqrt(1 - dot(velocity, velocity))
    return normalize(view * contraction + velocity * (dot(view, velocity) / (1 + contraction) - 1))
