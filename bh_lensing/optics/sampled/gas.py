"""Gathers the disk's and the jets' light along a path, spending samples only where they are.

The gas fills a wedge of latitudes, and a ray's latitude is a sine of the angle that it has swept.
So each passage through the gas is a known window of that angle, centred on a crossing of z = 0,
and no disk is too thin to be found.
"""

import math
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ...expr import Kind, Light, Scalar, Vector, constant, group, repeat
from ...expr.blender import choose_per_frame, choose_shader, unrolls_loops
from ...expr.functions import (
    acos,
    asin,
    atan2,
    clamp,
    computed_after,
    cos,
    maximum,
    minimum,
    mix,
    rotate_z,
    sign,
    sin,
    sqrt,
    vector,
)
from ..appearance import Haze
from ..backdrop import OPAQUE, Backdrop, Veil
from ..matter import clouds
from ..matter.gas import Gas, Photon
from ..matter.jets import EDGE, jet_light
from ..spacetime.orbits import CircularOrbits
from ..spacetime.path import Path, bearing_at, place_at
from .own import strata
from .passage import is_slight, passage, placed_passage
from .sightline import Sightline, Window, Windows
from .track import Span

_PHOTON_SPHERE = 3.1  # and a little, inside which `within` tells no radii apart


class StandIn(NamedTuple):
    """The ray that draws one of the later passages, where `ring` spreads it."""

    in_band: Scalar
    weight: Scalar
    sightline: Sightline


class _Glow(NamedTuple):
    angle: Scalar
    light: Vector


class _Seen(NamedTuple):
    veil: Veil
    glows: tuple[_Glow, ...]


class _Shade(NamedTuple):
    """What the artist's own gas lets through: to each of the first two passages, and in all."""

    first: Scalar = constant(1)
    second: Scalar = constant(1)
    whole: Scalar = constant(1)

    def on(self, layer: Veil, index: Scalar | int) -> Veil:
        index = constant(index)
        shade = mix(mix(self.first, self.second, index > 0.5), self.whole, index > 1.5)
        return layer._replace(light=layer.light * shade)


def crossings(gas: Gas, sightline: Sightline) -> list[Scalar]:
    """The angle at which each passage that is drawn crosses z = 0."""
    first = disk_windows(gas, sightline).first_centre
    return [first + index * math.pi for index in range(len(_samples(gas)))]


def after_first_place(gas: Gas, sightline: Sightline, value: Vector) -> Vector:
    """A path's first place finishes sums that all the others share, and whose terms are many."""
    if not _samples(gas):
        return value
    track = sightline.track
    first = track.place(clamp(crossings(gas, sightline)[0], 0, track.end))
    return computed_after(value, first.radius + first.twist + first.travel_time)


def draw_disk(
    gas: Gas, sightline: Sightline, stand_ins: tuple[StandIn, ...], backdrop: Backdrop
) -> Light:
    """The disk over a backdrop. Each passage is skipped, with all later ones, by rays that miss."""
    if _is_crowded(gas):
        backdrop = backdrop.settled()
    skipping = _draw_disk(gas, sightline, stand_ins, backdrop)
    if backdrop.onward is not None or not (_samples(gas) or backdrop.stars):
        return skipping
    # EEVEE skips nothing, and compiles one passage in a loop several times faster than three.
    whole = backdrop.settled().behind(disk_veil(gas, sightline))
    return choose_per_frame(unrolls_loops(), skipping, whole)


@group("Disk")
def _draw_disk(
    gas: Gas, sightline: Sightline, stand_ins: tuple[StandIn, ...], backdrop: Backdrop
) -> Light:
    sightline = replace(sightline, stop=computed_after(sightline.stop, *backdrop.per_ray))
    samples, windows = _samples(gas), disk_windows(gas, sightline)
    all_glows, shade = _among_passages(gas, sightline)

    has_shortcut = stand_ins and gas.style.disk == "VOLUME" and not _is_crowded(gas)

    def is_needed(index: int) -> Scalar:
        bands = (one.in_band for one in stand_ins[index - 1 :] if index)
        return reduce(maximum, bands, windows.nth(index).met)

    def layer_of(index: int, beyond: Backdrop) -> Veil:
        if not (index and stand_ins):
            return passage(gas, sightline, windows.nth(index), index)
        _, weight, other = stand_ins[index - 1]
        other = replace(other, stop=computed_after(other.stop, beyond.colour))
        near, far = _gas_span(gas, other)
        moved = windows._replace(near=near, far=far).nth(index)
        return passage(gas, other, moved, index).scaled(weight)

    def through(index: int, layer: Veil, seen: _Seen) -> _Seen:
        dimmed = _dimmed(seen.glows, windows.nth(index), layer)
        return _Seen(seen.veil.over(shade.on(layer, index)), dimmed)

    def onwards(index: int, seen: _Seen, beyond: Backdrop) -> Light:
        so_far = beyond.behind(_with_glows(*seen, shade))
        if index == len(samples):
            return so_far
        if index:  # so few rays come this far that their stars are not worth skipping
            beyond = beyond.settled(after=-seen.veil.transmittance)
        later = onwards(index + 1, through(index, layer_of(index, beyond), seen), beyond)
        if not index and has_shortcut and later.kind is Kind.LIGHT:
            slight = through(0, passage(gas, sightline, windows.nth(0), 0, is_slight=True), seen)
            is_more = is_slight(gas, sightline, windows.nth(0)) < is_needed(1) + 0.5
            is_more = mix(is_more, 1, clouds.share(gas) * (1 - clouds.share(gas)) > 0)
            # In this order, what only the shortcut needs is off Cycles' stack before the rest runs.
            later = choose_shader(is_more, later, beyond.behind(_with_glows(*slight, shade)))
        return choose_shader(is_needed(index) * (seen.veil.transmittance > OPAQUE), later, so_far)

    return onwards(0, _Seen(Veil.clear(), all_glows), backdrop)


@group("Disk Layer")
def disk_veil(gas: Gas, sightline: Sightline) -> Veil:
    """The same light as values, which other layers can be put behind. It skips nothing."""
    glows, shade = _among_passages(gas, sightline)
    samples, seen = _samples(gas), _Seen(Veil.clear(), glows)

    def add(index: Scalar, seen: _Seen) -> _Seen:
        window = disk_windows(gas, sightline).nth(index)
        layer = passage(gas, sightline, window, index)
        return _Seen(seen.veil.over(shade.on(layer, index)), _dimmed(seen.glows, window, layer))

    veil, glows = repeat(len(samples), seen, add) if samples else seen
    return _with_glows(veil, glows, shade)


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


def _is_crowded(gas: Gas) -> bool:
    """Whether Cycles' stack has no room for what the shortcuts keep on it."""
    return gas.style.jets or bool(gas.own)


def _samples(gas: Gas) -> tuple[int, ...]:
    return () if gas.style.disk == "NONE" else gas.style.quality.haze_samples


def _gas_span(gas: Gas, sightline: Sightline) -> Span:
    track = sightline.track
    near, far = track.within(maximum(gas.outer, 1e-3))
    # A captured ray that is inside the gas's inner edge has done with it.
    hollow = 0.88 * mix(gas.inner, clouds.stream_end(gas), clouds.share(gas) > 0)
    plunged = mix(minimum(track.within(hollow).near, far), far, track.escapes)
    far = mix(far, plunged, track.is_tight * (hollow > _PHOTON_SPHERE))
    return Span(near, minimum(far, sightline.stop) * (gas.outer > 0))


@group("Windows")
def disk_windows(gas: Gas, sightline: Sightline) -> Windows:
    circle = sightline.track.circle
    half_width = asin(minimum(Haze.TOP * gas.thickness / circle.tilt, 1))
    half_width *= gas.style.disk == "VOLUME"
    return Windows.over(circle.first_crossing, half_width, *_gas_span(gas, sightline))


def _among_passages(gas: Gas, sightline: Sightline) -> tuple[tuple[_Glow, ...], _Shade]:
    """The light of the jets and of the artist's own gas, which lies before and behind the disk."""
    if not gas.own:
        return _jets(gas, sightline), _Shade()
    first = second = jet = constant(0)
    if _samples(gas):
        windows = disk_windows(gas, sightline)
        layer, first = placed_passage(gas, sightline, windows.nth(0), 0)
        first = computed_after(first, layer.light + layer.transmittance)
        second = windows.first_centre + math.pi
    if gas.style.jets:
        jet = jet_windows(gas, sightline).first_centre
    own = strata(gas, sightline, vector(first, second, jet))
    jets = _jets(gas, replace(sightline, stop=computed_after(sightline.stop, own.summed)))
    shaded = zip(jets, (own.shades.z, own.transmittance), strict=False)
    glows = [_Glow(angle, light * shade) for (angle, light), shade in shaded]
    lights = own.first, own.second - own.first, own.light - own.second
    glows += [_Glow(second + (index - 1.5) * math.pi, one) for index, one in enumerate(lights)]
    return tuple(glows), _Shade(own.shades.x, own.shades.y, own.transmittance)


def jet_windows(gas: Gas, sightline: Sightline) -> Windows:
    circle = sightline.track.circle
    near, far = sightline.track.within(gas.settings.jet_length)
    edge = sqrt(1 - (EDGE * gas.settings.jet_width) ** 2)
    half_width = acos(minimum(edge / circle.tilt, 1))
    centre = circle.first_crossing - math.pi / 2
    return Windows.over(centre, half_width, near, minimum(far, sightline.stop))


def _jets(gas: Gas, sightline: Sightline) -> tuple[_Glow, ...]:
    if not gas.style.jets:
        return ()
    windows = jet_windows(gas, sightline)
    first, second = windows.nth(0), windows.nth(1)
    nearer = jet_passage(gas, sightline, first)
    second = second._replace(start=computed_after(second.start, nearer))
    return _Glow(first.centre, nearer), _Glow(second.centre, jet_passage(gas, sightline, second))


@group("Jet Passage")
def jet_passage(gas: Gas, sightline: Sightline, window: Window) -> Vector:
    track, samples = sightline.track, gas.style.quality.jet_samples
    step = (window.finish - window.start) / samples
    middle = (window.start + window.finish) / 2
    there = track.place(middle)
    middle_radius, twist, delay = there.radius, there.twist, sightline.delay(there)
    last_radius, half = track.place(window.finish).radius, maximum(window.finish - middle, 1e-9)
    receding = sign(middle_radius - last_radius)
    # Knots are small enough to show where the ray turns outwards, and how long it takes to cross.
    # A plain cone does without both, as older files have it.
    has_knots, curving = gas.settings.jet_structure > 0, maximum(1 - 3 / middle_radius, 0.1)
    turning = middle + atan2(middle_radius / last_radius - cos(half), sin(half) * curving)
    turning = choose_per_frame(has_knots, turning, receding * 1e3)

    first = computed_after(
        window.start + step * sightline.jitter, twist + delay + receding + turning
    )

    def sample(index: Scalar, light: Vector) -> Vector:
        angle = computed_after(first + step * index, light)
        radius = minimum(track.place(angle).radius, gas.settings.jet_length)
        closing = sign(turning - angle) * sqrt(1 - (track.impact / radius) ** 2 * (1 - 2 / radius))
        bearing = rotate_z(track.circle.at(angle), twist)
        along = (angle - middle) * radius * middle_radius / track.impact
        slowed, rise = along / maximum(1 - 2 / radius, 0.3), (middle_radius - radius) * receding
        later = delay + choose_per_frame(has_knots, slowed, rise)
        glow = jet_light(gas, sightline.photon, bearing, radius, closing, later)
        return light + glow * (radius**2 * (step / track.impact))

    return repeat(samples, vector(0, 0, 0), sample)


def _dimmed(glows: tuple[_Glow, ...], window: Window, layer: Veil) -> tuple[_Glow, ...]:
    return tuple(
        _Glow(angle, light * mix(1, layer.transmittance, angle > window.centre))
        for angle, light in glows
    )


def _with_glows(veil: Veil, glows: tuple[_Glow, ...], shade: _Shade) -> Veil:
    return Veil(sum((glow.light for glow in glows), veil.light), veil.transmittance * shade.whole)
