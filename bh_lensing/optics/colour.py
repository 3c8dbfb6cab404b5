"""Colour from temperature, and what a shift in frequency does to it."""

import math
from dataclasses import dataclass

from ..expr import Real, Scalar, Vector, constant, group
from ..expr.functions import dot, maximum, minimum, mix, vector
from ..expr.textures import ramp
from ..solver.colour import (
    LUMINANCE,
    RAMP_MIDPOINT,
    REC709,
    Matrix,
    blackbody_stops,
    inverse,
    luminance_rule,
)

_DAYLIGHT = 6500.0
_DARKEST = 200.0  # K. Colder than this, float32 holds no visible light


@dataclass(frozen=True)
class Palette:
    """How light becomes the numbers of a picture."""

    radiometry: str = "BOLOMETRIC"
    from_rec709: Matrix = REC709  # to the working space, in which all colours here are

    def converted(self, rec709: Vector) -> Vector:
        return _transformed(self.from_rec709, rec709)

    def filtered(self, colour: Vector, rec709: Vector) -> Vector:
        """A product of colours depends on the space, so it is taken in one."""
        return self.converted(_transformed(inverse(self.from_rec709), colour) * rec709)

    def blackbody(self, temperature: Real, unit: Scalar | float = 1.0) -> Vector:
        """With a luminance of 1. The temperature is in a `unit` of so many kelvin."""
        heat = constant(temperature)
        return ramp(blackbody_stops(self.from_rec709), heat / (heat + RAMP_MIDPOINT / unit))

    def blackbody_between(self, first: float, last: float, fraction: Scalar) -> Vector:
        """Evenly in one over the temperature."""
        inverse_place = mix(1 + RAMP_MIDPOINT / first, 1 + RAMP_MIDPOINT / last, fraction)
        return ramp(blackbody_stops(self.from_rec709), 1 / inverse_place)

    def gain(self, temperature: Real, warming: Scalar) -> Scalar:
        """How much brighter a black body is at `warming` times its temperature."""
        if self.radiometry == "BOLOMETRIC":
            return warming**4
        return _luminance(temperature * warming) / _luminance(constant(temperature))

    @group("Shifted White")
    def shifted_white(self, colour_shift: Scalar, beaming: Scalar) -> Vector:
        """What white light of unknown spectrum becomes, taking it for a 6500 K black body."""
        hue = self.blackbody(colour_shift, _DAYLIGHT) / self.blackbody(_DAYLIGHT)
        return hue * self.gain(_DAYLIGHT, beaming)

    def deepened(self, colour: Vector, strength: Scalar) -> tuple[Vector, Scalar]:
        """The colour, and the factor that gives it back its luminance.

        A power, unlike a blend with grey, deepens a colour without turning amber to salmon. It is
        taken in Rec. 709, so that a look is the same in every working space.
        """
        plain = _transformed(inverse(self.from_rec709), colour)
        deep = maximum(plain, 1e-6) ** strength
        if self.from_rec709 != REC709:  # what lies outside that gamut is kept
            deep += minimum(plain, 0) * minimum(strength, 1) ** 2
        kept, is_true = dot(plain, LUMINANCE) / dot(deep, LUMINANCE), abs(strength - 1) < 1e-6
        return mix(self.converted(deep), colour, is_true), mix(kept, 1, is_true)


def _transformed(matrix: Matrix, colour: Vector) -> Vector:
    return colour if matrix == REC709 else vector(*(dot(colour, row) for row in matrix))


def _luminance(temperature: Scalar) -> Scalar:
    """Planck's law, integrated against the eye's curve. The unit is arbitrary."""
    energies, weights = luminance_rule()
    at_daylight = constant(tuple(math.exp(-energy / _DAYLIGHT) for energy in energies))
    boltzmann = at_daylight ** (_DAYLIGHT / maximum(temperature, _DARKEST))
    return dot(boltzmann / (1.0000002 - boltzmann), weights)
