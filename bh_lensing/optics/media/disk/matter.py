"""What the sheet, the haze and the clouds have in common."""

import math
from typing import NamedTuple

from ....expr import Scalar, Vector, group
from ....expr.functions import (
    clamp,
    exp,
    floor,
    log,
    maximum,
    rotate_z,
    smoothstep,
)
from ....expr.textures import picture
from ...appearance import Edges
from ...geodesics.segment import Photon
from ..gas import Gas


class Matter(NamedTuple):
    source: Vector  # radiance, were it opaque
    optical_depth: Scalar  # through the sheet, or through haze for as far as the point's radius


def opacity_shift(gas: Gas, photon: Photon, radius: Scalar) -> Scalar:
    """g, as it counts for optical depth: in the gas's own frame a path is 1 / g times as long."""
    doppler, clock = gas.orbits.emitted_shift(radius, photon.angular_momentum)
    return (doppler * clock) ** gas.settings.doppler_opacity


def outwardness(gas: Gas, radius: Scalar) -> Scalar:
    return radius * gas.per_width + gas.inner * -gas.per_width


@group("Edges")
def edges(gas: Gas, radius: Scalar, fray: Scalar, kind: tuple[Scalar, Scalar]) -> Scalar:
    """The fraction of the disk's density at a radius. `fray` pushes its edges in and out."""
    outward, (rim_width, strength) = outwardness(gas, radius), kind
    inward = (1 - outward) * (outward * clamp(fray * (Edges.OUTER_FRAY * strength), -1, 1) + 1)
    frayed = exp(fray * (-Edges.INNER_FRAY * strength) + log(rim_width * gas.inner))
    rim = smoothstep(0, frayed, radius - gas.inner)
    return smoothstep(0, Edges.FADE, inward) ** 2 * rim


def painted(
    gas: Gas, direction: Vector, radius: Scalar, matter: Matter, frame_drag: Scalar | float = 0
) -> Matter:
    """The user's image, seen from above. It turns as one piece, since shear would shred it."""
    return gas.in_its_style(
        "image", lambda one: _painted(one, direction, radius, matter, frame_drag)
    )


def _painted(
    gas: Gas, direction: Vector, radius: Scalar, matter: Matter, frame_drag: Scalar | float
) -> Matter:
    if gas.style.image is None:
        return matter
    flow = gas.flow
    period = flow.generations * flow.lifetime
    turns = period * gas.orbits.rate((gas.inner + gas.outer) / 2) / (2 * math.pi)
    angle = flow.time / period * maximum(floor(turns + 0.5), 1) * (2 * math.pi)
    colour, alpha = picture(
        gas.style.image, rotate_z(direction, frame_drag - angle) * (radius / gas.outer / 2) + 0.5
    )
    return Matter(matter.source * colour, matter.optical_depth * alpha)
