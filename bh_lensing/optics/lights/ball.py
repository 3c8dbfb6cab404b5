"""The lamp round the hole, which gives each point the light that the probes found there."""

import math
from collections.abc import Sequence

from ...expr import Vector, constant
from ...expr.functions import asin, clamp, dot, length, normalize
from ..hole import Hole
from .other_holes import past_hole
from .probes import ball_radius, intensity_at

_SPREAD = 1.9  # the radius of an even disc that is magnified as the gas's image is, over the ball's


def ball_light(
    hole: Hole, probes: Sequence[Vector], others: Sequence[Hole], point: Vector, lit: Vector
) -> Vector:
    """The radiance of a `point` of it, for one that is `lit`. Both are in the hole's frame.

    With no other hole in the way it is evenly bright, and so adds no noise.
    """
    gain, rise = constant(1), abs(normalize(lit).z)
    source = (point - normalize(lit) * dot(point, normalize(lit))) * _SPREAD
    for other in others:
        passed = past_hole(hole, other, source, lit)
        gain, rise = gain * passed.gain, rise + passed.rise
    intensity = intensity_at(hole, probes, asin(clamp(rise)), length(lit))
    return intensity * (gain / (math.pi * ball_radius(hole) ** 2))
