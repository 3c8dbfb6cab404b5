"""A ray's passage past one hole, whose path is known in closed form or from tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...expr import Kind, Scalar, Vector, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import (
    atan2,
    computed_after,
    cross,
    distance,
    dot,
    length,
    minimum,
    mix,
    normalize,
    smoothstep,
)
from ...expr.graph import is_constant
from ...expr.structure import leaves, pairwise, refill, unfolded
from ..geodesics.observer import Shift, observe, total_shift
from ..hole import Frame, Hole
from ..integrators.ray import Probe, Ray, Traced
from ..media.gas import Gas, Photon, gas_of
from ..media.turbulence import Clock
from ..spacetime.launch import head_start
from ..spacetime.path import Cornered, Path, Pencil, Sight, square_to
from .chords import Surface, search, search_between, search_past_shells, surface_of
from .gas import draw_disk, filtered_veil
from .ring import spread
from .sightline import Sightline, StandIn
from .track import Track
from .whereabouts import gas_met
from .windows import crossings, first_place

_ENDLESS = 1e3  # radians: more than any path sweeps
_NUDGE = 2e-3  # radians

type Solver = Callable[[Scalar, Sight], Path]
"""From the spin and the sight."""


class Leg(NamedTuple):
    """A ray's passage past one hole."""

    hole: Hole
    sight: Sight
    path: Path
    photon: Photon
    sky: Vector  # in the scene
    escapes: Scalar


def follow(hole: Hole, origin: Vector, view: Vector, solve: Solver | None = None) -> Leg:
    """One hole's effect on a ray that is given in the scene's frame and units."""
    sight, doppler = observe(hole, origin, view)
    path = solve(hole.spin, sight) if solve else hole.spacetime.path(sight, hole.spin)
    photon = Photon(path.angular_momentum, total_shift(hole, doppler, path.blueshift))
    present = hole.frame.present
    sky = mix(view, hole.frame.scene_direction(path.sky), present)
    return Leg(hole, sight, path, photon, sky, mix(1, path.escapes, present))


class Followed(NamedTuple):
    """A `Leg` in one form for every spacetime, so that a host needs few nodes to draw it."""

    sky: Vector
    escapes: Scalar
    shift: Shift
    sightline: Sightline
    corners: tuple[Vector, ...]
    is_cheap: bool  # as a `Pencil` is, which alone has the next two
    stand_ins: tuple[StandIn, ...] = ()
    slopes: tuple[Vector, Vector] | None = None
    first_place: Scalar | None = None


def followed(hole: Hole, clock: Clock, ray: Ray, solve: Solver | None = None) -> Followed:
    # What is not asked for is not compiled, so one group serves every kind of ray.
    pixel = unfolded(0 if ray.pixel is None else ray.pixel)
    bare = Ray(ray.origin, ray.view, ray.jitter, pixel=pixel, for_stars=ray.for_stars)
    whole = _followed(hole, gas_of(hole, clock), bare, solve)
    return whole._replace(stand_ins=()) if ray.pixel is None else whole


@group("Follow Ray")
def _followed(hole: Hole, gas: Gas, ray: Ray, solve: Solver | None) -> Followed:
    leg = follow(hole, ray.origin, ray.view, solve)
    path, whole = leg.path, sightline_of(leg, ray)
    corners = path.corners if isinstance(path, Cornered) else ()
    known = leg.sky, leg.escapes, leg.photon.shift, whole, corners
    if not isinstance(path, Pencil):
        return Followed(*known, is_cheap=False, first_place=first_place(gas, whole))

    assert ray.pixel is not None
    crowding, stand_ins = _crowding(leg, ray), []
    pixel = ray.pixel * crowding
    if hole.style.observer == "FALL":
        # A stand-in keeps the sample's Doppler factor, which deep down changes across the band.
        pixel *= smoothstep(5, 10, length(leg.sight.origin))
    for crossing in crossings(gas, whole)[1:]:
        in_band, step, weight = spread(path.ring(), pixel, crossing, gas.inner)
        stand_ins.append(StandIn(in_band, weight, Track.of(path.outwards(step))))

    frame, pairs = hole.frame, zip(square_to(ray.view), path.slopes(), strict=True)
    first, second = (
        mix(flat, frame.scene_direction(bent * crowding), frame.present) for flat, bent in pairs
    )
    return Followed(*known, True, tuple(stand_ins), (first, second) if ray.for_stars else None)


def trace_leg(
    hole: Hole, clock: Clock, ray: Ray, shift: Shift | None, solve: Solver | None = None
) -> Traced:
    gas, leg = gas_of(hole, clock), followed(hole, clock, ray, solve)
    whole = leg.sightline
    if shift is not None:
        whole = replace(whole, photon=whole.photon._replace(shift=Shift(*map(unfolded, shift))))

    def after_first_place(value: Vector) -> Vector:
        return value if leg.first_place is None else computed_after(value, leg.first_place)

    surface, seen, two_ways = None, whole, None
    if ray.probe is not None:
        probe = ray.probe._replace(start=after_first_place(ray.probe.start))
        surface, stop = find_surface(hole, whole.track, probe, leg.corners)
        seen = stopped(whole, surface, stop)
        if leg.is_cheap:
            # There is room for two pictures, so that a ray pays for a surface or for stars. With
            # one end, Cycles would merge their nodes, and run them for every ray.
            track = replace(whole.track, end=minimum(stop, whole.track.end))
            nearer = replace(whole, track=track, stop=minimum(stop, whole.stop))
            # What shows behind the third passage is far thinner than a pixel.
            over_surface = partial(draw_disk, gas, nearer, (), has_third=False)
            two_ways = partial(draw_disk, gas, whole, leg.stand_ins), over_surface
    return Traced(
        after_first_place(leg.sky),
        leg.escapes,
        shift or leg.shift,
        surface,
        over=partial(draw_disk, gas, seen, leg.stand_ins),
        veil=partial(filtered_veil, gas, seen, leg.stand_ins),
        two_ways=two_ways,
        slopes=leg.slopes,
        meeting=partial(gas_met, hole.frame, gas, seen),
        skips_stars=leg.is_cheap,
    )


def sightline_of(leg: Leg, ray: Ray) -> Sightline:
    photon = leg.photon._replace(shift=Shift(*map(unfolded, leg.photon.shift)))
    lead, stop = head_start(length(leg.sight.origin)), _ENDLESS * leg.hole.frame.present
    return Sightline(Track.of(leg.path), photon, stop, ray.jitter, lead)


def stopped(seen: Sightline, surface: Surface, stop: Scalar) -> Sightline:
    return replace(seen, stop=minimum(mix(_ENDLESS, stop, surface.found), seen.stop))


def _crowding(leg: Leg, ray: Ray) -> Scalar:
    """Radians of the sight's view to one of the camera's. Aberration keeps shapes."""
    if leg.hole.style.observer in ("HOVER", "FALL"):
        return constant(1)
    aside, _ = square_to(ray.view)
    beside, _ = observe(leg.hole, ray.origin, normalize(ray.view + aside * _NUDGE))
    return distance(beside.view, leg.sight.view) / _NUDGE


def find_surface(
    hole: Hole, track: Track, probe: Probe, corners: tuple[Vector, ...] = ()
) -> tuple[Surface, Scalar]:
    """And the path's angle there."""
    return _find_surface(hole.frame, track, probe, hole.style.quality.chords, corners)


@group("Objects")
def _find_surface(
    frame: Frame, track: Track, probe: Probe, count: int, corners: tuple[Vector, ...]
) -> tuple[Surface, Scalar]:
    outward, start = track.circle.start, frame.local_point(probe.start)
    swept = minimum(atan2(length(cross(outward, start)), dot(outward, start)), track.end)
    begin = choose_per_frame(probe.is_late, swept, constant(0))
    chords = frame, track, probe.start, unfolded(count), begin
    if is_constant(probe.spare, 0):
        found = search(*chords)
        if corners:
            found = _either(probe.is_central, search_between(frame, probe.start, corners), found)
        met = surface_of(*chords, found)
    else:
        met = surface_of(*chords, search_past_shells(*chords, probe.spare), is_crowded=True)
    if probe.active.op == "constant":
        return met
    unmet = (constant((0, 0, 0) if one.kind is Kind.VECTOR else 0) for _, one in leaves(met))
    return _either(probe.active, met, refill(met, unmet))


def _either[N](condition: Scalar, then: N, otherwise: N) -> N:
    return pairwise(partial(choose_per_frame, condition), then, otherwise)
