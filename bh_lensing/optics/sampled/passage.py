"""One passage of a ray through the disk."""

from dataclasses import replace
from typing import NamedTuple

from ...expr import Scalar, constant, group, repeat
from ...expr.functions import (
    clamp,
    computed_after,
    dot,
    exp,
    floor,
    maximum,
    minimum,
    mix,
    rotate_z,
)
from ..backdrop import Veil
from ..hole import QUALITIES, Style
from ..matter.disk import haze, sheet
from ..matter.gas import Gas
from ..spacetime.path import Place
from .sightline import Sightline, Window

_THIN_HAZE = 0.25  # optical depth straight through, up to which a quality's own samples serve


class _March(NamedTuple):
    veil: Veil
    in_front: Scalar  # transmittance from the camera to the sheet
    delay: Scalar


def passage(gas: Gas, sightline: Sightline, window: Window, index: int) -> Veil:
    """One group serves every passage and quality, with jets or without, so switches reuse it."""
    style = replace(gas.style, jets=False, quality=Style.quality)
    # A step that is not thin sees one eddy where the light has come through many, which darkens it.
    column = gas.settings.disk_density * gas.settings.disk_haze
    usual, most = gas.style.quality.haze_samples[index], QUALITIES["FINAL"].haze_samples[index]
    samples = minimum((floor(column / _THIN_HAZE) + 1) * usual, most)
    return _through_window(replace(gas, style=style), sightline, window, samples)


@group("Passage")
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
