"""Pictures as sets of directions, and where a bent ray and its pixel land on one.

Directions are in a camera's frame: X right, Y up, looking down -Z. A place on a picture runs from
(0, 0) at its lower left corner to (1, 1).
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..expr import Scalar, Vector, constant, group
from ..expr.functions import (
    atan,
    atan2,
    clamp,
    cos,
    cross,
    length,
    maximum,
    minimum,
    normalize,
    sin,
    sqrt,
    vector,
)
from .hole import Frame, Hole

OUTSIDE = {
    "CLAMP": ("Clamp", "Stretch the plate's edge outwards"),
    "MIRROR": ("Mirror", "Reflect the plate once in each edge, and clamp beyond that"),
    "TRANSPARENT": ("Transparent", "Leave the pixel clear"),
    "PANORAMA": ("Panorama", "Look into a second, equirectangular picture"),
}
"""What a ray that leaves a flat plate shows."""

# No two share a row or a column, so they resolve a pixel that is squeezed along one axis.
_ROOKS = ((-0.375, 0.125), (-0.125, -0.375), (0.125, 0.375), (0.375, -0.125))
_NUDGE = vector(1e-12, 0, 0)  # gives a side to the one direction that has none
SHARP = 1.5
"""One bilinear read serves a pixel that spans fewer of the plate's pixels than this."""


@dataclass(frozen=True)
class Flat:
    """A perspective picture."""

    size: Vector  # in pixels
    focal: Vector  # the focal length over the width, and over the height
    axis: Vector  # the place that looks straight ahead
    outside: str = "CLAMP"

    @staticmethod
    def spanning(size: Vector, field_of_view: Scalar) -> "Flat":
        focal = cos(field_of_view / 2) / (2 * sin(field_of_view / 2))
        return Flat(size, vector(focal, focal * size.x / size.y, 0), vector(0.5, 0.5, 0))

    def covered_by(self, size: Vector, outside: str) -> "Flat":
        """A plate that is centred on this frame and just covers it."""
        wider = size.x * self.size.y / (size.y * self.size.x)
        seen = vector(minimum(1 / wider, 1), minimum(wider, 1), 0)
        return Flat(size, self.focal * seen, (self.axis - 0.5) * seen + 0.5, outside)

    def ray(self, place: Vector) -> Vector:
        across = (place - self.axis) / self.focal
        return normalize(vector(across.x, across.y, -1))

    def place(self, direction: Vector) -> Vector:
        """Its Z is the fraction of the ray's light that the plate supplies."""
        offset = self._offset(direction)
        if self.outside == "MIRROR":
            offset = 2 * clamp(offset, -0.5, 0.5) - offset
        if self.outside in ("CLAMP", "MIRROR"):
            return offset + vector(0.5, 0.5, 1)
        margin = (0.5 - abs(offset)) * self.size
        return offset + vector(0.5, 0.5, clamp(minimum(margin.x, margin.y) + 0.5))

    def pixels_between(self, a: Vector, b: Vector) -> Scalar:
        return length((self._offset(a) - self._offset(b)) * self.size)

    def is_held(self, direction: Vector) -> Scalar:
        offset = abs(self._offset(direction))
        return maximum(offset.x, offset.y) > self._border - 1e-5

    @property
    def _border(self) -> float:
        return 0.5 if self.outside == "CLAMP" else 1.5

    def _offset(self, direction: Vector) -> Vector:
        """From the centre. A ray far out, or behind, is held at a border on its own side."""
        ahead = -direction.z
        across = direction * self.focal + (self.axis - 0.5) * maximum(ahead, 0) + _NUDGE
        divisor = maximum(ahead, maximum(abs(across.x), abs(across.y)) / self._border)
        return vector(across.x / divisor, across.y / divisor, 0)


@dataclass(frozen=True)
class Panorama:
    """An equirectangular picture, whose centre looks straight ahead."""

    size: Vector

    def ray(self, place: Vector) -> Vector:
        longitude, latitude = (place.x - 0.5) * math.tau, (place.y - 0.5) * math.pi
        level = cos(latitude)
        return vector(level * sin(longitude), sin(latitude), -level * cos(longitude))

    def place(self, direction: Vector) -> Vector:
        x, y, z = direction.x, direction.y, direction.z
        longitude, latitude = atan2(x, -z), atan(y / sqrt(x**2 + z**2 + 1e-24))
        return vector(longitude / math.tau + 0.5, latitude / math.pi + 0.5, 1)

    def pixels_between(self, a: Vector, b: Vector) -> Scalar:
        """As at the equator: towards the poles, the extra pixels hold no more detail."""
        return length(a - b) * (self.size.y / math.pi)

    def is_held(self, direction: Vector) -> Scalar:
        return constant(0)


def as_environment(direction: Vector) -> Vector:
    """From the scene's frame to a `Panorama`'s. An Environment Texture's centre lies along +X."""
    return vector(-direction.y, direction.z, -direction.x)


type Plate = Flat | Panorama


class PixelFootprint(NamedTuple):
    """The mean of reads at these places, each blurred to a width in pixels, filters one pixel."""

    places: tuple[Vector, ...]
    width: Scalar


@group("Footprint")
def footprint(plate: Plate, sky: Vector, right: Vector, above: Vector) -> PixelFootprint:
    """From the directions of a pixel's ray and of its neighbours'.

    The reads are spread as directions, so neither a panorama's wrap nor its poles are special.
    """
    spans = [plate.pixels_between(sky, neighbour) for neighbour in (right, above)]
    across, up = (
        (neighbour - sky) * clamp((span - SHARP) * 2)
        for neighbour, span in zip((right, above), spans, strict=True)
    )
    places = tuple(plate.place(sky + across * x + up * y) for x, y in _ROOKS)
    # A blur would bring the plate's inside to rays that are held at its edge.
    return PixelFootprint(
        places, sqrt((spans[0] ** 2 + spans[1] ** 2) / 8) * (1 - plate.is_held(sky))
    )


def staged(hole: Hole, direction: Vector, distance: Scalar, tilt: Scalar, roll: Scalar) -> Hole:
    """The hole before a camera at the origin, `distance` M away.

    Its axis is upright, then tilted towards the camera, then rolled anticlockwise.
    """
    level = normalize(cross(direction, (0, 1, 0)) + _NUDGE)
    upright = cross(level, direction)
    x_axis = level * cos(roll) + upright * sin(roll)
    z_axis = cross(x_axis, direction) * cos(tilt) - direction * sin(tilt)
    one = constant(1)
    frame = Frame(direction * distance, x_axis, cross(z_axis, x_axis), z_axis, one, one)
    return replace(hole, frame=frame)
