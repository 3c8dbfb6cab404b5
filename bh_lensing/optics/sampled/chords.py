"""Finds the first of the scene's surfaces along a bent path, by casting rays along its chords."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from ...expr import Real, Scalar, Vector, group, repeat
from ...expr.functions import (
    clamp,
    cos,
    cross,
    distance,
    dot,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    rotate,
    sin,
    smoothstep,
)
from ...expr.structure import Closure, unfolded
from ...expr.textures import raycast
from ..hole import Frame
from ..spacetime.path import Place
from .track import Track

_LONGER_AT_ENDS = 0.3
_MOST_AT_ONCE = 10  # chords of a path from tables
_WIDEST_HAIR = 0.03  # over the way that a ray has come
_FAR_PASS = (2.0, 2.8)  # sweeps between which both ends of a path come to point at the hole


class Surface(NamedTuple):
    """A straight ray, in the scene's units, that meets a surface where the bent one does."""

    found: Scalar
    start: Vector
    direction: Vector

    @staticmethod
    def at(
        found: Scalar, point: Vector, direction: Vector, clearance: Scalar, way: Scalar
    ) -> "Surface":
        """It starts further back for a ribbon of hair, which Cycles ignores within its width."""
        is_seen = raycast(point - direction * clearance, direction, 2 * clearance * found).found
        back = mix(way * _WIDEST_HAIR, clearance, is_seen)
        return Surface(found, point - direction * back, direction)


class Search(NamedTuple):
    """It stands still once a chord has hit."""

    chords: Scalar  # that it has begun
    corner: Vector
    searching: Scalar
    met: Vector

    @staticmethod
    def begun(start: Vector) -> "Search":
        return Search(unfolded(0), start, unfolded(1), start)


class Spacing(NamedTuple):
    """Where along a path the chords end, against their share of all the chords.

    A chord that runs towards the hole strays less from the path, and so can be longer.
    """

    begin: Scalar  # the angle at which the first starts
    span: Scalar
    waver: Scalar
    chords: Scalar

    @staticmethod
    def of(end: Scalar, escapes: Scalar, count: Scalar, begin: Scalar) -> "Spacing":
        passes_by = escapes * smoothstep(_FAR_PASS[0], _FAR_PASS[1], end)
        return Spacing(begin, end - begin, passes_by * (end - begin) * _LONGER_AT_ENDS, count)

    def angle(self, share: Scalar, after: Scalar | float = 0) -> Scalar:
        # Cycles drops this sum only by way of a choice, for the usual chords that begin at 0.
        even = self.span * share + mix(after, after + self.begin, self.begin > 0)
        return self.waver * (sin(share * math.tau) / math.tau) + even

    def half_step(self, share: Scalar) -> Scalar:
        """A chord sags by 3/8 step^2 at most. Its ends move out by the mean, this one's square."""
        half = 0.5 / self.chords
        return self.waver * (cos(share * math.tau) * half) + self.span * half


@dataclass(frozen=True)
class _Chords:
    place: Closure[Place]
    twists: Scalar
    centre: Vector
    start: Vector  # the circle's, in the scene and one M long
    normal: Vector
    pole: Vector  # about which spin twists it
    spacing: Spacing

    @staticmethod
    def along(track: Track, frame: Frame, count: Scalar, begin: Scalar) -> "_Chords":
        start, across = map(frame.scene_direction, (track.circle.start, track.circle.across))
        axes = start * frame.unit, cross(start, across), cross(frame.x_axis, frame.y_axis)
        spacing = Spacing.of(track.end, track.escapes, count, begin)
        return _Chords(track.outline, track.twists, frame.centre, *axes, spacing)

    def corner(self, share: Scalar, last: Search | None = None, is_light: Real = 0) -> Vector:
        """Chords that are light all fit on Cycles' stack at once."""
        # As in `computed_after`, Cycles then finishes each chord before it starts the next.
        after = 0 if last is None else mix(dot(last.met, (1e-30,) * 3), 0, is_light)
        return _corner(self, share, unfolded(after))


@group("Corner")
def _corner(chords: _Chords, share: Scalar, after: Scalar) -> Vector:
    return _point(chords, chords.spacing.angle(share, after), chords.spacing.half_step(share))


@group("Point on Path")
def _point(chords: _Chords, angle: Scalar, root_of_lift: Scalar) -> Vector:
    place, level = chords.place(angle), rotate(chords.start, chords.normal, angle)
    bearing = mix(level, rotate(level, chords.pole, place.twist), chords.twists)
    return chords.centre + bearing * (root_of_lift**2 + place.radius)


def search(frame: Frame, track: Track, start: Vector, count: Scalar, begin: Scalar) -> Search:
    """`searching` is left at 1 for a ray that meets nothing."""
    chords = _Chords.along(track, frame, count, begin)
    is_light = track.is_tight * (count < _MOST_AT_ONCE + 0.5)

    def cast(index: Scalar, last: Search) -> Search:
        return _cast(last, chords.corner((index + 1) / count, last, is_light))

    return repeat(count, Search.begun(start), cast)


@group("Find Objects Between Corners")
def search_between(frame: Frame, start: Vector, corners: tuple[Vector, ...]) -> Search:
    """The same, where the path knows them, in the hole's frame."""
    return reduce(_cast, map(frame.scene_point, corners), Search.begun(start))


@group("Chord")
def _cast(last: Search, corner: Vector) -> Search:
    hit = raycast(last.corner, corner - last.corner, last.searching)
    met = mix(last.met, hit.position, hit.found)
    return Search(last.chords + last.searching, corner, last.searching - hit.found, met)


@group("Find Objects Past Shells")
def search_past_shells(
    frame: Frame, track: Track, start: Vector, count: Scalar, begin: Scalar, spare: Scalar
) -> Search:
    """A surface of our own stops a cast, so the next goes on from there along the same chord."""
    chords = _Chords.along(track, frame, count, begin)

    def cast(_: Scalar, last: Search) -> Search:
        corner = chords.corner(minimum((last.chords + 1) / count, 1), last)
        chord, is_going = corner - last.corner, last.searching * (last.chords < count - 0.5)
        hit = raycast(last.corner, normalize(chord), length(chord) * is_going)
        past = hit.distance + 2e-5 * (hit.distance + length(last.corner) + frame.unit * 10)
        return Search(
            last.chords + is_going - hit.own,
            mix(corner, last.corner + normalize(chord) * past, hit.own),
            last.searching - hit.found,
            mix(last.met, hit.position, hit.found),
        )

    return repeat(count + spare, Search.begun(start), cast)


def surface_of(
    frame: Frame,
    track: Track,
    start: Vector,
    count: Scalar,
    begin: Scalar,
    found: Search,
    is_crowded: bool = False,
) -> tuple[Surface, Scalar]:
    """What a search has met, and the path's angle there."""
    chords, share, met = _Chords.along(track, frame, count, begin), found.chords / count, found.met
    earlier, last = share - 1 / count, chords.corner(share)
    first = mix(chords.corner(earlier), start, earlier < 0.5 / count)
    heading = normalize(last - first)
    # From the share of the chord's length to the share of its angle.
    ahead = distance(met, first) * distance(last, frame.centre)
    behind = distance(met, last) * distance(first, frame.centre)
    angles = chords.spacing.angle(earlier), chords.spacing.angle(share)
    angle = mix(*angles, ahead / maximum(ahead + behind, 1e-30))

    # The chord says whether there is a hit. The path's own tangent there says better where, above
    # all on a surface that it grazes; but it may miss what is smaller than the chord's sag.
    radius = distance(met, frame.centre)
    nudge = track.impact * frame.unit / maximum(radius, 1e-20) / 16
    nudge = minimum((angles[1] - angles[0]) / 8, nudge)
    exact = replace(chords, place=track.place)
    before = _point(exact, maximum(angle - nudge, 0), unfolded(0))
    after = _point(exact, minimum(angle + nudge, track.end), unfolded(0))
    tangent = normalize(after - before)
    beside = before + tangent * dot(met - before, tangent)
    margin = minimum(
        clamp(distance(beside, met) * 40, radius * 1e-3, radius * 0.3),
        distance(met, start),
    )
    better = raycast(beside - tangent * margin, tangent, 2 * margin)
    # Past a surface of our own, it is left to Cycles to follow the tangent.
    is_better = better.found + better.own if is_crowded else better.found
    point = mix(met, beside + tangent * (better.distance * better.found - margin), is_better)
    direction = mix(heading, tangent, is_better)
    clearance = 1e-4 * radius + 1e-5 * (length(point) + distance(point, start))
    way = minimum(distance(point, start), 3 * radius)
    if is_crowded:  # a ray that is left to Cycles is not yet at its surface, and stays put
        way = mix(way, clearance / _WIDEST_HAIR, better.own)
    return Surface.at(1 - found.searching, point, direction, clearance, way), angle
