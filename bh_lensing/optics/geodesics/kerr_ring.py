"""Where a ray lies against a spinning hole's shadow, found for that ray alone.

The edge is where the radial potential has a double root, and so where its discriminant is 0.
"""

from dataclasses import dataclass

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import clamp, cross, exp, length, log, maximum, minimum, normalize, sqrt
from ...expr.ordering import all_after, computed_after, in_turn
from ...expr.structure import unfolded
from ..spacetime import Spacetime
from ..spacetime.kerr.angular import angular_motion
from ..spacetime.kerr.radius import invariants
from ..spacetime.launch import RadialPotential
from ..spacetime.path import Path, Ring, Sight
from .cache.layout import locate

_SECANTS = 4
_OFFSETS = (1e-2, 1e-3)  # of two rays, whose sweeps give the winding
_GUESSES = (0.9, 1.1)  # times the edge to first order in the spin


type _Secant = tuple[Scalar, Scalar, Scalar]  # the older guess, its excess, and the newer


@dataclass(frozen=True)
class KerrRing:
    spacetime: Spacetime
    spin: Scalar
    origin: Vector
    away: Vector  # from the hole, across the line to it
    opening: Scalar  # the ray's tan(alpha / 2)

    @staticmethod
    def of(spacetime: Spacetime, spin: Scalar, sight: Sight) -> "KerrRing":
        axes, _, opening = locate(sight)
        return KerrRing(spacetime, spin, sight.origin, axes.away, opening)

    @group("Shadow's Edge")
    def ring(self) -> Ring:
        edge = self._edge()
        ends = in_turn(self._sweep, (edge * exp(offset) for offset in _OFFSETS))
        logs = [log(offset) for offset in _OFFSETS]
        winding = clamp((ends[1] - ends[0]) / (logs[0] - logs[1]), 0.3, 30)
        return Ring(log(self.opening / edge), edge, ends[0] + winding * logs[0], winding)

    def outwards(self, step: Scalar) -> Path:
        return self.spacetime.path(self._sight(self.opening * exp(step)), self.spin)

    def _sight(self, opening: Scalar) -> Sight:
        # What it shared with other rays from there would stay on Cycles' stack between them.
        origin = computed_after(self.origin, opening)
        view = self.away * (2 * opening) + normalize(origin) * (opening**2 - 1)
        return Sight(origin, normalize(view), constant(0))

    def _sweep(self, opening: Scalar) -> Scalar:
        return self.spacetime.path(self._sight(opening), self.spin).end

    def _edge(self) -> Scalar:
        """By secants in 1 / sin^2(alpha), against which the discriminant is linear with no spin."""
        radius = length(self.origin)
        impact = 27**0.5 + 2 * self.spin * cross(normalize(self.origin), self.away).z
        guess = (radius / impact) ** 2 / maximum(1 - 2 / radius, 0.1)

        def improve(_: Scalar, last: _Secant) -> _Secant:
            older, its_excess, newer = last
            excess = self._excess(newer)
            step = excess * (newer - older) / (its_excess - excess)
            now = newer, excess, newer + clamp(step, newer * -0.5, newer)
            return all_after(now, now)

        first, second = (guess * one for one in _GUESSES)
        return _opening(
            repeat(unfolded(_SECANTS), (first, self._excess(first), second), improve)[2]
        )

    @group("Discriminant")
    def _excess(self, cosecant_squared: Scalar) -> Scalar:
        start = self.spacetime.launch(self._sight(_opening(cosecant_squared)), self.spin)
        _, carter = angular_motion(start.direction, start.velocity, -self.spin)
        momentum = cross(start.direction, start.velocity).z
        _, c2, c3, c4 = RadialPotential.of(-self.spin, momentum, carter)
        scale = abs(c2) + 1
        p, q = invariants(c2 / scale, c3 / scale**1.5, c4 / scale**2)
        return p + q * sqrt(q)


def _opening(cosecant_squared: Scalar) -> Scalar:
    sine_squared = minimum(1 / cosecant_squared, 1)
    return sqrt(sine_squared) / (1 + sqrt(1 - sine_squared))
