"""The radial motion of light round a spinning hole, in closed form.

In Mino time, u = 1/r obeys u'^2 = 1 + c2 u^2 + c3 u^3 + c4 u^4. From infinity, u is a rational
function of Weierstrass's P (Whittaker and Watson, 20.6). Unlike the usual form in Jacobi functions,
that needs no roots of the quartic and has no cases, which matters where nothing can branch.

With e the largest root of P's cubic, y^2 = P - e and H^2 = 3e^2 - g2/4, the variable w = y - H/y
obeys w'^2 = (w^2 + 4H)(w^2 + 2H + 3e). Gauss's transformation then leads to a cotangent.
Everything here takes three values at once, as a vector.
"""

import math
from dataclasses import dataclass

from ..expr import Expr, Scalar, group
from ..expr.functions import acos, atan2, cos, maximum, minimum, mix, sign, sqrt, tan

_GAUSS_STEPS = 3


@dataclass(frozen=True)
class Radial:
    c2: Scalar
    c3: Scalar
    c4: Scalar
    root: Scalar
    gap: Scalar
    highs: tuple[Scalar, ...]  # squares of the arithmetic means, from the first pair on
    lows: tuple[Scalar, ...]  # and of the geometric ones
    mean: Scalar

    def speed(self, u: Expr) -> Expr:
        return sqrt(1 + u**2 * (self.c2 + u * (self.c3 + u * self.c4)))

    def y_at(self, u: Expr, speed: Expr) -> Expr:
        """On the way in, where |u'| is `speed`."""
        return sqrt((1 + speed) / (2 * u**2) + (self.c2 / 12 - self.root))

    def y_at_return(self) -> Scalar:
        """Back at infinity, where P' = c3 / 4. Taken from P itself, it would all cancel."""
        return self.c3 / 8 / maximum(self.slope(maximum(-self.c2 / 6 - self.root, 0)), 1e-12)

    @property
    def period(self) -> Scalar:
        return 2 * math.pi / self.mean

    def slope(self, x: Expr) -> Expr:
        """|P'| / 2y, at y^2 = x."""
        return sqrt(x * (x + 3 * self.root) + self.gap**2)


@group("Radial Motion")
def radial_motion(c2: Scalar, c3: Scalar, c4: Scalar) -> Radial:
    q = (c4 + c2**2 / 12) / 12
    p = (c2 * (c4 / 6 - c2**2 / 216) - c3**2 / 16) / 8
    excess = p**2 - q**3
    cardano = maximum(abs(p) + sqrt(excess), 1e-30) ** (1 / 3)
    viete = 2 * sqrt(q) * cos(acos(p / maximum(q * sqrt(q), 1e-30)) / 3)
    root = mix(viete, sign(p) * (cardano + q / cardano), excess > 0)
    gap = sqrt(maximum(3 * (root**2 - q), 1e-16))

    highs, lows = [4 * gap], [maximum(2 * gap + 3 * root, 1e-9 * gap)]
    for _ in range(_GAUSS_STEPS):
        high, low = sqrt(highs[-1]), sqrt(lows[-1])
        highs.append(((high + low) / 2) ** 2)
        lows.append(high * low)
    mean = (sqrt(highs[-1]) + sqrt(lows[-1])) / 2
    return Radial(c2, c3, c4, root, gap, tuple(highs), tuple(lows), mean)


@group("Time to Depth")
def time_at(radial: Radial, y: Expr) -> Expr:
    """Mino time since infinity, within the first half period."""
    y = minimum(maximum(y, 1e-9), 1e9)
    w = y - radial.gap / y
    for step in range(_GAUSS_STEPS):
        outer = (sqrt(w**2 + radial.highs[step]) + sqrt(w**2 + radial.lows[step])) ** 2 / 4
        w *= sqrt(outer / maximum(outer - (radial.highs[step + 1] - radial.lows[step + 1]), 1e-30))
    return atan2(radial.mean, w) / radial.mean


@group("Depth at Time")
def depth_at(radial: Radial, time: Expr) -> Expr:
    """u on the way in."""
    w = radial.mean / tan(radial.mean * maximum(time, 1e-7))
    for step in range(_GAUSS_STEPS, 0, -1):
        w *= sqrt((w**2 + radial.lows[step]) / (w**2 + radial.highs[step]))
    y = (w + sqrt(w**2 + radial.highs[0])) / 2
    x = y**2
    below = (x + (radial.root - radial.c2 / 12)) ** 2 - radial.c4 / 4
    return (y * radial.slope(x) + radial.c3 / 8) / maximum(below, 1e-12)
