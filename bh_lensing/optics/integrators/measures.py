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
from .one_hole import followed
from .picture import Shot
from .ray import Ray, Sky


class Measured(NamedTuple):
    sky: Vector  # its direction
    crossing: Vector  # these two are `first_crossing` of the nearest hole
    times: Vector
    gas: Vector  # its light alone
    shadow: Scalar
    gas_depth: Scalar  # 0 where there is none


def clearness(shot: Shot, ray: Ray) -> Scalar:
    """The fraction of the sky's light that the gas and the shadow leave."""
    traced = shot.integrator.trace(shot.holes, shot.clock, ray)
    return traced.transfer().transmittance * traced.escapes


def measurements(shot: Shot, ray: Ray) -> Measured:
    # Cycles would keep all that this ray shares with the picture's on its stack, so it is a twin.
    ray = ray._replace(
        origin=computed_after(ray.origin, ray.view), view=computed_after(ray.view, ray.origin)
    )
    hole = _nearest(shot.holes, ray.origin)
    media, traced = Media.of(hole, shot.clock), shot.integrator.trace(shot.holes, shot.clock, ray)
    way = followed(hole, media, ray)
    sky = Sky(*way[:3]) if len(shot.holes) == 1 else sky_of(shot.holes, ray.origin, ray.view)
    blocked = traced.surface.found if traced.surface else constant(0)
    is_met, point = (
        traced.meeting() if traced.meeting else disk_hit(hole.frame, media.gas, way.geodesic)
    )
    return Measured(
        sky.direction * sky.escapes,
        *first_crossing(way.geodesic, hole.orbits),
        gas=traced.transfer().radiance,
        shadow=(1 - traced.escapes) * (1 - blocked),
        gas_depth=distance(point, ray.eye if ray.eye is not None else ray.origin) * is_met,
    )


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
