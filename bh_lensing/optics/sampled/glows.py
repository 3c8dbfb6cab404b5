"""The light of the jets and of the artist's own gas, which lies before and behind the disk."""

import math
from dataclasses import replace
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.blender import choose_per_frame
from ...expr.functions import (
    atan2,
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
from ..integrators.backdrop import Veil
from ..media.gas import Gas
from ..media.jets import jet_light
from .own import strata
from .passage import placed_passage
from .sightline import Sightline, Window
from .windows import disk_windows, haze_samples_of, jet_windows


class Glow(NamedTuple):
    angle: Scalar
    light: Vector


class Shade(NamedTuple):
    """What the artist's own gas lets through: to each of the first two passages, and in all."""

    first: Scalar = constant(1)
    second: Scalar = constant(1)
    whole: Scalar = constant(1)

    def on(self, layer: Veil, index: Scalar | int) -> Veil:
        index = constant(index)
        shade = mix(mix(self.first, self.second, index > 0.5), self.whole, index > 1.5)
        return layer._replace(light=layer.light * shade)


def among_passages(gas: Gas, sightline: Sightline) -> tuple[tuple[Glow, ...], Shade]:
    if not gas.own:
        return _jets(gas, sightline), Shade()
    first = second = jet = constant(0)
    if haze_samples_of(gas):
        windows = disk_windows(gas, sightline)
        layer, first = placed_passage(gas, sightline, windows.nth(0), 0)
        first = computed_after(first, layer.light + layer.transmittance)
        second = windows.first_centre + math.pi
    if gas.style.jets:
        jet = jet_windows(gas, sightline).first_centre
    own = strata(gas, sightline, vector(first, second, jet))
    jets = _jets(gas, replace(sightline, stop=computed_after(sightline.stop, own.summed)))
    shaded = zip(jets, (own.shades.z, own.transmittance), strict=False)
    glows = [Glow(angle, light * shade) for (angle, light), shade in shaded]
    lights = own.first, own.second - own.first, own.light - own.second
    glows += [Glow(second + (index - 1.5) * math.pi, one) for index, one in enumerate(lights)]
    return tuple(glows), Shade(own.shades.x, own.shades.y, own.transmittance)


def dimmed(glows: tuple[Glow, ...], window: Window, layer: Veil) -> tuple[Glow, ...]:
    return tuple(
        Glow(angle, light * mix(1, layer.transmittance, angle > window.centre))
        for angle, light in glows
    )


def with_glows(veil: Veil, glows: tuple[Glow, ...], shade: Shade) -> Veil:
    return Veil(sum((glow.light for glow in glows), veil.light), veil.transmittance * shade.whole)


def _jets(gas: Gas, sightline: Sightline) -> tuple[Glow, ...]:
    if not gas.style.jets:
        return ()
    windows = jet_windows(gas, sightline)
    first, second = windows.nth(0), windows.nth(1)
    nearer = jet_passage(gas, sightline, first)
    second = replace(second, start=computed_after(second.start, nearer))
    return Glow(first.centre, nearer), Glow(second.centre, jet_passage(gas, sightline, second))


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
    # A plain cone does without both.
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
