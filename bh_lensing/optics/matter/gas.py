"""The disk's gas at a point: a dense sheet in the mid-plane, and haze above and below it.

The sheet carries the finest detail. A ray crosses it at one known point, so it is sharp and free of
noise however few samples the haze gets.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    clamp,
    dot,
    exp,
    floor,
    maximum,
    minimum,
    mix,
    rotate_z,
    smoothstep,
    sqrt,
)
from ...expr.textures import picture, ramp
from ...solver.colour import LUMINANCE
from ..colour import blackbody
from ..hole import Hole, Settings, Style
from ..spacetime.observer import Shift
from ..spacetime.orbits import (
    PageThorne,
    emitted_shift,
    hottest_radius,
    innermost_stable_orbit,
    orbital_rate,
    photon_orbit,
)
from .turbulence import Clock, Flow, billows, streaks

TOP = 2.5  # scale heights at which the haze ends
_PROFILE_AREA = TOP * 32 / 35  # of (1 - (height / TOP)^2)^3
_HAZE_RIM = 0.45  # of the inner radius. A sharper edge to the hottest haze would be noisy
_SHEET_SLANT = 0.12  # the sheet's own thickness limits how long a grazing ray stays in it


@dataclass(frozen=True)
class Gas:
    settings: Settings
    style: Style
    spin: Scalar
    inner: Scalar
    outer: Scalar
    thickness: Scalar
    profile: PageThorne
    stretch: Scalar  # maps a disk that starts inside the last stable orbit onto the profile
    peak_flux: Scalar
    flow: Flow


class Photon(NamedTuple):
    """What the gas needs to know of the ray that sees it."""

    angular_momentum: Scalar
    shift: Shift


class Matter(NamedTuple):
    source: Vector  # radiance, were it opaque
    depth: Scalar  # optical depth: through the sheet, or per unit length of haze


@group("Disk Radii")
def disk_radii(settings: Settings, spin: Scalar) -> tuple[Scalar, Scalar]:
    """Inner and outer. The outer is 0 if there is no room for gas."""
    chosen = maximum(settings.disk_inner, photon_orbit(spin) * 1.02)
    inner = mix(innermost_stable_orbit(spin), chosen, settings.disk_inner > 0)
    return inner, settings.disk_outer * (settings.disk_outer > inner)


@group("Gas")
def gas_of(hole: Hole, clock: Clock) -> Gas:
    settings, spin = hole.settings, hole.settings.spin
    stable = innermost_stable_orbit(spin)
    inner, outer = disk_radii(settings, spin)
    stretch = maximum(stable / inner, 1)
    profile = PageThorne.of(spin)
    return Gas(
        settings=settings,
        style=replace(hole.style, spins=False, observer="HOVER"),  # gas cares for neither
        spin=spin,
        inner=inner,
        outer=outer * hole.frame.present,
        thickness=maximum(settings.disk_thickness, 1e-4),
        profile=profile,
        stretch=stretch,
        peak_flux=profile.flux(maximum(hottest_radius(stable), inner)),
        flow=Flow.of(settings, spin, inner, clock),
    )


@group("Sheet")
def sheet(
    gas: Gas, photon: Photon, bearing: Vector, radius: Scalar, steepness: Scalar, lag: Scalar
) -> Matter:
    """Where a ray crosses z = 0. `steepness` is the sine of its angle to the plane."""
    settings = gas.settings
    radius = clamp(radius, gas.inner, maximum(gas.outer, gas.inner))
    lanes, filaments = streaks(gas.flow.eddies(bearing, radius, 0.0, lag * settings.light_delay))
    stir = settings.disk_turbulence
    outward = _outward(gas, radius)

    dust = (
        smoothstep(0.0, 1.4, 0.6 * filaments - 0.85 * lanes + 0.8 * outward - 0.35)
        * settings.disk_dust
    )
    dust *= minimum(stir, 1)
    glow = exp(stir * (0.72 * filaments + 0.22 * lanes) - 0.28 * stir**2) * (1 - dust) ** 3
    clumps = exp(stir * (0.5 + outward) * (0.8 * filaments + 0.35 * lanes - 0.3) + 1.5 * dust)
    share = 1 - settings.disk_haze if gas.style.disk == "VOLUME" else 1.0
    column = _column(gas, radius, stir * (0.6 * lanes + 0.5 * filaments)) * share * clumps
    slant = sqrt((steepness**2 + _SHEET_SLANT**2) / (1 + _SHEET_SLANT**2))
    return _painted(
        gas, bearing, radius, Matter(_source(gas, photon, radius, glow), column / slant)
    )


@group("Haze")
def haze(gas: Gas, photon: Photon, bearing: Vector, radius: Scalar, lag: Scalar) -> Matter:
    settings = gas.settings
    radius = clamp(radius, gas.inner, maximum(gas.outer, gas.inner))
    height = bearing.z / gas.thickness
    wisps = billows(gas.flow.eddies(bearing, radius, height, lag * settings.light_delay))
    wisps *= settings.disk_turbulence
    level = minimum((height / TOP) ** 2, 1)
    # Higher up, only the strongest eddies are left, which frays the top into wisps.
    cover = maximum(
        1 + wisps * (0.8 + 5 * level) - 3 * level * minimum(settings.disk_turbulence, 1), 0
    )
    per_length = settings.disk_haze / (gas.thickness * _PROFILE_AREA) / radius
    density = _column(gas, radius, 0.6 * wisps, _HAZE_RIM) * (1 - level) ** 3 * cover * per_length
    # Dusty wisps are cooler than the sheet, and stand out dark against it.
    glow = exp(-settings.disk_dust * (minimum(settings.disk_turbulence, 1) + 0.6 * wisps))
    matter = Matter(_source(gas, photon, radius, glow), density)
    return _painted(gas, bearing, radius, matter)


def smooth_face(gas: Gas, photon: Photon, radius: Scalar) -> Vector:
    """The radiance of the disk's face with its pattern evened out, for lighting the scene."""
    radius = clamp(radius, gas.inner, maximum(gas.outer, gas.inner))
    settings = gas.settings
    lost_to_dust = 0.55 * settings.disk_dust * minimum(settings.disk_turbulence, 1)
    opacity = 1 - exp(-2 * _column(gas, radius, constant(0)))
    return _source(gas, photon, radius, 1 - lost_to_dust) * opacity


def _outward(gas: Gas, radius: Scalar) -> Scalar:
    return (radius - gas.inner) / maximum(gas.outer - gas.inner, 1e-6)


def _column(gas: Gas, radius: Scalar, fray: Scalar, rim_width: float = 0.05) -> Scalar:
    """Optical depth straight through the smooth disk. `fray` pushes its edges in and out."""
    outward = _outward(gas, radius)
    ragged = outward * (1 - (1 - outward) * clamp(0.45 * fray, -1, 1))
    fade = smoothstep(0, 0.85, 1 - ragged) ** 2
    rim = smoothstep(0, rim_width, (radius / gas.inner - 1) * exp(0.6 * fray))
    return gas.settings.disk_density * fade * rim


@group("Glow")
def _source(gas: Gas, photon: Photon, radius: Scalar, glow: Scalar) -> Vector:
    """A black body at g T has g^4 times the radiance. `glow` scales the flux, and so T^4."""
    settings = gas.settings
    steady = maximum(gas.profile.flux(radius * gas.stretch) / gas.peak_flux, 0)
    flux = mix(steady, (gas.inner / radius) ** 3, settings.disk_rim)
    flux = maximum(flux, 1e-12) ** settings.disk_falloff * glow

    doppler, clock = emitted_shift(gas.spin, radius, photon.angular_momentum)
    gravity = (clock * photon.shift.gravity) ** settings.gravitational_redshift
    hue = gravity * doppler**settings.doppler_colour * photon.shift.motion**settings.observer_colour
    beam = (
        gravity * doppler**settings.doppler_beaming * photon.shift.motion**settings.observer_beaming
    )

    heat = flux**0.25 * hue
    if gas.style.ramp is None:
        colour = blackbody(heat * settings.disk_temperature)
    else:
        colour = ramp(gas.style.ramp, heat)
    # A power, unlike a blend with grey, deepens a colour without turning amber to salmon.
    deepened = maximum(colour, 1e-6) ** settings.disk_saturation
    kept = dot(colour, LUMINANCE) / dot(deepened, LUMINANCE)
    return deepened * (kept * flux * beam**4 * settings.disk_brightness)


def _painted(gas: Gas, bearing: Vector, radius: Scalar, matter: Matter) -> Matter:
    """The user's image, seen from above. It turns as one piece, since shear would shred it."""
    if gas.style.image is None:
        return matter
    flow = gas.flow
    period = flow.generations * flow.lifetime
    turns = period * orbital_rate(gas.spin, (gas.inner + gas.outer) / 2) / (2 * math.pi)
    angle = flow.time / period * maximum(floor(turns + 0.5), 1) * (2 * math.pi)
    colour, alpha = picture(
        gas.style.image, rotate_z(bearing, -angle) * (radius / gas.outer / 2) + 0.5
    )
    return Matter(matter.source * colour, matter.depth * alpha)
