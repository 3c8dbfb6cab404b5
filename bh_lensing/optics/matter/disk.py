"""The disk's gas at a point: a dense sheet in the mid-plane, and haze above and below it.

The sheet carries the finest detail. A ray crosses it at one known point, so it is sharp and free of
noise however few samples the haze gets.
"""

import math
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    clamp,
    exp,
    floor,
    maximum,
    minimum,
    rotate_z,
    smoothstep,
    sqrt,
)
from ...expr.textures import picture
from ..appearance import Edges, Haze, Sheet
from .gas import Gas, Photon
from .glow import radiance
from .turbulence import billows, streaks

_PROFILE_AREA = Haze.TOP * 32 / 35  # of (1 - (height / TOP)^2)^3


class Matter(NamedTuple):
    source: Vector  # radiance, were it opaque
    optical_depth: Scalar  # optical depth: through the sheet, or per unit length of haze


@group("Sheet")
def sheet(
    gas: Gas, photon: Photon, bearing: Vector, radius: Scalar, steepness: Scalar, delay: Scalar
) -> Matter:
    """Where a ray crosses z = 0. `steepness` is its momentum across the plane, over its energy:
    in flat space, the sine of its angle to the plane.
    """
    radius = clamp(radius, gas.inner, maximum(gas.outer, gas.inner))
    pattern = streaks(gas.flow.eddies(bearing, radius, 0.0, delay * gas.settings.light_delay))
    return painted(gas, bearing, radius, streaked_sheet(gas, photon, radius, steepness, *pattern))


def streaked_sheet(
    gas: Gas, photon: Photon, radius: Scalar, steepness: Scalar, lanes: Scalar, filaments: Scalar
) -> Matter:
    """For given values of the pattern, over which the lamps take a mean."""
    settings = gas.settings
    stir = settings.disk_turbulence
    outward = _outward(gas, radius)

    def mixed(weights: tuple[float, float]) -> Scalar:
        return weights[0] * lanes + weights[1] * filaments

    dustiness = mixed(Sheet.DUST) + Sheet.DUST_OUTWARD * outward - Sheet.DUST_ONSET
    dust = smoothstep(0.0, Sheet.DUST_RANGE, dustiness) * settings.disk_dust * minimum(stir, 1)
    glow = exp(stir * mixed(Sheet.GLOW) - Sheet.GLOW_BALANCE * stir**2) * (1 - dust) ** 3
    clumping = stir * (Sheet.CLUMPS_AT_RIM + outward) * (mixed(Sheet.CLUMPS) - Sheet.CLUMP_BALANCE)
    clumps = exp(clumping + Sheet.DUST_OPACITY * dust)
    share = 1 - settings.disk_haze if gas.style.disk == "VOLUME" else 1.0
    column = _column(gas, radius, stir * mixed(Sheet.FRAY)) * share * clumps
    sine = minimum(steepness * opacity_shift(gas, photon, radius), 1)
    slant = sqrt((sine**2 + Sheet.SLANT**2) / (1 + Sheet.SLANT**2))
    return Matter(radiance(gas, photon, radius, glow), column / slant)


@group("Haze")
def haze(gas: Gas, photon: Photon, bearing: Vector, radius: Scalar, delay: Scalar) -> Matter:
    radius = clamp(radius, gas.inner, maximum(gas.outer, gas.inner))
    height = bearing.z / gas.thickness
    wisps = billows(gas.flow.eddies(bearing, radius, height, delay * gas.settings.light_delay))
    return painted(gas, bearing, radius, wispy_haze(gas, photon, radius, height, wisps))


def wispy_haze(gas: Gas, photon: Photon, radius: Scalar, height: Scalar, wisps: Scalar) -> Matter:
    """For a given value of the pattern. `height` is in scale heights."""
    settings = gas.settings
    stir = settings.disk_turbulence
    wisps *= stir
    level = minimum((height / Haze.TOP) ** 2, 1)
    # Higher up, only the strongest eddies are left, which frays the top into wisps.
    contrast = Haze.CONTRAST + Haze.CONTRAST_AT_TOP * level
    cover = maximum(1 + wisps * contrast - level * (Haze.THINNING_AT_TOP * minimum(stir, 1)), 0)
    per_length = settings.disk_haze / (gas.thickness * _PROFILE_AREA) / radius
    # Were its terms shared with the glow, Cycles would keep every sample's on its stack.
    per_length /= opacity_shift(gas, photon, radius * 1.000001)
    density = (
        _column(gas, radius, Haze.FRAY * wisps, Haze.RIM) * (1 - level) ** 3 * cover * per_length
    )
    # Dusty wisps are cooler than the sheet, and stand out dark against it.
    glow = exp(-settings.disk_dust * (minimum(stir, 1) + Haze.DUST_CONTRAST * wisps))
    return Matter(radiance(gas, photon, radius, glow), density)


def smooth_face(gas: Gas, photon: Photon, radius: Scalar) -> Vector:
    """The radiance of the disk's face with its pattern evened out, for lighting the scene."""
    radius = clamp(radius, gas.inner, maximum(gas.outer, gas.inner))
    settings = gas.settings
    lost_to_dust = (
        Sheet.MEAN_LOSS_TO_DUST * settings.disk_dust * minimum(settings.disk_turbulence, 1)
    )
    opacity = 1 - exp(-2 * _column(gas, radius, constant(0)))
    return radiance(gas, photon, radius, 1 - lost_to_dust) * opacity


def opacity_shift(gas: Gas, photon: Photon, radius: Scalar) -> Scalar:
    """g, as it counts for optical depth: in the gas's own frame a path is 1 / g times as long."""
    doppler, clock = gas.orbits.emitted_shift(radius, photon.angular_momentum)
    return (doppler * clock) ** gas.settings.doppler_opacity


def _outward(gas: Gas, radius: Scalar) -> Scalar:
    return (radius - gas.inner) / maximum(gas.outer - gas.inner, 1e-6)


def _column(gas: Gas, radius: Scalar, fray: Scalar, rim_width: float = Sheet.RIM) -> Scalar:
    """Optical depth straight through the smooth disk. `fray` pushes its edges in and out."""
    outward = _outward(gas, radius)
    ragged = outward * (1 - (1 - outward) * clamp(Edges.OUTER_FRAY * fray, -1, 1))
    fade = smoothstep(0, Edges.FADE, 1 - ragged) ** 2
    rim = smoothstep(0, rim_width, (radius / gas.inner - 1) * exp(Edges.INNER_FRAY * fray))
    return gas.settings.disk_density * fade * rim


def painted(
    gas: Gas, bearing: Vector, radius: Scalar, matter: Matter, twist: Scalar | float = 0
) -> Matter:
    """The user's image, seen from above. It turns as one piece, since shear would shred it."""
    if gas.style.image is None:
        return matter
    flow = gas.flow
    period = flow.generations * flow.lifetime
    turns = period * gas.orbits.rate((gas.inner + gas.outer) / 2) / (2 * math.pi)
    angle = flow.time / period * maximum(floor(turns + 0.5), 1) * (2 * math.pi)
    colour, alpha = picture(
        gas.style.image, rotate_z(bearing, twist - angle) * (radius / gas.outer / 2) + 0.5
    )
    return Matter(matter.source * colour, matter.optical_depth * alpha)
