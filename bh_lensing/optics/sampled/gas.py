"""Gathers the disk's and the jets' light along a path, spending samples only where they are.

The gas fills a wedge of latitudes, and a ray's latitude is a sine of the angle that it has swept.
So each passage through the gas is a known window of that angle, centred on a crossing of z = 0,
and no disk is too thin to be found.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Light, Scalar, Vector, constant, group, repeat
from ...expr.blender import choose_per_frame, choose_shader, unrolls_loops
from ...expr.functions import (
    acos,
    asin,
    atan2,
    clamp,
    exp,
    floor,
    maximum,
    minimum,
    mix,
    rotate_z,
    sign,
    sqrt,
    vector,
)
from ...expr.structure import unfolded
from ..appearance import Haze
from ..backdrop import Backdrop, Veil
from ..hole import Style
from ..matter.disk import haze, sheet
from ..matter.gas import Gas, Photon
from ..matter.jets import EDGE, jet_light
from ..spacetime.orbits import CircularOrbits
from ..spacetime.path import Path, bearing_at, place_at


@dataclass(frozen=True)
class Sightline:
    """The part of a path that is seen, and how to sample it."""

    path: Path
    photon: Photon
    stop: Scalar  # the angle at which something opaque ends it
    jitter: Scalar
    head_start: Scalar  # time that is common to the whole picture, and so is no delay

    def delay(self, angle: Scalar) -> Scalar:
        return place_at(self.path, angle).travel_time - self.head_start


class Window(NamedTuple):
    start: Scalar
    centre: Scalar
    finish: Scalar
    met: Scalar


class _Windows(NamedTuple):
    """A series of windows, pi apart, cut to the angles from `near` to `far`."""

    first_centre: Scalar
    half_width: Scalar
    near: Scalar
    far: Scalar

    @staticmethod
    def over(any_centre: Scalar, half_width: Scalar, near: Scalar, far: Scalar) -> "_Windows":
        skipped = floor((near - half_width - any_centre) / math.pi) + 1
        return _Windows(any_centre + math.pi * skipped, half_width, near, far)

    def nth(self, index: Scalar | int) -> Window:
        centre = self.first_centre + index * math.pi
        start = maximum(centre - self.half_width, self.near)
        finish = clamp(centre + self.half_width, start, maximum(self.far, start))
        return Window(start, centre, finish, start < self.far)


class _Glow(NamedTuple):
    angle: Scalar
    light: Vector


@group("Disk")
def draw_disk(gas: Gas, sightline: Sightline, backdrop: Backdrop) -> Light:
    """The disk over a backdrop. Each passage is skipped, with all later ones, by rays that miss."""
    samples = _samples(gas)
    windows = [_disk_windows(gas, sightline).nth(index) for index in range(len(samples))]

    def onwards(index: int, veil: Veil, glows: tuple[_Glow, ...]) -> Light:
        so_far = backdrop.behind(_with_glows(veil, glows))
        if index == len(windows):
            return so_far
        layer = _passage(gas, sightline, windows[index], samples[index])
        later = onwards(index + 1, veil.over(layer), _dimmed(glows, windows[index], layer))
        return choose_shader(windows[index].met, later, so_far)

    skipping = onwards(0, Veil.clear(), _jets(gas, sightline))
    if backdrop.onward is not None or not samples:
        return skipping
    # EEVEE skips nothing, and compiles one passage in a loop several times faster than three.
    return choose_per_frame(unrolls_loops(), skipping, backdrop.behind(disk_veil(gas, sightline)))


@group("Disk Layer")
def disk_veil(gas: Gas, sightline: Sightline) -> Veil:
    """The same light as values, which other layers can be put behind. It skips nothing."""
    samples, seen = _samples(gas), (Veil.clear(), _jets(gas, sightline))

    def add(index: Scalar, seen: tuple[Veil, tuple[_Glow, ...]]) -> tuple[Veil, tuple[_Glow, ...]]:
        window = _disk_windows(gas, sightline).nth(index)
        layer = _passage(gas, sightline, window, samples[0])
        return seen[0].over(layer), _dimmed(seen[1], window, layer)

    return _with_glows(*(repeat(len(samples), seen, add) if samples else seen))


@group("First Crossing")
def first_crossing(path: Path, photon: Photon, orbits: CircularOrbits) -> tuple[Vector, Vector]:
    """(r, phi, g) at the first crossing of z = 0, and the travel times from the first two."""
    first = path.circle.first_crossing
    radius, bearing = place_at(path, first).radius, bearing_at(path, first)
    doppler, clock = orbits.emitted_shift(radius, photon.angular_momentum)
    shift = doppler * clock * photon.shift.gravity * photon.shift.motion
    times = [
        place_at(path, angle).travel_time * (angle < path.end) for angle in (first, first + math.pi)
    ]
    where = vector(radius, atan2(bearing.y, bearing.x), shift) * (first < path.end)
    return where, vector(times[0], times[1], 0)


def _samples(gas: Gas) -> tuple[int, ...]:
    return () if gas.style.disk == "NONE" else gas.style.quality.haze_samples


@group("Windows")
def _disk_windows(gas: Gas, sightline: Sightline) -> _Windows:
    circle = sightline.path.circle
    near, far = sightline.path.within(maximum(gas.outer, 1e-3))
    half_width = asin(minimum(Haze.TOP * gas.thickness / circle.tilt, 1))
    half_width *= gas.style.disk == "VOLUME"
    far = minimum(far, sightline.stop) * (gas.outer > 0)
    return _Windows.over(circle.first_crossing, half_width, near, far)


class _March(NamedTuple):
    veil: Veil
    in_front: Scalar  # transmittance from the camera to the sheet
    delay: Scalar


def _passage(gas: Gas, sightline: Sightline, window: Window, samples: int) -> Veil:
    """One group serves every passage and quality, with jets or without, so switches reuse it."""
    style = Style(disk=gas.style.disk, ramp=gas.style.ramp, image=gas.style.image)
    return _through_window(replace(gas, style=style), sightline, window, unfolded(samples))


@group("Passage")
def _through_window(gas: Gas, sightline: Sightline, window: Window, samples: Scalar) -> Veil:
    path, (start, centre, finish, met) = sightline.path, window
    has_haze = gas.style.disk == "VOLUME"
    crossing = clamp(centre, start, finish)
    radius = place_at(path, crossing).radius
    steepness = minimum(path.circle.tilt * path.impact / radius, 1)
    floor_ = sheet(
        gas,
        sightline.photon,
        bearing_at(path, crossing),
        radius,
        steepness,
        sightline.delay(crossing),
    )
    crossed = (centre > start) * (centre < finish) if has_haze else met
    opacity = (1 - exp(-floor_.optical_depth)) * crossed
    if not has_haze:
        return Veil(floor_.source * opacity, 1 - opacity)

    first, last = place_at(path, start), place_at(path, finish)
    twist_rate = (last.twist - first.twist) / maximum(finish - start, 1e-12)
    # No sample is spent inside the gas's inner edge. Along an orbit 1/r bulges above its chord.
    inside = 0.9 * gas.inner / first.radius, 0.9 * gas.inner / last.radius
    edge = mix(start, finish, clamp((1 - inside[0]) / (inside[1] - inside[0])))
    near, far = mix(start, edge, inside[0] > 1), mix(finish, edge, inside[1] > 1)
    step = (far - near) / samples
    steps_to_sheet = maximum(crossing - near, 0) / maximum(step, 1e-12)

    def sample(index: Scalar, march: _March) -> _March:
        angle = near + step * (index + sightline.jitter)
        radius = place_at(path, angle).radius
        length = minimum(radius, gas.outer) ** 2 * (step / path.impact)
        bearing = rotate_z(path.circle.at(angle), first.twist + twist_rate * (angle - start))
        matter = haze(
            gas, sightline.photon, bearing, radius, march.delay + length * sightline.jitter
        )
        before, optical_depth = march.veil.transmittance, matter.optical_depth * length
        # The sheet lies inside one of the steps, and splits it.
        at_sheet = before * exp(-optical_depth * clamp(steps_to_sheet - index))
        after = before * exp(-optical_depth)
        weight = before - after - (at_sheet - after) * opacity
        veil = Veil(march.veil.light + matter.source * weight, after)
        return _March(
            veil, mix(march.in_front, at_sheet, index < steps_to_sheet), march.delay + length
        )

    veil, in_front, _ = repeat(
        samples, _March(Veil.clear(), constant(1), first.travel_time - sightline.head_start), sample
    )
    return Veil(
        veil.light + floor_.source * (opacity * in_front), veil.transmittance * (1 - opacity)
    )


def _jets(gas: Gas, sightline: Sightline) -> tuple[_Glow, ...]:
    if not gas.style.jets:
        return ()
    circle = sightline.path.circle
    near, far = sightline.path.within(gas.settings.jet_length)
    edge = sqrt(1 - (EDGE * gas.settings.jet_width) ** 2)
    half_width = acos(minimum(edge / circle.tilt, 1))
    centre = circle.first_crossing - math.pi / 2
    windows = _Windows.over(centre, half_width, near, minimum(far, sightline.stop))
    return tuple(
        _Glow(one.centre, _jet_passage(gas, sightline, one)) for one in map(windows.nth, range(2))
    )


@group("Jet Passage")
def _jet_passage(gas: Gas, sightline: Sightline, window: Window) -> Vector:
    path, samples = sightline.path, gas.style.quality.jet_samples
    step = (window.finish - window.start) / samples
    middle = (window.start + window.finish) / 2
    twist, delay = place_at(path, middle).twist, sightline.delay(middle)
    middle_radius = place_at(path, middle).radius
    receding = sign(middle_radius - place_at(path, window.finish).radius)

    def sample(index: Scalar, light: Vector) -> Vector:
        angle = window.start + step * (index + sightline.jitter)
        radius = minimum(place_at(path, angle).radius, gas.settings.jet_length)
        closing = receding * sqrt(1 - (path.impact / radius) ** 2 * (1 - 2 / radius))
        bearing = rotate_z(path.circle.at(angle), twist)
        later = delay + (middle_radius - radius) * receding
        glow = jet_light(gas, sightline.photon, bearing, radius, closing, later)
        return light + glow * (radius**2 * (step / path.impact))

    return repeat(samples, vector(0, 0, 0), sample)


def _dimmed(glows: tuple[_Glow, ...], window: Window, layer: Veil) -> tuple[_Glow, ...]:
    return tuple(
        _Glow(angle, light * mix(1, layer.transmittance, angle > window.centre))
        for angle, light in glows
    )


def _with_glows(veil: Veil, glows: tuple[_Glow, ...]) -> Veil:
    return Veil(sum((glow.light for glow in glows), veil.light), veil.transmittance)
