"""What the passes tell of a ray, beside its light."""

from dataclasses import replace
from typing import NamedTuple

from ...expr import Scalar, Vector, constant
from ...expr.functions import distance
from ...expr.ordering import computed_after
from ..geodesics.multi_plane import ranked, ranks
from ..hole import Hole
from .analytic import sky_of
from .compositing import Media
from .disk_hit import disk_hit, first_crossing
from .exits import Exits
from .one_hole import followed
from .picture import Shot, layers_of, traced_in
from .ray import Ray, Sky


class OfPath(NamedTuple):
    """They come from the solved path, even where the picture reads the cache."""

    sky: Vector  # its direction
    crossing: Vector  # these two are `first_crossing` of the nearest hole
    times: Vector


class OfPicture(NamedTuple):
    gas: Vector  # its light alone
    shadow: Scalar
    gas_depth: Scalar  # 0 where there is none


def clearness(shot: Shot, ray: Ray) -> Scalar:
    """The fraction of the sky's light that the gas and the shadow leave."""
    traced = shot.integrator.trace(shot.holes, shot.clock, ray)
    return traced.transfer(()).transmittance * traced.escapes


def twin(ray: Ray, *earlier: object) -> Ray:
    """Cycles would keep on its stack all that a ray has in common with another, or with AOVs."""
    return ray._replace(
        origin=computed_after(ray.origin, ray.view, earlier),
        view=computed_after(ray.view, ray.origin, earlier),
    )


def of_path(shot: Shot, ray: Ray) -> OfPath:
    hole = _nearest(shot.holes, ray.origin)
    way = followed(hole, Media.of(hole, shot.clock), ray)
    sky = Sky(*way[:3]) if len(shot.holes) == 1 else sky_of(shot.holes, ray.origin, ray.view)
    return OfPath(sky.direction * sky.escapes, *first_crossing(way.geodesic, hole.orbits))


def of_picture(shot: Shot, ray: Ray, exits: Exits | None) -> OfPicture:
    """Given the ray and the exits of a `lens_picture`, these are its own nodes."""
    traced = traced_in(shot, ray)
    blocked = traced.surface.found if traced.surface else constant(0)
    is_met, point = traced.meeting() if traced.meeting else _nearest_disk(shot, twin(ray))
    return OfPicture(
        gas=(layers_of(shot, ray, exits)[1] if exits else traced.transfer(())).radiance,
        shadow=(1 - traced.escapes) * (1 - blocked),
        gas_depth=distance(point, ray.eye if ray.eye is not None else ray.origin) * is_met,
    )


def _nearest_disk(shot: Shot, ray: Ray) -> tuple[Scalar, Vector]:
    hole = _nearest(shot.holes, ray.origin)
    media = Media.of(hole, shot.clock)
    return disk_hit(hole.frame, media.gas, followed(hole, media, ray).geodesic)


def _nearest(holes: tuple[Hole, ...], camera: Vector) -> Hole:
    """Any may be, so it has the first's style, with a thin disk."""
    if len(holes) == 1:
        return holes[0]
    style = replace(holes[0].style, disk="THIN", jets=False)
    alike = [
        Hole(
            one.frame,
            replace(one.settings, disk_outer=one.settings.disk_outer * (one.style.disk != "NONE")),
            style,
        )
        for one in holes
    ]
    return ranked(alike, ranks(holes, camera), 0)
