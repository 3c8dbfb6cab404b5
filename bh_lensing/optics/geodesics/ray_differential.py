"""How a thin bundle of rays round the leaping one is sheared, which tells how to draw a star.

By Sachs's equation, a hole with no spin pinches the bundle across the plane of its orbit, and
stretches it in that plane, as strongly as it pulls. That is far cheaper than two more paths.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import cross, dot, normalize, vector
from ..spacetime.path import square_to
from .leapfrog import Flight
from .superposition import Centre


class RayDifferential(NamedTuple):
    """Two neighbours of a ray. Each pair of vectors holds them in X and Y, per radian of view."""

    heading: Vector
    right: Vector  # carried along the ray without a twist
    offsets: tuple[Vector, Vector]  # to the right, and upwards
    rates: tuple[Vector, Vector]

    @staticmethod
    def leaving(velocity: Vector, frequency: Scalar) -> "RayDifferential":
        """`frequency` is the camera's, over that at infinity."""
        heading, nothing = normalize(velocity), vector(0, 0, 0)
        rates = vector(frequency, 0, 0), vector(0, frequency, 0)
        return RayDifferential(heading, square_to(heading)[0], (nothing, nothing), rates)

    @property
    def slopes(self) -> tuple[Vector, Vector]:
        up, (rightwards, upwards) = cross(self.heading, self.right), self.rates
        return (
            self.right * rightwards.x + up * upwards.x,
            self.right * rightwards.y + up * upwards.y,
        )


def line_to(centre: Centre, flight: Flight) -> Vector:
    """A spinning hole shears light as would one with no spin that lay a little to one side."""
    aside = cross(centre.axis, flight.velocity) * (centre.spin * centre.frame.unit)
    return centre.frame.centre - flight.position + aside


@group("Shear")
def sheared(
    differential: RayDifferential,
    kicks: Sequence[tuple[Vector, Scalar]],
    stride: Scalar,
    velocity: Vector,
) -> RayDifferential:
    """After a corner and the leap from it. A kick is a strength, along a line to its hole."""
    up = cross(differential.heading, differential.right)
    total = pinch = skew = constant(0)
    for inwards, strength in kicks:
        normal = normalize(cross(inwards, differential.heading))
        weighted = dot(normal, differential.right) * strength
        total += strength
        pinch += weighted * dot(normal, differential.right)
        skew += weighted * dot(normal, up)
    plus, cross_ = pinch * -2 + total, skew * -2
    x, y = differential.offsets
    rates = (
        differential.rates[0] + x * plus + y * cross_,
        differential.rates[1] + x * cross_ - y * plus,
    )

    heading = normalize(velocity)
    midway = normalize(heading + differential.heading)
    right = differential.right + midway * (dot(differential.right, midway) * -2)
    return RayDifferential(heading, right, (x + rates[0] * stride, y + rates[1] * stride), rates)
