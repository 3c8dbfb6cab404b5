"""What a ray meets as it leaps. Gas is too costly to draw at each leap, so it is only marked."""

from collections.abc import Sequence
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import (
    computed_after,
    cross,
    distance,
    dot,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    sqrt,
    vector,
)
from ...expr.textures import raycast
from ..geodesics.leapfrog import Course, Flight, leap
from ..geodesics.ray_differential import Bundle, sheared
from ..geodesics.superposition import Centre
from ..integrators.ray import Probe

MARKS = 3
_SAG = 0.9  # a chord may pass inside the gas's inner edge by this much, where the path does not


class Annulus(NamedTuple):
    """A hole's gas, in M."""

    inner: Scalar
    outer: Scalar


class Mark(NamedTuple):
    """The start of a leap that crosses gas."""

    position: Vector
    velocity: Vector
    notes: Vector  # the delay; the share of the leap; one binary digit for each disk that is met


class Progress(NamedTuple):
    flight: Flight
    delay: Scalar  # coordinate time since the camera, in the scene's units
    made: Scalar  # marks
    marks: tuple[Mark, ...]
    found: Scalar  # if so, the flight has stopped on a surface
    bundle: Bundle | None
    last_tides: tuple[Scalar, ...]  # which the bundle has yet to feel

    @staticmethod
    def begun(flight: Flight, has_gas: bool, bundle: Bundle | None) -> "Progress":
        blank, zero = Mark(*(vector(0, 0, 0),) * 3), constant(0)
        unfelt = (zero,) * len(flight.kicks) if bundle else ()
        return Progress(flight, zero, zero, (blank,) * (MARKS * has_gas), zero, bundle, unfelt)


class Search(NamedTuple):
    probe: Probe
    origin: Vector  # of the flight's positions, in the scene
    outset: Vector  # of the ray, in the scene


@group("Leap and Look")
def advanced(
    course: Course,
    disks: tuple[Annulus | None, ...],
    search: Search | None,
    index: Scalar,
    last: Progress,
) -> Progress:
    before, (after, stride, first_tides, last_tides) = last.flight, leap(course, last.flight)
    now, reach = last._replace(flight=after), constant(1)
    if search is not None:
        hit, reach, landed = _stopped(search, index, before, after)
        now = now._replace(flight=landed, found=last.found + hit)
    if last.bundle is not None:
        kicks = tuple(
            (_line_to(centre, before), unfelt + first)
            for centre, unfelt, first in zip(
                course.centres, last.last_tides, first_tides, strict=True
            )
        )
        bundle = sheared(last.bundle, kicks, stride, after.velocity)
        now = now._replace(bundle=bundle, last_tides=last_tides)
    if last.marks:
        share, met = _crossings(course.centres, disks, before.position, after.position, reach)
        new = Mark(before.position, before.velocity, vector(last.delay, share, met))
        marks = tuple(
            Mark(*(mix(*pair, last.made > place + 0.5) for pair in zip(new, kept, strict=True)))
            for place, kept in enumerate(last.marks)
        )
        delay = last.delay + elapsed(course.centres, before.position, after.position, stride)
        now = now._replace(delay=delay, made=last.made + (met > 0.5), marks=marks)

    # Cycles would otherwise fly the whole path first, and keep each corner on its stack.
    going = computed_after(now.flight.going, now.delay, now.made, now.found)
    vectors = [part for mark in now.marks for part in mark]
    if now.bundle is not None:
        vectors += [now.bundle.right, *now.bundle.offsets]
    going = computed_after(going, *vectors) if vectors else going
    return now._replace(flight=now.flight._replace(going=going))


def _line_to(centre: Centre, flight: Flight) -> Vector:
    """A spinning hole shears light as would one with no spin that lay a little to one side."""
    aside = cross(centre.axis, flight.velocity) * (centre.spin * centre.frame.unit)
    return centre.frame.centre - flight.position + aside


def elapsed(centres: Sequence[Centre], start: Vector, finish: Vector, stride: Scalar) -> Scalar:
    """Time runs as 1 / (1 - 2M / r), taken at about the logarithmic mean of the two radii."""
    rate = constant(1)
    for frame, *_ in centres:
        near, far = length(frame.centre - start), length(frame.centre - finish)
        above = sqrt(near * far) * (2 / 3) + ((near + far) * (1 / 6) + frame.unit * -2)
        rate += 2 * frame.unit * frame.present / maximum(above, frame.unit / 2)
    return rate * stride


def _crossings(
    centres: Sequence[Centre],
    disks: Sequence[Annulus | None],
    start: Vector,
    finish: Vector,
    reach: Scalar,
) -> tuple[Scalar, Scalar]:
    """The share of a chord at which it first meets gas, and whose, as `Mark` has them."""
    first, met = constant(1), constant(0)
    for digit, ((frame, *_), disk) in enumerate(zip(centres, disks, strict=True)):
        if disk is None:
            continue
        before, after = (dot(frame.centre - end, frame.z_axis) for end in (start, finish))
        share = before / (before - after)
        radius = distance(mix(start, finish, share), frame.centre)
        inside = (radius > _SAG * disk.inner * frame.unit) * (radius < disk.outer * frame.unit)
        meets = (share > 0) * (share < reach) * inside
        first, met = minimum(first, mix(1, share, meets)), met + meets * 2**digit
    return first, met


def _stopped(
    search: Search, index: Scalar, before: Flight, after: Flight
) -> tuple[Scalar, Scalar, Flight]:
    """Whether the chord meets a surface, the share of it that is clear, and the flight there."""
    probe, origin, outset = search
    # A ray that has come some way by itself is searched only beyond there.
    come = distance(probe.start, outset)
    starts_short, ends_short = (
        choose_per_frame(probe.is_late, distance(one.position + origin, outset) < come, usual)
        for one, usual in ((before, index < 0.5), (after, constant(0)))
    )
    start = mix(before.position, probe.start - origin, starts_short)
    chord = after.position - start
    cast = raycast(
        start + origin, normalize(chord), length(chord) * (before.going > 0.5 + ends_short)
    )
    hit = choose_per_frame(probe.active, cast.found, constant(0))
    clear = choose_per_frame(probe.active, cast.distance / length(chord), constant(0))
    position = mix(after.position, start + chord * clear, hit)
    velocity = mix(after.velocity, normalize(chord), hit)
    return hit, mix(1, clear, hit), Flight(position, velocity, after.kicks, after.going * (1 - hit))
