"""Spreads each image of the gas that is thinner than a pixel over a few, and keeps its flux.

The samples in a band round the image are drawn in towards it, and weighted by how far they were
crowded. That is a change of variable, so a poor guess at the image's place costs noise, not flux.
"""

import math
from typing import NamedTuple

from ...expr import Scalar, group
from ...expr.functions import atan, exp, log, maximum, minimum, mix, smoothstep, sqrt, tan
from ...expr.ordering import computed_after
from ..geodesics.bounds import Wedge
from ..geodesics.segment import Geodesic
from ..geodesics.trajectory import SolvedTrajectory
from ..spacetime.path import Ring, Ringed
from .compositing import Media, StandIn

_HALF_BAND = 2.0  # pixels
_LEAST_SHADOW = (10, 15)  # radii in pixels. Round a smaller shadow, the band would hide its shape
_EDGE_IMPACT = 27**0.5  # with no spin
_BRIGHT = 2.5  # inner radii, within which most of the light is
_BRIGHTEST, _WIDTH = 0.38, 0.27  # fractions of the way across that
_LEAST_WIDTH = 0.04  # half of it, over the image's own offset from the edge. No guess is nearer


class Spread(NamedTuple):
    in_band: Scalar
    step: Scalar  # of `Ring.offset`, to the ray that stands in for the sample's own
    weight: Scalar
    cover: Scalar


def stand_ins(media: Media, path: Ringed, geodesic: Geodesic, pixel: Scalar) -> tuple[StandIn, ...]:
    """For each crossing of the disk after the first."""
    found = (stand_in(media, path, geodesic, pixel, one) for one in range(Wedge.most_crossings))
    return tuple(filter(None, found))


def stand_in(
    media: Media, path: Ringed, geodesic: Geodesic, pixel: Scalar, order: int, earlier: object = ()
) -> StandIn | None:
    """`pixel` is in radians of the path's view."""
    if not (order and media.members and isinstance(wedge := media.bounds[0], Wedge)):
        return None
    crossing, gas = wedge.crossings(geodesic).first_centre + order * math.pi, media.gas
    crossing = computed_after(crossing, earlier)
    # With spin the edge is nearer on one side, and to those rays the gas is as if further out.
    ring = path.ring()
    own = ring.edge * exp(ring.offset)
    scale = (
        _EDGE_IMPACT / geodesic.trajectory.impact * (ring.edge + 1 / ring.edge) / (own + 1 / own)
    )
    radii = gas.inner * scale, minimum(gas.furthest, _BRIGHT * gas.inner) * scale
    in_band, step, weight, cover = spread(ring, pixel, crossing, *radii)
    return StandIn(in_band, weight, cover, SolvedTrajectory.of(path.outwards(step)))


@group("Ring Filter")
def spread(ring: Ring, pixel: Scalar, crossing: Scalar, inner: Scalar, outer: Scalar) -> Spread:
    """For the gas that rays meet at the angle `crossing`. A `pixel` of 0 radians spreads none."""
    widest = (ring.edge + 1 / ring.edge) * (pixel * (_HALF_BAND / 2))
    half_band = widest * smoothstep(*_LEAST_SHADOW, _HALF_BAND / widest)
    near, far = (
        exp(minimum((ring.sweep - _sweep_beyond(radius) - crossing) / ring.winding, 3))
        for radius in (inner, outer)
    )
    image = mix(near, far, _BRIGHTEST)
    in_band = (abs(ring.offset - image) < half_band) * (image < 4 * half_band)

    # The ray that stands in has Cauchy's distribution about the image, cut off at the band's edges.
    width = maximum(maximum((far - near) * _WIDTH, _LEAST_WIDTH * image), half_band / 300)
    rate = atan(half_band / width) / maximum(half_band, 1e-12)
    slope = tan((ring.offset - image) * rate * in_band)
    step = (image + width * slope - ring.offset) * in_band
    weight = 1 + (width * rate * (1 + slope**2) - 1) * in_band
    # Later images lie nearer the edge, beside this one. Only by being spread would it hide them.
    cover = minimum(weight * 2, 1) * (in_band * (abs(ring.offset) < half_band) < 0.5)
    return Spread(in_band, step, weight, cover)


def _sweep_beyond(radius: Scalar) -> Scalar:
    """The angle from there to infinity, for a ray that has spiralled off the photon sphere."""
    rise = sqrt(2 / maximum(radius, 3.3) + 1 / 3)
    return log((1 + rise) / (1 - rise)) - math.log(2 + 3**0.5)
