"""Finds the first of the scene's surfaces along a bent path, by casting rays along its chords."""

from typing import NamedTuple

from ..expr import Scalar, Vector, constant, group, repeat
from ..expr.functions import (
    clamp,
    distance,
    dot,
    following,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    vector,
)
from ..expr.textures import raycast
from .hole import Frame
from .path import Path, bearing_at, place_at


class Surface(NamedTuple):
    """A straight ray, in the scene's units, that meets a surface where the bent one does."""

    found: Scalar
    start: Vector
    direction: Vector


class _Search(NamedTuple):
    corner: Vector
    found: Scalar
    place: Vector  # of the hit: chords since the camera, and the length of its chord
    point: Vector
    direction: Vector


@group("Objects")
def find_surface(
    frame: Frame, path: Path, start: Vector, active: Scalar, chords: int
) -> tuple[Surface, Scalar]:
    """The surface, and the path's angle there or at its end. No rays are cast unless `active`."""
    step = path.end / chords
    # A chord of any orbit sags by 3/8 step^2 at most. Moving its ends out by the mean centres it.
    lift = step**2 / 4

    def point_at(angle: Scalar, lift: Scalar) -> Vector:
        return frame.scene_point(bearing_at(path, angle) * (place_at(path, angle).radius + lift))

    def cast(index: Scalar, search: _Search) -> _Search:
        angle = following(step * (index + 1), search.place, search.point, search.direction)
        corner = point_at(angle, lift)
        direction, reach = normalize(corner - search.corner), distance(corner, search.corner)
        hit = raycast(search.corner, direction, reach * (active - search.found))
        new = hit.found * (active - search.found)
        along = hit.distance * new
        # From the share of the chord's length to the share of its angle.
        ahead = along * distance(corner, frame.centre)
        share = ahead / maximum(
            ahead + (reach - along) * distance(search.corner, frame.centre), 1e-30
        )
        return _Search(
            corner,
            search.found + new,
            mix(search.place, vector(index + share, reach, 0), new),
            mix(search.point, search.corner + direction * along, new),
            mix(search.direction, direction, new),
        )

    nowhere = vector(0, 0, 0)
    search = repeat(
        chords, _Search(start, constant(0), vector(chords, 0, 0), nowhere, nowhere), cast
    )
    angle = step * search.place.x

    # The chord says whether there is a hit. The path's own tangent there says better where, above
    # all on a surface that it grazes; but it may miss what is smaller than the chord's sag.
    radius = distance(search.point, frame.centre)
    nudge = minimum(step / 8, path.impact * frame.unit / maximum(radius, 1e-20) / 16)
    before = point_at(maximum(angle - nudge, 0), constant(0))
    after = point_at(minimum(angle + nudge, path.end), constant(0))
    tangent = normalize(after - before)
    beside = before + tangent * dot(search.point - before, tangent)
    margin = minimum(
        clamp(distance(beside, search.point) * 40, radius * 1e-3, radius * 0.3),
        distance(search.point, start),
    )
    better = raycast(beside - tangent * margin, tangent, 2 * margin * search.found)
    refined = better.found * search.found
    point = mix(search.point, beside + tangent * (better.distance * refined - margin), refined)
    direction = mix(search.direction, tangent, refined)
    clearance = 1e-4 * radius + 1e-5 * (length(point) + distance(point, start))
    return Surface(search.found, point - direction * clearance, direction), angle
