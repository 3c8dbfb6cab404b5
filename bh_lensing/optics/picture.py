"""The whole picture, for the two hosts that draw it: the World, and the lens round the camera."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..expr import Light, Scalar, Vector
from ..expr.functions import mix, vector
from .backdrop import Backdrop, Onward
from .hole import Hole
from .observer import sky_tint
from .ray import Backend, Ray, Traced
from .stars import footprint, star_deviation, star_field
from .turbulence import Clock


@dataclass(frozen=True)
class Shot:
    holes: tuple[Hole, ...]
    lead: Hole  # the one whose settings say what the sky is like
    backend: Backend
    clock: Clock
    stars: bool
    pixel_angle: Scalar


def world_picture(shot: Shot, ray: Ray, own_sky: Callable[[Vector], Vector] | None) -> Light:
    traced = shot.backend.trace(shot.holes, shot.clock, ray)
    sky = _stars(shot, ray, traced)
    if own_sky is not None:
        sky += own_sky(traced.sky)
    tint = sky_tint(shot.lead.settings, traced.shift) * traced.escapes
    return traced.over(Backdrop(sky * tint))


def lens_picture(shot: Shot, ray: Ray, beyond: Scalar, clear_film: Scalar) -> Light:
    """Sends the ray on to the surface that it meets, or from `beyond` everything to the World."""
    traced = shot.backend.trace(shot.holes, shot.clock, ray)
    assert traced.surface is not None
    found, start, direction = traced.surface
    # Cycles takes a transparent film's alpha from what reaches the World, so that stays untinted.
    tint = mix(sky_tint(shot.lead.settings, traced.shift), 1, clear_film) * traced.escapes
    onward = Onward(
        tint=mix(tint, 1, found),
        start=mix(ray.origin + traced.sky * beyond, start, found),
        direction=mix(traced.sky, direction, found),
    )
    stars = _stars(shot, ray, traced) * tint * ((1 - found) * (1 - clear_film))
    return traced.over(Backdrop(stars, onward))


def _stars(shot: Shot, ray: Ray, traced: Traced) -> Vector:
    if not shot.stars:
        return vector(0, 0, 0)
    sky_along = partial(shot.backend.sky_direction, shot.holes, ray.origin)
    deviation = star_deviation(shot.lead.settings, shot.pixel_angle)
    return star_field(shot.lead.settings, footprint(sky_along, ray.view, traced.sky, deviation))
