"""The search for objects along a path that is known as a whole, in a fixed number of chords."""

from functools import reduce
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.blender import choose_per_frame
from ...expr.functions import atan2, cross, distance, dot, length, maximum, minimum, mix, normalize
from ...expr.ordering import computed_after
from ...expr.structure import unfolded
from ..geodesics.chords import Chords
from ..geodesics.segment import ENDLESS
from ..geodesics.trajectory import SolvedTrajectory, Trajectory
from ..hole import Frame, Hole
from .objects import Landing, Probe, Search, Surface, searched, surface_at

_MOST_AT_ONCE = 10  # chords of a path from tables, on Cycles' stack


class ChordHit(NamedTuple):
    found: Scalar
    met: Vector
    fraction: Scalar  # of all the chords, at the end of the one that hit
    latest: Scalar  # the path's angle there, and `ENDLESS` if none did


def first_hit(
    hole: Hole, path: Trajectory, probe: Probe, corners: tuple[Vector, ...] = ()
) -> ChordHit:
    """`corners` are those of the chords, if the cache has them."""
    hit = _first_hit(hole.frame, path, probe, _count(hole), corners)
    missed = ChordHit(constant(0), constant((0, 0, 0)), constant(0), constant(ENDLESS))
    return choose_per_frame(probe.active, hit, missed)


def landing_of(hole: Hole, path: Trajectory, probe: Probe, hit: ChordHit) -> tuple[Surface, Scalar]:
    """And the angle at which the path ends."""
    start, direction, stop = choose_per_frame(
        probe.active,
        _landing(hole.frame, path, probe, _count(hole), hit),
        (constant((0, 0, 0)), constant((0, 0, 0)), constant(ENDLESS)),
    )
    return Surface(hit.found, start, direction), stop


def _count(hole: Hole) -> Scalar:
    return unfolded(hole.style.quality.chords)


def _chords(frame: Frame, path: Trajectory, probe: Probe, count: Scalar) -> Chords:
    assert isinstance(path, SolvedTrajectory)
    outward, start = path.circle.start, frame.local_point(probe.start)
    swept = minimum(atan2(length(cross(outward, start)), dot(outward, start)), path.end)
    return Chords.along(path, frame, count, choose_per_frame(probe.is_late, swept, constant(0)))


@group("Objects")
def _first_hit(
    frame: Frame, path: Trajectory, probe: Probe, count: Scalar, corners: tuple[Vector, ...]
) -> ChordHit:
    chords = _chords(frame, path, probe, count)
    all_fit = path.is_tight * (count < _MOST_AT_ONCE + 0.5) * (1 - probe.passes_shells)

    def corner_at(fraction: Scalar, last: Search) -> Vector:
        return chords.corner(fraction, mix(computed_after(constant(0), last.met), 0, all_fit))

    begun = Search.begun(probe.start)
    search = searched(begun, corner_at, count, probe.spare)
    if corners:
        points = map(frame.scene_point, corners)
        cached = reduce(lambda last, point: last.cast(point, constant(0)), points, begun)
        search = choose_per_frame(probe.is_central * (1 - probe.passes_shells), cached, search)
    found, fraction = probe.keeps(1 - search.searching, search.met), search.chords / count
    latest = mix(ENDLESS, chords.spacing.angle(fraction), found)
    return ChordHit(found, search.met, fraction, latest)


@group("Landing")
def _landing(
    frame: Frame, path: Trajectory, probe: Probe, count: Scalar, hit: ChordHit
) -> tuple[Vector, Vector, Scalar]:
    chords, centre = _chords(frame, path, probe, count), frame.centre
    found, met, fraction, _ = hit
    earlier, last = fraction - 1 / count, chords.corner(fraction)
    first = mix(chords.corner(earlier), probe.start, earlier < 0.5 / count)
    # From the fraction of the chord's length to the fraction of its angle.
    ahead = distance(met, first) / distance(first, centre)
    behind = distance(met, last) / distance(last, centre)
    angles = chords.spacing.angle(earlier), chords.spacing.angle(fraction)
    angle, radius = mix(*angles, ahead / maximum(ahead + behind, 1e-30)), distance(met, centre)
    nudge = minimum((angles[1] - angles[0]) / 8, path.impact * frame.unit / radius / 16)
    near = chords.point(maximum(angle - nudge, 0)), chords.point(minimum(angle + nudge, path.end))
    surface = surface_at(probe, found, Landing(met, normalize(last - first), near, radius))
    return surface.start, surface.direction, mix(ENDLESS, angle, found)
