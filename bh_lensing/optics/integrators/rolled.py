"""The integrator for EEVEE, whose limit is a shader's size. See `expr.rolling`.

It has the geodesics and media of `Analytic`, but compiles each once, for all rays and all holes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import length
from ...expr.ordering import computed_after
from ...expr.rolling import rolled, rolled_with_last
from ...expr.structure import unfolded
from ..geodesics.analytic import follow
from ..geodesics.bounds import Bounds
from ..geodesics.observer import Shift
from ..geodesics.osculation import OsculatingRay
from ..geodesics.segment import ENDLESS, Geodesic
from ..hole import Hole
from ..media.transfer import Layer, Transfer
from ..media.turbulence import Clock
from ..sky.footprint import Lens, neighbours
from ..spacetime import Spacetime
from ..spacetime.path import Path
from .analytic import sky_of
from .compositing import Media, rolled_transfer
from .ray import Ray, Sky, Traced
from .several_holes import Journey, journey, mingled


@dataclass(frozen=True)
class Rolled:
    """It finds no objects."""

    deviation: Scalar  # of a star's image, and so the angle to a ray's neighbours
    is_scripted = False

    def sky_direction(self, holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector:
        return sky_of(tuple(holes), origin, view).direction

    def trace(
        self, holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None
    ) -> Traced:
        if len(holes) > 1:
            sky, rays, _, slopes, _ = journey_past(holes, clock, ray)
            seen = along_each(holes, clock, rays, shift or sky.shift, ray)
        else:
            sky, slopes, geodesic = flyby_of(holes[0], ray, shift, self.deviation)
            seen = rolled_transfer(Media.of(holes[0], clock), geodesic)
        return Traced(
            sky.direction,
            sky.escapes,
            shift or sky.shift,
            None,
            over=lambda backdrop: backdrop.flattened().behind(seen),
            transfer=lambda _: seen,
            slopes=slopes,
        )


class Solved(NamedTuple):
    sky: Sky
    slopes: tuple[Vector, Vector] | None
    geodesic: Geodesic


def flyby_of(hole: Hole, ray: Ray, shift: Shift | None, deviation: Scalar) -> Solved:
    return _flyby_of(hole, _bare(ray), shift, deviation, _pixel(ray))


def _pixel(ray: Ray) -> Scalar:
    return unfolded(0 if ray.pixel is None else ray.pixel)


def _bare(ray: Ray) -> Ray:
    return Ray(ray.origin, ray.view, ray.jitter, for_stars=ray.for_stars, kept_from=ray.kept_from)


@group("Ray in Loops")
def _flyby_of(
    hole: Hole, ray: Ray, shift: Shift | None, deviation: Scalar, pixel: Scalar
) -> Solved:
    def followed(view: Vector) -> tuple[Vector, tuple[Scalar, Shift, Path, Scalar]]:
        flyby = follow(hole, ray.origin, view)
        return flyby.sky, (flyby.escapes, flyby.shift, flyby.path, length(flyby.sight.origin))

    beside, step = neighbours(Lens(lambda view: view), ray.view, deviation)
    views = [*beside, ray.view] if ray.for_stars else [ray.view]
    (*skies, sky), (escapes, own_shift, path, radius) = rolled_with_last(followed, views)
    slopes = [(one - sky) * (1 / step) for one in skies]
    geodesic = Geodesic.of(path, shift or own_shift, ray.jitter, radius)
    # Or else EEVEE may declare what the sky shares with the path's places inside a loop over those.
    end = computed_after(geodesic.trajectory.end, sky)
    geodesic = replace(geodesic, trajectory=replace(geodesic.trajectory, end=end), pixel=pixel)
    return Solved(
        Sky(sky, escapes, own_shift),
        (slopes[0], slopes[1]) if slopes else None,
        geodesic.until(ENDLESS * hole.frame.present),
    )


def journey_past(holes: Sequence[Hole], clock: Clock, ray: Ray) -> Journey:
    regions = _padded([Media.of(hole, clock) for hole in holes])
    return journey(tuple(holes), regions, _bare(ray), is_rolled=True)


def along_each(
    holes: Sequence[Hole],
    clock: Clock,
    rays: Sequence[OsculatingRay | None],
    shift: Shift,
    ray: Ray,
) -> Transfer:
    drawn = [(hole, one) for hole, one in zip(holes, rays, strict=True) if one]
    if not drawn:
        return Transfer.clear()
    alike = _alike([hole for hole, _ in drawn], clock)
    each = tuple((media, hole.spin, one) for media, (hole, one) in zip(alike, drawn, strict=True))
    transfers = _along_each(holes[0].spacetime, each, shift, ray.jitter, _pixel(ray))
    layers = [Layer(seen, one.depth) for seen, (_, one) in zip(transfers, drawn, strict=True)]
    return mingled(layers, holes)


@group("Gas of Each Hole")
def _along_each(
    spacetime: Spacetime,
    each: tuple[tuple[Media, Scalar, OsculatingRay], ...],
    shift: Shift,
    jitter: Scalar,
    pixel: Scalar,
) -> tuple[Transfer, ...]:
    has_clouds = sum((media.gas.settings.disk_clouds for media, *_ in each), constant(0)) > 0

    def along(one: tuple[Media, Scalar, OsculatingRay]) -> Transfer:
        media, spin, ray = one
        # Blender can then leave the clouds out, if no hole has any.
        clouds = choose_per_frame(1 - has_clouds, constant(0), media.gas.settings.disk_clouds)
        gas = replace(media.gas, settings=replace(media.gas.settings, disk_clouds=clouds))
        geodesic = ray.geodesic(spacetime.path(ray.sight, spin), shift, jitter)
        return rolled_transfer(replace(media, gas=gas), replace(geodesic, pixel=pixel))

    return tuple(rolled(along, each))


def _alike(holes: Sequence[Hole], clock: Clock) -> list[Media]:
    """In one style, with all the media that any has. Those that are not its own are empty."""
    disk = max((hole.style.disk for hole in holes), key=("NONE", "THIN", "VOLUME").index)
    quality = max(hole.style.quality for hole in holes)
    jets = any(hole.style.jets for hole in holes)
    surface = any(hole.style.surface for hole in holes)
    style = replace(holes[0].style, disk=disk, jets=jets, surface=surface, quality=quality)
    alike = []
    for hole in holes:
        settings, has_volume = hole.settings, hole.style.disk == "VOLUME"
        settings = replace(
            settings,
            disk_density=settings.disk_density * (hole.style.disk != "NONE"),
            disk_haze=settings.disk_haze * has_volume,
            disk_clouds=settings.disk_clouds * has_volume,
            jet_brightness=settings.jet_brightness * hole.style.jets,
            surface_radius=settings.surface_radius * hole.style.surface,
        )
        own = tuple(
            replace(source, shown=source.shown * unfolded(other is hole))
            for other in holes
            for source in other.own
        )
        media = Media.of(replace(hole, settings=settings, style=style, own=own), clock)
        styles = tuple((unfolded(other is hole), other.style) for other in holes)
        alike.append(replace(media, gas=replace(media.gas, styles=styles)))
    return alike


def _padded(media: Sequence[Media]) -> tuple[tuple[Bounds, ...], ...]:
    """The bounds of each, with empty ones for the media that only others have."""
    each = [dict(zip(one.members, one.bounds, strict=True)) for one in media]
    empty = {key: replace(one, reach=constant(0)) for own in each for key, one in own.items()}
    return tuple(tuple((empty | own).values()) if own else () for own in each)
