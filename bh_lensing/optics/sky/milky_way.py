"""The galaxy's band: unresolved starlight behind dust."""

from ...expr import Vector, group
from ...expr.functions import dot, exp, mix, smoothstep, sqrt, vector
from ...expr.textures import noise
from ..appearance import MilkyWay as Look


@group("Milky Way")
def milky_way(sky: Vector, seed: Vector) -> Vector:
    """In Rec. 709."""
    latitude, inward = dot(sky, Look.POLE), dot(sky, Look.CENTRE)
    flattened = sky + vector(*Look.POLE) * (Look.DUST_FLATTENING * latitude) + seed * 0.05
    dust = noise(flattened * Look.DUST_CELLS, 5, 0.7)
    bulge = exp(Look.BULGE_SHARPNESS * (inward - 1))
    spread = abs(latitude) / (Look.HEIGHT + Look.BULGE_HEIGHT * bulge)
    in_plane = Look.GLOW + Look.GLOW_INWARD * inward + Look.BULGE_GLOW * bulge
    glow = exp(-Look.DUST_MOTTLE * dust - spread**1.5) * in_plane
    lane = exp(-(((latitude + Look.LANE_WANDER * dust) / Look.LANE_HEIGHT) ** 2))
    cover = smoothstep(*Look.DUST_ONSET, dust + Look.LANE_DUST * lane)
    clear = vector(*Look.DUST_CLEAR) ** (cover * (Look.DUST_OPACITY + Look.LANE_OPACITY * lane))
    return mix(Look.ARM_COLOUR, Look.BULGE_COLOUR, sqrt(bulge)) * clear * (glow * Look.RADIANCE)
