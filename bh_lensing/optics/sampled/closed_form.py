"""The back end for ordinary nodes: each hole's path is known in closed form, or from tables.

Several holes bend a ray one after another, in the order given.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import computed_after, cross, dot, length, mix, normalize, rotate_z, vector
from ...expr.structure import unfolded
from ..hole import Hole
from ..matter.gas import Photon, gas_of
from ..matter.turbulence import Clock
from ..ray import Ray, Traced
from ..spacetime.launch import head_start
from ..spacetime.observer import Shift, observe, total_shift
from ..spacetime.path import Path, Sight
from .chords import find_surface
from .gas import Sightline, disk_veil, draw_disk


class Leg(NamedTuple):
    """A ray's passage past one hole."""

    hole: Hole
    sight: Sight
    path: Path
    photon: Photon
    sky: Vector  # in the scene
    escapes: Scalar


def follow(hole: Hole, origin: Vector, view: Vector) -> Leg:
    """One hole's effect on a ray that is given in the scene's frame and units."""
    sight, doppler = observe(hole, origin, view)
    path = hole.spacetime.path(sight, hole.spin)
    photon = Photon(path.angular_momentum, total_shift(hole, doppler, path.blueshift))
    present = hole.frame.present
    sky = mix(view, hole.frame.scene_direction(path.sky), present)
    return Leg(hole, sight, path, photon, sky, mix(1, path.escapes, present))


def chain(holes: Sequence[Hole], origin: Vector, view: Vector) -> list[Leg]:
    legs = [follow(holes[0], origin, view)]
    for hole in holes[1:]:
        origin, leg = _next_leg(legs[-1], hole, origin)
        legs.append(leg)
    return legs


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
    surface, stop = None, first.path.end
    if ray.probe is not None:
        chords = first.hole.style.quality.chords
        surface, stop = find_surface(first.hole.frame, first.path, *ray.probe, chords)

    def sightline(leg: Leg, stop: Scalar) -> Sightline:
        lead = head_start(length(leg.sight.origin))
        photon = leg.photon._replace(shift=Shift(*map(unfolded, leg.photon.shift)))
        return Sightline(leg.path, photon, stop * leg.hole.frame.present, ray.jitter, lead)

    if len(holes) == 1:
        over = partial(draw_disk, gas_of(first.hole, clock), sightline(first, stop))
        return Traced(first.sky, first.escapes, first.photon.shift, surface, over)

    leg, origin, escapes = first, ray.origin, first.escapes
    veil = disk_veil(gas_of(first.hole, clock), sightline(first, stop))
    unblocked = constant(1) if surface is None else 1 - surface.found
    for hole in holes[1:]:
        # Two paths and their disks do not fit on Cycles' stack at once.
        sky = computed_after(leg.sky, veil.light, vector(veil.transmittance, escapes, 0))
        origin, leg = _next_leg(leg._replace(sky=sky), hole, origin)
        seen = sightline(leg, leg.path.end * escapes * unblocked)
        veil, escapes = veil.over(disk_veil(gas_of(leg.hole, clock), seen)), escapes * leg.escapes
    return Traced(leg.sky, escapes, first.photon.shift, surface, lambda sky: sky.behind(veil))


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
