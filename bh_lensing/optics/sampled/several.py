"""Several holes that `leaping` cannot draw. They bend a ray one after another, as given."""

from collections.abc import Sequence
from dataclasses import replace

from ...expr import Vector, constant, group
from ...expr.functions import (
    computed_after,
    cross,
    dot,
    length,
    mix,
    normalize,
    rotate_z,
    vector,
)
from ..hole import Hole
from ..integrators.ray import Ray, Traced
from ..media.gas import gas_of
from ..media.turbulence import Clock
from .gas import disk_veil
from .leg import Leg, find_surface, follow, sightline_of, stopped


def chain(holes: Sequence[Hole], origin: Vector, view: Vector) -> list[Leg]:
    legs = [follow(holes[0], origin, view)]
    for hole in holes[1:]:
        origin, leg = _next_leg(legs[-1], hole, origin)
        legs.append(leg)
    return legs


def trace_chain(first: Leg, holes: Sequence[Hole], clock: Clock, ray: Ray) -> Traced:
    """Objects are lensed by the first hole alone."""
    seen, surface, unblocked = sightline_of(first, ray), None, constant(1)
    if ray.probe is not None:
        surface, stop = find_surface(first.hole, seen.track, ray.probe)
        seen = stopped(seen, surface, stop)
        unblocked = 1 - surface.found
    leg, origin, escapes = first, ray.origin, first.escapes
    veil = disk_veil(gas_of(first.hole, clock), seen)
    for hole in holes[1:]:
        # Two paths and their disks do not fit on Cycles' stack at once.
        sky = computed_after(leg.sky, veil.light, vector(veil.transmittance, escapes, 0))
        origin, leg = _next_leg(leg._replace(sky=sky), hole, origin)
        seen = sightline_of(leg, ray)
        seen = replace(seen, stop=seen.stop * escapes * unblocked)
        veil, escapes = veil.over(disk_veil(gas_of(leg.hole, clock), seen)), escapes * leg.escapes
    return Traced(
        leg.sky, escapes, first.photon.shift, surface, lambda sky: sky.behind(veil), lambda: veil
    )


@group("Next Hole")
def _next_leg(last: Leg, hole: Hole, origin: Vector) -> tuple[Vector, Leg]:
    origin = mix(origin, _virtual_origin(last), last.hole.frame.present)
    hovering = hole.restyled(observer="HOVER")
    return origin, follow(hovering, origin, computed_after(last.sky, origin))


def _virtual_origin(leg: Leg) -> Vector:
    """Where the camera would be, had the ray that leaves this hole been straight all along."""
    sight, path = leg.sight, leg.path
    normal = rotate_z(cross(path.circle.start, path.circle.across), path.twist(path.end))
    miss = normalize(cross(path.sky, normal)) * length(cross(sight.origin, sight.view))
    return leg.hole.frame.scene_point(miss + path.sky * dot(sight.origin, sight.view))
