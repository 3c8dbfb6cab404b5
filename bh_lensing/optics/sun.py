"""The sun of Blender's Sky Texture, which that node draws only for the ray's own direction."""

import math
from typing import NamedTuple

from ..expr import Scalar, Vector, group
from ..expr.functions import cos, distance, exp, maximum, sin, sqrt, vector

_IRRADIANCE = (150.0, 135.0, 131.0)  # above the air, in the Sky Texture's units
_AIR_DEPTH = (0.075, 0.14, 0.26)  # straight up


class Sun(NamedTuple):
    """Named as the Sky Texture names them."""

    sun_elevation: Scalar
    sun_rotation: Scalar
    sun_size: Scalar
    sun_intensity: Scalar
    air_density: Scalar


@group("Sun")
def sun_disc(sun: Sun, direction: Vector) -> Vector:
    height, level = sin(sun.sun_elevation), cos(sun.sun_elevation)
    centre = vector(level * sin(sun.sun_rotation), level * cos(sun.sun_rotation), height)
    radius = maximum(sun.sun_size / 2, 1e-5)
    offset = distance(direction, centre) / radius
    limb = (0.4 + 0.6 * sqrt(1 - offset**2)) * (offset < 1) * (direction.z > 0)
    air_mass = 1 / (maximum(height, 0) + 0.025 * exp(-11 * maximum(height, 0)))  # Rozenberg 1966
    light = exp(vector(*_AIR_DEPTH) * -(air_mass * sun.air_density)) * _IRRADIANCE
    return light * (limb * sun.sun_intensity / (math.pi * radius**2))
