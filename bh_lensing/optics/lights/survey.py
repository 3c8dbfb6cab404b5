"""The rays that a station sends out, and what each adds to its light."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    atan2,
    clamp,
    cos,
    dot,
    exp,
    floor,
    length,
    log,
    maximum,
    minimum,
    mix,
    modulo,
    normalize,
    sign,
    sin,
    sqrt,
    vector,
)
from ...expr.textures import white_noise
from ..geodesics.observer import Shift
from ..hole import Hole
from ..integrators.ray import Ray
from ..leaping.trace import leapt_light
from ..media.gas import Gas, Photon, gas_of
from ..media.turbulence import Clock
from ..media.unbent import Glance
from ..sampled.leg import follow, sightline_of
from ..sampled.sightline import Sightline
from ..sampled.track import Track
from ..spacetime import Kerr
from ..spacetime.path import square_to
from ..spacetime.straight import StraightPath
from .ball import with_moments
from .faces import face_light
from .gather import Batch, gather, promise
from .neighbour import Neighbour, passed
from .stations import Gathered, ball_radius

_GOLDEN = (math.sqrt(5) - 1) / 2
_PLASTIC = 0.7548776662
_FOLLOWED = (0.3, 0.04, 0.1)  # shares of the rays, for each part of their `promise`
_CROWD = 0.7
_FURTHEST = 1000.0  # in the ball's radii. From there on, light falls as the square
# To an eddy's life: edge on, where beaming makes the light vary fast, and from above.
_HOLDS = 40, 8
_CELL = (0.08, math.tau / 90, 0.25)  # in e-folds of distance, in azimuth, and in `_height`
_FLAT = 0.07  # radians of elevation, within which `_height` is linear


class Surroundings(NamedTuple):
    """What only the visits depend on."""

    clock: Clock
    neighbour: Neighbour | None


class Sample(NamedTuple):
    """One ray of a station."""

    place: Vector
    number: Scalar
    among: Scalar
    is_visit: Scalar


@dataclass(frozen=True)
class _Unbent(StraightPath):
    """With the rest of what a `Track` reads."""

    end, escapes, sky = constant(math.pi), constant(1), constant((0, 0, 0))

    def twist(self, _angle: Scalar) -> Scalar:
        return constant(0)

    travel_time = twist


def station_light(
    hole: Hole, is_lensed: bool, scene: Surroundings, sample: Sample, batch: Batch
) -> Gathered:
    """The sum for a ray's station. It takes a `fixed_hole`."""
    hole = with_moments(hole).restyled(spacetime=Kerr(), observer="HOVER", image=None)
    if not is_lensed:
        hole = replace(hole, settings=replace(hole.settings, disk_clouds=constant(0)))
    gas = gas_of(hole, scene.clock)
    origin, time, jitter = _setting_out(gas, sample)
    sway = scene.neighbour.sway(origin) * sample.is_visit if scene.neighbour else constant(0)
    view, weight = _aimed(gas, origin, sample, sway)
    ray = Ray(origin, view, jitter)
    if scene.neighbour and (other := scene.neighbour.dark):
        start = hole.settings.disk_time + (time - gas.flow.time)
        own = replace(hole, settings=replace(hole.settings, disk_time=start))
        frame = replace(other.frame, present=other.frame.present * sample.is_visit)
        disk = leapt_light((own, replace(other, frame=frame)), scene.clock, ray)
        jets = constant(0)
    else:
        if scene.neighbour:
            is_passed = sample.is_visit * scene.neighbour.frame.present
            ray, clear = _past(scene.neighbour, ray, is_passed, batch)
            weight *= clear
            time -= scene.neighbour.delay(origin) * gas.settings.light_delay * sample.is_visit
        gas = replace(gas, flow=replace(gas.flow, time=time))
        sightline = _sightline(hole, is_lensed, ray)
        weight = _thinned(promise(gas, sightline), weight, sample, batch)
        disk, jets = gather(gas, sightline, batch)
    if gas.style.disk != "NONE":
        reach = -origin.z / view.z
        disk -= face_light(gas, Glance(origin + view * reach, -view), reach) * (reach > 0)
    disk, jets = batch.keep((disk * weight, jets * weight))
    return Gathered(batch.summed(disk), batch.summed(vector(jets, 0, 0)).x)


def _thinned(promised: Vector, weight: Scalar, sample: Sample, batch: Batch) -> Scalar:
    """The weights of the rays that are left. A path is cheap and the gas is dear."""
    hope = batch.keep(promised * vector(weight, 1, 1))
    chance = minimum(dot(hope / batch.summed(hope), _FOLLOWED) * sample.among, 1)
    is_followed = modulo(sample.number * _PLASTIC, 1) < chance
    counts = batch.summed(vector(chance, is_followed, 0))
    weight = batch.keep(weight * is_followed / chance * (counts.x / counts.y))
    batch.drop((weight < 1e-30) * (sample.number > 0.5))  # the first stands for its station
    return weight


def _past(other: Neighbour, ray: Ray, wanted: Scalar, batch: Batch) -> tuple[Ray, Scalar]:
    start, heading, clear = passed(other, ray.origin, ray.view)
    moved, hidden = batch.keep((start - ray.origin, 1 - clear), wanted)
    turned = batch.keep(heading - ray.view, wanted)
    return Ray(ray.origin + moved, ray.view + turned, ray.jitter), 1 - hidden


def _sightline(hole: Hole, is_lensed: bool, ray: Ray) -> Sightline:
    if is_lensed:
        return sightline_of(follow(hole, ray.origin, ray.view), ray)
    path = _Unbent(**vars(StraightPath.of(ray.origin, ray.view, hole.horizon)))
    photon = Photon(path.angular_momentum, Shift(constant(1), constant(1)))
    return Sightline(Track.of(path), photon, path.end, ray.jitter, constant(0))


@group("Survey Start")
def _setting_out(gas: Gas, sample: Sample) -> tuple[Vector, Scalar, Scalar]:
    """Its origin, the time at which it sees the gas, and its jitter.

    A ray of the grid has a time and an azimuth of its own, for good. A visit's rays each hold their
    time and place for a while, out of step, so the error of their sum drifts and does not flicker.
    """
    lots, flow, radius = white_noise(vector(sample.number, 0, 0)), gas.flow, ball_radius(gas)
    place = sample.place
    far = clamp(length(place), radius, _FURTHEST * radius)
    exact = vector(log(far), atan2(place.y, place.x), _height(place))
    held = (floor(exact / _CELL + lots) + 0.5 - lots) * _CELL
    cell = mix(exact + lots * (0, math.tau, 0), held, sample.is_visit)
    rise = (exp(cell.z) - exp(-cell.z)) * (_FLAT / 2)
    origin = normalize(vector(cos(cell.y), sin(cell.y), rise)) * exp(cell.x)

    lot = modulo(lots.x * 97, 1)
    hold = flow.lifetime / floor(mix(*_HOLDS, minimum(abs(rise), 1)))
    now = (floor(flow.time / hold + lot) + 0.5 - lot) * hold
    time = mix(lot * flow.generations * flow.lifetime, now, sample.is_visit)
    return origin, time, modulo(lots.y * 97, 1)


def _height(place: Vector) -> Scalar:
    """A measure of elevation that is fine near the disk and near the jets, as the light is."""
    slope = abs(place.z) / maximum(length(place * (1, 1, 0)), 1e-3 * abs(place.z)) / _FLAT
    return log(slope + sqrt(slope**2 + 1)) * sign(place.z)


@group("Survey Ray")
def _aimed(gas: Gas, origin: Vector, sample: Sample, sway: Scalar) -> tuple[Vector, Scalar]:
    """Its view, and the light on the card per unit of its radiance, times the distance squared.

    No two rays are equally far out, so thin rings are well measured. They crowd towards the bright
    ring, and towards a disk that is seen edge on. They spread out where a neighbour has `sway`.
    """
    far, outward, (_, number, count, _) = length(origin), normalize(origin), sample
    widest = minimum(maximum(gas.outer, gas.settings.jet_length * gas.style.jets) + 2, far)
    ring, spread = gas.inner * 0.6 + 4, 1 / clamp(3 * gas.settings.disk_falloff - 1, 0.7, 2)
    ring, widest = mix(ring, 0.3 * far, sway), mix(widest, far, minimum(4 * sway, 1))
    span = 1 / (1 + (ring / widest) ** (1 / spread))
    rank = (number + 0.5) / count * span
    aside = ring * (rank / (1 - rank)) ** spread
    even = modulo(number * _GOLDEN, 1) * math.tau
    crowding = _CROWD * (1 - abs(outward.z)) ** 2 * (1 - sway)
    turn, spacing = even - crowding / 2 * sin(2 * even), 1 - crowding * cos(2 * even)
    level, upright = square_to(outward, (0, 0, 1))
    sine = aside / far
    view = (level * cos(turn) + upright * sin(turn)) * sine - outward * sqrt(1 - sine**2)
    return view, aside**2 * spread / (rank * (1 - rank)) * span * spacing * (math.tau / count)
