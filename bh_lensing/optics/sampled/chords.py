"""Finds the first of the scene's surfaces along a bent path, by casting rays along its chords."""

from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import clamp, distance, dot, length, maximum, minimum, mix, normalize
from ...expr.graph import is_constant
from ...expr.textures import raycast
from ..hole import Frame
from ..spacetime.path import GreatCircle, Path, bearing_at, place_at


class Surface(NamedTuple):
    """A straight ray, in the scene's units, that meets a surface where the bent one does."""

    found: Scalar
    start: Vector
    direction: Vector


class _Search(NamedTuple):
    """It stands still once a chord has hit."""

    angle: Scalar  # at the end of the last chord
    corner: Vector
    searching: Scalar
    along: Scalar  # from the start of the chord that hit


@group("Objects")
def find_surface(
    frame: Frame, path: Path, start: Vector, active: Scalar, chords: int
) -> tuple[Surface, Scalar]:
    """The surface, and the path's angle there or at its end. No rays are cast unless `active`."""
    step = path.end / chords
    # A chord of any orbit sags by 3/8 step^2 at most. Moving its ends out by the mean centres it.
    lift = step**2 / 4

    in_scene = GreatCircle(
        *(frame.scene_direction(axis) for axis in (path.circle.start, path.circle.across))
    )

    def point_at(angle: Scalar, lift: Scalar) -> Vector:
        place = place_at(path, angle)
        if is_constant(place.twist, 0):  # which spares each chord a change of frame
            return frame.centre + in_scene.at(angle) * (
                place.radius * frame.unit + lift * frame.unit
            )
        return frame.scene_point(bearing_at(path, angle) * (place.radius + lift))

    def cast(_: Scalar, search: _Search) -> _Search:
        # As in `computed_after`, the last term has Cycles finish each chord before the next.
        angle = search.angle + step * search.searching + search.along * 1e-30
        corner = point_at(angle, lift)
        chord = corner - search.corner
        hit = raycast(search.corner, normalize(chord), length(chord) * search.searching)
        along = search.along + hit.distance * hit.found
        return _Search(angle, corner, search.searching - hit.found, along)

    search = repeat(chords, _Search(constant(0), start, active, constant(0)), cast)
    found, along = active - search.searching, search.along
    first = mix(point_at(search.angle - step, lift), start, search.angle < 1.5 * step)
    heading = normalize(search.corner - first)
    met = (first + heading * along) * found
    # From the share of the chord's length to the share of its angle.
    ahead = along * distance(search.corner, frame.centre)
    behind = (distance(search.corner, first) - along) * distance(first, frame.centre)
    angle = mix(path.end, search.angle - step * (behind / maximum(ahead + behind, 1e-30)), found)

    # The chord says whether there is a hit. The path's own tangent there says better where, above
    # all on a surface that it grazes; but it may miss what is smaller than the chord's sag.
    radius = distance(met, frame.centre)
    nudge = minimum(step / 8, path.impact * frame.unit / maximum(radius, 1e-20) / 16)
    before = point_at(maximum(angle - nudge, 0), constant(0))
    after = point_at(minimum(angle + nudge, path.end), constant(0))
    tangent = normalize(after - before)
    beside = before + tangent * dot(met - before, tangent)
    margin = minimum(
        clamp(distance(beside, met) * 40, radius * 1e-3, radius * 0.3),
        distance(met, start),
    )
    better = raycast(beside - tangent * margin, tangent, 2 * margin * found)
    refined = better.found * found
    point = mix(met, beside + tangent * (better.distance * refined - margin), refined)
    direction = mix(heading, tangent, refined)
    clearance = 1e-4 * radius + 1e-5 * (length(point) + distance(point, start))
    return Surface(found, point - direction * clearance, direction), angle
