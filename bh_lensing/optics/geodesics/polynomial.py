"""A trajectory as one polynomial, for EEVEE, where each place read from Kerr's formulae is costly.

It is made from a loop over places, and is read by Horner's rule, whose nodes have few uniforms.
"""

import math
from dataclasses import dataclass
from functools import reduce

from numpy.polynomial.chebyshev import cheb2poly

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import clamp, cos, maximum, minimum, vector
from ..spacetime.kerr.drag import horizon_logarithms
from ..spacetime.orbits import horizon_radius
from ..spacetime.path import Place
from .trajectory import Interval, Trajectory

_DEGREE = 12
_LONGEST = 11.0  # radians: later images are thinner than any pixel
_CLEAR = 1.1  # horizon radii, within which there is no gas
_SLICES = 24  # in which a radius is looked for
_SLACK = 0.01  # of that radius, for their error


@dataclass(frozen=True)
class PolynomialTrajectory(Trajectory):
    middle: Scalar
    half: Scalar
    spin: Scalar
    may_plunge: Scalar
    # Of 1/r, frame drag and time over r, less what grows without end at the horizon. Highest first.
    terms: tuple[Vector, ...]

    @staticmethod
    @group("Polynomial of Path")
    def of(exact: Trajectory, spin: Scalar, may_climb: bool) -> "PolynomialTrajectory":
        """It stops just short of infinity, or of the horizon.

        A ray from a falling camera `may_climb` out through the horizon, which no polynomial fits.
        """
        near, may_plunge = constant(0), constant(1)
        if may_climb:
            deep = exact.within(_CLEAR * horizon_radius(spin))
            climbs_out = (deep.near < 1e-6) * (deep.far > 0) * exact.escapes
            near, may_plunge = deep.far * climbs_out, 1 - climbs_out
        far = exact.end * (0.998 + 0.0015 * exact.escapes)
        near = minimum(near, far)
        half = minimum(far - near, _LONGEST) / 2
        middle = near + half

        def add(index: Scalar, sums: tuple[Vector, ...]) -> tuple[Vector, ...]:
            phase = index * (math.pi / _DEGREE)
            radius, frame_drag, time = exact.place(middle + half * cos(phase))
            winding, wait = horizon_logarithms(spin, radius, may_plunge)
            weight = ((abs(index - _DEGREE / 2) < _DEGREE / 2 - 0.5) + 1) / _DEGREE
            values = vector(1 / radius, frame_drag - winding, (time - wait) / radius) * weight
            waves = (cos(phase * order) for order in range(_DEGREE + 1))
            return tuple(
                values * vector(wave, wave, wave) + total
                for total, wave in zip(sums, waves, strict=True)
            )

        nothing: tuple[Vector, ...] = (vector(0, 0, 0),) * (_DEGREE + 1)
        terms = list(nothing)
        for order, total in enumerate(repeat(_DEGREE + 1, nothing, add)):
            series = [0] * order + [1 if 0 < order < _DEGREE else 0.5]
            for power, factor in enumerate(cheb2poly(series)):
                if factor:
                    terms[power] += total * float(factor)
        known = exact.circle, exact.end, exact.impact, exact.escapes, exact.has_drag, constant(0)
        return PolynomialTrajectory(*known, middle, half, spin, may_plunge, tuple(reversed(terms)))

    @group("Place on Polynomial")
    def place(self, angle: Scalar) -> Place:
        values = self._at(clamp((angle - self.middle) / maximum(self.half, 1e-20), -1, 1))
        radius = 1 / maximum(values.x, 1e-7)
        winding, wait = horizon_logarithms(self.spin, radius, self.may_plunge)
        return Place(radius, values.y + winding, values.z * radius + wait)

    @group("Within Polynomial")
    def within(self, radius: Scalar) -> Interval:
        width, least = 2 / _SLICES, (1 - _SLACK) / radius

        def look(index: Scalar, last: tuple[Scalar, Interval]) -> tuple[Scalar, Interval]:
            before, (near, far) = last
            at = index * width - 1
            excess = self._at(at).x - least
            # How much of the slice that ends here is outside. The first place only begins one.
            inside = (maximum(before, 0) + maximum(excess, 0)) * (index > 0)
            outside = width - width * inside / maximum(abs(before) + abs(excess), 1e-20)
            unmet = 4 - 4 * (inside > 0)
            near = minimum(near, at - width + outside * (before < 0) + unmet)
            return excess, Interval(near, maximum(far, at - outside * (excess < 0) - unmet))

        nowhere = Interval(constant(1), constant(-1))
        _, (near, far) = repeat(_SLICES + 1, (constant(0), nowhere), look)
        is_met = (near < far) * (self.half > 0)
        return Interval(self.middle + self.half * near, (self.middle + self.half * far) * is_met)

    def _at(self, x: Scalar) -> Vector:
        return reduce(lambda total, term: total * vector(x, x, x) + term, self.terms)
