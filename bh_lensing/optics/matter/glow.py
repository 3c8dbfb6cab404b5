"""The colour and brightness of the gas, as one ray sees it."""

from ...expr import Scalar, Vector, group
from ...expr.functions import (
    dot,
    maximum,
    mix,
)
from ...expr.textures import ramp
from ...solver.colour import LUMINANCE
from ..colour import blackbody
from .gas import Gas, Photon


@group("Glow")
def radiance(gas: Gas, photon: Photon, radius: Scalar, glow: Scalar) -> Vector:
    """A black body at g T has g^4 times the radiance. `glow` scales the flux, and so T^4."""
    settings = gas.settings
    steady = maximum(gas.profile.flux(radius * gas.profile_scale) / gas.peak_flux, 0)
    flux = mix(steady, (gas.inner / radius) ** 3, settings.disk_rim)
    flux = maximum(flux, 1e-12) ** settings.disk_falloff * glow

    doppler, clock = gas.orbits.emitted_shift(radius, photon.angular_momentum)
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
