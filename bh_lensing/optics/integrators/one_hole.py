"""A ray past one hole, whose whole path is known at once."""

from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import (
    atan2,
    clamp,
    cross,
    distance,
    dot,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    smoothstep,
)
from ...expr.ordering import computed_after
from ...expr.structure import unfolded
from ..geodesics.analytic import Flyby, Solver, follow
from ..geodesics.chords import Chords
from ..geodesics.observer import Shift, crosses_horizon, observe
from ..geodesics.segment import ENDLESS, Geodesic
from ..geodesics.trajectory import SolvedTrajectory, Trajectory
from ..hole import Frame, Hole
from ..media.turbulence import Clock
from ..spacetime.path import Cornered, PathWithDifferentials, square_to
from .compositing import Media, StandIn, drawn_over, transfer_along
from .disk_hit import disk_hit
from .objects import Landing, Probe, Search, Surface, searched, surface_at
from .ray import Ray, Traced
from .ring_filter import stand_ins

_NUDGE = 2e-3  # radians
_MOST_AT_ONCE = 10  # chords of a path from tables, on Cycles' stack


class Followed(NamedTuple):
    """A `Flyby` in one form for every spacetime, so that a host needs few nodes to draw it."""

    sky: Vector
    escapes: Scalar
    shift: Shift
    geodesic: Geodesic
    corners: tuple[Vector, ...]
    is_cheap: bool  # as a `PathWithDifferentials` is, which alone has the next two
    stand_ins: tuple[StandIn, ...] = ()
    slopes: tuple[Vector, Vector] | None = None
    first_place: Scalar | None = None


def followed(hole: Hole, media: Media, ray: Ray, solve: Solver | None = None) -> Followed:
    # What is not asked for is not compiled, so one group serves every kind of ray.
    pixel = unfolded(0 if ray.pixel is None else ray.pixel)
    whole = _followed(hole, media, Ray(ray.origin, ray.view, ray.jitter), pixel, solve)
    return whole._replace(
        stand_ins=() if ray.pixel is None else whole.stand_ins,
        slopes=whole.slopes if ray.for_stars else None,
    )


@group("Follow Ray")
def _followed(hole: Hole, media: Media, ray: Ray, pixel: Scalar, solve: Solver | None) -> Followed:
    flyby = follow(hole, ray.origin, ray.view, solve)
    path, geodesic = flyby.path, replace(flyby.geodesic(ray.jitter), pixel=pixel)
    corners = path.corners if isinstance(path, Cornered) else ()
    known = flyby.sky, flyby.escapes, flyby.shift, geodesic, corners
    if not isinstance(path, PathWithDifferentials):
        return Followed(*known, is_cheap=False, first_place=first_place(media, geodesic))

    crowding, frame = _crowding(flyby, ray), hole.frame
    if crosses_horizon(hole):
        # A stand-in keeps the sample's Doppler factor, which deep down changes across the band.
        pixel *= smoothstep(5, 10, length(flyby.sight.origin))
    first, second = (
        mix(flat, frame.scene_direction(bent * crowding), frame.present)
        for flat, bent in zip(square_to(ray.view), path.slopes(), strict=True)
    )
    return Followed(
        *known, True, stand_ins(media, path, geodesic, pixel * crowding), (first, second)
    )


def first_place(media: Media, geodesic: Geodesic) -> Scalar | None:
    """A path's first place finishes sums that all the others share, and whose terms are many."""
    if not media.members:
        return None
    trajectory, angle = geodesic.trajectory, media.bounds[0].crossings(geodesic).first_centre
    return sum(trajectory.place(clamp(angle, 0, trajectory.end)), constant(0))


def trace(hole: Hole, clock: Clock, ray: Ray, shift: Shift | None, solve: Solver | None) -> Traced:
    media = Media.of(hole, clock)
    way = followed(hole, media, ray, solve)
    whole = way.geodesic
    if shift is not None:
        whole = replace(whole, photon=whole.photon._replace(shift=Shift(*map(unfolded, shift))))

    surface, seen, two_ways = None, whole, None
    if ray.probe is not None:
        probe = ray.probe._replace(start=computed_after(ray.probe.start, way.first_place))
        surface, stop = find_surface(hole, whole.trajectory, probe, way.corners)
        seen = whole.until(mix(ENDLESS, stop, surface.found))
        if way.is_cheap and ray.pivot is None:
            # Two pictures, so that a ray pays for a surface or for stars. With one end, Cycles
            # would merge their nodes. Too few rays leave glass to be worth compiling both.
            shorter = replace(whole.trajectory, end=minimum(stop, whole.trajectory.end))
            nearer = replace(whole.until(stop), trajectory=shorter)
            # What shows behind the third crossing is far thinner than a pixel.
            over_surface = partial(drawn_over, media, nearer, (), most_crossings=2)
            two_ways = partial(drawn_over, media, whole, way.stand_ins), over_surface
    return Traced(
        computed_after(way.sky, way.first_place),
        way.escapes,
        shift or way.shift,
        surface,
        over=partial(drawn_over, media, seen, way.stand_ins),
        transfer=partial(transfer_along, media, seen, way.stand_ins),
        two_ways=two_ways,
        slopes=way.slopes,
        meeting=partial(disk_hit, hole.frame, media.gas, seen),
        skips_stars=way.is_cheap,
    )


def _crowding(flyby: Flyby, ray: Ray) -> Scalar:
    """Radians of the sight's view to one of the camera's. Aberration keeps shapes."""
    if flyby.hole.style.observer in ("HOVER", "FALL"):
        return constant(1)
    aside, _ = square_to(ray.view)
    beside, _ = observe(flyby.hole, ray.origin, normalize(ray.view + aside * _NUDGE))
    return distance(beside.view, flyby.sight.view) / _NUDGE


def find_surface(
    hole: Hole, path: Trajectory, probe: Probe, corners: tuple[Vector, ...] = ()
) -> tuple[Surface, Scalar]:
    """And the path's angle there. `corners` are those of its chords, if the cache has them."""
    assert isinstance(path, SolvedTrajectory)
    found = _find_surface(hole.frame, path, probe, unfolded(hole.style.quality.chords), corners)
    return choose_per_frame(probe.active, found, (Surface.missed(), constant(0)))


@group("Objects")
def _find_surface(
    frame: Frame, path: SolvedTrajectory, probe: Probe, count: Scalar, corners: tuple[Vector, ...]
) -> tuple[Surface, Scalar]:
    outward, start = path.circle.start, frame.local_point(probe.start)
    swept = minimum(atan2(length(cross(outward, start)), dot(outward, start)), path.end)
    chords = Chords.along(path, frame, count, choose_per_frame(probe.is_late, swept, constant(0)))
    all_fit = path.is_tight * (count < _MOST_AT_ONCE + 0.5) * (1 - probe.passes_shells)

    def corner_at(fraction: Scalar, last: Search) -> Vector:
        return chords.corner(fraction, mix(computed_after(constant(0), last.met), 0, all_fit))

    begun = Search.begun(probe.start)
    search = searched(begun, corner_at, count, probe.spare)
    if corners:
        points = map(frame.scene_point, corners)
        cached = reduce(lambda last, point: last.cast(point, constant(0)), points, begun)
        search = choose_per_frame(probe.is_central * (1 - probe.passes_shells), cached, search)

    fraction, met, centre = search.chords / count, search.met, frame.centre
    earlier, last = fraction - 1 / count, chords.corner(fraction)
    first = mix(chords.corner(earlier), probe.start, earlier < 0.5 / count)
    # From the fraction of the chord's length to the fraction of its angle.
    ahead = distance(met, first) / distance(first, centre)
    behind = distance(met, last) / distance(last, centre)
    angles = chords.spacing.angle(earlier), chords.spacing.angle(fraction)
    angle, radius = mix(*angles, ahead / maximum(ahead + behind, 1e-30)), distance(met, centre)
    nudge = minimum((angles[1] - angles[0]) / 8, path.impact * frame.unit / radius / 16)
    near = chords.point(maximum(angle - nudge, 0)), chords.point(minimum(angle + nudge, path.end))
    landing = Landing(met, normalize(last - first), near, radius)
    return surface_at(probe, 1 - search.searching, landing), angle
