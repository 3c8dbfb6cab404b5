"""The whole picture, for the hosts that draw it: the World, and the shells round the camera."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from ..expr import Light, Scalar, Vector, constant
from ..expr.blender import choose_per_frame, choose_shader, emission
from ..expr.functions import computed_after, distance, dot, maximum, mix, normalize, sqrt
from ..expr.structure import unfolded
from .backdrop import Backdrop, Onward
from .hole import Hole
from .matter.turbulence import Clock
from .ray import Backend, Ray, Traced
from .sampled import closed_form
from .sampled.gas import first_crossing
from .sampled.leg import follow
from .sampled.ordering import nearest_first
from .sky.stars import Lens, footprint, neighbours, slopes_of, star_deviation, star_field
from .sky.tint import sky_tint
from .spacetime.observer import Shift
from .spacetime.path import square_to


@dataclass(frozen=True)
class Shot:
    holes: tuple[Hole, ...]  # those that bend light, which may be none
    lead: Hole  # the one whose settings say what the sky is like
    backend: Backend
    clock: Clock
    stars: bool
    pixel_angle: Scalar


class Exits(NamedTuple):
    """Where a shell may send a ray that meets no surface."""

    camera: Vector
    beyond: Scalar  # a distance from the camera at which only the World is left
    sink: Vector | None  # as `Onward` has it
    clear_film: Scalar


def world_picture(shot: Shot, ray: Ray, own_sky: Callable[[Vector], Vector] | None) -> Light:
    if not shot.holes:
        stars = _stars(shot, ray.view, square_to(ray.view))
        return emission(stars if own_sky is None else stars + own_sky(ray.view))
    traced = _trace(shot, ray)
    sky = _stars(shot, traced.sky, traced.slopes)
    if own_sky is not None:
        sky += own_sky(traced.sky)
    tint = sky_tint(shot.lead, traced.shift) * traced.escapes
    return traced.over(Backdrop(sky * tint))


def lens_picture(shot: Shot, ray: Ray, exits: Exits) -> Light:
    """Sends the ray on to the surface that it meets, or past everything to the World."""
    return _sent_on(shot, ray, _trace(shot, ray), exits)


def onward_picture(shot: Shot, ray: Ray, exits: Exits) -> Light:
    """For a ray that leaves a surface. It looks for no other, and keeps the camera's blueshift."""
    holes = tuple(one.restyled(observer="HOVER") for one in shot.holes)
    shot, frame = replace(shot, holes=holes), holes[0].frame

    def lapse(point: Vector) -> Scalar:
        return sqrt(maximum(1 - 2 * frame.unit / distance(point, frame.centre), 1e-2))

    # The ray's direction is in coordinates. Whoever hovers there finds radial lengths longer.
    outward = normalize(ray.origin - frame.centre)
    view = normalize(ray.view + outward * (dot(ray.view, outward) * (1 / lapse(ray.origin) - 1)))
    ray, shift = ray._replace(view=view), Shift(constant(1), 1 / lapse(exits.camera))
    return _sent_on(shot, ray, _trace(shot, ray, shift), exits)


def measurements(shot: Shot, ray: Ray) -> tuple[Vector, Vector, Vector]:
    """For AOVs: the sky's direction, then `disk.first_crossing` of the nearest hole."""
    sky = closed_form.sky_of(shot.holes, ray.origin, ray.view)
    leg = follow(nearest_first(shot.holes, ray.origin)[0], ray.origin, ray.view)
    return sky.direction * sky.escapes, *first_crossing(leg.path, leg.photon, leg.hole.orbits)


def _trace(shot: Shot, ray: Ray, shift: Shift | None = None) -> Traced:
    ray = ray._replace(for_stars=shot.stars)
    traced = shot.backend.trace(shot.holes, shot.clock, ray, shift)
    if not shot.stars or traced.slopes is not None:
        return traced
    deviation = star_deviation(shot.lead.settings, shot.pixel_angle)
    lens = _lens(shot, ray)
    if shot.backend is closed_form:
        # The stars' other paths go first, so that they are off the stack before the disk is on.
        skies, _ = neighbours(lens, ray.view, deviation)
        later = ray._replace(view=computed_after(ray.view, *skies))
        traced = shot.backend.trace(shot.holes, shot.clock, later, shift)
    return traced._replace(slopes=slopes_of(lens, ray.view, traced.sky, deviation))


def _sent_on(shot: Shot, ray: Ray, traced: Traced, exits: Exits) -> Light:
    def onward(tint: Vector, start: Vector, direction: Vector) -> Onward:
        return Onward(tint, start, direction, exits.sink)

    # Cycles takes a transparent film's alpha from what reaches the World, so that stays untinted.
    tint = mix(sky_tint(shot.lead, traced.shift), 1, exits.clear_film) * traced.escapes
    stars = _stars(shot, traced.sky, traced.slopes) * (tint * (1 - exits.clear_film))
    beyond = exits.camera + traced.sky * exits.beyond
    if traced.surface is None or ray.probe is None:
        return traced.over(Backdrop(stars, onward(tint, beyond, traced.sky)))
    found, start, direction = traced.surface
    if traced.over_surface is None:
        either = onward(
            mix(tint, 1, found), mix(beyond, start, found), mix(traced.sky, direction, found)
        )
        return traced.over(Backdrop(stars * (1 - found), either))
    black, white = (unfolded((level,) * 3) for level in (0, 1))
    over_surface = traced.over_surface(Backdrop(black, onward(white, start, direction)))
    over_sky = traced.over(Backdrop(stars, onward(tint, beyond, traced.sky)))
    return choose_per_frame(
        ray.probe.active, choose_shader(1 - found, over_sky, over_surface), over_sky
    )


def _lens(shot: Shot, ray: Ray) -> Lens:
    sky_along, hole = partial(shot.backend.sky_direction, shot.holes, ray.origin), shot.holes[0]
    if len(shot.holes) > 1 or hole.spacetime.spins or hole.style.observer not in ("HOVER", "FALL"):
        return Lens(sky_along)
    return Lens(sky_along, axis=normalize(ray.origin - hole.frame.centre))


def _stars(shot: Shot, sky: Vector, slopes: tuple[Vector, Vector] | None) -> Vector:
    if not shot.stars or slopes is None:
        return unfolded((0, 0, 0))
    deviation = star_deviation(shot.lead.settings, shot.pixel_angle)
    return star_field(shot.lead, footprint(sky, *slopes, deviation))
