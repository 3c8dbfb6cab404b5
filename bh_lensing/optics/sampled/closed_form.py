"""The back end for ordinary nodes, which can neither step until done nor branch."""

from collections.abc import Sequence

from ...expr import Vector, group
from ..hole import Hole
from ..matter.turbulence import Clock
from ..ray import Ray, Traced
from ..spacetime.observer import Shift
from .leg import follow, trace_leg
from .several import chain, trace_chain


def sky_direction(holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector:
    return _sky_direction(tuple(holes), origin, view)


@group("Sky Direction")
def _sky_direction(holes: tuple[Hole, ...], origin: Vector, view: Vector) -> Vector:
    return chain(holes, origin, view)[-1].sky


def trace(holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None) -> Traced:
    """Objects are lensed by the first hole alone. `shift` replaces that at the ray's origin."""
    first = follow(holes[0], ray.origin, ray.view)
    if shift is not None:
        first = first._replace(photon=first.photon._replace(shift=shift))
    return (
        trace_leg(first, clock, ray) if len(holes) == 1 else trace_chain(first, holes, clock, ray)
    )
