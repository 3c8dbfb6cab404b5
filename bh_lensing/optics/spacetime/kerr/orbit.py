"""Polynomials in Mino time for a ray's radial motion, from twelve places of its closed form.

They run from the chart's base to the turn, or to the horizon. The way back is their mirror image.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import leg2poly, leggauss, legvander

from ....expr import Scalar, Vector, constant, group
from ....expr.functions import polynomial
from ....expr.graph import component
from ....expr.rolling import rolled
from .chart import Chart
from .drag import Rates, Totals, logarithms
from .radius import Descent

_PAIRS = 6  # of places, on either side of the middle
_PLACES, _WEIGHTS = (one[_PAIRS:] for one in leggauss(2 * _PAIRS))
_FRACTIONS = np.concatenate([1 + _PLACES, 1 - _PLACES]) / 2
_DEGREE = 9  # as a ray needs that winds before it plunges

type _Terms = tuple[Scalar, ...]


@dataclass(frozen=True)
class RadialOrbit:
    chart: Chart  # of u itself, unscaled
    turn: Scalar  # the scaled Mino time at its end
    spin: Scalar
    half_gap: Scalar  # between the two horizons
    hold: Scalar  # of the `logarithms`
    of_x: _Terms  # over the time's fraction of the turn
    of_drag: _Terms  # these two are the `Rates`' integrals from the middle, over the place
    of_time: _Terms

    @property
    def bound(self) -> Scalar:
        return self.chart.base > 0

    @property
    def first_drag(self) -> Scalar:
        """At infinity."""
        return -_summed(self.of_drag, self._place(constant(0)))

    def rough_radius(self, time: Scalar) -> Scalar:
        """Within 1e-4 for nearly all rays, and about 1% for one that winds before it plunges."""
        return self.chart.radius(_summed(self.of_x, self._place(time)) * (time / self.turn))

    def totals(self, time: Scalar, radius: Scalar) -> Totals:
        """Until a time and the radius there, from any origin."""
        winding, tortoise = logarithms(self.half_gap, radius, self.hold)
        place, inwards = self._place(time), self.bound * -2 + 1
        drag, rest = _summed(self.of_drag, place), _summed(self.of_time, place)
        return Totals(
            drag * place + winding * (inwards * self.spin),
            (drag * self.spin + rest) * place + tortoise * -inwards,
        )

    def _place(self, time: Scalar) -> Scalar:
        return time * (2 / self.turn) - 1


@group("Fit Orbit")
def orbit_terms(descent: Descent, rates: Rates, turn: Scalar) -> tuple[_Terms, ...]:
    """Those of a `RadialOrbit`."""

    def sample(fractions: Vector) -> tuple[Vector, Vector, Vector]:
        phase = descent.phase_at(fractions * turn)
        return 1 / fractions / phase.per_x, *rates.varying(phase, turn / 2)

    found = rolled(sample, [constant(tuple(one)) for one in _FRACTIONS.reshape(-1, 3)])
    of_x, *integrals = map(_fitted, zip(*found, strict=True), (False, True, True))
    parts = zip(integrals, rates.steady(turn / 2), strict=True)
    return of_x, *((first + steady, *others) for (first, *others), steady in parts)


@group("Sum Polynomial")
def _summed(terms: _Terms, place: Scalar) -> Scalar:
    return polynomial(terms, place)


@group("Fit Polynomial")
def _fitted(threes: tuple[Vector, ...], is_integrated: bool) -> _Terms:
    """Legendre's series, by Gauss's quadrature, in powers of its variable."""
    values = [component(three, axis) for three in threes for axis in range(3)]
    pairs = list(zip(values[:_PAIRS], values[_PAIRS:], strict=True))
    halves = [a + b for a, b in pairs], [a - b for a, b in pairs]
    orders = np.arange(_DEGREE + 1)
    series = legvander(_PLACES, _DEGREE) * np.outer(_WEIGHTS, orders + 0.5)
    powers = np.array([leg2poly(one) for one in series]) / (orders * is_integrated + 1)
    return tuple(
        sum((a * b for a, b in zip(halves[power % 2], weights, strict=True)), constant(0))
        for power, weights in enumerate(powers.T)
    )
