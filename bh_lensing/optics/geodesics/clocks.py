"""How fast clocks run near a hole, and what that does to the light of the scene's objects."""

import math
from collections.abc import Sequence

from ...expr import Scalar, Vector, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import distance, dot, maximum, mix, smoothstep, sqrt
from ..hole import Frame, Hole
from ..spacetime.orbits import horizon_radius
from .observer import Shift

_SLOWEST = 1e-4  # of a lapse squared
_HOVERS = constant(-1)
_RIDING = (0.05, 0.15)  # fractions of the distance to the hole, within which things move with us


def lapse(hole: Hole, point: Vector) -> Scalar:
    """The rate of a clock that hovers at a point of the scene, with no angular momentum."""
    if not hole.spacetime.has_gravity:
        return constant(1)
    # It reads the keyed spin, so that what follows from it serves a hole with spin and without.
    return _lapse(hole.frame, hole.settings.spin, point)


@group("Lapse")
def _lapse(frame: Frame, spin: Scalar, point: Vector) -> Scalar:
    here = frame.local_point(point)
    squared, radius = dot(here, here), sqrt(dot(here, here))
    ring = squared + spin**2
    delta, leaning = ring - 2 * radius, spin**2 * (1 - here.z**2 / squared)
    spinning = delta * (ring - leaning) / (ring**2 - delta * leaning)
    spinning *= radius > horizon_radius(spin)
    still = 1 - 2 * frame.unit / distance(point, frame.centre)
    return sqrt(maximum(choose_per_frame(abs(spin) > 0, spinning, still), _SLOWEST))


def joint_lapse(holes: Sequence[Hole], point: Vector) -> Scalar:
    """Several holes' lapses multiply, as their blueshifts of the sky do."""
    if len(holes) == 1:
        return lapse(holes[0], point)
    lapses = (mix(1, lapse(hole, point), hole.frame.present) for hole in holes)
    return math.prod(lapses, start=constant(1))


@group("Object Shift")
def object_tint(
    holes: tuple[Hole, ...], viewer: Vector, point: Vector, shift: Shift, moving: Scalar = _HOVERS
) -> Vector:
    """`shift` is that of the sky along the same ray. `moving` is a launched object's own, out to
    infinity, and below 0 for one that hovers.
    """
    hole, there = holes[0], mix(joint_lapse(holes, point), moving, moving > -0.5)
    if hole.style.observer == "HOVER":
        ratio = there / joint_lapse(holes, viewer)
    else:
        apart = distance(point, viewer) / distance(viewer, hole.frame.centre)
        ratio = mix(1, there * shift.motion * shift.gravity, smoothstep(*_RIDING, apart))
    is_shifted = hole.settings.object_redshift > 0
    return choose_per_frame(is_shifted, tint_of_shift(hole, ratio), constant((1, 1, 1)))


def tint_of_shift(hole: Hole, ratio: Scalar) -> Vector:
    """Of an object's light, as far as the hole's dials let it be shifted."""
    shown = ratio**hole.settings.object_redshift
    return hole.style.palette.shifted_white(shown, shown**hole.settings.object_dimming)
