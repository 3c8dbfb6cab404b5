"""What a lens does to the image of a point: its Jacobian, as the stars need it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ...expr import Scalar, Vector, group
from ...expr.functions import cross, dot, length, maximum, normalize, sqrt
from ..appearance import StarField
from ..settings import Settings
from ..spacetime.path import square_to


class Footprint(NamedTuple):
    """A star's image, mapped on to the sky round one ray."""

    direction: Vector
    first: Vector  # dotted with a direction near it, these two give its image's offset, to a factor
    second: Vector
    falloff: Scalar  # e-folds of light, over the square of that offset
    peak: Scalar  # radiance at the centre of a star of unit flux
    reach: Scalar  # the longest axis on the sky, in radians


class Lens(NamedTuple):
    sky_along: Callable[[Vector], Vector]
    axis: Vector | None = None  # of symmetry, if it has one


def slopes_of(lens: Lens, view: Vector, sky: Vector, deviation: Scalar) -> tuple[Vector, Vector]:
    """By finite differences, which serve every spacetime, observer and number of holes alike."""
    skies, step = neighbours(lens, view, deviation)
    slopes = [(one - sky) * (1 / step) for one in skies]
    if lens.axis is not None:  # round it, the sky turns as the view does
        off_axis = maximum(length(cross(view, lens.axis)), 1e-9)
        slopes.insert(0, cross(sky, lens.axis) * (1 / off_axis))
    return slopes[0], slopes[1]


def neighbours(lens: Lens, view: Vector, deviation: Scalar) -> tuple[list[Vector], Scalar]:
    """The sky along rays beside this one, and the angle to each. Symmetry spares the first."""
    step = maximum(deviation, 1e-4)
    sides = square_to(view) if lens.axis is None else square_to(view, lens.axis)[1:]
    return [lens.sky_along(normalize(view + side * step)) for side in sides], step


@group("Footprint")
def footprint(sky: Vector, right: Vector, up: Vector, deviation: Scalar) -> Footprint:
    """From the sky's slopes against the view."""
    sky = normalize(sky)  # that of a ray which does not escape may be anything
    first, second = cross(up, sky), cross(sky, right)
    area = abs(dot(first, right))
    return Footprint(
        direction=sky,
        first=first,
        second=second,
        falloff=(-0.5 / deviation**2) / maximum(area, 1e-6) ** 2,
        peak=1 / (2 * math.pi * deviation**2) / maximum(area, 1 / StarField.GREATEST_MAGNIFICATION),
        reach=deviation * sqrt(maximum(dot(right, right) + dot(up, up) - area, area)),
    )


def star_deviation(settings: Settings, pixel_angle: Scalar) -> Scalar:
    return settings.star_size * pixel_angle / 2.355
