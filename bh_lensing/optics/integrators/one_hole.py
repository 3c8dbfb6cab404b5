"""A ray past one hole, whose whole path is known at once."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import clamp, distance, length, mix, normalize, smoothstep
from ...expr.ordering import all_after, computed_after
from ...expr.structure import unfolded
from ..geodesics.analytic import Flyby, Solver, follow
from ..geodesics.observer import Shift, crosses_horizon, observe
from ..geodesics.segment import Geodesic
from ..geodesics.trajectory import SolvedTrajectory
from ..hole import Hole
from ..media.transfer import Transfer
from ..media.turbulence import Clock
from ..spacetime.path import Cornered, PathWithDifferentials, square_to
from .chord_search import first_hit, landing_of
from .compositing import Media, StandIn, drawn_over, meets_lead, transfer_in_turn
from .disk_hit import disk_hit
from .ray import Ray, Shortcut, Traced
from .ring_filter import stand_ins

_NUDGE = 2e-3  # radians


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

    surface, seen, shortcut, begun = None, whole, None, way.first_place
    if ray.probe is not None:
        if begun is not None and isinstance(path := whole.trajectory, SolvedTrajectory):
            # Its outline has sums of its own.
            begun = choose_per_frame(ray.probe.active, begun + path.outline(path.end).radius, begun)
        probe = ray.probe._replace(start=computed_after(ray.probe.start, begun))
        hit = first_hit(hole, whole.trajectory, probe, way.corners)
        surface, stop = landing_of(hole, whole.trajectory, probe, hit)
        seen = whole.until(stop)
        if way.is_cheap and len(media.members) < 2:  # any other is gathered for every ray
            twin = all_after(hit, hit.found)
            shortcut = Shortcut(
                meets_lead(media, whole.until(hit.latest), way.stand_ins),
                partial(drawn_over, media, seen, way.stand_ins, is_met=True),
                landing_of(hole, whole.trajectory, probe, twin)[0],
            )
    bare = ray._replace(probe=None)
    return Traced(
        computed_after(way.sky, begun),
        way.escapes,
        shift or way.shift,
        surface,
        over=partial(drawn_over, media, seen, way.stand_ins),
        transfer=lambda earlier: _filtered_transfer(hole, media, bare, seen.after(earlier), solve),
        shortcut=shortcut,
        slopes=way.slopes,
        meeting=partial(disk_hit, hole.frame, media.gas, seen),
        skips_stars=way.is_cheap,
    )


@group("Filtered Gas")
def _filtered_transfer(
    hole: Hole, media: Media, ray: Ray, seen: Geodesic, solve: Solver | None
) -> Transfer:
    def stand_in(order: int, earlier: object) -> StandIn | None:
        """Three readings of the cache would not fit on Cycles' stack at once."""
        if not order or ray.pixel is None:
            return None
        later = ray._replace(pixel=computed_after(ray.pixel, earlier))
        found = followed(hole, media, later, solve).stand_ins
        return found[order - 1] if found else None

    return transfer_in_turn(media, seen, stand_in)


def _crowding(flyby: Flyby, ray: Ray) -> Scalar:
    """Radians of the sight's view to one of the camera's. Aberration keeps shapes."""
    if flyby.hole.style.observer in ("HOVER", "FALL"):
        return constant(1)
    aside, _ = square_to(ray.view)
    beside, _ = observe(flyby.hole, ray.origin, normalize(ray.view + aside * _NUDGE))
    return distance(beside.view, flyby.sight.view) / _NUDGE
