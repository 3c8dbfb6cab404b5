"""Two cones of thin, glowing outflow along the spin axis. They emit, and absorb nothing."""

from ...expr import Scalar, Vector, group
from ...expr.functions import exp, log, maximum, minimum, rotate_z, sin, smoothstep, sqrt, vector
from ...expr.textures import noise
from .gas import Gas, Photon

EDGE = 2.0  # widths from the axis at which a jet ends


@group("Jet")
def jet_light(
    gas: Gas, photon: Photon, bearing: Vector, radius: Scalar, closing: Scalar, delay: Scalar
) -> Vector:
    """Radiance per unit length. `closing` is the cosine between the outflow and the light."""
    settings, flow = gas.settings, gas.flow
    across = vector(bearing.x, bearing.y, 0) / settings.jet_width
    level = minimum((across.x**2 + across.y**2) / EDGE**2, 1)
    along = smoothstep(2, 5, radius) * smoothstep(0, 0.8, 1 - radius / settings.jet_length)

    # Knots ride outwards. Their time runs round a circle, so a looping disk loops its jets too.
    period = flow.generations * flow.lifetime
    launched = flow.time - delay * settings.light_delay - radius / maximum(settings.jet_speed, 0.05)
    phase = launched / period * 6.283185307
    ring = vector(sin(phase), sin(phase + 1.570796327), 0) * minimum(period / 90, 60)
    strands = rotate_z(across, 2.5 * log(radius)) * 1.1
    knots = noise(ring + flow.seed + vector(strands.x, bearing.z, strands.y), 2, 0.6)

    spread = settings.jet_width * radius * (1 + radius / 8)
    colour, beam = _shifted(gas, photon, radius, closing)
    strength = (
        (1 - level) ** 4 * along * exp(2.6 * settings.disk_turbulence * knots) * beam / spread
    )
    return colour * (strength * settings.jet_brightness)


def _shifted(gas: Gas, photon: Photon, radius: Scalar, closing: Scalar) -> tuple[Vector, Scalar]:
    """The outflow's colour, and how much brighter it is seen than at rest."""
    settings, palette = gas.settings, gas.style.palette
    speed, temperature, motion = settings.jet_speed, settings.jet_temperature, photon.shift.motion
    doppler = sqrt(1 - speed**2) / (1 - speed * closing)
    if palette.radiometry == "BOLOMETRIC":
        beam = doppler ** (2 * settings.doppler_beaming) * motion ** (4 * settings.observer_beaming)
        return palette.blackbody(temperature), beam
    # Thin gas with a black body's spectrum: shifted as one is, along a path 1 / g times as long.
    lapse = sqrt(maximum(1 - 2 / radius, 0.01))
    hue, beam = gas.seen_shifts(photon, doppler, lapse)
    path = (doppler * lapse) ** -settings.doppler_opacity
    return palette.blackbody(temperature * hue), palette.gain(temperature, beam) * path
