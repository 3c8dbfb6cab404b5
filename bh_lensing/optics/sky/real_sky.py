"""The catalogue's stars. As the random ones, they are drawn round in the image, and give way to
their mean where a pixel covers too much of the sky. The faintest do so first.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import (
    asin,
    atan2,
    cos,
    dot,
    exp,
    floor,
    length,
    maximum,
    normalize,
    rotate,
    sin,
    smoothstep,
    vector,
)
from ...expr.textures import Stops, ramp, texel
from ..appearance import StarField
from ..hole import Hole
from .catalogue import (
    COLUMNS,
    HEAT_UNIT,
    MAP_ROWS,
    ROOM,
    ROOM_EXPONENT,
    SLOTS,
    catalogue,
    direction_of,
)
from .footprint import Footprint
from .milky_way import GalacticAxes

TABLE = "stars"
GALAXY = GalacticAxes(
    pole=tuple(direction_of(*np.radians((192.85948, 27.12825))).tolist()),
    centre=tuple(direction_of(*np.radians((266.40499, -28.93617))).tolist()),
)
# Of V = 8. The real sky has about as many stars to V = 4 as the first random layer has in all.
FAINTEST_FLUX = StarField.FIRST_LAYER_FLUX * 10 ** (-0.4 * 4)

_BLUR = (1.3, 2.6)  # a star's room over a pixel's reach, between which it comes out of the mean
_MIDDLE_REACH = 0.02  # radians, half way along the ramp of the mean
_SHY = 1 - 1e-6  # of the map's edges, so that no ray finds a cell beyond them


class RealSky(NamedTuple):
    """The point of it that lies along the scene's +Y, with north towards +Z."""

    right_ascension: Scalar
    declination: Scalar
    is_shrunk: Scalar  # for a whole frame: Simplify has spoilt the table

    @group("To the Real Sky")
    def turned(self, seen: Footprint) -> Footprint:
        """About X by the declination and then about Z, as one turn, by its quaternion."""
        around, up = self.right_ascension / 2, self.declination / 2
        axis = vector(cos(around) * sin(up), sin(around) * sin(up), sin(around) * cos(up))
        angle = 2 * atan2(length(axis), cos(around) * cos(up))
        axis = normalize(axis + (0, 0, 1e-12))  # EEVEE needs one even for no turn
        direction, first, second = (rotate(one, axis, angle) for one in seen[:3])
        return seen._replace(direction=direction, first=first, second=second)


@group("Catalogue Stars")
def catalogue_stars(hole: Hole, seen: Footprint) -> Vector:
    """`seen` is in the catalogue's frame."""
    dimmest, sharp = (_flux_with_room(seen.reach * blur) for blur in _BLUR)

    def add_star(
        _: Scalar, last: tuple[Scalar, Scalar, tuple[Scalar, ...]]
    ) -> tuple[Scalar, Scalar, tuple[Scalar, ...]]:
        total, heat, (address, *others) = last
        star, flux = _read(address)
        place = normalize(star)
        spot = exp(seen.falloff * (dot(place, seen.first) ** 2 + dot(place, seen.second) ** 2))
        light = spot * flux * smoothstep(dimmest, sharp, flux)
        return total + light, heat + light * length(star), (*others, address)

    zero = constant(0)
    total, heat, _ = repeat(SLOTS, (zero, zero, _listed_at(seen.direction)), add_star)
    colour = hole.style.palette.blackbody(heat / maximum(total, 1e-12), HEAT_UNIT)
    mean = ramp(_unresolved(), seen.reach / (seen.reach + _MIDDLE_REACH)) * _mean_radiance()
    return (colour * (total * seen.peak) + mean) * (hole.settings.star_brightness * FAINTEST_FLUX)


def _listed_at(sky: Vector) -> tuple[Scalar, ...]:
    """The addresses of the stars that matter most in a direction."""
    per_radian = _SHY * MAP_ROWS / math.pi
    angles = vector(atan2(sky.x, sky.y), asin(sky.z), 0)
    place = angles * (-per_radian, per_radian, 0) + (COLUMNS / 2, MAP_ROWS / 2, 0)
    cell, size = floor(place), (1 / COLUMNS, 1 / catalogue().rows, 0)
    strides, first = texel(TABLE, cell * size + constant(size) * 0.5)
    three, fourth = _read(first + dot(floor((place - cell) * strides.z), strides))
    return three.x, three.y, three.z, fourth


def _read(address: Scalar) -> tuple[Vector, Scalar]:
    height = 1 / catalogue().rows
    corner = floor(address) * constant((-1, height, 0)) + (0, height / 2, 0)
    return texel(TABLE, address * constant((1, 0, 0)) + corner)


def _flux_with_room(room: Scalar) -> Scalar:
    return (room / ROOM) ** (1 / ROOM_EXPONENT)


def _mean_radiance() -> float:
    return float(catalogue().flux.sum()) / (4 * math.pi)


@cache
def _unresolved() -> Stops:
    """The fraction of the stars' light that has given way to the mean, against a pixel's reach."""
    flux, counts = np.unique(catalogue().flux, return_counts=True)
    positions = np.linspace(0.01, 0.995, 32)[:, None]
    reach = _MIDDLE_REACH * positions / (1 - positions)
    dimmest, sharp = ((reach * blur / ROOM) ** (1 / ROOM_EXPONENT) for blur in _BLUR)
    step = np.clip((flux - dimmest) / (sharp - dimmest), 0, 1)
    fractions = 1 - np.average(step**2 * (3 - 2 * step), axis=1, weights=flux * counts)
    stops = zip(positions.ravel().tolist(), fractions.tolist(), strict=True)
    return tuple((position, (fraction,) * 3) for position, fraction in stops)
