"""A procedural star field whose stars stay points under any lens.

A ray's offset from its nearest star is carried back to the image through the lens's Jacobian, and
the star is drawn round there, brighter by the magnification. Where one pixel covers a good part of
a cell, the cell's star gives way to the mean of all such stars.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import (
    atan,
    cross,
    dot,
    exp,
    floor,
    length,
    maximum,
    mix,
    modulo,
    normalize,
    smoothstep,
    sqrt,
    tan,
    vector,
)
from ...expr.textures import white_noise
from ..appearance import Galaxy, MilkyWay, Stars
from ..hole import Hole, Settings
from ..spacetime.path import square_to
from .milky_way import milky_way


class Footprint(NamedTuple):
    """A star's image, of unit deviation, mapped on to the sky round one ray."""

    direction: Vector
    first: Vector  # dotted with an offset on the sky, these two give the offset in the image
    second: Vector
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
    area = abs(dot(cross(right, up), sky))
    scale = 1 / (maximum(area, 1e-6) * deviation)
    return Footprint(
        direction=sky,
        first=cross(up, sky) * scale,
        second=cross(sky, right) * scale,
        peak=1 / (2 * math.pi * deviation**2 * maximum(area, 1 / Stars.GREATEST_MAGNIFICATION)),
        reach=deviation * sqrt(maximum(dot(right, right) + dot(up, up) - area, area)),
    )


def star_deviation(settings: Settings, pixel_angle: Scalar) -> Scalar:
    return settings.star_size * pixel_angle / 2.355


@group("Stars")
def star_field(hole: Hole, seen: Footprint) -> Vector:
    settings, palette, sky = hole.settings, hole.style.palette, seen.direction
    seed = modulo(settings.star_seed * vector(754.8777, 569.8403, 430.1597), 977.0)
    size = abs(sky)
    on_cube = sky / maximum(maximum(size.x, size.y), maximum(size.z, 1e-6))
    face = floor(abs(on_cube) + 1e-6)
    # Equal angles to a cell keep the stars from crowding at the cube's corners.
    even = atan(on_cube) * (4 / math.pi)
    band = exp(-((dot(sky, MilkyWay.POLE) / Stars.BAND_WIDTH) ** 2)) * (settings.milky_way > 0)
    galaxy = milky_way(sky, seed, settings.milky_way_detail * (settings.milky_way > 0))

    def add_layer(index: Scalar, light: Vector) -> Vector:
        cells = floor(Stars.COARSEST * constant(Stars.FINER) ** index + 0.5)
        flux = Stars.FIRST_LAYER_FLUX * (Stars.COARSEST / cells) ** (2 / Stars.COUNT_SLOPE)
        crowding = 1 + band * (Stars.BAND_CROWDING * index)
        layer = _layer(seen, even, face, seed + index * 0.37, cells)
        colour = palette.blackbody(1 / mix(1 / Stars.COOLEST, 1 / Stars.HOTTEST, layer.heat))
        drawn = mix(colour * layer.star, layer.mean, smoothstep(*Stars.BLUR, layer.blur))
        return light + drawn * (flux * crowding * mix(1, galaxy.clear, index > Stars.LAYERS - 2))

    light = repeat(Stars.LAYERS, vector(0, 0, 0), add_layer)
    # The band's own stars take its colour, and keep its light.
    crowd = _layer(seen, even, face, seed + 0.23, constant(Galaxy.STAR_CELLS))
    resolved = (1 - smoothstep(*Galaxy.BLUR, crowd.blur)) * (
        settings.milky_way_detail * Galaxy.RESOLVED
    )
    grain = (crowd.star / crowd.mean - 1) * resolved + 1
    glow = palette.converted(galaxy.glow) * (grain * settings.milky_way)
    return light * settings.star_brightness + glow


class _Layer(NamedTuple):
    """Its light is in units of its faintest star's flux."""

    star: Scalar
    heat: Scalar  # from 0 to 1
    mean: Scalar
    blur: Scalar  # the width of a star's image, in cells


@group("Star Layer")
def _layer(seen: Footprint, even: Vector, face: Vector, seed: Vector, cells: Scalar) -> _Layer:
    cell = floor(even * cells + face * 0.5)
    place, traits = white_noise(cell + seed), white_noise(cell + seed + 0.5)
    within = (place * (1 - 2 * Stars.MARGIN) + Stars.MARGIN) * (1 - face)
    offset = normalize(tan((cell + within) * (math.pi / 4 / cells))) - seen.direction
    spot = exp(-0.5 * (dot(offset, seen.first) ** 2 + dot(offset, seen.second) ** 2))
    flux = mix(Stars.RAREST, 1, traits.x / Stars.OCCUPIED) ** (-1 / Stars.COUNT_SLOPE) * (
        traits.x < Stars.OCCUPIED
    )
    rise = 1 - 1 / Stars.COUNT_SLOPE
    mean_flux = Stars.OCCUPIED * (1 - Stars.RAREST**rise) / rise / (1 - Stars.RAREST)
    return _Layer(
        star=spot * flux * seen.peak,
        heat=dot(traits, (0, 0.5, 0.5)),
        mean=cells**2 * (24 / (4 * math.pi) * mean_flux),
        blur=seen.reach * (cells * (4 / math.pi)),
    )
