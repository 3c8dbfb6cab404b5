"""The radial motion of light round a spinning hole, in closed form.

In Mino time, u = 1/r obeys u'^2 = 1 + c2 u^2 + c3 u^3 + c4 u^4. From infinity, u is a rational
function of Weierstrass's P (Whittaker and Watson, 20.6). Unlike the usual form in Jacobi functions,
that needs no roots of the quartic and has no cases, which matters where nothing can branch.

With e the largest root of P's cubic, y^2 = P - e and H^2 = 3e^2 - g2/4, the variable w = y - H/y
obeys w'^2 = (w^2 + A^2)(w^2 + B^2), with A^2 = 4H and B^2 = 2H + 3e. Replacing A and B by their
arithmetic and geometric means keeps that form, and soon makes w a cotangent.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ....expr import Scalar, Vector, constant, group
from ....expr.functions import acos, atan2, clamp, cos, maximum, mix, sign, sqrt, tan

_MEANS = 4


@dataclass(frozen=True)
class Radial:
    c2: Scalar
    c3: Scalar
    c4: Scalar
    root: Scalar  # e
    offset: Scalar  # y^2 + offset = (1 + u') / 2u^2
    gap: Scalar  # H
    highs: tuple[Scalar, ...]  # A, then each arithmetic mean
    products: tuple[Scalar, ...]  # of the two means at each step

    @property
    def period(self) -> Scalar:
        return 2 * math.pi / self.highs[-1]

    def speed(self, u: Scalar) -> Scalar:
        return sqrt(1 + u**2 * (self.c2 + u * (self.c3 + u * self.c4)))

    def y_squared_at(self, u: Scalar, speed: Scalar) -> Scalar:
        """On the way in, where |u'| is `speed`. Negative if a barrier parts u from infinity."""
        return (0.5 + speed * 0.5) / u**2 - self.offset

    def y_at_return(self) -> Scalar:
        """Back at infinity, where P' = c3 / 4. Taken from P itself, it would all cancel."""
        x = maximum(self.c2 * -0.25 - self.offset, 0)
        return self.c3 / maximum(8 * sqrt(x * (x + 3 * self.root) + self.gap**2), 1e-12)


class Phase[N: (Scalar, Vector)](NamedTuple):
    """How far along its orbit a ray is, at one time or three."""

    y_squared: N
    x: N  # the scaled u, or what a `Chart` has put in its place
    per_x: N


def invariants(c2: Scalar, c3: Scalar, c4: Scalar) -> tuple[Scalar, Scalar]:
    """g3 / 8 and g2 / 12. At a double root, the first squared is the second cubed."""
    return c2 * (c4 / 48 + c2**2 / -1728) + c3**2 / -128, c4 / 12 + c2**2 / 144


def radial_motion(c2: Scalar, c3: Scalar, c4: Scalar) -> Radial:
    p, q = invariants(c2, c3, c4)
    excess = p**2 - q**3
    cardano = maximum(abs(p) + sqrt(excess), 1e-30) ** (1 / 3)
    viete = 2 * sqrt(q) * cos(acos(p / maximum(q * sqrt(q), 1e-30)) / 3)
    root = mix(viete, sign(p) * (cardano + q / cardano), excess > 0)
    gap = sqrt(maximum(3 * (root**2 - q), 1e-16))

    highs, low, products = [2 * sqrt(gap)], sqrt(maximum(2 * gap + 3 * root, 1e-9 * gap)), []
    for _ in range(_MEANS):
        products.append(highs[-1] * low)
        highs.append((highs[-1] + low) / 2)
        low = sqrt(products[-1])
    return Radial(c2, c3, c4, root, root + c2 / -12, gap, tuple(highs), tuple(products))


@group("Time to Radius")
def time_at(radial: Radial, y: Scalar) -> Scalar:
    """Mino time since infinity, within the first half period.

    Each of Landen's steps doubles the phase, and the sign of w gives one binary digit of it.
    """
    y = clamp(y, 1e-9, 1e9)
    w, digits = y - radial.gap / y, constant(math.pi / 2 * (1 - 2**-_MEANS))
    for step, product in enumerate(radial.products):
        digits += sign(w) * (-math.pi / 4 / 2**step)
        w = (w - product / w) / 2
    mean = radial.highs[-1]
    return (atan2(mean, w) / 2**_MEANS + digits) / mean


@dataclass(frozen=True)
class Descent:
    """The factors by which Gauss's transformation leads from a cotangent to x (Bulirsch 1965).

    It needs no square root until the end.
    """

    mean: Scalar
    excesses: tuple[Scalar, ...]  # of each geometric mean over its arithmetic one, less 1
    ratios: tuple[Scalar, ...]  # the last mean squared, over each two in a row
    shrinking: Scalar  # the last mean over the first
    gap: Scalar
    highest: Scalar  # A
    offset: Scalar
    third: Scalar  # c3 / 8
    fourth: Scalar  # -c4 / 4

    @staticmethod
    def of(radial: Radial) -> "Descent":
        highs, mean = radial.highs, radial.highs[-1]
        return Descent(
            mean,
            tuple(after / high * 2 - 2 for high, after in pairwise(highs)),
            tuple(mean**2 / one / other for one, other in pairwise(highs[:-1])),
            mean / highs[0],
            radial.gap,
            highs[0],
            radial.offset,
            radial.c3 / 8,
            radial.c4 / -4,
        )

    @group("Radius at Time")
    def phase_at[N: (Scalar, Vector)](self, time: N) -> Phase[N]:
        w = 1 / tan(maximum(time, 1e-7) * self.mean)  # in units of the mean
        divisor = w**2 + 1  # the last two means all but agree
        for excess, ratio in zip(self.excesses[:0:-1], self.ratios[::-1], strict=True):
            w, divisor = w / divisor * excess + w, w * ratio * w + 1
        root = 1 / divisor * self.excesses[0] + 1  # sqrt((w^2 + B^2) / (w^2 + A^2))
        w *= self.shrinking
        secant = (w**2 + 1) ** 0.5
        y_squared = (w + secant) ** 2 * self.gap
        above = y_squared * secant * root * self.highest + self.third
        below = maximum((y_squared + self.offset) ** 2 + self.fourth, 1e-12)
        return Phase(y_squared, above / below, below / above)
