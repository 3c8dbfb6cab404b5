"""The colour and brightness of the gas, as one ray sees it."""

from ....expr import Scalar, Vector, group
from ....expr.functions import maximum, mix, sqrt
from ....expr.textures import ramp
from ...geodesics.segment import Photon
from ..gas import Gas


@group("Glow")
def radiance(gas: Gas, photon: Photon, radius: Scalar, glow: Scalar) -> Vector:
    """A black body at T, shifted by g, is one at g T. `glow` scales the flux, and so T^4."""
    settings, palette = gas.settings, gas.style.palette
    steady = gas.profile.flux(radius * gas.profile_scale, gas.peak_flux)
    flux = mix(steady, (gas.inner / radius) ** 3, settings.disk_rim)
    flux = maximum(flux, 1e-12) ** settings.disk_falloff * glow

    hue, beam = gas.seen_shifts(photon, *gas.orbits.emitted_shift(radius, photon.angular_momentum))
    warmth, temperature = sqrt(sqrt(flux)), settings.disk_temperature

    def colour(gas: Gas) -> Vector:
        if gas.style.ramp is None:
            return palette.blackbody(warmth * hue, temperature)
        return ramp(gas.style.ramp, warmth * hue)

    deepened, kept = palette.deepened(gas.in_its_style("ramp", colour), settings.disk_saturation)
    gain = gas.in_its_style(
        "palette", lambda one: one.style.palette.gain(temperature, warmth * beam)
    )
    return deepened * (kept * gain * settings.disk_brightness)
