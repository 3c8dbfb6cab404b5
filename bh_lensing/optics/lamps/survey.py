"""How much light the lensed picture holds, from stations at several heights and distances.

A station's value is the light on a card that faces the hole, less what the faces' lamps give it,
times the square of its distance. The ball's lamp gives that light.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    asin,
    clamp,
    cos,
    exp,
    floor,
    length,
    log,
    maximum,
    minimum,
    mix,
    modulo,
    normalize,
    sin,
    sqrt,
    vector,
)
from ...expr.textures import ramp
from ..colour import Palette
from ..hole import Hole
from ..matter.gas import Gas, gas_of
from ..matter.turbulence import Clock
from ..matter.unbent import Glance
from ..sampled.leg import follow
from ..spacetime import Kerr
from ..spacetime.straight import StraightPath
from .faces import face_light
from .mean_gas import Gathered, gather

LEAST_BALL = 6.0  # its radius in M, unless the disk's inner edge is set further out
_ELEVATIONS = tuple(map(math.radians, (0.01, 1.5, 4, 8, 16, 32, 60, 78, 89.9)))
_NEARNESS = (0.05, 0.22, 0.42, 0.72)  # the ball's radius over the distance
STATIONS = len(_ELEVATIONS) * len(_NEARNESS)
RAYS, _STRIDE = 610, 377  # from each station: a Fibonacci lattice
_WIDEST = 3.0  # the tangent of a ray's angle from the hole
_ROOT = 3
_CORE, _CROWD = 0.5, 0.7
_STILL = Clock(constant(0), constant(24))
# Geometry Nodes cannot read the artist's ramp. This one gathers the moments of where it is read.
_MOMENTS = tuple((at / 16, (1.0, at / 16, (at / 16) ** 2)) for at in range(17))


def ball_radius(hole: Hole | Gas) -> Scalar:
    return maximum(hole.settings.disk_inner, LEAST_BALL)


def share_of_ray(hole: Hole, is_lensed: bool, number: Scalar) -> Gathered:
    """What one of the `STATIONS` times `RAYS` rays adds to its station. It takes a `fixed_hole`."""
    station = floor((number + 0.5) / RAYS)
    row = floor((station + 0.5) / len(_ELEVATIONS))
    elevation = _nth(_ELEVATIONS, station - row * len(_ELEVATIONS))
    return _share(hole, is_lensed, ball_radius(hole) / _nth(_NEARNESS, row), elevation, number)


def stored(total: Gathered) -> Gathered:
    """A station's sum as `ball_light` takes it: a root, since beamed light varies steeply."""
    return Gathered(*(maximum(one, 0) ** (1 / _ROOT) for one in total))


def _share(hole: Hole, is_lensed: bool, far: Scalar, up: Scalar, ray: Scalar) -> Gathered:
    if hole.style.ramp:
        hole = hole.restyled(ramp=_MOMENTS, palette=Palette(hole.style.palette.radiometry))
        hole = replace(hole, settings=replace(hole.settings, disk_saturation=constant(1)))
    hole = hole.restyled(spacetime=Kerr(), observer="HOVER", image=None)
    gas = gas_of(hole, _STILL)
    origin = vector(cos(up), 0, sin(up)) * far
    view, weight = _aimed(gas, far, up, modulo(ray, RAYS))
    straight = StraightPath.of(origin, view, hole.horizon)
    path = follow(hole, origin, view).path if is_lensed else straight
    disk, jets = gather(gas, path, ray)
    if gas.style.disk != "NONE":
        reach = origin.z / maximum(-view.z, 1e-9)
        disk -= face_light(gas, Glance(origin + view * reach, -view), reach) * (view.z < 0)
    return Gathered(disk * weight, jets * weight)


@group("Survey Ray")
def _aimed(gas: Gas, far: Scalar, up: Scalar, ray: Scalar) -> tuple[Vector, Scalar]:
    """Its view, and the light on the card for each unit of its radiance, times `far` squared.

    No two rays are equally far out, so thin rings are well measured. They crowd towards the hole,
    and towards a disk that is seen edge on.
    """
    reach = maximum(gas.outer, gas.settings.jet_length * gas.style.jets) + 2
    widest = minimum(reach / sqrt(maximum(1 - (reach / far) ** 2, 1e-6)), _WIDEST * far)
    core = ball_radius(gas) * _CORE
    span = log(1 + widest / core)
    grown = core * exp((ray + 0.5) / RAYS * span)
    even = modulo(ray * _STRIDE, RAYS) * (2 * math.pi / RAYS)
    crowding = _CROWD * (1 - sin(up)) ** 2
    turn, spacing = even - crowding / 2 * sin(2 * even), 1 - crowding * cos(2 * even)
    across = vector(-sin(up) * sin(turn), cos(turn), cos(up) * sin(turn))
    offset = across * (grown - core) - vector(cos(up), 0, sin(up)) * far
    area = (grown - core) * grown * span * spacing * (2 * math.pi / RAYS)
    return normalize(offset), area * (far / length(offset)) ** 4


@group("Ball Light")
def ball_light(gas: Gas, stations: tuple[Gathered, ...], lit: Vector) -> Vector:
    """The ball's radiance for a point that it lights. It is even, so it adds no noise."""
    radius, heights = ball_radius(gas), len(_ELEVATIONS)
    nearness, elevation = minimum(radius / length(lit), 1), asin(abs(normalize(lit).z))
    rows = [stations[at : at + heights] for at in range(0, STATIONS, heights)]
    at_height = [_between(_ELEVATIONS, row, elevation) for row in rows]
    disk, jets = (root**_ROOT for root in _between(_NEARNESS, at_height, nearness))
    if gas.style.ramp:
        disk = _from_moments(gas, disk)
    light = disk + gas.style.palette.blackbody(gas.settings.jet_temperature) * jets
    return light / (math.pi * radius**2)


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


def _between(places: Sequence[float], values: Sequence[Gathered], at: Scalar) -> Gathered:
    disk, jets = values[0]
    for (low, high), value in zip(pairwise(places), values[1:], strict=True):
        share = clamp((at - low) / (high - low))
        disk, jets = mix(disk, value.disk, share), mix(jets, value.jets, share)
    return Gathered(disk, jets)


def _nth(values: Sequence[float], index: Scalar) -> Scalar:
    later = enumerate(values[1:])
    return reduce(
        lambda one, new: mix(one, new[1], index > new[0] + 0.5), later, constant(values[0])
    )
