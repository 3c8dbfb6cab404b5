"""One passage of a ray through the disk."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...expr import Scalar, constant, group, repeat
from ...expr.blender import choose_per_frame
from ...expr.functions import (
    clamp,
    computed_after,
    dot,
    exp,
    floor,
    log,
    maximum,
    minimum,
    mix,
    sqrt,
)
from ...expr.structure import unfolded
from ..hole import QUALITIES, Style
from ..integrators.backdrop import Veil
from ..media import clouds
from ..media.disk import haze, sheet
from ..media.gas import Gas
from .clouds import Steps, cloud_layers, course
from .sightline import Sightline, Window, outside

_THIN_HAZE = 0.25  # optical depth straight through, up to which a quality's own samples serve
_FEWEST_BEHIND = 0.05  # samples to a radian behind the sheet, over those in front


class _March(NamedTuple):
    veil: Veil
    in_front: Scalar  # transmittance from the camera to the sheet


def passage(
    gas: Gas, sightline: Sightline, window: Window, index: Scalar | int, is_slight: bool = False
) -> Veil:
    """`is_slight` gives the same with fewer nodes, for a first passage that `is_slight`."""
    return placed_passage(gas, sightline, window, index, is_slight)[0]


def is_slight(gas: Gas, sightline: Sightline, window: Window) -> Scalar:
    """Whether it misses the sheet, and is short for the clouds."""
    cloudy = clouds.share(gas)
    is_short = mix(1, course(gas, sightline, window)[1] > 1 - 1e-6, cloudy > 0)
    return is_short * mix(1, 1 - window.is_crossed, cloudy < 1)


def placed_passage(
    gas: Gas, sightline: Sightline, window: Window, index: Scalar | int, is_slight: bool = False
) -> tuple[Veil, Scalar]:
    """With the angle behind which it hides other gas."""
    # One group serves every passage and quality, with jets or without, so switches reuse it.
    style = replace(gas.style, jets=False, quality=Style.quality)
    shared = replace(gas, style=style, own=())
    nth = index if isinstance(index, int) else 0  # in a loop, all get as many as the first
    usual, most = gas.style.quality.haze_samples[nth], QUALITIES["FINAL"].haze_samples[nth]
    numbers = (index, nth, is_slight, usual, most)
    return _through_gas(shared, sightline, window, *map(unfolded, numbers))


@group("Passage")
def _through_gas(
    gas: Gas,
    sightline: Sightline,
    window: Window,
    index: Scalar,
    nth: Scalar,
    is_short: Scalar,
    usual: Scalar,
    most: Scalar,
) -> tuple[Veil, Scalar]:
    """The haze gets from the `usual` number of samples to the `most`."""
    # A step that is not thin sees one eddy where the light has come through many, which darkens it.
    column = gas.settings.disk_density * gas.settings.disk_haze
    steps = Steps.in_passage(index, nth, is_short)
    samples = minimum(floor(column / _THIN_HAZE) * (usual + 1) + usual, most)
    cloudy = clouds.share(gas)
    flat = _through_window(clouds.left_in_sheet(gas), sightline, window, samples, steps.is_short)
    if gas.style.disk != "VOLUME":
        return flat, window.centre
    flat = _or_clear(cloudy < 1, flat)
    after_flat = computed_after(window.start, flat.light + flat.transmittance)
    later = replace(window, start=mix(window.start, after_flat, cloudy < 1))
    layers, of_clouds = cloud_layers(gas, sightline, later, steps)
    nearer, further = (_or_clear(cloudy > 0, layer) for layer in layers)
    whole, of_flat = nearer.over(flat).over(further), _half_hidden(gas, window, flat)
    by_clouds = (1 - nearer.over(further).transmittance) / maximum(1 - whole.transmittance, 1e-9)
    return whole, choose_per_frame(cloudy > 0, mix(of_flat, of_clouds, by_clouds), of_flat)


def _half_hidden(gas: Gas, window: Window, flat: Veil) -> Scalar:
    """About where the sheet and haze have hidden half of what they hide."""
    left = clamp(flat.transmittance, 1e-30, 0.99)
    share = 2 * log((1 + left) / 2) / log(left) / maximum(gas.settings.disk_haze, 1e-6)
    crossing = clamp(window.centre, window.start, window.finish)
    return mix(window.start, crossing, minimum(share, 1) ** (1 / 3))


def _or_clear(is_there: Scalar, veil: Veil) -> Veil:
    return Veil(*map(partial(choose_per_frame, is_there), veil, Veil.clear()))


@group("Sheet and Haze")
def _through_window(
    gas: Gas, sightline: Sightline, window: Window, samples: Scalar, misses_sheet: Scalar
) -> Veil:
    track, photon, start, finish = sightline.track, sightline.photon, window.start, window.finish
    has_haze = gas.style.disk == "VOLUME"
    crossing = minimum(clamp(window.centre, start, finish), track.end)
    there = track.place(crossing)
    delay, steepness = sightline.delay(there), track.circle.tilt * track.impact / there.radius
    bearing = track.circle.at(crossing)
    dense = sheet(gas, photon, bearing, there.radius, steepness, delay, there.twist)
    crossed = window.is_crossed * (1 - misses_sheet) if has_haze else window.met
    clear = mix(1, exp(-dense.optical_depth), crossed)
    if not has_haze:
        return Veil(dense.source * (1 - clear), clear)

    first, last = (track.place(computed_after(angle, clear)) for angle in (start, finish))
    twist_rate = (last.twist - first.twist) / maximum(finish - start, 1e-12)
    twist_at_camera = first.twist - twist_rate * start
    near, far = outside(0.9 * gas.inner, window, first.radius, last.radius)
    # Haze behind the sheet gets fewer samples, each of which stands for a longer step.
    to_sheet, plenty = clamp(crossing, near, far), maximum(sqrt(clear), _FEWEST_BEHIND)
    step = ((far - to_sheet) * plenty + (to_sheet - near)) / samples
    first_sample = step * sightline.jitter - (to_sheet - near)
    per_area, delay_rate = -step / track.impact, minimum(there.radius, gas.outer) / track.impact

    def sample(index: Scalar, march: _March) -> _March:
        so_far = dot(march.veil.light, (1, 1, 1)) + march.in_front + march.veil.transmittance
        # What a few samples leave on Cycles' stack is not worth the nodes.
        past = mix(first_sample, computed_after(first_sample, so_far), samples > 3)
        past = mix(past, step * index + past, index > 0)
        behind = past > 0
        stretch = mix(1, 1 / plenty, behind)
        angle = past * stretch + to_sheet
        on_path = track.place(angle).radius
        radius = gas.within(on_path)  # as the haze takes it, which Cycles then does once
        later = (angle - crossing) * radius * delay_rate + delay
        twist = (twist_rate * angle + twist_at_camera) * track.twists
        matter = haze(gas, photon, track.circle.at(angle), on_path, later, twist)
        before = march.veil.transmittance
        after = before * exp(matter.optical_depth * radius * (stretch * per_area))
        light = matter.source * ((before - after) * mix(1, clear, behind))
        return _March(Veil(march.veil.light + light, after), mix(after, march.in_front, behind))

    veil, in_front = repeat(samples, _March(Veil.clear(), constant(1)), sample, steady=gas.steady)
    return Veil(veil.light + dense.source * ((1 - clear) * in_front), veil.transmittance * clear)
