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
    rotate_z,
)
from ..backdrop import Veil
from ..hole import QUALITIES, Style
from ..matter import clouds
from ..matter.disk import haze, sheet
from ..matter.gas import Gas
from ..spacetime.path import Place
from .clouds import Steps, cloud_layers
from .sightline import Sightline, Window, outside

_THIN_HAZE = 0.25  # optical depth straight through, up to which a quality's own samples serve


class _March(NamedTuple):
    veil: Veil
    in_front: Scalar  # transmittance from the camera to the sheet
    delay: Scalar


def passage(gas: Gas, sightline: Sightline, window: Window, index: Scalar | int) -> Veil:
    return placed_passage(gas, sightline, window, index)[0]


def placed_passage(
    gas: Gas, sightline: Sightline, window: Window, index: Scalar | int
) -> tuple[Veil, Scalar]:
    """With the angle behind which it hides other gas."""
    # One group serves every passage and quality, with jets or without, so switches reuse it.
    style = replace(gas.style, jets=False, quality=Style.quality)
    shared = replace(gas, style=style, own=())
    # A step that is not thin sees one eddy where the light has come through many, which darkens it.
    column = gas.settings.disk_density * gas.settings.disk_haze
    nth = index if isinstance(index, int) else 0  # in a loop, all get as many as the first
    usual, most = gas.style.quality.haze_samples[nth], QUALITIES["FINAL"].haze_samples[nth]
    samples = minimum((floor(column / _THIN_HAZE) + 1) * usual, most)
    return _through_gas(shared, sightline, window, samples, Steps.in_passage(index))


@group("Passage")
def _through_gas(
    gas: Gas, sightline: Sightline, window: Window, samples: Scalar, steps: Steps
) -> tuple[Veil, Scalar]:
    cloudy = clouds.share(gas)
    flat = _through_window(clouds.left_in_sheet(gas), sightline, window, samples)
    if gas.style.disk != "VOLUME":
        return flat, window.centre
    flat = _or_clear(cloudy < 1, flat)
    later = window._replace(start=computed_after(window.start, flat.light + flat.transmittance))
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
def _through_window(gas: Gas, sightline: Sightline, window: Window, samples: Scalar) -> Veil:
    track, photon, (start, centre, finish, met) = sightline.track, sightline.photon, window
    has_haze = gas.style.disk == "VOLUME"
    crossing = clamp(centre, start, finish)
    # The window of a thick disk may be centred behind the camera, where there is no path.
    there = track.place(clamp(centre, 0, track.end))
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
    near, far = outside(0.9 * gas.inner, window, first.radius, last.radius)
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
