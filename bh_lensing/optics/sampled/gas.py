"""Gathers the disk's and the jets' light along a path, spending samples only where they are."""

from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

from ...expr import Light, Scalar, group, repeat
from ...expr.blender import choose_per_frame, choose_shader, unrolls_loops
from ...expr.functions import (
    computed_after,
    maximum,
    mix,
)
from ...expr.structure import pairwise, unfolded
from ..integrators.backdrop import OPAQUE, Backdrop, Sealed, Veil, sealed
from ..media import clouds
from ..media.gas import Gas
from .glows import Glow, among_passages, dimmed, with_glows
from .passage import is_slight, passage
from .sightline import Sightline, StandIn
from .windows import disk_windows, gas_span, haze_samples_of


class _Seen(NamedTuple):
    veil: Veil
    glows: tuple[Glow, ...]


class _Drawn(NamedTuple):
    shader: Light
    veil: Veil  # the same light as values, for a `Meter`


def draw_disk(
    gas: Gas,
    sightline: Sightline,
    stand_ins: tuple[StandIn, ...],
    backdrop: Backdrop,
    has_third: bool = True,
) -> Light:
    """The disk over a backdrop. Each passage is skipped, with all later ones, by rays that miss."""
    if _is_crowded(gas):
        backdrop = backdrop.settled()
    # With no constant baked in, and a meter as plain black, the hosts share their groups.
    tint = unfolded(backdrop.gas_tint) if backdrop.onward else backdrop.gas_tint
    plain = Backdrop(unfolded(backdrop.colour), backdrop.onward, backdrop.stars, tint)
    return _draw_disk(gas, sightline, stand_ins, sealed(plain), unfolded(has_third)).shader


def filtered_veil(gas: Gas, sightline: Sightline, stand_ins: tuple[StandIn, ...]) -> Veil:
    black = sealed(Backdrop(unfolded((0, 0, 0))))
    return _draw_disk(gas, sightline, stand_ins, black, unfolded(1)).veil


@group("Disk")
def _draw_disk(
    gas: Gas,
    sightline: Sightline,
    stand_ins: tuple[StandIn, ...],
    backdrop: Sealed,
    has_third: Scalar,
) -> _Drawn:
    skipping = _skipping(gas, sightline, stand_ins, backdrop, has_third)
    if not (haze_samples_of(gas) or backdrop.stars):
        return skipping
    # EEVEE skips nothing, and compiles one passage in a loop several times faster than three.
    veil = disk_veil(gas, sightline)
    whole = _Drawn(backdrop.settled().behind(veil), veil)
    return pairwise(partial(choose_per_frame, unrolls_loops()), skipping, whole)


def _skipping(
    gas: Gas, given: Sightline, stand_ins: tuple[StandIn, ...], backdrop: Sealed, has_third: Scalar
) -> _Drawn:
    sightline = replace(given, stop=computed_after(given.stop, backdrop.per_ray))
    samples, windows = haze_samples_of(gas), disk_windows(gas, sightline)
    all_glows, shade = among_passages(gas, sightline)

    has_shortcut = stand_ins and gas.style.disk == "VOLUME" and not _is_crowded(gas)

    def is_needed(index: int) -> Scalar:
        bands = (one.in_band for one in stand_ins[index - 1 :] if index)
        return reduce(maximum, bands, windows.nth(index).met)

    def layer_of(index: int, beyond: Backdrop) -> Veil:
        if not (index and stand_ins):
            return passage(gas, sightline, windows.nth(index), index)
        stand_in = stand_ins[index - 1]
        other = replace(given, track=stand_in.track, stop=computed_after(given.stop, beyond.colour))
        near, far = gas_span(gas, other)
        moved = replace(windows, near=near, far=far).nth(index)
        return passage(gas, other, moved, index).scaled(stand_in.weight)

    def through(index: int, layer: Veil, seen: _Seen) -> _Seen:
        glows = dimmed(seen.glows, windows.nth(index), layer)
        return _Seen(seen.veil.over(shade.on(layer, index)), glows)

    def onwards(index: int, seen: _Seen, beyond: Backdrop) -> _Drawn:
        veil = with_glows(*seen, shade)
        so_far = _Drawn(beyond.behind(veil), veil)
        if index == len(samples):
            return so_far
        if index:  # so few rays come this far that their stars are not worth skipping
            beyond = beyond.settled(after=-seen.veil.transmittance)
        later = onwards(index + 1, through(index, layer_of(index, beyond), seen), beyond)
        if not index and has_shortcut:
            slight = through(0, passage(gas, sightline, windows.nth(0), 0, is_slight=True), seen)
            is_more = is_slight(gas, sightline, windows.nth(0)) < is_needed(1) + 0.5
            is_more = mix(is_more, 1, clouds.share(gas) * (1 - clouds.share(gas)) > 0)
            # In this order, what only the shortcut needs is off Cycles' stack before the rest runs.
            short = beyond.behind(with_glows(*slight, shade))
            later = later._replace(shader=choose_shader(is_more, later.shader, short))
        goes_on = is_needed(index) * (seen.veil.transmittance > OPAQUE)
        chosen = pairwise(partial(choose_shader, goes_on), later, so_far)
        if index < 2 or stand_ins:
            return chosen
        return chosen._replace(shader=choose_per_frame(has_third, chosen.shader, so_far.shader))

    return onwards(0, _Seen(Veil.clear(), all_glows), backdrop)


@group("Disk Layer")
def disk_veil(gas: Gas, sightline: Sightline) -> Veil:
    """The same light as values, which other layers can be put behind. It skips nothing."""
    glows, shade = among_passages(gas, sightline)
    samples, seen = haze_samples_of(gas), _Seen(Veil.clear(), glows)

    def add(index: Scalar, seen: _Seen) -> _Seen:
        window = disk_windows(gas, sightline).nth(index)
        layer = passage(gas, sightline, window, index)
        return _Seen(seen.veil.over(shade.on(layer, index)), dimmed(seen.glows, window, layer))

    veil, glows = repeat(len(samples), seen, add, steady=gas.steady) if samples else seen
    return with_glows(veil, glows, shade)


def _is_crowded(gas: Gas) -> bool:
    """Whether Cycles' stack has no room for what the shortcuts keep on it."""
    return gas.style.jets or bool(gas.own)
