"""The sun of Blender's Sky Texture, which that node draws only for the ray's own direction.

Three bands of light are each dimmed by air, aerosols and ozone. The constants are a least-squares
fit to renders of Cycles 5.2's sun, over its elevation, those three densities and the altitude.
"""

import math
from typing import NamedTuple

from ...expr import Scalar, Vector, constant
from ...expr.functions import cos, distance, exp, maximum, sin, sqrt, vector
from ..colour import Palette

type _Triple = tuple[float, float, float]


class Sun(NamedTuple):
    """Named as the Sky Texture names them."""

    sun_elevation: Scalar
    sun_rotation: Scalar
    sun_size: Scalar
    sun_intensity: Scalar
    air_density: Scalar
    aerosol_density: Scalar
    ozone_density: Scalar
    altitude: Scalar  # metres


class _Atmosphere(NamedTuple):
    """Each band's optical depths straight up from the sea, and its colour above the air."""

    air: _Triple
    aerosol: _Triple
    ozone: _Triple
    bands: tuple[_Triple, _Triple, _Triple]


_FITS = {
    "MULTIPLE_SCATTERING": _Atmosphere(
        air=(0.051, 0.0989, 0.2366),
        aerosol=(0.0158, 0.018, 0.0225),
        ozone=(0.0325, 0.0315, 0.003),
        bands=((210.3, -6.3, 2.2), (45.5, 205.2, -22.1), (-33.4, 7.9, 207.9)),
    ),
    "SINGLE_SCATTERING": _Atmosphere(
        air=(0.0546, 0.1006, 0.2312),
        aerosol=(0.0255, 0.0258, 0.0255),
        ozone=(-0.0, -0.0, 0.0),
        bands=((195.9, 0.2, -5.7), (20.6, 173.9, 2.1), (-13.5, 5.1, 169.9)),
    ),
}


def sun_disc(sun: Sun, direction: Vector, sky_type: str, palette: Palette) -> Vector:
    level = cos(sun.sun_elevation)
    compass = (level * sin(sun.sun_rotation), level * cos(sun.sun_rotation))
    centre = vector(*compass, sin(sun.sun_elevation))
    radius = maximum(sun.sun_size / 2, 1e-5)
    offset = distance(direction, centre) / radius
    limb = (0.4 + 0.6 * sqrt(maximum(1 - offset * offset, 0))) * (offset < 1) * (direction.z > 0)
    light = maximum(palette.converted(_sunlight(sun, maximum(direction.z, 0), _FITS[sky_type])), 0)
    return light * (limb * sun.sun_intensity / (math.pi * radius**2))


def _sunlight(sun: Sun, height: Scalar, fit: _Atmosphere) -> Vector:
    """In Rec. 709. `height` is the sine of the ray's elevation."""

    def layer(scale_height: float, at_horizon: float) -> Scalar:
        """Its depth along the ray, in the form of Rozenberg's air mass."""
        slant = height + at_horizon * exp(height / (-3 * at_horizon))
        return exp(sun.altitude / -scale_height) / slant

    optical_depth = (
        vector(*fit.air) * (sun.air_density * layer(8000, 0.027))
        + vector(*fit.aerosol) * (sun.aerosol_density * layer(1000, 0.01))
        + vector(*fit.ozone) * (sun.ozone_density / sqrt(height**2 + 0.0064))
    )
    left = exp(-optical_depth)
    fractions = zip((left.x, left.y, left.z), fit.bands, strict=True)
    return sum((vector(*band) * fraction for fraction, band in fractions), constant((0, 0, 0)))
