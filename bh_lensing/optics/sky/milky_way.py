"""The galaxy's band: starlight behind dust."""

import math
from typing import NamedTuple

from ...expr import Scalar, Vector, group
from ...expr.functions import dot, exp, mix, smoothstep, sqrt, vector
from ...expr.textures import noise
from ..appearance import Galaxy
from ..appearance import MilkyWay as Look

_FURTHEST = 4.4


class GalacticAxes(NamedTuple):
    pole: tuple[float, ...] = Look.POLE
    centre: tuple[float, ...] = Look.CENTRE


class Band(NamedTuple):
    glow: Vector  # in Rec. 709
    clear: Scalar  # what the rifts let through of the faint stars behind them


def is_near_band(sky: Vector, axes: GalacticAxes) -> Scalar:
    """Elsewhere its glow is about a ten-thousandth of that in its plane, or less."""
    return _spread(sky, axes)[0] < _FURTHEST


@group("Distance from Band")
def _spread(sky: Vector, axes: GalacticAxes) -> tuple[Scalar, Scalar]:
    """In the band's own heights; and the strength of its bulge."""
    bulge = exp(Look.BULGE_SHARPNESS * dot(sky, axes.centre) - Look.BULGE_SHARPNESS)
    return abs(dot(sky, axes.pole)) / (Look.HEIGHT + Look.BULGE_HEIGHT * bulge), bulge


@group("Milky Way")
def milky_way(sky: Vector, axes: GalacticAxes, seed: Vector, detail: Scalar) -> Band:
    latitude, inward = dot(sky, axes.pole), dot(sky, axes.centre)
    flattening = vector(*axes.pole) * Look.DUST_FLATTENING
    flattened = sky + mix(seed * 0.05, seed * 0.05 + flattening, latitude)
    dust = noise(flattened, 5, 0.7, Look.DUST_CELLS)
    spread, bulge = _spread(sky, axes)
    in_plane = Look.GLOW_INWARD * Look.RADIANCE * inward + Look.GLOW * Look.RADIANCE
    in_plane += Look.BULGE_GLOW * Look.RADIANCE * bulge
    glow = exp(-Look.DUST_MOTTLE * dust - spread**1.5) * in_plane
    off_plane = latitude + Look.LANE_WANDER * dust
    lane = exp(off_plane**2 * (-1 / Look.LANE_HEIGHT**2))
    cover = smoothstep(*Look.DUST_ONSET, dust + Look.LANE_DUST * lane)
    dusty = cover * (Look.DUST_OPACITY + Look.LANE_OPACITY * lane)
    soft = mix(Look.ARM_COLOUR, Look.BULGE_COLOUR, sqrt(bulge)) * glow

    # Clouds of stars, whose dark sides are rifts, and whose brightest knots are glowing hydrogen.
    pushed = flattened * (Look.DUST_CELLS * Galaxy.CLOUD_CELLS) + dust * Galaxy.CLOUD_WARP
    crowds, low = noise(pushed, 4, 0.7), exp(off_plane**2 * (-1 / Galaxy.RIFT_HEIGHT**2))
    rift = smoothstep(*Galaxy.RIFT_ONSET, dust * 0.5 + lane * 0.3 - crowds) * low
    opacity = Galaxy.RIFT_OPACITY * detail
    through = vector(*Look.DUST_CLEAR) ** (rift * opacity + dusty)
    nebula = smoothstep(*Galaxy.NEBULA_ONSET, crowds) * lane
    colour = mix(Galaxy.GAIN, Galaxy.NEBULA_COLOUR, nebula) * exp(crowds * Galaxy.CLOUD_CONTRAST)
    clear = exp(rift * (opacity * math.log(Look.DUST_CLEAR[1])))
    return Band(soft * mix(1, colour, detail) * through, clear)
