"""The back end for ordinary nodes: each hole's path is known in closed form, or from tables.

Several holes bend a ray one after another, in the order given.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..expr import Light, Scalar, Vector, constant
from ..expr.functions import cross, dot, length, mix, normalize, rotate_z
from .backdrop import Backdrop, Veil
from .chords import find_surface
from .disk import Stretch, disk_veil, draw_disk, head_start
from .gas import Photon, gas_of
from .hole import Hole
from .kerr import kerr_path
from .observer import Shift, observe, total_shift
from .path import Path, Sight
from .ray import Ray, Traced
from .spherical import spherical_path
from .turbulence import Clock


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
    path: Path = kerr_path(sight, hole.settings.spin) if hole.style.spins else spherical_path(sight)
    photon = Photon(path.angular_momentum, total_shift(hole, doppler, path.blueshift))
    present = hole.frame.present
    sky = mix(view, hole.frame.scene_direction(path.sky), present)
    return Leg(hole, sight, path, photon, sky, mix(1, path.escapes, present))


def chain(holes: Sequence[Hole], origin: Vector, view: Vector) -> list[Leg]:
    legs = [follow(holes[0], origin, view)]
    for hole in holes[1:]:
        origin = mix(origin, _virtual_origin(legs[-1]), legs[-1].hole.frame.present)
        hovering = replace(hole, style=replace(hole.style, observer="HOVER"))
        legs.append(follow(hovering, origin, legs[-1].sky))
    return legs


def sky_direction(holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector:
    return chain(holes, origin, view)[-1].sky


def trace(holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None) -> Traced:
    """Objects are lensed by the first hole alone. `shift` replaces that at the ray's origin."""
    legs = chain(holes, ray.origin, ray.view)
    if shift is not None:
        legs[0] = legs[0]._replace(photon=legs[0].photon._replace(shift=shift))
    first = legs[0]
    surface, stop = None, first.path.end
    if ray.probe is not None:
        chords = first.hole.style.quality.chords
        surface, stop = find_surface(first.hole.frame, first.path, *ray.probe, chords)

    def stretch(leg: Leg, stop: Scalar) -> Stretch:
        lead = head_start(length(leg.sight.origin))
        return Stretch(leg.path, leg.photon, stop * leg.hole.frame.present, ray.jitter, lead)

    def over(backdrop: Backdrop) -> Light:
        if len(legs) == 1:
            return draw_disk(gas_of(first.hole, clock), stretch(first, stop), backdrop)
        veil, unblocked = Veil.clear(), constant(1)
        for leg in legs:
            seen = stretch(leg, stop if leg is first else leg.path.end * unblocked)
            veil = veil.over(disk_veil(gas_of(leg.hole, clock), seen))
            unblocked *= leg.escapes * (1 if surface is None else 1 - surface.found)
        return backdrop.behind(veil)

    escapes = first.escapes
    for leg in legs[1:]:
        escapes *= leg.escapes
    return Traced(legs[-1].sky, escapes, first.photon.shift, surface, over)


def _virtual_origin(leg: Leg) -> Vector:
    """Where the camera would be, had the ray that leaves this hole been straight all along."""
    sight, path = leg.sight, leg.path
    normal = rotate_z(cross(path.circle.start, path.circle.across), path.twist(path.end))
    miss = normalize(cross(path.sky, normal)) * length(cross(sight.origin, sight.view))
    return leg.hole.frame.scene_point(miss + path.sky * dot(sight.origin, sight.view))
