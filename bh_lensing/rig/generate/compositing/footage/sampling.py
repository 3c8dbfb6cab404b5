"""Reads a plate in the compositor, filtered over each pixel's footprint.

Map UV's own Anisotropic filter will not do: on the CPU it cannot wrap a panorama or hold an edge.
"""

from itertools import pairwise
from typing import NamedTuple

from .....expr import Scalar, Vector, constant, group
from .....expr.compositing import Image, places, read, size_of, split
from .....expr.functions import clamp, dot, floor, maximum, mix, normalize, vector
from .....optics.plate import PixelFootprint

_LEVELS = (0, 1, 3, 5, 7)  # times that the plate is halved


class Beam(NamedTuple):
    """The directions of a pixel's ray and of its neighbours'."""

    sky: Vector
    right: Vector
    above: Vector


@group("Neighbours")
def beam_of(sky: Vector, place: Vector, size: Vector) -> Beam:
    """`sky` is zero in the shadow, where a pixel on the edge borrows its neighbours' direction."""
    steps = (1, 0), (-1, 0), (0, 1), (0, -1)
    right, left, above, below = (
        split(read(sky, place + vector(x / size.x, y / size.y, 1), nearest=True))[0]
        for x, y in steps
    )
    centre = mix(normalize(right + left + above + below), sky, dot(sky, sky) > 0.5)
    return Beam(centre, centre + (right - left) / 2, centre + (above - below) / 2)


@group("Filtered Plate")
def filtered(image: Image, area: PixelFootprint, wraps: bool) -> tuple[Vector, Scalar]:
    """Colour and alpha."""
    colour, alpha = _mean(image, area.places, wraps)
    for finer, level in pairwise(_LEVELS):
        for _ in range(finer, level):
            image = _halved(image)
        blurred = _mean(image, area.places, wraps)
        fraction = clamp((area.width - 2**finer) / (2**level - 2**finer))
        colour, alpha = mix(colour, blurred[0], fraction), mix(alpha, blurred[1], fraction)
    return colour, alpha


@group("Mean of Reads")
def _mean(image: Image, where: tuple[Vector, ...], wraps: bool) -> tuple[Vector, Scalar]:
    colour, alpha = vector(0, 0, 0), constant(0)
    for place in where:
        more = split(read(image, place, wraps))
        colour, alpha = colour + more[0], alpha + more[1]
    return colour / len(where), alpha / len(where)


@group("Half Size")
def _halved(image: Image) -> Image:
    size = maximum(floor(size_of(image) / 2), 2)
    return read(image, places(size) + vector(0, 0, 1))
