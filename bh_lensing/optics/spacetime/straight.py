"""The path of light that nothing bends, for a hole whose lensing is off."""

import math
from dataclasses import dataclass

from ...expr import Scalar, Vector, constant
from ...expr.functions import asin, atan2, cross, dot, length, maximum, minimum, mix, normalize, sin
from .path import GreatCircle


@dataclass(frozen=True)
class StraightPath:
    circle: GreatCircle
    angular_momentum: Scalar
    impact: Scalar
    aside: Scalar  # the angle between the view and the hole
    horizon: Scalar

    @staticmethod
    def of(origin: Vector, view: Vector, horizon: Scalar) -> "StraightPath":
        moment = cross(view, origin)
        impact = maximum(length(moment), 1e-6)
        circle = GreatCircle.through(normalize(origin), view)
        return StraightPath(circle, moment.z, impact, atan2(impact, -dot(origin, view)), horizon)

    @property
    def blueshift(self) -> Scalar:
        return constant(1)

    def radius(self, angle: Scalar) -> Scalar:
        return self.impact / maximum(sin(angle + self.aside), 1e-9)

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        entry, fall = (asin(minimum(self.impact / one, 1)) for one in (radius, self.horizon))
        far = mix(math.pi - entry, fall, self.impact < self.horizon) - self.aside
        return maximum(entry - self.aside, 0), far * (self.impact < radius)
