"""Spreads each image of the gas that is thinner than a pixel over a few, and keeps its flux.

The samples in a band round the image are drawn in towards it, and weighted by how far they were
crowded. That is a change of variable, so a poor guess at the image's place costs noise, not flux.
"""

import math
from typing import NamedTuple

from ...expr import Scalar, group
from ...expr.functions import asin, atan, exp, maximum, minimum, smoothstep, tan
from ..geodesics.bounds import Wedge
from ..geodesics.segment import Geodesic
from ..geodesics.trajectory import SolvedTrajectory
from ..spacetime.path import PathWithDifferentials, Ring
from .compositing import Media, StandIn

_HALF_BAND = 1.5  # pixels
_LEAST_SHADOW = (10, 15)  # radii in pixels. Round a smaller shadow, the band would hide its shape
_IMAGE_WIDTH = 0.4  # half of it, over the image's own offset from the edge
_BRIGHTEST = 1.4  # inner radii
_EDGE_IMPACT = 27**0.5


class Spread(NamedTuple):
    in_band: Scalar
    step: Scalar  # of `Ring.offset`, to the ray that stands in for the sample's own
    weight: Scalar


def stand_ins(
    media: Media, path: PathWithDifferentials, geodesic: Geodesic, pixel: Scalar
) -> tuple[StandIn, ...]:
    """For each crossing of the disk after the first. `pixel` is in radians of the path's view."""
    if not (media.members and isinstance(wedge := media.bounds[0], Wedge)):
        return ()
    first, found = wedge.crossings(geodesic).first_centre, []
    for order in range(1, wedge.most_crossings):
        in_band, step, weight = spread(path.ring(), pixel, first + order * math.pi, media.gas.inner)
        found.append(StandIn(in_band, weight, SolvedTrajectory.of(path.outwards(step))))
    return tuple(found)


@group("Ring Filter")
def spread(ring: Ring, pixel: Scalar, crossing: Scalar, inner: Scalar) -> Spread:
    """For the gas that rays meet at the angle `crossing`. A `pixel` of 0 radians spreads none."""
    widest = (ring.edge + 1 / ring.edge) * (pixel * (_HALF_BAND / 2))
    half_band = widest * smoothstep(*_LEAST_SHADOW, _HALF_BAND / widest)
    still_to_sweep = asin(minimum(_EDGE_IMPACT / (_BRIGHTEST * inner + 1), 1))
    image = exp(minimum((ring.sweep - still_to_sweep - crossing) / ring.winding, 3))
    in_band = (abs(ring.offset - image) < half_band) * (image < 4 * half_band)

    # The ray that stands in has Cauchy's distribution about the image, cut off at the band's edges.
    width = maximum(_IMAGE_WIDTH * image, half_band / 300)
    rate = atan(half_band / width) / maximum(half_band, 1e-12)
    slope = tan((ring.offset - image) * rate * in_band)
    step = (image + width * slope - ring.offset) * in_band
    return Spread(in_band, step, 1 + (width * rate * (1 + slope**2) - 1) * in_band)
