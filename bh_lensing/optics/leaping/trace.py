"""A whole ray past several holes. `closed_form` sends it here."""

from collections.abc import Sequence
from functools import partial

from ...expr import Vector, group, repeat
from ...expr.functions import distance, length, normalize
from ..geodesics.leapfrog import Course, leap
from ..geodesics.observer import Shift
from ..geodesics.ray_differential import Bundle
from ..geodesics.superposition import outset
from ..hole import Hole
from ..integrators.ray import Ray, Sky, Traced
from ..media.gas import Gas, gas_of
from ..media.turbulence import Clock
from ..sampled.chords import Surface
from .disks import Disks, disks_veil, draw_disks
from .marks import Annulus, Progress, Search, advanced


def can_leap(holes: Sequence[Hole]) -> bool:
    """Approximate light models have no law to step along, and the artist's gas needs a `Path`."""
    return len(holes) > 1 and holes[0].spacetime.can_march and not any(one.own for one in holes)


def leapt_sky(holes: Sequence[Hole], origin: Vector, view: Vector) -> Sky:
    start = outset(holes, origin, view)
    course = Course.of(holes, start)
    first = course.flight(start.position, start.velocity, start.possible)
    last = repeat(course.leaps, first, lambda _, flight: leap(course, flight)[0])
    return Sky(normalize(last.velocity), course.escapes(last), start.shift)


def leapt_light(holes: Sequence[Hole], clock: Clock, ray: Ray) -> Vector:
    """That of the disks alone."""
    gases, course, last, shift = _flight(holes, clock, ray)
    return disks_veil(Disks(course, gases, shift), last.marks).light


def trace_leaps(holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None) -> Traced:
    gases, course, last, own_shift = _flight(holes, clock, ray)
    shift, heading, surface = shift or own_shift, normalize(last.flight.velocity), None
    if ray.probe is not None:
        point = last.flight.position + holes[0].frame.centre
        way = distance(point, ray.probe.start)
        surface = Surface.at(last.found, point, heading, 1e-5 * (length(point) + 3 * way), way)
    slopes = last.bundle.slopes if last.bundle else None
    over = partial(draw_disks, Disks(course, gases, shift), last.marks)
    veil = partial(disks_veil, Disks(course, gases, shift), last.marks)
    return Traced(heading, course.escapes(last.flight), shift, surface, over, veil, slopes=slopes)


def _flight(
    holes: Sequence[Hole], clock: Clock, ray: Ray
) -> tuple[tuple[Gas | None, ...], Course, Progress, Shift]:
    gases = tuple(
        None if hole.style.disk == "NONE" else gas_of(hole.restyled(disk="THIN", jets=False), clock)
        for hole in holes
    )
    annuli = tuple(Annulus(gas.inner, gas.outer) if gas else None for gas in gases)
    return gases, *_flown(tuple(holes), annuli, ray._replace(pixel=None))


@group("Light Path")
def _flown(
    holes: tuple[Hole, ...], annuli: tuple[Annulus | None, ...], ray: Ray
) -> tuple[Course, Progress, Shift]:
    start = outset(holes, ray.origin, ray.view)
    course, search = (
        Course.of(holes, start),
        ray.probe and Search(ray.probe, holes[0].frame.centre, ray.origin),
    )
    crowding = start.shift.gravity * start.shift.motion ** holes[0].settings.aberration
    bundle = Bundle.leaving(start.velocity, crowding) if ray.for_stars else None
    flight = course.flight(start.position, start.velocity, start.possible)
    first = Progress.begun(flight, any(annuli), bundle)
    return (
        course,
        repeat(course.leaps, first, partial(advanced, course, annuli, search)),
        start.shift,
    )
