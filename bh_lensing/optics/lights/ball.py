"""The lamp round the hole, which gives each point the light that the stations found there."""

import math
from dataclasses import replace

from ...expr import Vector, constant, group
from ...expr.functions import maximum, sqrt, vector
from ...expr.textures import ramp
from ..colour import Palette
from ..hole import Hole
from ..media.gas import Gas
from .stations import Gathered, Visit, ball_radius, light_at

_MOMENTS = tuple((at / 16, (1.0, at / 16, (at / 16) ** 2)) for at in range(17))


def with_moments(hole: Hole) -> Hole:
    """Geometry Nodes cannot read the artist's ramp, so they gather where it would be read."""
    if not hole.style.ramp:
        return hole
    hole = hole.restyled(ramp=_MOMENTS, palette=Palette(hole.style.palette.radiometry))
    return replace(hole, settings=replace(hole.settings, disk_saturation=constant(1)))


def ball_light(
    gas: Gas, grid: tuple[Gathered, ...], visits: tuple[Visit, ...], lit: Vector
) -> Vector:
    """Its radiance for a point that it lights. It is even, so it adds no noise."""
    disk, jets = light_at(gas, grid, visits, lit)
    if gas.style.ramp:
        disk = _from_moments(gas, disk)
    light = disk + gas.style.palette.blackbody(gas.settings.jet_temperature) * jets
    return light / (math.pi * ball_radius(gas) ** 2)


@group("Ramp Light")
def _from_moments(gas: Gas, moments: Vector) -> Vector:
    """Gauss and Hermite's rule, over the places at which the ramp is read."""
    assert gas.style.ramp
    mean = moments.y / moments.x
    step = sqrt(3 * maximum(moments.z / moments.x - mean**2, 0))
    total = vector(0, 0, 0)
    for side, weight in (-1, 1 / 6), (0, 2 / 3), (1, 1 / 6):
        colour = ramp(gas.style.ramp, mean + side * step)
        deep, kept = gas.style.palette.deepened(colour, gas.settings.disk_saturation)
        total += deep * (kept * weight)
    return total * moments.x
