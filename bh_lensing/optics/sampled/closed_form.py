"""The back end for ordinary nodes, which can neither step until done nor branch."""

import math
from collections.abc import Sequence

from ...expr import Vector, constant, group
from ..geodesics.observer import Shift
from ..hole import Hole
from ..integrators.ray import Ray, Sky, Traced
from ..leaping.trace import can_leap, leapt_sky, trace_leaps
from ..media.turbulence import Clock
from .leg import follow, trace_leg
from .several import chain, trace_chain


def sky_direction(holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector:
    return sky_of(tuple(holes), origin, view).direction


@group("Sky Direction")
def sky_of(holes: tuple[Hole, ...], origin: Vector, view: Vector) -> Sky:
    if can_leap(holes):
        return leapt_sky(holes, origin, view)
    legs = chain(holes, origin, view)
    escapes = math.prod((leg.escapes for leg in legs), start=constant(1))
    return Sky(legs[-1].sky, escapes, legs[0].photon.shift)


def trace(holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None) -> Traced:
    if can_leap(holes):
        return trace_leaps(holes, clock, ray, shift)
    if len(holes) == 1:
        return trace_leg(holes[0], clock, ray, shift)
    first = follow(holes[0], ray.origin, ray.view)
    if shift is not None:
        first = first._replace(photon=first.photon._replace(shift=shift))
    return trace_chain(first, holes, clock, ray)
