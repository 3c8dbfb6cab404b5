"""Gathers the artist's own gas along a path, sorted by what else lies in front of it.

It may be anywhere, so it has no windows as the disk has. One march, in steps of about equal length,
covers the part of the path that can meet it.
"""

from functools import reduce
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import (
    acos,
    atan2,
    clamp,
    computed_after,
    cos,
    cross,
    exp,
    maximum,
    minimum,
    mix,
    rotate,
    rotate_z,
    sin,
    vector,
)
from ...expr.functions import length as vector_length
from ..media.gas import Gas
from ..media.own import own_gas
from ..own import Box, NodeGas, Source
from .series import Series, series_of
from .sightline import Sightline
from .track import Span

_CHORDS = 8  # with which a box is looked for
_LONGEST = 11.0  # radians that are followed: later images are thinner than any pixel
_NEVER = 1e3


class Strata(NamedTuple):
    """The gas before each of three angles, and before the path's end."""

    first: Vector  # the light of what lies before the first angle
    second: Vector
    light: Vector
    shades: Vector  # the transmittance as far as each of the three
    transmittance: Scalar

    @property
    def summed(self) -> Vector:
        """It needs every part, so what waits for it finds the stack clear."""
        return self.first + self.second + self.shades


class _March(NamedTuple):
    seen: Strata
    on_line: Vector
    delay: Scalar


class _Course(NamedTuple):
    series: Series
    start: Vector
    pole: Vector  # of the path's circle

    def at(self, angle: Scalar) -> tuple[Vector, Scalar, Scalar]:
        """The bearing, the radius and the twist."""
        radius, twist = self.series.at(angle)
        return rotate_z(rotate(self.start, self.pole, angle), twist), radius, twist


@group("Own Gas Along Path")
def strata(gas: Gas, sightline: Sightline, angles: Vector) -> Strata:
    track, samples = sightline.track, gas.style.quality.own_samples
    course, (near, far) = _course(gas, sightline, angles)

    # With its angles scaled, a path is nearly a straight line, along which the steps are equal.
    # It is a change of variable, so a poor likeness costs noise, not light.
    first, _ = course.series.at(near)
    middle, _ = course.series.at(computed_after((near + far) / 2, first))
    last, _ = course.series.at(computed_after(far, middle))
    opening = 2 * acos(clamp((middle / first + middle / last) / 2, 1e-4, 0.9999))
    stride = vector(last * cos(opening) - first, last * sin(opening), 0) * (1 / samples)
    scale = (far - near) / opening
    sweep = scale * first * stride.y / track.impact

    def sample(_: Scalar, march: _March) -> _March:
        seen = march.seen
        on_line = march.on_line + seen.summed * 1e-30  # one by one
        angle = near + atan2(on_line.y, on_line.x) * scale
        bearing, radius, _ = course.at(angle)
        length = (radius / vector_length(on_line)) ** 2 * sweep
        duration = length / maximum(1 - 2 / radius, 0.1)
        delay = march.delay + duration * sightline.jitter
        source, density = own_gas(gas, sightline.photon, bearing, radius, delay)
        left = seen.transmittance * exp(-density * length)
        lost = seen.transmittance - left
        light = seen.light + source * lost
        before = [angle < one for one in (angles.x, angles.y, angles.z)]
        lights = mix(seen.first, light, before[0]), mix(seen.second, light, before[1])
        seen = Strata(*lights, light, seen.shades - vector(*before) * lost, left)
        return _March(seen, on_line + stride, march.delay + duration)

    black = vector(0, 0, 0)
    unseen = Strata(black, black, black, vector(1, 1, 1), constant(1))
    start = vector(first, 0, 0) + stride * sightline.jitter
    delay = sightline.delay(track.place(computed_after(near, last)))
    start = computed_after(start, delay)
    return repeat(samples, _March(unseen, start, delay), sample).seen


def _course(gas: Gas, sightline: Sightline, earlier: Vector) -> tuple[_Course, Span]:
    """The span runs from the first place where there may be gas to the last, and may be empty."""
    track = sightline.track
    reaches = (one.shown * _reach(gas, one) for one in gas.own)
    near, far = track.within(computed_after(reduce(maximum, reaches, constant(1e-3)), earlier))
    # The horizon itself is left out, where rounding alone decides the twist.
    far = minimum(minimum(far, track.end * (0.998 + 0.002 * track.escapes)), sightline.stop)
    whole = Span(minimum(near, far), minimum(far, near + _LONGEST))
    pole = cross(track.circle.start, track.circle.across)
    course = _Course(series_of(track, whole, gas.orbits.spin), track.circle.start, pole)
    if all(isinstance(one, NodeGas) for one in gas.own):
        return course, whole

    near, far = constant(_NEVER), constant(0)
    for source in gas.own:
        if isinstance(source, NodeGas):
            ball = track.within(computed_after(maximum(gas.settings.disk_outer, 1e-3), far))
            one = Span(maximum(ball.near, whole.near), minimum(ball.far, whole.far))
        else:
            one = _through_box(source.box, course, whole)
        met = (one.near < one.far) * source.shown
        near, far = minimum(near, mix(_NEVER, one.near, met)), maximum(far, one.far * met)
    far = maximum(far, whole.near)
    return course, Span(minimum(near, far), far)


def _reach(gas: Gas, source: Source) -> Scalar:
    return gas.settings.disk_outer if isinstance(source, NodeGas) else source.box.reach


class _Search(NamedTuple):
    found: Span
    corner: Vector  # in the box
    radius: Scalar
    twist: Scalar


@group("Find Volume")
def _through_box(box: Box, course: _Course, span: Span) -> Span:
    """Chords of the path are cut by the box, which is widened by as much as they can sag."""
    step = maximum(span.far - span.near, 0) / _CHORDS

    def reaching(angle: Scalar, found: Span) -> _Search:
        bearing, radius, twist = course.at(angle)
        return _Search(found, box.place_of(bearing * radius), radius, twist)

    def cut(index: Scalar, last: _Search) -> _Search:
        start = computed_after(span.near + step * index, last.corner, sum(last.found, constant(0)))
        ahead = reaching(start + step, last.found)
        dragged = minimum(abs(ahead.twist - last.twist), 1) * minimum(last.radius, ahead.radius)
        half = box.per_length * (0.6 * step**2 + 0.3 * dragged) + 0.52
        per_place = 1 / (ahead.corner - last.corner + 1e-12)
        centre, half = -last.corner * per_place, half * abs(per_place)
        low, high = centre - half, centre + half
        enters = reduce(maximum, (low.x, low.y, low.z, constant(0)))
        leaves = reduce(minimum, (high.x, high.y, high.z, constant(1)))

        def angle_at(share: Scalar) -> Scalar:
            weight = clamp(share) * ahead.radius
            return start + atan2(
                weight * sin(step), (1 - clamp(share)) * last.radius + weight * cos(step)
            )

        met = enters < leaves
        near = minimum(last.found.near, mix(_NEVER, angle_at(enters), met))
        return ahead._replace(found=Span(near, maximum(last.found.far, angle_at(leaves) * met)))

    return repeat(_CHORDS, reaching(span.near, Span(constant(_NEVER), constant(0))), cut).found
