"""The gas's light along one ray, averaged over its pattern, so that a few rays measure it."""

import math
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import (
    acos,
    asin,
    clamp,
    cos,
    dot,
    exp,
    floor,
    maximum,
    minimum,
    mix,
    modulo,
    sign,
    sin,
    sqrt,
    vector,
)
from ...solver.colour import LUMINANCE
from ..appearance import Haze
from ..backdrop import Veil
from ..matter import clouds
from ..matter.disk import Matter, streaked_sheet, wispy_haze
from ..matter.gas import Gas, Photon
from ..matter.jets import EDGE, jet_light
from ..sampled.sightline import Window, Windows
from ..spacetime.observer import Shift
from ..spacetime.path import Path
from ..spacetime.straight import StraightPath
from .mean_clouds import Arc, drawn_clouds, normal

_PASSAGES, _HAZE_SAMPLES, _JET_SAMPLES = 3, 4, 4
_ROUND_A_RING = 2
_CLOUD_STEPS = 26  # in the first passage. Fewer would find too much skin at a glancing angle


class Gathered(NamedTuple):
    disk: Vector
    jets: Scalar  # their luminance


class _Haze(NamedTuple):
    veil: Veil
    in_front: Scalar  # transmittance up to the sheet


def gather(gas: Gas, path: Path | StraightPath, ray: Scalar) -> Gathered:
    """`ray` is a whole number, from which it draws its lots."""
    jitter = modulo(ray * (math.sqrt(2) - 1), 1)
    circle, photon = path.circle, Photon(path.angular_momentum, Shift(constant(1), path.blueshift))
    jet_angle, jets = _jets(gas, path, photon, jitter)
    if gas.style.disk == "NONE":
        return Gathered(vector(0, 0, 0), jets)
    half_width = asin(minimum(Haze.TOP * gas.thickness / circle.tilt, 1))
    half_width *= gas.style.disk == "VOLUME"
    windows = Windows.over(
        circle.first_crossing, half_width, *path.within(maximum(gas.outer, 1e-3))
    )

    def add(index: Scalar, seen: tuple[Veil, Scalar]) -> tuple[Veil, Scalar]:
        window = windows.nth(index)
        crosses = (window.centre > windows.near) * (window.centre < windows.far)
        layer = _passage(clouds.left_in_sheet(gas), path, photon, window, crosses, jitter)
        if gas.style.disk == "VOLUME":
            steps, cloudy = floor(_CLOUD_STEPS * constant(0.42) ** index), clouds.share(gas)
            radii = (_radius(path, mix(window.start, window.finish, at)) for at in (0, 0.5, 1))
            arc = Arc(circle, path.impact, window.start, window.finish, vector(*radii))
            billows = _if_there(cloudy > 0, drawn_clouds(gas, photon, arc, steps, ray))
            layer = billows.over(_if_there(cloudy < 1, layer))
        return seen[0].over(layer), seen[1] * mix(1, layer.transmittance, jet_angle > window.centre)

    veil, jets = repeat(_PASSAGES, (Veil.clear(), jets), add)
    return Gathered(veil.light, jets)


def _if_there(is_there: Scalar, veil: Veil) -> Veil:
    """Geometry Nodes spend nothing on what only a loop of no turns reads."""
    return repeat(is_there, Veil.clear(), lambda _index, _clear: veil)


def _passage(
    gas: Gas,
    path: Path | StraightPath,
    photon: Photon,
    window: Window,
    crosses: Scalar,
    jitter: Scalar,
) -> Veil:
    start, centre, finish, _ = window
    radius = _radius(path, minimum(centre, finish))
    dense = _mean_sheet(gas, photon, radius, path.circle.tilt * path.impact / radius, jitter)
    dense = Veil(dense.light * crosses, mix(1, dense.transmittance, crosses))
    if gas.style.disk != "VOLUME":
        return dense
    step = (finish - start) / _HAZE_SAMPLES

    def sample(index: Scalar, so_far: _Haze) -> _Haze:
        angle = start + step * (index + jitter)
        radius, height = _radius(path, angle), path.circle.at(angle).z / gas.thickness
        lot = modulo(jitter * 7 + index * (1 / _HAZE_SAMPLES), 1)
        light, clear = _haze_step(gas, photon, radius, height, step / path.impact, lot)
        behind = angle > centre
        light *= mix(1, dense.transmittance, behind)
        return _Haze(so_far.veil.over(Veil(light, clear)), so_far.in_front * mix(clear, 1, behind))

    haze, in_front = repeat(_HAZE_SAMPLES, _Haze(Veil.clear(), constant(1)), sample)
    return Veil(haze.light + dense.light * in_front, haze.transmittance * dense.transmittance)


@group("Radius")
def _radius(path: Path | StraightPath, angle: Scalar) -> Scalar:
    return path.radius(angle)


@group("Mean Sheet")
def _mean_sheet(
    gas: Gas, photon: Photon, radius: Scalar, steepness: Scalar, jitter: Scalar
) -> Veil:
    """The pattern is two normal variables. Gauss and Laguerre's rule gives two rings of them."""
    radius = clamp(radius, gas.inner, maximum(gas.outer, gas.inner))

    def add(index: Scalar, total: Veil) -> Veil:
        turn, ring = (index + 10 * jitter) * (math.pi / _ROUND_A_RING), modulo(index, 2)
        size, weight = (mix(*pair, ring) for pair in ((1.0824, 2.6131), (0.8536, 0.1464)))
        matter = streaked_sheet(gas, photon, radius, steepness, size * cos(turn), size * sin(turn))
        return _with(total, matter, weight / _ROUND_A_RING)

    return repeat(2 * _ROUND_A_RING, Veil.clear(), add)


@group("Haze Step")
def _haze_step(
    gas: Gas, photon: Photon, radius: Scalar, height: Scalar, per_area: Scalar, lot: Scalar
) -> Veil:
    """It is no longer than a wisp, whose strength is drawn by a `lot` from 0 to 1."""
    radius = clamp(radius, gas.inner, maximum(gas.outer, gas.inner))
    source, density = wispy_haze(gas, photon, radius, height, normal(lot))
    return _with(Veil.clear(), Matter(source, density * radius**2 * per_area), constant(1))


def _with(total: Veil, matter: Matter, weight: Scalar) -> Veil:
    opacity = (1 - exp(-matter.optical_depth)) * weight
    return Veil(total.light + matter.source * opacity, total.transmittance - opacity)


def _jets(
    gas: Gas, path: Path | StraightPath, photon: Photon, jitter: Scalar
) -> tuple[Scalar, Scalar]:
    """The angle at which a ray first passes through one, and its luminance there."""
    if not gas.style.jets:
        return constant(0), constant(0)
    settings, circle = gas.settings, path.circle
    half_width = acos(minimum(sqrt(1 - (EDGE * settings.jet_width) ** 2) / circle.tilt, 1))
    reach = path.within(settings.jet_length)
    start, _, finish, _ = Windows.over(circle.first_crossing - math.pi / 2, half_width, *reach).nth(
        0
    )
    middle, step = (start + finish) / 2, (finish - start) / _JET_SAMPLES
    receding = sign(_radius(path, middle) - _radius(path, finish))

    def sample(index: Scalar, total: Scalar) -> Scalar:
        angle = start + step * (index + jitter)
        radius = minimum(_radius(path, angle), settings.jet_length)
        closing = receding * sqrt(1 - (path.impact / radius) ** 2 * (1 - 2 / radius))
        # Each ray sees the knots at another time.
        light = jet_light(gas, photon, circle.at(angle), radius, closing, jitter * 1e4)
        return total + dot(light, LUMINANCE) * radius**2 * (step / path.impact)

    return middle, repeat(_JET_SAMPLES, constant(0), sample)
