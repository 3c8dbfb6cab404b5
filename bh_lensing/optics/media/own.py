"""The artist's own gas at a point. It circles the spin axis as the disk does, wherever it is."""

from collections.abc import Callable
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import computed_after, maximum, minimum, mix, smoothstep, sqrt
from ...expr.textures import users_group
from ..own import NodeGas, VolumeGas
from .gas import Gas, Photon

_TOP_SPEED = 0.65  # more than that of any stable orbit. At the photon orbit it would be light's
_FIRST_GLOW = (500.0, 1200.0)  # K. Colder gas only absorbs


class _Part(NamedTuple):
    density: Scalar
    seen: Callable[[Scalar, Scalar], Vector]  # its radiance, from the shifts of hue and brightness


@group("Own Gas")
def own_gas(
    gas: Gas, photon: Photon, bearing: Vector, radius: Scalar, delay: Scalar
) -> tuple[Vector, Scalar]:
    """Radiance were it opaque, and optical depth per unit of affine length."""
    settings, point = gas.settings, bearing * radius
    parts = [
        _of_nodes(gas, one, point, radius, delay)
        if isinstance(one, NodeGas)
        else _of_volume(gas, one, point)
        for one in gas.own
    ]
    # The artist's nodes get the stack to themselves.
    later = computed_after(radius, *(part.density for part in parts))
    doppler, clock = _emitted_shift(gas, photon, bearing.z, later)
    hue, beam = gas.seen_shifts(photon, doppler, clock)
    colour, density = parts[0].seen(hue, beam), parts[0].density
    for other in parts[1:]:
        density += other.density
        colour = mix(colour, other.seen(hue, beam), other.density / maximum(density, 1e-20))
    # In the gas's own frame a path is 1 / g times as long.
    lengthening = (doppler * clock) ** -settings.doppler_opacity
    return colour * settings.gas_brightness, density * settings.gas_density * lengthening


def _of_nodes(gas: Gas, own: NodeGas, point: Vector, radius: Scalar, delay: Scalar) -> _Part:
    inputs = {"Position": point, "Time": gas.time - delay * gas.settings.light_delay}
    outputs = users_group(own.group, inputs)
    colour, density = outputs.vector("Color"), outputs.scalar("Density")
    inside = (radius < gas.settings.disk_outer) * own.shown
    return _Part(
        maximum(density, 0) * inside,
        lambda hue, beam: colour * gas.style.palette.shifted_white(hue, beam),
    )


def _of_volume(gas: Gas, own: VolumeGas, point: Vector) -> _Part:
    inputs, palette = {"Position": own.box.place_of(point)}, gas.style.palette
    heat, density = map(users_group(own.group, inputs).scalar, ("Heat", "Density"))
    temperature, glows = gas.settings.gas_temperature, constant(1)
    if own.hottest != 0:
        temperature = heat if own.hottest is None else heat * (temperature / own.hottest)
        glows = smoothstep(_FIRST_GLOW[0], _FIRST_GLOW[1], temperature)
        temperature = maximum(temperature, _FIRST_GLOW[0])

    def seen(hue: Scalar, beam: Scalar) -> Vector:
        return palette.blackbody(temperature * hue) * (palette.gain(temperature, beam) * glows)

    return _Part(density * (own.per_density * own.shown), seen)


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
