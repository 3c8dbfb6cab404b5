"""Finds the first of the scene's surfaces along a bent path, by casting rays along its chords."""

import math
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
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
from ...expr.structure import unfolded
from ...expr.textures import raycast
from ..hole import Frame
from .track import Track

_LONGER_AT_ENDS = 0.3
_FAR_PASS = (2.0, 2.8)  # sweeps between which both ends of a path come to point at the hole


class Surface(NamedTuple):
    """A straight ray, in the scene's units, that meets a surface where the bent one does."""

    found: Scalar
    start: Vector
    direction: Vector


class Search(NamedTuple):
    """It stands still once a chord has hit."""

    share: Scalar  # of the chords, at the end of the last
    corner: Vector
    searching: Scalar
    along: Scalar  # from the start of the chord that hit


class _Chords(NamedTuple):
    track: Track
    centre: Vector
    start: Vector  # the circle's axes, in the scene and one M long
    across: Vector
    pole: Vector  # about which spin twists it
    number: Scalar
    unevenness: Scalar
    begin: Scalar  # the angle at which the first starts

    @staticmethod
    def along(track: Track, frame: Frame, count: Scalar, begin: Scalar) -> "_Chords":
        axes = (track.circle.start, track.circle.across)
        start, across = (frame.scene_direction(axis) * frame.unit for axis in axes)
        pole = cross(frame.x_axis, frame.y_axis)
        passes_by = track.escapes * smoothstep(_FAR_PASS[0], _FAR_PASS[1], track.end)
        unevenness = passes_by * _LONGER_AT_ENDS
        return _Chords(track, frame.centre, start, across, pole, count, unevenness, begin)

    def angle(self, share: Scalar) -> Scalar:
        """A chord that runs towards the hole strays less from the path, and so can be longer."""
        uneven = share + self.unevenness * (sin(share * math.tau) / math.tau)
        return (self.track.end - self.begin) * uneven + self.begin

    def corner(self, share: Scalar, after: Scalar | float = 0) -> Vector:
        # A chord sags by 3/8 step^2 at most. Moving its ends out by the mean centres it.
        mean = (self.track.end - self.begin) / self.number
        step = mean * (1 + self.unevenness * cos(share * math.tau))
        # As in `computed_after`, Cycles then finishes each chord before it starts the next.
        return _point(self, self.angle(share) + after * 1e-30, step * (step / 4))


@group("Point on Path")
def _point(chords: _Chords, angle: Scalar, lift: Scalar) -> Vector:
    place = chords.track.place(angle)
    level = chords.start * cos(angle) + chords.across * sin(angle)
    return chords.centre + rotate(level, chords.pole, place.twist) * (place.radius + lift)


@group("Find Objects")
def search(frame: Frame, track: Track, start: Vector, count: Scalar, begin: Scalar) -> Search:
    """`searching` is left at 1 for a ray that meets nothing."""
    chords = _Chords.along(track, frame, count, begin)

    def cast(index: Scalar, last: Search) -> Search:
        corner = chords.corner((index + 1) / count, last.along + last.share)
        chord = corner - last.corner
        hit = raycast(last.corner, normalize(chord), length(chord) * last.searching)
        along = last.along + hit.distance * hit.found
        return Search(last.share + last.searching, corner, last.searching - hit.found, along)

    found = repeat(count, Search(constant(0), start, constant(1), constant(0)), cast)
    return found._replace(share=found.share / count)


@group("Find Objects Past Shells")
def search_past_shells(
    frame: Frame, track: Track, start: Vector, count: Scalar, begin: Scalar, spare: Scalar
) -> Search:
    """A surface of our own stops a cast, so the next goes on from there along the same chord."""
    chords = _Chords.along(track, frame, count, begin)

    def cast(_: Scalar, last: Search) -> Search:
        corner = chords.corner(minimum((last.share + 1) / count, 1), last.along)
        chord, is_going = corner - last.corner, last.searching * (last.share < count - 0.5)
        hit = raycast(last.corner, normalize(chord), length(chord) * is_going)
        past = hit.distance + 2e-5 * (hit.distance + length(last.corner) + frame.unit * 10)
        is_clear = is_going - hit.own - hit.found
        return Search(
            last.share + is_going - hit.own,
            mix(corner, last.corner + normalize(chord) * past, hit.own),
            last.searching - hit.found,
            (last.along + past * hit.own + hit.distance * hit.found) * (1 - is_clear),
        )

    found = repeat(count + spare, Search(constant(0), start, constant(1), constant(0)), cast)
    return found._replace(share=found.share / count)


@group("Surface")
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
    chords, along = _Chords.along(track, frame, count, begin), found.along
    earlier, last = found.share - 1 / count, chords.corner(found.share)
    first = mix(chords.corner(earlier), start, earlier < 0.5 / count)
    heading = normalize(last - first)
    met = first + heading * (along * (1 - found.searching))
    # From the share of the chord's length to the share of its angle.
    ahead = along * distance(last, frame.centre)
    behind = (distance(last, first) - along) * distance(first, frame.centre)
    angles = chords.angle(earlier), chords.angle(found.share)
    angle = mix(*angles, ahead / maximum(ahead + behind, 1e-30))

    # The chord says whether there is a hit. The path's own tangent there says better where, above
    # all on a surface that it grazes; but it may miss what is smaller than the chord's sag.
    radius = distance(met, frame.centre)
    nudge = track.impact * frame.unit / maximum(radius, 1e-20) / 16
    nudge = minimum((angles[1] - angles[0]) / 8, nudge)
    before = _point(chords, maximum(angle - nudge, 0), unfolded(0))
    after = _point(chords, minimum(angle + nudge, track.end), unfolded(0))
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
    return Surface(1 - found.searching, point - direction * clearance, direction), angle
