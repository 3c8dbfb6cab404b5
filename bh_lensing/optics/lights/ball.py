"""The lamp round the hole, which gives each point the light that the probes found there."""

import math
from collections.abc import Sequence

from ...expr import Vector
from ..hole import Hole
from .probes import ball_radius, intensity_at


def ball_light(hole: Hole, probes: Sequence[Vector], lit: Vector) -> Vector:
    """Its radiance for a point that it lights. It is even, so it adds no noise."""
    return intensity_at(hole, probes, lit) / (math.pi * ball_radius(hole) ** 2)
