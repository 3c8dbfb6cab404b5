"""The catalogue's stars. As the random ones, they are drawn round in the image, and give way to
their mean where a pixel covers too much of the sky. The faintest do so first.
"""

import math
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from ...expr import Light, Scalar, Vector, constant, group, repeat
from ...expr.blender import both, emission, only_where
from ...expr.functions import (
    asin,
    atan2,
    cos,
    distance,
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

STAR_TABLE = "stars"
GALAXY = GalacticAxes(
    pole=tuple(direction_of(*np.radians((192.85948, 27.12825))).tolist()),
    centre=tuple(direction_of(*np.radians((266.40499, -28.93617))).tolist()),
)
# Of V = 8. The real sky has about as many stars to V = 4 as the first random layer has in all.
FAINTEST_FLUX = StarField.FIRST_LAYER_FLUX * 10 ** (-0.4 * 4)

_BLUR = (1.3, 2.6)  # a star's room over a pixel's reach, between which it comes out of the mean
_FURTHEST = 5.5  # reaches from a star, at which even Sirius is as dark as the sky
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
        axis = normalize(axis + vector(0, 0, 1e-12))  # EEVEE needs one even for no turn
        direction, first, second = (rotate(one, axis, angle) for one in seen[:3])
        return seen._replace(direction=direction, first=first, second=second)


@group("Catalogue Stars")
def catalogue_stars(hole: Hole, seen: Footprint) -> Vector:
    """`seen` is in the catalogue's frame."""

    def add_star(
        _: Scalar, last: tuple[Vector, tuple[Scalar, ...]]
    ) -> tuple[Vector, tuple[Scalar, ...]]:
        light, (address, *others) = last
        return light + _listed_star(hole, seen, address)[0], (*others, address)

    light, _ = repeat(SLOTS, (_mean(seen), _listed_at(seen.direction)), add_star)
    return light * (hole.settings.star_brightness * FAINTEST_FLUX)


@group("Catalogue Stars Nearby")
def near_catalogue_stars(hole: Hole, seen: Footprint, tint: Vector) -> Light:
    """The same, of which Cycles works out only what is near, and bright enough to be resolved."""
    # No more than 1 / flux of the stars are brighter than a flux.
    stars = catalogue()
    resolved = len(stars.flux) / maximum(_fluxes_resolved(seen)[0], 1)
    least = resolved * (-1 / COLUMNS) + (stars.no_star + 1 + len(stars.flux)) / COLUMNS
    tint *= hole.settings.star_brightness * FAINTEST_FLUX
    glows: list[Light] = []
    for address in reversed(_listed_at(seen.direction)):
        light, is_near = _listed_star(hole, seen, address)
        glow = reduce(both, glows, only_where(is_near, emission(light * tint)))
        glows = [only_where(address > least, glow)]
    return both(emission(_mean(seen) * tint), *glows)


@group("Catalogue Star")
def _listed_star(hole: Hole, seen: Footprint, address: Scalar) -> tuple[Vector, Scalar]:
    """Its light, and whether it is near enough to have any."""
    star, flux = _read(address)
    place = normalize(star)
    spot = exp(seen.falloff * (dot(place, seen.first) ** 2 + dot(place, seen.second) ** 2))
    resolved = smoothstep(*_fluxes_resolved(seen), flux)
    colour = hole.style.palette.blackbody(length(star), HEAT_UNIT)
    is_near = distance(place, seen.direction) < seen.reach * _FURTHEST
    return colour * (spot * flux * resolved * seen.peak), is_near


def _fluxes_resolved(seen: Footprint) -> tuple[Scalar, Scalar]:
    """Between these, a star comes out of the mean."""
    sharp = (seen.reach * (_BLUR[1] / ROOM)) ** (1 / ROOM_EXPONENT)
    return sharp * (_BLUR[0] / _BLUR[1]) ** (1 / ROOM_EXPONENT), sharp


def _mean(seen: Footprint) -> Vector:
    whole = float(catalogue().flux.sum()) / (4 * math.pi)
    return ramp(_unresolved(), seen.reach / (seen.reach + _MIDDLE_REACH)) * whole


def _listed_at(sky: Vector) -> tuple[Scalar, ...]:
    """The addresses of the stars that matter most in a direction, brightest first."""
    per_radian = _SHY * MAP_ROWS / math.pi
    angles = vector(atan2(sky.x, sky.y), asin(sky.z), 0)
    place = angles * (-per_radian, per_radian, 0) + (COLUMNS / 2, MAP_ROWS / 2, 0)
    cell, size = floor(place), (1 / COLUMNS, 1 / catalogue().rows, 0)
    strides, first = texel(STAR_TABLE, cell * size + constant(size) * 0.5)
    three, fourth = _read(first + dot(floor((place - cell) * strides.z), strides))
    return three.x, three.y, three.z, fourth


def _read(address: Scalar) -> tuple[Vector, Scalar]:
    height = 1 / catalogue().rows
    corner = floor(address) * constant((-1, height, 0)) + (0, height / 2, 0)
    return texel(STAR_TABLE, address * constant((1, 0, 0)) + corner)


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
