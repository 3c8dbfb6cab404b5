"""A ray's passage past one hole, whose path is known in closed form or from tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...expr import Kind, Scalar, Vector, constant
from ...expr.blender import choose_per_frame
from ...expr.functions import (
    atan2,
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
from ...expr.structure import leaves, refill, unfolded
from ..hole import Hole
from ..matter.gas import Gas, Photon, gas_of
from ..matter.turbulence import Clock
from ..ray import Probe, Ray, Traced
from ..spacetime.launch import head_start
from ..spacetime.observer import Shift, observe, total_shift
from ..spacetime.path import Cornered, Path, Pencil, Sight, square_to
from .chords import Surface, search, search_between, search_past_shells, surface_of
from .gas import Sightline, StandIn, after_first_place, crossings, draw_disk
from .ring import spread
from .track import Track
from .whereabouts import gas_met

_ENDLESS = 1e3  # radians: more than any path sweeps
_NUDGE = 2e-3  # radians

type Solver = Callable[[Sight], Path]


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
    path = solve(sight) if solve else hole.spacetime.path(sight, hole.spin)
    photon = Photon(path.angular_momentum, total_shift(hole, doppler, path.blueshift))
    present = hole.frame.present
    sky = mix(view, hole.frame.scene_direction(path.sky), present)
    return Leg(hole, sight, path, photon, sky, mix(1, path.escapes, present))


def trace_leg(leg: Leg, clock: Clock, ray: Ray) -> Traced:
    gas, whole = gas_of(leg.hole, clock), sightline_of(leg, ray)
    if isinstance(leg.path, Pencil):
        return _trace_pencil(leg, leg.path, gas, whole, ray)
    surface, seen = None, whole
    if ray.probe is not None:
        probe = ray.probe._replace(start=after_first_place(gas, whole, ray.probe.start))
        surface, stop = find_surface(leg, whole.track, probe)
        seen = stopped(whole, surface, stop)
    sky = after_first_place(gas, whole, leg.sky)
    over = partial(draw_disk, gas, seen, ())
    meeting = partial(gas_met, leg.hole, seen)
    return Traced(sky, leg.escapes, leg.photon.shift, surface, over, meeting=meeting)


def _trace_pencil(leg: Leg, path: Pencil, gas: Gas, whole: Sightline, ray: Ray) -> Traced:
    """A cheap path leaves room for two pictures, so that a ray pays for a surface or for stars."""
    crowding, stand_ins = _crowding(leg, ray), []
    if ray.pixel is not None:
        pixel = ray.pixel * crowding
        if leg.hole.style.observer == "FALL":
            # A stand-in keeps the sample's Doppler factor, which deep down changes across the band.
            pixel *= smoothstep(5, 10, length(leg.sight.origin))
        for crossing in crossings(gas, whole)[1:]:
            in_band, step, weight = spread(path.ring(), pixel, crossing, gas.inner)
            other = replace(whole, track=Track.of(path.outwards(step)))
            stand_ins.append(StandIn(in_band, weight, other))

    surface, over_surface = None, None
    if ray.probe is not None:
        surface, stop = find_surface(leg, whole.track, ray.probe)
        # With one end, Cycles would merge the two pictures' nodes, and run them for every ray.
        track = replace(whole.track, end=minimum(stop, whole.track.end))
        seen = replace(whole, track=track, stop=minimum(stop, whole.stop))
        # What shows behind the third passage is far thinner than a pixel.
        quality = gas.style.quality._replace(haze_samples=gas.style.quality.haze_samples[:2])
        nearer = replace(gas, style=replace(gas.style, quality=quality))
        over_surface = partial(draw_disk, nearer, seen, ())

    frame, pairs = leg.hole.frame, zip(square_to(ray.view), path.slopes(), strict=True)
    first, second = (
        mix(flat, frame.scene_direction(bent * crowding), frame.present) for flat, bent in pairs
    )
    over_sky = partial(draw_disk, gas, whole, tuple(stand_ins))
    shift, slopes, meeting = leg.photon.shift, (first, second), partial(gas_met, leg.hole, whole)
    return Traced(
        leg.sky, leg.escapes, shift, surface, over_sky, over_surface, slopes, meeting, True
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


def find_surface(leg: Leg, track: Track, probe: Probe) -> tuple[Surface, Scalar]:
    frame, outward = leg.hole.frame, track.circle.start
    start = frame.local_point(probe.start)
    swept = minimum(atan2(length(cross(outward, start)), dot(outward, start)), track.end)
    begin = choose_per_frame(probe.is_late, swept, constant(0))
    chords = frame, track, probe.start, unfolded(leg.hole.style.quality.chords), begin
    if is_constant(probe.spare, 0):
        found = search(*chords)
        if isinstance(leg.path, Cornered) and leg.path.corners:
            found = _either(
                probe.is_central, search_between(frame, probe.start, leg.path.corners), found
            )
        met = surface_of(*chords, found)
    else:
        met = surface_of(*chords, search_past_shells(*chords, probe.spare), is_crowded=True)
    if probe.active.op == "constant":
        return met
    unmet = (constant((0, 0, 0) if one.kind is Kind.VECTOR else 0) for _, one in leaves(met))
    return _either(probe.active, met, refill(met, unmet))


def _either[N](condition: Scalar, then: N, otherwise: N) -> N:
    pairs = zip(leaves(then), leaves(otherwise), strict=True)
    return refill(then, (choose_per_frame(condition, a, b) for (_, a), (_, b) in pairs))
