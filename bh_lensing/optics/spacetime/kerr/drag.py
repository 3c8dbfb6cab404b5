"""Frame dragging and coordinate time along the radial motion round a spinning hole.

Both diverge at the horizon, and time at infinity too. In Kerr's ingoing coordinates neither does,
so what is left to integrate is smooth, and the change of coordinates is two logarithms.
"""

from dataclasses import dataclass
from typing import NamedTuple

from ....expr import Scalar, Vector
from ....expr.functions import log, maximum, sqrt
from ..launch import TORTOISE_HOLD
from .chart import Chart
from .radius import Phase, Radial


class Ease(NamedTuple):
    """What divides the rates in place of Delta: E r^2 + lean + |r'|, in the chart's terms.

    Times (u / x + u curve)^2, it is `size` (y^2 + level + (linear + square / x) / x).
    """

    size: Scalar
    level: Scalar
    linear: Scalar
    square: Scalar  # 0 unless the chart's base lies inside the horizon

    @staticmethod
    def of(
        radial: Radial, chart: Chart, speed: Scalar, energy: Scalar, lean: Scalar, inside: Scalar
    ) -> "Ease":
        """`speed` is |u'| at the chart's base, and `lean` is scaled."""
        base, rise, curve = chart
        leaning, curving, size = lean * rise, energy * curve, speed * 2
        return Ease(
            size,
            (leaning * rise + curving * curve) / size + radial.offset,
            (leaning * base + curving) / speed,
            (lean * base**2 + energy - speed) / size * inside,
        )

    def at(self, y_squared: Vector, per_x: Vector) -> Vector:
        """Without its `size`."""
        return maximum(y_squared + self.level + per_x * self.linear + per_x**2 * self.square, 1e-9)


@dataclass(frozen=True)
class Rates:
    """Of drag and of time against the scaled Mino time, less those of their `logarithms`.

    That of time also lacks the spin times that of drag.
    """

    chart: Chart  # of u itself, unscaled
    ease: Ease
    spin: Scalar
    energy: Scalar
    scale: Scalar  # of Mino time
    lean: Scalar  # a^2 E - a L_z
    carter: Scalar  # K

    def varying(self, phase: Phase[Vector], duration: Scalar) -> tuple[Vector, Vector]:
        """Times a duration."""
        (base, rise, curve), far = self.chart, phase.per_x
        size = self.carter / self.ease.size * (duration / self.scale)
        lifted = far + curve
        of_time = lifted**2 / self.ease.at(phase.y_squared, far) * size
        # One from the other, so that Cycles keeps nothing else on its stack between their fits.
        return ((far * (base / rise) + 1) / lifted) ** 2 * of_time * (rise**2 * self.spin), of_time

    def steady(self, duration: Scalar) -> tuple[Scalar, Scalar]:
        """The rest, likewise."""
        mino = duration / self.scale
        return self.energy * -self.spin * mino, (self.energy * self.spin**2 - self.lean) * mino


class Totals(NamedTuple):
    drag: Scalar
    time: Scalar


def half_gap_of(spin: Scalar) -> Scalar:
    return sqrt(maximum(1 - spin**2, 1e-6))


def logarithms(half_gap: Scalar, radius: Scalar, hold: Scalar) -> tuple[Scalar, Scalar]:
    """The integrals of 1 / Delta out to infinity, and of (r^2 + a^2) / Delta up to the radius.

    The first stands still within `hold` of the horizon, and the second as `launch.tortoise` does.
    """
    outer = radius - (1 + half_gap)
    winding = log(1 + 2 * half_gap / maximum(outer, hold)) / (2 * half_gap)
    return winding, radius + 2 * log(maximum(outer, TORTOISE_HOLD)) + 2 * (half_gap - 1) * winding


def horizon_logarithms(
    spin: Scalar, radius: Scalar, weight: Scalar | float = 1.0
) -> tuple[Scalar, Scalar]:
    """The parts of drag and time that grow without end at the horizon, as no polynomial can."""
    half_gap = half_gap_of(spin)
    winding = log(2 * half_gap / maximum(radius - (1 + half_gap), 1e-4) + 1)
    return winding * (weight * (spin / (-2 * half_gap))), winding * (weight * (1 / half_gap + 1))
