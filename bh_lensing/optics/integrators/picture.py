"""The whole picture, for the hosts that draw it: the World, and the shells round the camera."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from ...expr import Light, Scalar, Triple, Vector, constant
from ...expr.blender import choose_per_frame, choose_shader, emission
from ...expr.functions import distance, dot, maximum, mix, normalize
from ...expr.ordering import computed_after
from ...expr.structure import unfolded
from ..geodesics.clocks import joint_lapse, lapse, object_tint, tint_of_shift
from ..geodesics.observer import Shift
from ..hole import Hole
from ..media.transfer import Transfer
from ..media.turbulence import Clock
from ..sky.footprint import Lens, footprint, neighbours, slopes_of, star_deviation
from ..sky.real_sky import RealSky
from ..sky.stars import Stars
from ..sky.tint import sky_tint
from ..spacetime.path import square_to
from .backdrop import Backdrop, Sink
from .exits import Exits, Skyward, to_either, to_sky, to_surface
from .far_side import far_sky, has_far_stars
from .launched import launched_shift
from .objects import Surface
from .ray import Ray, RayIntegrator, Traced

_WHITE = constant((1, 1, 1))


@dataclass(frozen=True)
class Shot:
    holes: tuple[Hole, ...]  # those that bend light, which may be none
    lead: Hole  # the one whose settings say what the sky is like
    integrator: RayIntegrator
    clock: Clock
    stars: bool
    pixel_angle: Scalar
    real_sky: RealSky | None = None


def world_picture(shot: Shot, ray: Ray, own_sky: Callable[[Vector], Vector] | None) -> Light:
    """Without the fraction of the World that lies in front, which the caller adds."""
    behind = 1 - shot.lead.settings.sky_foreground
    if not shot.holes:
        sky = own_sky(ray.view) * behind if own_sky else unfolded((0, 0, 0))
        stars = _stars(shot, ray.view, square_to(ray.view), _WHITE)
        return emission(Backdrop(sky, stars=stars).flattened().colour)
    traced = traced_in(shot, ray)
    tint = sky_tint(shot.lead, traced.shift) * traced.escapes
    sky = own_sky(traced.sky) * behind * tint if own_sky else unfolded((0, 0, 0))
    backdrop = Backdrop(sky, stars=_stars(shot, traced.sky, traced.slopes, tint))
    backdrop = _with_far_side(shot, traced, backdrop)
    return traced.over(backdrop if traced.skips_stars else backdrop.flattened())


def lens_picture(shot: Shot, ray: Ray, exits: Exits, is_measured: Scalar) -> Light:
    """Sends the ray on to the surface that it meets, or past everything to the World.

    If the gas `is_measured` for a pass, it is known for every ray, and nothing is worth skipping.
    """
    skipping = _sent_on(shot, ray, traced_in(shot, ray), exits, _WHITE)
    if shot.integrator.is_scripted:
        return skipping
    backdrop, gas = layers_of(shot, ray, exits)
    return choose_per_frame(is_measured, backdrop.behind(gas), skipping)


def layers_of(shot: Shot, ray: Ray, exits: Exits) -> tuple[Backdrop, Transfer]:
    """Of a `lens_picture`, as values."""
    traced = traced_in(shot, ray)._replace(skips_stars=False)
    backdrop = _backdrops(shot, ray, traced, exits, _WHITE).either
    return backdrop, traced.transfer(backdrop.per_ray)


def onward_picture(shot: Shot, ray: Ray, exits: Exits) -> Light:
    """For a ray that leaves a surface. Its light ends up with the camera's blueshift."""
    holes = tuple(one.restyled(observer="HOVER") for one in shot.holes)
    shot, hole = replace(shot, holes=holes), holes[0]
    here, there = (maximum(joint_lapse(holes, point), 0.1) for point in (ray.origin, exits.camera))
    # The ray's direction is in coordinates. Whoever hovers there finds radial lengths longer.
    view = ray.view
    for one in holes if hole.spacetime.curves_space else ():
        outward = normalize(ray.origin - one.frame.centre)
        lengthening = (1 / maximum(lapse(one, ray.origin), 0.1) - 1) * one.frame.present
        view += outward * (dot(ray.view, outward) * lengthening)
    # The lens has tinted all that this surface shows, as far as objects are shifted.
    undone = _WHITE
    if exits.tints_objects:
        undone /= maximum(tint_of_shift(hole, here / there), 1e-6)
    ray, shift = ray._replace(view=normalize(view)), Shift(constant(1), 1 / there)
    return _sent_on(shot, ray, traced_in(shot, ray, shift), exits, undone)


def traced_in(shot: Shot, ray: Ray, shift: Shift | None = None) -> Traced:
    ray = ray._replace(for_stars=shot.stars or has_far_stars(shot.holes[0]))
    traced = shot.integrator.trace(shot.holes, shot.clock, ray, shift)
    if not ray.for_stars or (traced.slopes is not None and ray.pivot is None):
        return traced
    deviation = star_deviation(shot.lead.settings, shot.pixel_angle)
    lens = _lens(shot, ray)
    if not shot.integrator.is_scripted:
        # The stars' other paths go first, so that they are off the stack before the disk is on.
        skies, _ = neighbours(lens, ray.view, deviation)
        later = ray._replace(view=computed_after(ray.view, *skies))
        traced = shot.integrator.trace(shot.holes, shot.clock, later, shift)
    return traced._replace(slopes=slopes_of(lens, ray.view, traced.sky, deviation))


class _Backdrops(NamedTuple):
    sky: Backdrop
    either: Backdrop  # that, or the surface that the ray meets
    on: Callable[[Surface], Backdrop] | None = None


def _sent_on(shot: Shot, ray: Ray, traced: Traced, exits: Exits, gain: Vector) -> Light:
    sky, either, on = _backdrops(shot, ray, traced, exits, gain)
    if not (traced.shortcut and traced.surface and ray.probe and on):
        return traced.over(either)
    meets_gas, over, surface = traced.shortcut
    to_stars, to_object = (one.behind(Transfer.clear()) for one in (sky, on(surface)))
    chosen = choose_shader(1 - traced.surface.found, to_stars, to_object)
    bare = choose_per_frame(ray.probe.active, chosen, to_stars)
    return choose_shader(meets_gas, over(either), bare)


def _backdrops(shot: Shot, ray: Ray, traced: Traced, exits: Exits, gain: Vector) -> _Backdrops:
    """`gain` is for the sky and the gas."""
    if traced.meeting:
        at_sheet = _at_sheet(shot.holes[0], exits, *traced.meeting())
        exits = replace(exits, sink=choose_per_frame(exits.has_sheet, at_sheet, exits.sink))
    tint = sky_tint(shot.lead, traced.shift) * gain
    stars = _stars(shot, traced.sky, traced.slopes, _WHITE)
    foreground = shot.lead.settings.sky_foreground
    sky = to_sky(exits, Skyward(ray.view, traced.sky, traced.escapes, tint, stars, foreground))
    sky = _with_far_side(shot, traced, sky, gain)
    sky = replace(sky if traced.skips_stars else sky.flattened(), gas_tint=gain)
    if traced.surface is None or ray.probe is None:
        return _Backdrops(sky, sky)
    probe = ray.probe

    def on(surface: Surface) -> Backdrop:
        moving = launched_shift(shot.holes[0], probe, surface)
        shifted = object_tint(shot.holes, ray.origin, surface.start, traced.shift, moving)
        shifted = choose_per_frame(probe.active, shifted, _WHITE)
        return to_surface(exits, surface, shifted)

    return _Backdrops(sky, to_either(sky, on(traced.surface), traced.surface.found), on)


def _with_far_side(shot: Shot, traced: Traced, sky: Backdrop, gain: Triple = (1, 1, 1)) -> Backdrop:
    if not shot.holes[0].spacetime.has_far_side:
        return sky
    deviation = star_deviation(shot.lead.settings, shot.pixel_angle)
    light = far_sky(shot.lead, traced.sky, traced.slopes, deviation)
    tint = sky_tint(shot.lead, traced.shift) * gain * (1 - traced.escapes)
    return replace(sky, colour=sky.colour + light * tint)


def _at_sheet(hole: Hole, exits: Exits, is_met: Scalar, point: Vector) -> Sink:
    """The mid-plane where the ray meets the disk, or else the usual sink."""
    sink = exits.sink
    return sink._replace(
        point=mix(sink.point, point, is_met),
        margin=2e-4 * distance(point, exits.camera) * is_met,
        direction=mix(sink.direction, -hole.frame.z_axis, is_met),
    )


def _lens(shot: Shot, ray: Ray) -> Lens:
    sky_along, hole = partial(shot.integrator.sky_direction, shot.holes, ray.origin), shot.holes[0]
    if (pivot := ray.pivot) is not None:
        along = partial(shot.integrator.sky_direction, shot.holes)
        return Lens(lambda view: along(ray.origin + (view - ray.view) * pivot, view))
    if len(shot.holes) > 1 or hole.spacetime.spins or hole.style.observer not in ("HOVER", "FALL"):
        return Lens(sky_along)
    return Lens(sky_along, axis=normalize(ray.origin - hole.frame.centre))


def _stars(
    shot: Shot, sky: Vector, slopes: tuple[Vector, Vector] | None, tint: Vector
) -> Stars | None:
    if not shot.stars or slopes is None:
        return None
    deviation = star_deviation(shot.lead.settings, shot.pixel_angle)
    return Stars(shot.lead, footprint(sky, *slopes, deviation), tint, shot.real_sky)
