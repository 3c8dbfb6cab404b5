"""A ray past several holes, in nodes. Each hole's media are drawn along its osculating geodesic."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

from ...expr import Light, Scalar, Vector, constant, group, repeat
from ...expr.blender import choose_per_frame, choose_shader
from ...expr.functions import distance, dot, length, maximum, minimum, mix, normalize
from ...expr.ordering import all_after, computed_after
from ...expr.rolling import rolled
from ..geodesics import ray_differential
from ..geodesics.bounds import Bounds
from ..geodesics.kerr_ring import KerrRing
from ..geodesics.leapfrog import Flight, Leapfrog, elapsed, leap
from ..geodesics.multi_plane import lens_planes, ranked, ranks
from ..geodesics.observer import Shift
from ..geodesics.osculation import (
    Arrival,
    OsculatingRay,
    angle_about,
    arrival_fraction,
    osculating_ray,
    sphere_of_influence,
)
from ..geodesics.polyline import Polyline, Vertex
from ..geodesics.ray_differential import RayDifferential
from ..geodesics.segment import ENDLESS
from ..geodesics.superposition import Centre, outset
from ..hole import Hole
from ..media.transfer import Layer, Transfer, composited
from ..media.turbulence import Clock
from ..spacetime.launch import head_start
from ..spacetime.path import PathWithDifferentials, Ringed
from .backdrop import Backdrop
from .chord_search import first_hit, landing_of
from .compositing import Media, transfer_along, transfer_in_turn
from .objects import Landing, Probe, Search, Surface, surface_at
from .one_hole import first_place
from .ray import Ray, Sky, Traced
from .ring_filter import stand_in

_BLEND = 0.2  # M. Two holes' gas that is nearer together than this, along a ray, mingles


class Journey(NamedTuple):
    sky: Sky
    rays: tuple[OsculatingRay | None, ...]  # for each hole that has media
    surface: Surface | None
    slopes: tuple[Vector, Vector] | None = None
    chords: Polyline | None = None  # in the scene, from `Ray.kept_from` on, if there were leaps


class _Looking(NamedTuple):
    search: Search
    is_stalled: Scalar  # on a surface of our own, with the rest of a chord still to search
    heading: Vector  # of the path, where the latest leap was first stopped


class _Leaping(NamedTuple):
    flight: Flight
    time: Scalar  # since the camera, in the scene's units
    arrivals: tuple[Arrival | None, ...]
    looking: _Looking | None
    differential: RayDifferential | None
    unfelt: tuple[Scalar, ...]  # tides, which the differential has yet to feel
    chords: Polyline | None


def sky_of(holes: Sequence[Hole], origin: Vector, view: Vector) -> Sky:
    return journey(holes, ((),) * len(holes), Ray(origin, view, constant(0))).sky


def trace(holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None) -> Traced:
    media = [Media.of(hole, clock) for hole in holes]
    (sky, escapes, own_shift), rays, surface, slopes, _ = journey(
        holes, tuple(one.bounds for one in media), ray._replace(pixel=None)
    )
    shift = shift or own_shift
    drawn = [(hole, own, one) for hole, own, one in zip(holes, media, rays, strict=True) if one]

    def transfer(earlier: object) -> Transfer:
        layers: list[Layer] = []
        for hole, own, one in drawn:
            # Two paths and their gas do not fit on Cycles' stack at once.
            origin = computed_after(one.sight.origin, layers or earlier)
            one = one._replace(sight=one.sight._replace(origin=origin))
            layers.append(Layer(_along(hole, own, one, shift, ray.jitter, ray.pixel), one.depth))
        return mingled(layers, holes)

    def over(backdrop: Backdrop) -> Light:
        is_any_met = reduce(maximum, (one.stop > 0 for *_, one in drawn), constant(0))
        # Or else the makings of every hole's ray would lie on the stack under the stars.
        is_any_met = computed_after(is_any_met, rays)
        lit = backdrop.behind(transfer(backdrop.per_ray))
        return choose_shader(is_any_met, lit, backdrop.behind(Transfer.clear())) if drawn else lit

    return Traced(
        sky, escapes, shift, surface, over, lambda earlier: transfer((earlier, rays)), slopes=slopes
    )


def mingled(layers: Sequence[Layer], holes: Sequence[Hole]) -> Transfer:
    return composited(layers, _BLEND * reduce(minimum, (one.frame.unit for one in holes)))


@group("Gas of One Hole")
def _along(
    hole: Hole, media: Media, ray: OsculatingRay, shift: Shift, jitter: Scalar, pixel: Scalar | None
) -> Transfer:
    path = hole.spacetime.path(ray.sight, hole.spin)
    geodesic = ray.geodesic(path, shift, jitter)
    if isinstance(path, PathWithDifferentials):
        ringed: Ringed = path
    else:
        ringed = KerrRing.of(hole.spacetime, hole.spin, ray.sight)
        geodesic = geodesic.after(first_place(media, geodesic))
    if pixel is None:
        return transfer_along(media, geodesic)
    # From nearer the hole, the same spread of impact parameters is a wider angle.
    wider = pixel * (1 + ray.elapsed / length(ray.sight.origin))
    filtered = replace(geodesic, pixel=pixel)
    return transfer_in_turn(media, filtered, partial(stand_in, media, ringed, geodesic, wider))


def journey(
    holes: Sequence[Hole],
    regions: tuple[tuple[Bounds, ...], ...],
    ray: Ray,
    is_rolled: bool = False,
) -> Journey:
    if holes[0].spacetime.can_march:
        return _by_leaps(tuple(holes), regions, ray, is_rolled)
    return _by_planes(tuple(holes), regions, ray)


@group("Light Path")
def _by_leaps(
    holes: tuple[Hole, ...], regions: tuple[tuple[Bounds, ...], ...], ray: Ray, is_rolled: bool
) -> Journey:
    start, probe, origin = outset(holes, ray.origin, ray.view), ray.probe, holes[0].frame.centre
    stepper, zero = Leapfrog.of(holes, start), constant(0)
    crowding = start.shift.gravity * start.shift.motion ** holes[0].settings.aberration
    seen_from = probe.start - origin if probe else start.position
    frames = [hole.frame for hole in holes]
    regions = tuple(
        own and (sphere_of_influence(frames[i], (*frames[:i], *frames[i + 1 :])), *own)
        for i, own in enumerate(regions)
    )
    chords = None
    if ray.kept_from is not None:
        chords = Polyline.begun(_vertex(stepper, ray.kept_from - origin, origin), stepper.leaps)
    first = _Leaping(
        flight=stepper.flight(start.position, start.velocity, start.possible),
        time=zero,
        arrivals=tuple(
            Arrival.awaited(angle_about(centre.frame, start.position, seen_from)) if own else None
            for centre, own in zip(stepper.centres, regions, strict=True)
        ),
        looking=probe and _Looking(Search.begun(probe.start), zero, ray.view),
        differential=RayDifferential.leaving(start.velocity, crowding) if ray.for_stars else None,
        unfelt=(zero,) * len(holes) * ray.for_stars,
        chords=chords,
    )

    def step(_: Scalar, last: _Leaping) -> _Leaping:
        now = _leapt(stepper, regions, ray, origin, last, is_rolled)
        return now if is_rolled else all_after(now, now)

    last = repeat(stepper.leaps + (probe.spare if probe else zero), first, step)
    escapes, surface = stepper.escapes(last.flight), None
    if probe and last.looking:
        surface = _surface(holes, probe, last.looking)
    arrived = []
    for index, (hole, arrival) in enumerate(zip(holes, last.arrivals, strict=True)):
        is_cut_short = (1 - escapes) * (1 - stepper.is_captured_by(index, last.flight))
        is_cut_short = maximum(is_cut_short, surface.found) if surface else is_cut_short
        arrived.append(arrival and (stepper.centres[index], hole.spin, arrival, is_cut_short))
    rays = _each(partial(osculating_ray, stepper), arrived, is_rolled)
    sky = Sky(normalize(last.flight.velocity), escapes, start.shift)
    slopes = last.differential and last.differential.slopes
    return Journey(sky, tuple(rays), surface, slopes, last.chords)


def _each[*A, R](
    function: Callable[[*A], R], arguments: Sequence[tuple[*A] | None], is_rolled: bool
) -> list[R | None]:
    """For the holes that have arguments, which in a loop must all be of one shape."""
    given = [one for one in arguments if one is not None]
    if is_rolled and given:
        results = iter(rolled(lambda one: function(*one), given))
    else:
        results = (function(*one) for one in given)
    return [None if one is None else next(results) for one in arguments]


@group("Leap and Look")
def _leapt(
    stepper: Leapfrog,
    regions: tuple[tuple[Bounds, ...], ...],
    ray: Ray,
    origin: Vector,
    last: _Leaping,
    is_rolled: bool,
) -> _Leaping:
    """`origin` is that of the flight's positions, in the scene."""
    before, probe, centres = last.flight, ray.probe, stepper.centres
    is_stalled = last.looking.is_stalled * probe.passes_shells if probe and last.looking else 0
    after, stride, first_tides, last_tides = leap(stepper, before, 1 - constant(is_stalled))
    if not is_rolled:
        tides = first_tides, last_tides
        after = after._replace(position=computed_after(after.position, after, tides))
    now, seen = last._replace(flight=after), (before.position, after.position)

    if probe and last.looking:
        looking = _looked(probe, ray.origin, last.looking, after.position + origin, before.going)
        old, new = last.looking.search, looking.search
        ends = [mix(one.met, one.corner, one.searching) - origin for one in (old, new)]
        tangent = _tangent(centres, before, after, ends[1])
        heading = mix(looking.heading, tangent, old.searching * (1 - constant(is_stalled)))
        looking = looking._replace(heading=heading)
        now = now._replace(looking=choose_per_frame(probe.active, looking, last.looking))
        seen = choose_per_frame(probe.active, (ends[0], ends[1]), seen)
    if last.differential:
        felt = zip(centres, last.unfelt, first_tides, strict=True)
        kicks = tuple((ray_differential.line_to(one, before), a + b) for one, a, b in felt)
        differential = ray_differential.sheared(last.differential, kicks, stride, after.velocity)
        now = now._replace(differential=differential, unfelt=last_tides)
    if last.chords and ray.kept_from is not None:
        is_past = last.chords.chords + (dot(after.position + origin - ray.kept_from, ray.view) > 0)
        is_wanted = (is_past > 0.5) * (before.going > 0.5) * (1 - stepper.is_gone(before))
        vertex = _vertex(stepper, after.position, origin)
        now = now._replace(chords=last.chords.extended(vertex, is_wanted))
    if any(regions):

        def passed(centre: Centre, own: tuple[Bounds, ...]) -> tuple[Scalar, Scalar]:
            fraction = arrival_fraction(centre, own, before.position, after.position)
            return fraction, angle_about(centre.frame, *seen)

        wanted = [one if one[1] else None for one in zip(centres, regions, strict=True)]
        passes = zip(last.arrivals, _each(passed, wanted, is_rolled), strict=True)
        arrivals = (
            old.noting(before, last.time, *one) if old and one else None for old, one in passes
        )
        time = last.time + elapsed(centres, before.position, after.position, stride)
        now = now._replace(time=time, arrivals=tuple(arrivals))
    return now


def _vertex(stepper: Leapfrog, position: Vector, origin: Vector) -> Vertex:
    frames = (one.frame for one in stepper.centres)
    radii = (mix(1e30, distance(position, one.centre) + one.unit, one.present) for one in frames)
    return Vertex.at(position + origin, reduce(minimum, radii))


def _looked(
    probe: Probe, outset: Vector, last: _Looking, corner: Vector, going: Scalar
) -> _Looking:
    # A ray that has come some way by itself is searched only beyond there.
    is_short = distance(corner, outset) < distance(probe.start, outset)
    is_wanted = maximum(going > 0.5, last.is_stalled * probe.passes_shells)
    is_wanted *= 1 - choose_per_frame(probe.is_late, is_short, constant(0))
    search = last.search.cast(corner, probe.spare, is_wanted)
    is_stalled = is_wanted * search.searching * (search.chords < last.search.chords + 0.5)
    return _Looking(search, is_stalled * probe.passes_shells, last.heading)


def _tangent(centres: Sequence[Centre], before: Flight, after: Flight, point: Vector) -> Vector:
    """At a point of a leap. Its chord lacks up to half its bend, which shows beyond a pane."""
    first, last = (
        reduce(minimum, (distance(end.position, one.frame.centre) for one in centres))
        for end in (before, after)
    )
    ahead, behind = distance(point, before.position) / first, distance(point, after.position) / last
    swept = ahead / maximum(ahead + behind, 1e-30)
    # Against the angle, the bending goes as 1 / r^3, which is taken to change evenly.
    early = 2 / (1 + (first / last) ** 3)
    return mix(before.velocity, after.velocity, swept * mix(early, 1, swept))


def _surface(holes: Sequence[Hole], probe: Probe, looking: _Looking) -> Surface:
    met, heading = looking.search.met, normalize(looking.heading)
    scale = reduce(minimum, (distance(met, hole.frame.centre) for hole in holes))
    landing = Landing(met, heading, (met - heading * scale, met), scale)
    surface = surface_at(probe, 1 - looking.search.searching, landing)
    return choose_per_frame(probe.active, surface, Surface.missed())


@group("Light Path")
def _by_planes(
    holes: tuple[Hole, ...], regions: tuple[tuple[Bounds, ...], ...], ray: Ray
) -> Journey:
    """Objects are lensed by the nearest hole alone."""
    planes, surface = lens_planes(holes, ray.origin, ray.view), None
    stop, is_open = constant(ENDLESS), constant(1)
    if ray.probe:
        along = planes[0].hole, planes[0].geodesic(ray.jitter).trajectory, ray.probe
        surface, stop = landing_of(*along, first_hit(*along))
        is_open = 1 - surface.found

    rays, escapes = [], constant(1)
    for plane in planes:
        frame, lead = plane.hole.frame, head_start(length(plane.sight.origin))
        depth = distance(frame.centre, ray.origin)
        rays.append(OsculatingRay(plane.sight, stop * frame.present, lead, constant(0), depth))
        escapes *= plane.escapes
        stop = ENDLESS * escapes * is_open
    own = (
        ranked(rays, range(len(rays)), rank) if bounds else None
        for rank, bounds in zip(ranks(holes, ray.origin), regions, strict=True)
    )
    return Journey(Sky(planes[-1].sky, escapes, planes[0].shift), tuple(own), surface)
