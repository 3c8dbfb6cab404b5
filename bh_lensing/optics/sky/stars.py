"""A field of stars that stay points under any lens. All are random, or else only the faintest.

A ray's offset from its nearest star is carried back to the image through the lens's Jacobian, and
the star is drawn round there, brighter by the magnification. Where one pixel covers a good part of
a cell, the cell's star gives way to the mean of all such stars.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

from ...expr import Light, Scalar, Vector, constant, group, repeat
from ...expr.blender import both, choose_per_frame, choose_shader, emission, only_where
from ...expr.functions import (
    distance,
    dot,
    exp,
    floor,
    maximum,
    mix,
    normalize,
    smoothstep,
    tan,
    vector,
    wrapped,
)
from ...expr.ordering import computed_after
from ...expr.structure import unfolded
from ...expr.textures import white_noise
from ..appearance import Galaxy
from ..appearance import StarField as Look
from ..hole import Hole
from ..settings import Settings
from .footprint import Footprint
from .milky_way import Band, GalacticAxes, is_near_band, milky_way
from .real_sky import FAINTEST_FLUX, GALAXY, RealSky, catalogue_stars, near_catalogue_stars

# Reaches from a star at which its light ends: five deviations, where cells are most squashed.
_FURTHEST = 8.5
_HIDDEN = 1e-4  # a transmittance


@dataclass(frozen=True)
class Stars:
    """Those round one ray, still to be drawn."""

    hole: Hole
    seen: Footprint
    tint: Vector
    real: RealSky | None = None

    def colour(self, after: Scalar | None = None) -> Vector:
        return self._drawn(partial(star_field, self.hole), after) * self.tint

    def glow(self, transmittance: Scalar) -> Light:
        """The same light, of which Cycles works out only what is near the ray."""
        tint = self.tint * transmittance
        near = self._drawn(partial(_near_stars, self.hole, tint), transmittance)
        return only_where((dot(self.tint, (1, 1, 1)) > 0) * (transmittance > _HIDDEN), near)

    def _drawn[N](self, draw: Callable[[Footprint, bool], N], after: Scalar | None) -> N:
        seen = self._seen_after(after)
        if self.real is None:
            return draw(seen, False)
        random, real = draw(seen, False), draw(self.real.turned(seen), True)
        return choose_per_frame(self.real.is_shrunk, random, real)

    def _seen_after(self, earlier: Scalar | None) -> Footprint:
        """Cycles would run for every ray all that two places in a shader have in common."""
        if earlier is None:
            return self.seen
        seen, one = self.seen, computed_after(constant(1), earlier)
        return seen._replace(direction=seen.direction * one, reach=seen.reach * one)


class _StarChart(NamedTuple):
    """A ray's place among the cells, which lie on a cube."""

    seen: Footprint
    even: Vector  # equal angles to a cell keep the stars from crowding at the cube's corners
    face: Vector  # 1 on the axis that it is square to
    seed: Vector
    crowding: Scalar  # towards the galaxy's plane
    is_real: bool

    @staticmethod
    @group("Star Chart")
    def of(settings: Settings, seen: Footprint, is_real: bool) -> "_StarChart":
        sky, size = seen.direction, abs(seen.direction)
        to_cube = (1 + 1e-6) / maximum(maximum(size.x, size.y), size.z)
        band = exp(dot(sky, _axes(is_real).pole) ** 2 / -(Look.BAND_WIDTH**2))
        return _StarChart(
            seen,
            even=_eighths_of_a_turn(sky * to_cube),
            face=floor(size * to_cube),
            seed=wrapped(settings.star_seed * vector(754.8777, 569.8403, 430.1597), 977.0),
            crowding=band * (settings.milky_way > 0),
            is_real=is_real,
        )


def _axes(is_real: bool) -> GalacticAxes:
    return GALAXY if is_real else GalacticAxes()


def _eighths_of_a_turn(slopes: Vector) -> Vector:
    """Arctangents, to 2e-4. Vector Math has none, and this only chooses a cell."""
    square = slopes**2
    higher = square * (-0.04795, -0.04795, -0.04795) + 0.18371
    return slopes * ((higher * square - 0.4079) * square + 1.27214)


class _StarLayer(NamedTuple):
    """Its light is the `star` of the ray's cell, and the `mean` that this gives way to."""

    star: Vector
    radiance: Scalar  # of all such stars
    blurred: Scalar
    is_sharp: Scalar  # or else there is no `star`
    is_near: Scalar  # the same

    @property
    def mean(self) -> Scalar:
        return self.radiance * self.blurred

    def glow(self, tint: Vector) -> Light:
        return only_where(self.is_sharp, only_where(self.is_near, emission(self.star * tint)))


@group("Stars")
def star_field(hole: Hole, seen: Footprint, is_real: bool = False) -> Vector:
    chart = _StarChart.of(hole.settings, seen, is_real)
    galaxy = _galaxy(hole, chart)

    def add_layer(index: Scalar, light: Vector) -> Vector:
        layer = _layer(hole, chart, index)
        return light + (layer.star + layer.mean) * mix(1, galaxy.clear, index > Look.LAYERS - 2)

    crowd = _crowd(hole.settings, chart)
    band = galaxy.glow * (crowd.star + crowd.mean)
    if is_real:
        return add_layer(unfolded(Look.LAYERS - 1), band) + catalogue_stars(hole, seen)
    return repeat(Look.LAYERS, band, add_layer)


@group("Stars Nearby")
def _near_stars(hole: Hole, tint: Vector, seen: Footprint, is_real: bool) -> Light:
    chart = _StarChart.of(hole.settings, seen, is_real)
    layers = range(Look.LAYERS - 1 if is_real else 0, Look.LAYERS)
    *bright, faint = (_layer(hole, chart, unfolded(index)) for index in layers)
    mean = sum((layer.mean for layer in bright), constant(0))
    clear_sky = both(emission(tint * (mean + faint.mean)), faint.glow(tint))

    galaxy, crowd = _galaxy(hole, chart), _crowd(hole.settings, chart)
    twin = chart._replace(even=computed_after(chart.even, galaxy.clear))
    dimmed = _layer(hole, twin, unfolded(Look.LAYERS - 1))
    smooth = emission((galaxy.glow * crowd.mean + (dimmed.mean * galaxy.clear + mean)) * tint)
    in_band = both(smooth, dimmed.glow(tint * galaxy.clear))
    in_band = both(in_band, only_where(crowd.is_sharp, emission(galaxy.glow * tint * crowd.star)))
    has_band = is_near_band(seen.direction, _axes(is_real)) * (hole.settings.milky_way > 0)
    rest = choose_shader(has_band, in_band, clear_sky)
    if is_real:
        return both(rest, near_catalogue_stars(hole, seen, tint))
    return reduce(both, (layer.glow(tint) for layer in bright), rest)


@group("Galaxy")
def _galaxy(hole: Hole, chart: _StarChart) -> Band:
    settings = hole.settings
    detail = settings.milky_way_detail * (settings.milky_way > 0)
    glow, clear = milky_way(chart.seen.direction, _axes(chart.is_real), chart.seed, detail)
    return Band(hole.style.palette.converted(glow) * settings.milky_way, clear)


@group("Star Layer")
def _layer(hole: Hole, chart: _StarChart, index: Scalar) -> _StarLayer:
    cells = floor(Look.COARSEST * constant(Look.FINER) ** index + 0.5)
    flux = Look.FIRST_LAYER_FLUX * (Look.COARSEST / cells) ** (2 / Look.COUNT_SLOPE)
    # Under the real stars, none is as bright as they.
    rarest = (FAINTEST_FLUX / flux) ** -Look.COUNT_SLOPE if chart.is_real else constant(Look.RAREST)
    mean = _mean(cells, rarest)
    radiance = flux * hole.settings.star_brightness * mean
    radiance += chart.crowding * (Look.BAND_CROWDING * index * radiance)
    star = _star(chart, chart.seed + index * 0.37, cells, rarest)
    colour = hole.style.palette.blackbody_between(Look.COOLEST, Look.HOTTEST, star.heat)
    low, high = (blur * _cell_angle(cells) for blur in Look.BLUR)
    blurred = smoothstep(low, high, chart.seen.reach)
    light = colour * mix(star.light * radiance / mean, 0, blurred)
    return _StarLayer(light, radiance, blurred, chart.seen.reach < high, star.is_near)


class _Crowd(NamedTuple):
    star: Scalar
    mean: Scalar
    is_sharp: Scalar


@group("Galaxy's Stars")
def _crowd(settings: Settings, chart: _StarChart) -> _Crowd:
    """They take the band's colour, and keep its light: these are fractions of it."""
    cells, reach = unfolded(Galaxy.STAR_CELLS), chart.seen.reach
    low, high = (blur * _cell_angle(cells) for blur in Galaxy.BLUR)
    most = settings.milky_way_detail * Galaxy.RESOLVED
    resolved = smoothstep(low, high, reach) * -most + most
    rarest = constant(Look.RAREST)
    star = (
        _star(chart, chart.seed + 0.23, cells, rarest).light * resolved * (1 / _mean(cells, rarest))
    )
    return _Crowd(star, 1 - resolved, resolved > 0)


class _Star(NamedTuple):
    light: Scalar  # in units of its layer's least flux
    heat: Scalar  # from 0 to 1
    is_near: Scalar


@group("Star")
def _star(chart: _StarChart, seed: Vector, cells: Scalar, rarest: Scalar) -> _Star:
    seen, here, across = chart.seen, chart.even * cells, 1 - chart.face
    cell = floor(chart.face * 0.5 + here)
    place, traits = white_noise(cell + seed), white_noise(cell + seed + 0.5)
    there = (place * (1 - 2 * Look.MARGIN) + Look.MARGIN) * across + cell
    star = normalize(tan(there * _cell_angle(cells)))
    spot = exp(seen.falloff * (dot(star, seen.first) ** 2 + dot(star, seen.second) ** 2))
    rank = traits.x * ((1 - rarest) / Look.OCCUPIED) + rarest
    return _Star(
        light=spot * rank ** (-1 / Look.COUNT_SLOPE) * (traits.x < Look.OCCUPIED) * seen.peak,
        heat=dot(traits, (0, 0.5, 0.5)),
        is_near=distance(there, here) < seen.reach * (_FURTHEST / _cell_angle(cells)),
    )


def _cell_angle(cells: Scalar) -> Scalar:
    return math.pi / 4 / cells


def _mean(cells: Scalar, rarest: Scalar) -> Scalar:
    """A layer's radiance, in units of its least flux."""
    rise = 1 - 1 / Look.COUNT_SLOPE
    flux = Look.OCCUPIED * (1 - rarest**rise) / rise / (1 - rarest)
    return cells**2 * (24 / (4 * math.pi) * flux)
