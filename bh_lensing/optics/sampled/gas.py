"""Gathers the disk's and the jets' light along a path, spending samples only where they are.

The gas fills a wedge of latitudes, and a ray's latitude is a sine of the angle that it has swept.
So each passage through the gas is a known window of that angle, centred on a crossing of z = 0,
and no disk is too thin to be found.
"""

import math
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from ...expr import Light, Scalar, Vector, constant, group, repeat
from ...expr.blender import choose_per_frame, choose_shader, unrolls_loops
from ...expr.functions import (
    acos,
    asin,
    atan2,
    clamp,
    computed_after,
    dot,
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
from ..appearance import Haze
from ..backdrop import Backdrop, Veil
from ..hole import QUALITIES, Style
from ..matter.disk import haze, sheet
from ..matter.gas import Gas, Photon
from ..matter.jets import EDGE, jet_light
from ..spacetime.orbits import CircularOrbits
from ..spacetime.path import Path, Place, bearing_at, place_at
from .track import Span, Track

_THIN_HAZE = 0.25  # optical depth straight through, up to which a quality's own samples serve


@dataclass(frozen=True)
class Sightline:
    """The part of a path that is seen, and how to sample it."""

    track: Track
    photon: Photon
    stop: Scalar  # the angle at which something opaque ends it
    jitter: Scalar
    head_start: Scalar

    def delay(self, place: Place) -> Scalar:
        return place.travel_time - self.head_start


class StandIn(NamedTuple):
    """The ray that draws one of the later passages, where `ring` spreads it."""

    in_band: Scalar
    weight: Scalar
    sightline: Sightline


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


def crossings(gas: Gas, sightline: Sightline) -> list[Scalar]:
    """The angle at which each passage that is drawn crosses z = 0."""
    first = _disk_windows(gas, sightline).first_centre
    return [first + index * math.pi for index in range(len(_samples(gas)))]


def after_first_place(gas: Gas, sightline: Sightline, value: Vector) -> Vector:
    """A path's first place finishes sums that all the others share, and whose terms are many."""
    if not _samples(gas):
        return value
    track = sightline.track
    first = track.place(minimum(crossings(gas, sightline)[0], track.end))
    return computed_after(value, first.radius + first.twist + first.travel_time)


def draw_disk(
    gas: Gas, sightline: Sightline, stand_ins: tuple[StandIn, ...], backdrop: Backdrop
) -> Light:
    """The disk over a backdrop. Each passage is skipped, with all later ones, by rays that miss."""
    skipping = _draw_disk(gas, sightline, stand_ins, backdrop)
    if backdrop.onward is not None or not _samples(gas):
        return skipping
    # EEVEE skips nothing, and compiles one passage in a loop several times faster than three.
    return choose_per_frame(unrolls_loops(), skipping, backdrop.behind(disk_veil(gas, sightline)))


@group("Disk")
def _draw_disk(
    gas: Gas, sightline: Sightline, stand_ins: tuple[StandIn, ...], backdrop: Backdrop
) -> Light:
    sightline = replace(sightline, stop=computed_after(sightline.stop, *backdrop.per_ray))
    samples, windows = _samples(gas), _disk_windows(gas, sightline)

    def onwards(index: int, veil: Veil, glows: tuple[_Glow, ...]) -> Light:
        so_far = backdrop.behind(_with_glows(veil, glows))
        if index == len(samples):
            return so_far
        window = windows.nth(index)
        if index and stand_ins:
            _, weight, other = stand_ins[index - 1]
            near, far = _gas_span(gas, other)
            moved = windows._replace(near=near, far=far).nth(index)
            layer = _passage(gas, other, moved, index).scaled(weight)
            needed = reduce(maximum, (one.in_band for one in stand_ins[index - 1 :]), window.met)
        else:
            layer, needed = _passage(gas, sightline, window, index), window.met
        later = onwards(index + 1, veil.over(layer), _dimmed(glows, window, layer))
        return choose_shader(needed, later, so_far)

    return onwards(0, Veil.clear(), _jets(gas, sightline))


@group("Disk Layer")
def disk_veil(gas: Gas, sightline: Sightline) -> Veil:
    """The same light as values, which other layers can be put behind. It skips nothing."""
    samples, seen = _samples(gas), (Veil.clear(), _jets(gas, sightline))

    def add(index: Scalar, seen: tuple[Veil, tuple[_Glow, ...]]) -> tuple[Veil, tuple[_Glow, ...]]:
        window = _disk_windows(gas, sightline).nth(index)
        layer = _passage(gas, sightline, window, 0)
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


def _gas_span(gas: Gas, sightline: Sightline) -> Span:
    near, far = sightline.track.within(maximum(gas.outer, 1e-3))
    return Span(near, minimum(far, sightline.stop) * (gas.outer > 0))


@group("Windows")
def _disk_windows(gas: Gas, sightline: Sightline) -> _Windows:
    circle = sightline.track.circle
    half_width = asin(minimum(Haze.TOP * gas.thickness / circle.tilt, 1))
    half_width *= gas.style.disk == "VOLUME"
    return _Windows.over(circle.first_crossing, half_width, *_gas_span(gas, sightline))


class _March(NamedTuple):
    veil: Veil
    in_front: Scalar  # transmittance from the camera to the sheet
    delay: Scalar


def _passage(gas: Gas, sightline: Sightline, window: Window, index: int) -> Veil:
    """One group serves every passage and quality, with jets or without, so switches reuse it."""
    style = replace(gas.style, jets=False, quality=Style.quality)
    # A step that is not thin sees one eddy where the light has come through many, which darkens it.
    column = gas.settings.disk_density * gas.settings.disk_haze
    usual, most = _samples(gas)[index], QUALITIES["FINAL"].haze_samples[index]
    samples = minimum((floor(column / _THIN_HAZE) + 1) * usual, most)
    return _through_window(replace(gas, style=style), sightline, window, samples)


@group("Passage")
def _through_window(gas: Gas, sightline: Sightline, window: Window, samples: Scalar) -> Veil:
    track, photon, (start, centre, finish, met) = sightline.track, sightline.photon, window
    has_haze = gas.style.disk == "VOLUME"
    crossing = clamp(centre, start, finish)
    there = track.place(minimum(centre, track.end))
    steepness = track.circle.tilt * track.impact / there.radius
    bearing = track.bearing(crossing, there)
    floor_ = sheet(gas, photon, bearing, there.radius, steepness, sightline.delay(there))
    crossed = (centre > start) * (centre < finish) if has_haze else met
    opacity = (1 - exp(-floor_.optical_depth)) * crossed
    if not has_haze:
        return Veil(floor_.source * opacity, 1 - opacity)

    first = track.place(_after_delay(gas, start, there))
    last = track.place(_after_delay(gas, finish, first))
    twist_rate = (last.twist - first.twist) / maximum(finish - start, 1e-12)
    twist_at_camera = first.twist - twist_rate * start
    # No sample is spent inside the gas's inner edge. Along an orbit 1/r bulges above its chord.
    inside = 0.9 * gas.inner / first.radius, 0.9 * gas.inner / last.radius
    edge = mix(start, finish, clamp((1 - inside[0]) / (inside[1] - inside[0])))
    near, far = mix(start, edge, inside[0] > 1), mix(finish, edge, inside[1] > 1)
    step = (far - near) / samples
    steps_to_sheet = maximum(crossing - near, 0) / maximum(step, 1e-12)
    first_sample, per_area = near + step * sightline.jitter, step / track.impact
    # As in `computed_after`. What a few samples leave on Cycles' stack is not worth the nodes.
    one_by_one = (samples > 3) * 1e-30

    def sample(index: Scalar, march: _March) -> _March:
        so_far = dot(march.veil.light, (1, 1, 1)) + march.in_front + march.veil.transmittance
        angle = first_sample + step * index + so_far * one_by_one
        radius = track.place(angle).radius
        length = minimum(radius, gas.outer) ** 2 * per_area
        bearing = rotate_z(track.circle.at(angle), twist_at_camera + twist_rate * angle)
        matter = haze(gas, photon, bearing, radius, march.delay + length * sightline.jitter)
        before, loss = march.veil.transmittance, -matter.optical_depth * length
        # The sheet lies inside one of the steps, and splits it.
        at_sheet = before * exp(loss * clamp(steps_to_sheet - index))
        after = before * exp(loss)
        weight = before - mix(after, at_sheet, opacity)
        veil = Veil(march.veil.light + matter.source * weight, after)
        in_front = mix(march.in_front, at_sheet, index < steps_to_sheet)
        return _March(veil, in_front, march.delay + length)

    unseen = _March(Veil.clear(), constant(1), sightline.delay(first))
    veil, in_front, _ = repeat(samples, unseen, sample)
    return Veil(
        veil.light + floor_.source * (opacity * in_front), veil.transmittance * (1 - opacity)
    )


def _after_delay(gas: Gas, angle: Scalar, earlier: Place) -> Scalar:
    """A place's twist and time share many terms, which stay on the stack until both are done."""
    return computed_after(angle, earlier.travel_time * gas.settings.light_delay)


def _jets(gas: Gas, sightline: Sightline) -> tuple[_Glow, ...]:
    if not gas.style.jets:
        return ()
    circle = sightline.track.circle
    near, far = sightline.track.within(gas.settings.jet_length)
    edge = sqrt(1 - (EDGE * gas.settings.jet_width) ** 2)
    half_width = acos(minimum(edge / circle.tilt, 1))
    centre = circle.first_crossing - math.pi / 2
    windows = _Windows.over(centre, half_width, near, minimum(far, sightline.stop))
    first, second = windows.nth(0), windows.nth(1)
    nearer = _jet_passage(gas, sightline, first)
    second = second._replace(start=computed_after(second.start, nearer))
    return _Glow(first.centre, nearer), _Glow(second.centre, _jet_passage(gas, sightline, second))


@group("Jet Passage")
def _jet_passage(gas: Gas, sightline: Sightline, window: Window) -> Vector:
    track, samples = sightline.track, gas.style.quality.jet_samples
    step = (window.finish - window.start) / samples
    middle = (window.start + window.finish) / 2
    there = track.place(middle)
    middle_radius, twist, delay = there.radius, there.twist, sightline.delay(there)
    receding = sign(middle_radius - track.place(window.finish).radius)

    first = computed_after(window.start + step * sightline.jitter, twist + delay + receding)

    def sample(index: Scalar, light: Vector) -> Vector:
        angle = computed_after(first + step * index, light)
        radius = minimum(track.place(angle).radius, gas.settings.jet_length)
        closing = receding * sqrt(1 - (track.impact / radius) ** 2 * (1 - 2 / radius))
        bearing = rotate_z(track.circle.at(angle), twist)
        later = delay + (middle_radius - radius) * receding
        glow = jet_light(gas, sightline.photon, bearing, radius, closing, later)
        return light + glow * (radius**2 * (step / track.impact))

    return repeat(samples, vector(0, 0, 0), sample)


def _dimmed(glows: tuple[_Glow, ...], window: Window, layer: Veil) -> tuple[_Glow, ...]:
    return tuple(
        _Glow(angle, light * mix(1, layer.transmittance, angle > window.centre))
        for angle, light in glows
    )


def _with_glows(veil: Veil, glows: tuple[_Glow, ...]) -> Veil:
    return Veil(sum((glow.light for glow in glows), veil.light), veil.transmittance)
