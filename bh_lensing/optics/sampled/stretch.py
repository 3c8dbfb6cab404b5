"""A short part of a path, in a form that is cheap to read many times."""

from dataclasses import dataclass

from ...expr import Scalar, Vector, group
from ...expr.functions import computed_after, cos, maximum, sin, vector
from ...expr.graph import component
from ..media.clouds import Point
from ..spacetime.path import GreatCircle
from .sightline import Sightline


@dataclass(frozen=True)
class Stretch:
    """1/r, the twist, and the delay over r, each as a constant and a sinusoid through three places.

    That is exact for a straight ray and for a conic. Angles are from its middle.
    """

    circle: GreatCircle
    constant: Vector
    cosine: Vector
    sine: Vector
    twists: Scalar

    @staticmethod
    def of(sightline: Sightline, middle: Scalar, half: Scalar) -> "Stretch":
        track, values = sightline.track, list[Vector]()
        for angle in (middle - half, middle, middle + half):
            # A place's twist and time share many terms, which must leave the stack first.
            place = track.place(computed_after(angle, values[-1]) if values else angle)
            values.append(
                vector(1, 0, sightline.delay(place)) / place.radius + vector(0, 1, 0) * place.twist
            )
        first, centre, last = values
        cosine = (centre * 2 - first - last) * (0.5 / maximum(1 - cos(half), 1e-5))
        sine = (last - first) * (0.5 / maximum(sin(half), 1e-12))
        circle = track.circle
        turned = GreatCircle(
            circle.at(middle), circle.across * cos(middle) - circle.start * sin(middle)
        )
        return Stretch(turned, centre - cosine, cosine, sine, track.twists)

    @group("Point on Stretch")
    def at(self, angle: Scalar) -> Point:
        # One by one, since Cycles takes twice as long over a vector and cannot drop a part of it.
        u, twist, lateness = (
            component(self.sine, part) * sin(angle)
            + (component(self.cosine, part) * cos(angle) + component(self.constant, part))
            for part in range(3)
        )
        radius = 1 / maximum(u, 1e-7)
        return Point(self.circle.at(angle), twist * self.twists, radius, lateness * radius)
