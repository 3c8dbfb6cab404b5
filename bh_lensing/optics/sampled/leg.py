"""A ray's passage past one hole, whose path is known in closed form or from tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...expr import Light, Scalar, Vector, constant
from ...expr.functions import (
    distance,
    length,
    minimum,
    mix,
    normalize,
)
from ...expr.structure import unfolded
from ..backdrop import Backdrop
from ..hole import Hole
from ..matter.gas import Photon, gas_of
from ..matter.turbulence import Clock
from ..ray import Probe, Ray, Traced
from ..spacetime.launch import head_start
from ..spacetime.observer import Shift, observe, total_shift
from ..spacetime.path import Path, Pencil, Sight, square_to
from .chords import Surface, search, surface_of
from .gas import Sightline, StandIn, after_first_place, crossings, draw_disk
from .ring import spread
from .track import Track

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
    path, crowding = leg.path, _crowding(leg, ray)

    def drawn(seen: Sightline) -> Callable[[Backdrop], Light]:
        stand_ins = []
        if isinstance(path, Pencil) and ray.pixel is not None:
            # Cycles merges equal nodes, and would run those of both pictures for every ray.
            ring = path.ring()
            ring = ring._replace(offset=ring.offset + seen.stop * 1e-30)
            for crossing in crossings(gas, seen)[1:]:
                in_band, step, weight = spread(ring, ray.pixel * crowding, crossing, gas.inner)
                other = replace(seen, track=Track.of(path.outwards(step)))
                stand_ins.append(StandIn(in_band, weight, other))
        return partial(draw_disk, gas, seen, tuple(stand_ins))

    def in_turn(value: Vector) -> Vector:
        return value if isinstance(path, Pencil) else after_first_place(gas, whole, value)

    sky, surface, over_surface, slopes = in_turn(leg.sky), None, None, None
    if ray.probe is not None:
        surface, stop = find_surface(
            leg, whole.track, Probe(in_turn(ray.probe.start), ray.probe.active)
        )
        if isinstance(path, Pencil):
            over_surface = drawn(replace(whole, stop=minimum(stop, whole.stop)))
        else:  # a costly path leaves no room on the stack for two pictures
            whole = stopped(whole, surface, stop)
    if isinstance(path, Pencil):
        frame, pairs = leg.hole.frame, zip(square_to(ray.view), path.slopes(), strict=True)
        first, second = (
            mix(flat, frame.scene_direction(bent * crowding), frame.present) for flat, bent in pairs
        )
        slopes = first, second
    return Traced(sky, leg.escapes, leg.photon.shift, surface, drawn(whole), over_surface, slopes)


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
    chords = leg.hole.frame, track, probe.start, unfolded(leg.hole.style.quality.chords)
    return surface_of(*chords, search(*chords))
