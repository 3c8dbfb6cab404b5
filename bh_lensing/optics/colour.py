"""Colour from temperature, and what a shift in frequency does to it."""

from ..expr import Scalar, Value, Vector, constant
from ..expr.textures import ramp
from ..solver.colour import RAMP_MIDPOINT, blackbody_stops

_DAYLIGHT = 6500.0


def blackbody(temperature: Value) -> Vector:
    """With a luminance of 1."""
    return ramp(blackbody_stops(), constant(temperature) / (constant(temperature) + RAMP_MIDPOINT))


def shifted_white(colour_shift: Scalar, beaming: Scalar) -> Vector:
    """What white light of unknown spectrum becomes, taking it for a 6500 K black body."""
    return blackbody(_DAYLIGHT * colour_shift) / blackbody(_DAYLIGHT) * beaming**4
