"""What the passes tell of a ray, beside its light."""

from dataclasses import dataclass
from typing import NamedTuple

from ..expr import Expr, Scalar, Vector, constant, group
from ..expr.functions import computed_after, distance, vector
from .backdrop import Backdrop, Veil
from .picture import Shot
from .ray import Ray
from .sampled import closed_form
from .sampled.gas import first_crossing
from .sampled.leg import follow, sightline_of
from .sampled.ordering import nearest_first
from .sampled.whereabouts import gas_met


class Measured(NamedTuple):
    sky: Vector  # its direction
    crossing: Vector  # these two are `gas.first_crossing` of the nearest hole
    times: Vector
    gas: Vector  # its light alone
    shadow: Scalar
    gas_depth: Scalar  # 0 where there is none


@dataclass(frozen=True)
class _Meter(Backdrop):
    """Black, and gives what is in front of it as a value instead of a shader."""

    of_light: bool = True

    def behind(self, veil: Veil) -> Expr:
        return veil.light if self.of_light else veil.transmittance


def clearness(shot: Shot, ray: Ray) -> Scalar:
    """The share of the sky's light that the gas and the shadow leave."""
    traced = shot.backend.trace(shot.holes, shot.clock, ray)
    return traced.over(_Meter(vector(0, 0, 0), of_light=False)) * traced.escapes


@group("Measurements")
def measurements(shot: Shot, ray: Ray) -> Measured:
    # Cycles would keep all that this ray shares with the picture's on its stack, so it is a twin.
    ray = ray._replace(
        origin=computed_after(ray.origin, ray.view), view=computed_after(ray.view, ray.origin)
    )
    sky = closed_form.sky_of(shot.holes, ray.origin, ray.view)
    leg = follow(nearest_first(shot.holes, ray.origin)[0], ray.origin, ray.view)
    traced = shot.backend.trace(shot.holes, shot.clock, ray)
    blocked = traced.surface.found if traced.surface else constant(0)
    is_met, point = (
        traced.meeting() if traced.meeting else gas_met(leg.hole, sightline_of(leg, ray))
    )
    return Measured(
        sky.direction * sky.escapes,
        *first_crossing(leg.path, leg.photon, leg.hole.orbits),
        gas=traced.over(_Meter(vector(0, 0, 0))),
        shadow=(1 - traced.escapes) * (1 - blocked),
        gas_depth=distance(point, ray.eye if ray.eye is not None else ray.origin) * is_met,
    )
