"""The rays that a light probe sends out, and what each adds to its light."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    clamp,
    cos,
    dot,
    length,
    maximum,
    minimum,
    modulo,
    normalize,
    rotate_z,
    sin,
    sqrt,
    vector,
)
from ...expr.textures import white_noise
from ..geodesics.analytic import follow
from ..geodesics.observer import Shift
from ..geodesics.segment import Geodesic
from ..hole import Hole
from ..integrators.compositing import Media
from ..integrators.ray import Ray
from ..media.gas import Gas, gas_of
from ..media.turbulence import Clock
from ..media.unbent import Glance
from ..spacetime import Kerr
from ..spacetime.path import square_to
from ..spacetime.straight import StraightPath
from .faces import face_light
from .gather import RayBatch, gather, promise

_GOLDEN = (math.sqrt(5) - 1) / 2
_PLASTIC = 0.7548776662
_FOLLOWED = (0.15, 0.015, 0.06)  # fractions of the rays, for each part of their `promise`
_CROWD = 0.75
ANY_CLOCK = Clock(constant(0), constant(24))  # for gas whose own time is not read


class ProbeRay(NamedTuple):
    probe: Scalar
    place: Vector
    number: Scalar
    among: Scalar


@dataclass(frozen=True)
class _Unbent(StraightPath):
    """With the rest of what a `SolvedTrajectory` reads."""

    end, escapes, sky = constant(math.pi), constant(1), constant((0, 0, 0))

    def frame_drag(self, _angle: Scalar) -> Scalar:
        return constant(0)

    travel_time = frame_drag


def probe_intensity(hole: Hole, is_lensed: bool, sample: ProbeRay, batch: RayBatch) -> Vector:
    """The sum for a ray's probe. It takes a `fixed_hole`."""
    hole = hole.restyled(spacetime=Kerr(), observer="HOVER", image=None)
    if not is_lensed:
        hole = replace(hole, settings=replace(hole.settings, disk_clouds=constant(0)))
    gas = gas_of(hole, ANY_CLOCK)
    origin, time, jitter = _setting_out(gas, sample)
    view, weight = _aimed(gas, origin, sample)
    gas = replace(gas, flow=replace(gas.flow, time=time, overlap=1), time=time)
    media = replace(Media.of(hole, ANY_CLOCK), gas=gas)
    geodesic = _geodesic(hole, is_lensed, Ray(origin, view, jitter))
    weight = _thinned(promise(media, geodesic), weight, sample, batch)
    light = gather(media, geodesic, batch)
    if gas.style.disk != "NONE":
        reach = -origin.z / view.z
        light -= face_light(gas, Glance(origin + view * reach, -view), reach) * (reach > 0)
    return batch.summed(light * weight)


def _thinned(promised: Vector, weight: Scalar, sample: ProbeRay, batch: RayBatch) -> Scalar:
    """The weights of the rays that are left. A path is cheap and the gas is dear."""
    hope = batch.keep(promised * vector(weight, 1, 1))
    chance = minimum(dot(hope / batch.summed(hope), _FOLLOWED) * sample.among, 1)
    is_followed = modulo(sample.number * _PLASTIC, 1) < chance
    counts = batch.summed(vector(chance, is_followed, 0))
    weight = batch.keep(weight * is_followed / chance * (counts.x / counts.y))
    batch.drop((weight < 1e-30) * (sample.number > 0.5))  # the first stands for its probe
    return weight


def _geodesic(hole: Hole, is_lensed: bool, ray: Ray) -> Geodesic:
    if is_lensed:
        return follow(hole, ray.origin, ray.view).geodesic(ray.jitter)
    path = _Unbent(**vars(StraightPath.of(ray.origin, ray.view, hole.horizon)))
    unshifted = Shift(constant(1), constant(1))
    return Geodesic.of(path, unshifted, ray.jitter, length(ray.origin)).until(path.end)


@group("Probe Ray Start")
def _setting_out(gas: Gas, sample: ProbeRay) -> tuple[Vector, Scalar, Scalar]:
    """Its origin, the time at which it sees the gas, and its jitter. No frame changes them."""
    lots, flow = white_noise(vector(sample.number, sample.probe, 0)), gas.flow
    time = lots.x * flow.generations * flow.lifetime
    return rotate_z(sample.place, lots.y * math.tau), time, lots.z


@group("Probe Ray")
def _aimed(gas: Gas, origin: Vector, sample: ProbeRay) -> tuple[Vector, Scalar]:
    """Its view, and the light on the card per unit of its radiance, times the distance squared.

    No two rays are equally far out, so thin rings are well measured. They crowd towards the bright
    ring, towards a disk that is seen edge on, and towards the jets.
    """
    far, outward, (*_, number, count) = length(origin), normalize(origin), sample
    widest = minimum(maximum(gas.outer, gas.settings.jet_length * gas.style.jets) + 2, far)
    ring, spread = gas.inner * 0.6 + 4, 1 / clamp(3 * gas.settings.disk_falloff - 1, 0.7, 2)
    span = 1 / (1 + (ring / widest) ** (1 / spread))
    rank = (number + 0.5) / count * span
    aside = ring * (rank / (1 - rank)) ** spread
    even = modulo(number * _GOLDEN, 1) * math.tau
    arms = 4 if gas.style.jets else 2
    crowding = _CROWD * (1 - outward.z**2 if gas.style.jets else (1 - abs(outward.z)) ** 2)
    turn, spacing = even - crowding / arms * sin(arms * even), 1 - crowding * cos(arms * even)
    level, upright = square_to(outward, (0, 0, 1))
    sine = aside / far
    view = (level * cos(turn) + upright * sin(turn)) * sine - outward * sqrt(1 - sine**2)
    return view, aside**2 * spread / (rank * (1 - rank)) * span * spacing * (math.tau / count)
