"""The disk's gas at a point: a dense sheet in the mid-plane, and haze above and below it.

The sheet carries the finest detail. A ray crosses it at one known point, so it is sharp and free of
noise however few samples the haze gets.
"""

import math
from typing import NamedTuple

from ...expr import Real, Scalar, Vector, constant, group
from ...expr.functions import (
    clamp,
    dot,
    exp,
    floor,
    log,
    maximum,
    minimum,
    rotate_z,
    smoothstep,
    sqrt,
    vector,
)
from ...expr.structure import unfolded
from ...expr.textures import picture
from ..appearance import Edges, Haze, Sheet
from .gas import Gas, Photon
from .glow import radiance
from .turbulence import billows, streaks

_PROFILE_AREA = Haze.TOP * 32 / 35  # of (1 - (height / TOP)^2)^3
_UNTWISTED = constant(0)
# The rim's width, and how strongly the pattern frays them.
_SHEET_EDGES = unfolded(Sheet.RIM), unfolded(1)
_HAZE_EDGES = unfolded(Haze.RIM), unfolded(Haze.FRAY)


class Matter(NamedTuple):
    source: Vector  # radiance, were it opaque
    optical_depth: Scalar  # through the sheet, or through haze for as far as the point's radius


@group("Sheet")
def sheet(
    gas: Gas,
    photon: Photon,
    bearing: Vector,
    radius: Scalar,
    steepness: Scalar,
    delay: Scalar,
    twist: Scalar = _UNTWISTED,
) -> Matter:
    """Where a ray crosses z = 0. `steepness` is its momentum across the plane, over its energy:
    in flat space, the sine of its angle to the plane. The bearing is still to get its `twist`.
    """
    radius = gas.within(radius)
    eddies = gas.flow.eddies(bearing, twist, radius, None, delay * gas.settings.light_delay)
    matter = streaked_sheet(gas, photon, radius, steepness, *streaks(eddies))
    return painted(gas, bearing, radius, matter, twist)


def streaked_sheet(
    gas: Gas, photon: Photon, radius: Scalar, steepness: Scalar, lanes: Scalar, filaments: Scalar
) -> Matter:
    """For given values of the pattern, over which the lamps take a mean."""
    settings = gas.settings
    stir = settings.disk_turbulence
    outward = _outward(gas, radius)

    def mixed(weights: tuple[float, float], gain: Real = 1.0, plus: Real = 0.0) -> Scalar:
        first, second = (constant(weight) * gain for weight in weights)
        return lanes * first + (filaments * second + plus)

    dustiness = mixed(Sheet.DUST, plus=Sheet.DUST_OUTWARD * outward)
    dust = smoothstep(Sheet.DUST_ONSET, Sheet.DUST_ONSET + Sheet.DUST_RANGE, dustiness)
    dust *= settings.disk_dust * minimum(stir, 1)
    glow = exp(mixed(Sheet.GLOW, stir, -Sheet.GLOW_BALANCE * stir**2)) * (1 - dust) ** 3
    clumping = mixed(Sheet.CLUMPS, stir, -Sheet.CLUMP_BALANCE * stir)
    clumps = exp(clumping * (Sheet.CLUMPS_AT_RIM + outward) + Sheet.DUST_OPACITY * dust)
    share = 1 - settings.disk_haze if gas.style.disk == "VOLUME" else 1.0
    density = settings.disk_density * share * math.hypot(1, Sheet.SLANT)
    sine = minimum(steepness * opacity_shift(gas, photon, radius), 1)
    slanted = density * clumps / sqrt(sine**2 + Sheet.SLANT**2)
    optical_depth = _edges(gas, radius, mixed(Sheet.FRAY, stir), _SHEET_EDGES) * slanted
    return Matter(radiance(gas, photon, radius, glow), optical_depth)


@group("Haze")
def haze(
    gas: Gas,
    photon: Photon,
    bearing: Vector,
    radius: Scalar,
    delay: Scalar,
    twist: Scalar = _UNTWISTED,
) -> Matter:
    radius = gas.within(radius)
    height = dot(bearing, vector(0, 0, 1 / gas.thickness))
    eddies = gas.flow.eddies(bearing, twist, radius, height, delay * gas.settings.light_delay)
    matter = wispy_haze(gas, photon, radius, height, billows(eddies))
    return painted(gas, bearing, radius, matter, twist)


def wispy_haze(gas: Gas, photon: Photon, radius: Scalar, height: Scalar, wisps: Scalar) -> Matter:
    """For a given value of the pattern. `height` is in scale heights."""
    settings = gas.settings
    stir = settings.disk_turbulence
    wisps *= stir
    room = maximum(1 - height**2 / Haze.TOP**2, 0)
    # Higher up, only the strongest eddies are left, which frays the top into wisps.
    usual = settings.disk_density * settings.disk_haze / (gas.thickness * _PROFILE_AREA)
    at_top = (Haze.CONTRAST + Haze.CONTRAST_AT_TOP) * usual
    contrast = room * (-Haze.CONTRAST_AT_TOP * usual) + at_top
    thinning = Haze.THINNING_AT_TOP * minimum(stir, 1) * usual
    cover = maximum(wisps * contrast + (room * thinning + (usual - thinning)), 0)
    density = _edges(gas, radius, wisps, _HAZE_EDGES) * room**3 * cover
    density /= opacity_shift(gas, photon, radius)
    # Dusty wisps are cooler than the sheet, and stand out dark against it.
    dust = -settings.disk_dust
    glow = exp(wisps * (dust * Haze.DUST_CONTRAST) + dust * minimum(stir, 1))
    return Matter(radiance(gas, photon, radius, glow), density)


@group("Smooth Face")
def smooth_face(gas: Gas, photon: Photon, radius: Scalar) -> Vector:
    """The radiance of the disk's face with its pattern evened out, for lighting the scene."""
    radius = gas.within(radius)
    settings = gas.settings
    lost_to_dust = (
        Sheet.MEAN_LOSS_TO_DUST * settings.disk_dust * minimum(settings.disk_turbulence, 1)
    )
    cover = _edges(gas, radius, unfolded(0), _SHEET_EDGES)
    opacity = 1 - exp(-2 * settings.disk_density * cover)
    return radiance(gas, photon, radius, 1 - lost_to_dust) * opacity


def opacity_shift(gas: Gas, photon: Photon, radius: Scalar) -> Scalar:
    """g, as it counts for optical depth: in the gas's own frame a path is 1 / g times as long."""
    doppler, clock = gas.orbits.emitted_shift(radius, photon.angular_momentum)
    return (doppler * clock) ** gas.settings.doppler_opacity


def _outward(gas: Gas, radius: Scalar) -> Scalar:
    return radius * gas.per_width + gas.inner * -gas.per_width


@group("Edges")
def _edges(gas: Gas, radius: Scalar, fray: Scalar, kind: tuple[Scalar, Scalar]) -> Scalar:
    """The share of the disk's density that is at a radius. `fray` pushes its edges in and out."""
    outward, (rim_width, strength) = _outward(gas, radius), kind
    inward = (1 - outward) * (outward * clamp(fray * (Edges.OUTER_FRAY * strength), -1, 1) + 1)
    frayed = exp(fray * (-Edges.INNER_FRAY * strength) + log(rim_width * gas.inner))
    rim = smoothstep(0, frayed, radius - gas.inner)
    return smoothstep(0, Edges.FADE, inward) ** 2 * rim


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
