"""The artist's own gas at a point. It circles the spin axis as the disk does, wherever it is."""

from ...expr import Kind, Scalar, Vector, constant, group
from ...expr.functions import maximum, minimum, smoothstep, sqrt
from ...expr.textures import users_group
from ..own import NodeGas, VolumeGas
from .gas import Gas, Photon

_TOP_SPEED = 0.65  # more than that of any stable orbit. At the photon orbit it would be light's
_FIRST_GLOW = (500.0, 1200.0)  # K. Colder gas only absorbs


@group("Own Gas")
def own_gas(
    gas: Gas, photon: Photon, bearing: Vector, radius: Scalar, delay: Scalar
) -> tuple[Vector, Scalar]:
    """Radiance were it opaque, and optical depth per unit of affine length."""
    settings, point = gas.settings, bearing * radius
    doppler, clock = _emitted_shift(gas, photon, bearing.z, radius)
    hue, beam = gas.seen_shifts(photon, doppler, clock)
    parts = [
        _of_nodes(gas, one, point, radius, delay, hue, beam)
        if isinstance(one, NodeGas)
        else _of_volume(gas, one, point, hue, beam)
        for one in gas.own
    ]
    colour, density = parts[0]
    for other_colour, other in parts[1:]:
        colour = (colour * density + other_colour * other) * (1 / maximum(density + other, 1e-20))
        density += other
    # In the gas's own frame a path is 1 / g times as long.
    stretch = (doppler * clock) ** -settings.doppler_opacity
    return colour * settings.gas_brightness, density * settings.gas_density * stretch


def _of_nodes(
    gas: Gas, own: NodeGas, point: Vector, radius: Scalar, delay: Scalar, hue: Scalar, beam: Scalar
) -> tuple[Vector, Scalar]:
    inputs = {"Position": point, "Time": gas.time - delay * gas.settings.light_delay}
    colour, density = users_group(own.group, inputs, Color=Kind.VECTOR, Density=Kind.SCALAR)
    inside = (radius < gas.settings.disk_outer) * own.shown
    return colour * gas.style.palette.shifted_white(hue, beam), maximum(density, 0) * inside


def _of_volume(
    gas: Gas, own: VolumeGas, point: Vector, hue: Scalar, beam: Scalar
) -> tuple[Vector, Scalar]:
    inputs, palette = {"Position": own.box.place_of(point)}, gas.style.palette
    heat, density = users_group(own.group, inputs, Heat=Kind.SCALAR, Density=Kind.SCALAR)
    temperature, glows = gas.settings.gas_temperature, constant(1)
    if own.hottest != 0:
        temperature = heat if own.hottest is None else heat * (temperature / own.hottest)
        glows = smoothstep(_FIRST_GLOW[0], _FIRST_GLOW[1], temperature)
        temperature = maximum(temperature, _FIRST_GLOW[0])
    colour = palette.blackbody(temperature * hue) * (palette.gain(temperature, beam) * glows)
    return colour, density * (own.per_density * own.shown)


def _emitted_shift(
    gas: Gas, photon: Photon, height: Scalar, radius: Scalar
) -> tuple[Scalar, Scalar]:
    """As `CircularOrbits.emitted_shift`, which it equals in the plane. A shell turns as one, so
    gas on the axis is at rest. The metric is taken at the equator, which errs by a^2 / r^3.
    """
    spin = gas.orbits.spin
    girth_squared = radius**2 + spin**2 + 2 * spin**2 / radius
    lapse_squared = maximum((radius * (radius - 2) + spin**2) / girth_squared, 1e-5)
    dragging, per_speed = 2 * spin / radius / girth_squared, sqrt(lapse_squared / girth_squared)
    speed = minimum(abs(gas.orbits.rate(radius) - dragging) / per_speed, _TOP_SPEED)
    rate = dragging + speed * per_speed
    clock = sqrt(lapse_squared * (1 - speed**2 * (1 - height**2)))
    return 1 / maximum(abs(1 - rate * photon.angular_momentum), 0.02), clock
