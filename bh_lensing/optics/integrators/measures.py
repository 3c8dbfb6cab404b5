"""What the passes tell of a ray, beside its light."""

from typing import NamedTuple

from ...expr import Scalar, Vector, constant
from ...expr.functions import computed_after, distance
from ..media.gas import gas_of
from ..sampled import closed_form
from ..sampled.leg import followed
from ..sampled.ordering import nearest_first
from ..sampled.whereabouts import first_crossing, gas_met
from .picture import Shot
from .ray import Ray, Sky


class Measured(NamedTuple):
    sky: Vector  # its direction
    crossing: Vector  # these two are `gas.first_crossing` of the nearest hole
    times: Vector
    gas: Vector  # its light alone
    shadow: Scalar
    gas_depth: Scalar  # 0 where there is none


def clearness(shot: Shot, ray: Ray) -> Scalar:
    """The share of the sky's light that the gas and the shadow leave."""
    traced = shot.backend.trace(shot.holes, shot.clock, ray)
    return traced.veil().transmittance * traced.escapes


def measurements(shot: Shot, ray: Ray) -> Measured:
    # Cycles would keep all that this ray shares with the picture's on its stack, so it is a twin.
    ray = ray._replace(
        origin=computed_after(ray.origin, ray.view), view=computed_after(ray.view, ray.origin)
    )
    hole = nearest_first(shot.holes, ray.origin)[0]
    leg, traced = followed(hole, shot.clock, ray), shot.backend.trace(shot.holes, shot.clock, ray)
    sky = (
        Sky(*leg[:3])
        if len(shot.holes) == 1
        else closed_form.sky_of(shot.holes, ray.origin, ray.view)
    )
    blocked = traced.surface.found if traced.surface else constant(0)
    is_met, point = (
        traced.meeting()
        if traced.meeting
        else gas_met(hole.frame, gas_of(hole, shot.clock), leg.sightline)
    )
    return Measured(
        sky.direction * sky.escapes,
        *first_crossing(leg.sightline, hole.orbits),
        gas=traced.veil().light,
        shadow=(1 - traced.escapes) * (1 - blocked),
        gas_depth=distance(point, ray.eye if ray.eye is not None else ray.origin) * is_met,
    )
