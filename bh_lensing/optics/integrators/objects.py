"""Finds the first of the scene's surfaces along a bent ray, by casting rays along its chords.

All is in the scene's frame and units.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.blender import choose_per_frame
from ...expr.functions import clamp, distance, dot, length, minimum, mix, normalize
from ...expr.structure import unfolded
from ...expr.textures import raycast

_WIDEST_HAIR = 0.03  # over the way that a ray has come
_ALWAYS = constant(1)


class FarClip(NamedTuple):
    eye: Vector
    axis: Vector  # along which depth is measured, or 0 for a panorama, which measures distance
    depth: Scalar

    def keeps(self, point: Vector) -> Scalar:
        offset = point - self.eye
        return (
            mix(length(offset), abs(dot(offset, self.axis)), length(self.axis) > 0.5) < self.depth
        )


class Probe(NamedTuple):
    """Asks for the scene's objects to be looked for."""

    start: Vector  # a point on the ray, just outside the lens's shell
    active: Scalar
    is_late: Scalar = constant(0)  # for a whole frame: the start may be well along the path
    spare: Scalar = constant(0)  # for a whole frame: how many surfaces of our own it may pass
    is_central: Scalar = constant(0)  # for a whole frame: the ray is from the camera's very centre
    far_clip: FarClip | None = None
    has_launched: Scalar = constant(0)  # for a whole frame: some objects carry their motion

    @property
    def passes_shells(self) -> Scalar:
        return self.spare > 0

    def keeps(self, found: Scalar, met: Vector) -> Scalar:
        return found * self.far_clip.keeps(met) if self.far_clip else found


class Surface(NamedTuple):
    """A straight ray that meets a surface where the bent one does."""

    found: Scalar
    start: Vector
    direction: Vector

    @staticmethod
    def missed() -> "Surface":
        return Surface(constant(0), constant((0, 0, 0)), constant((0, 0, 0)))


class Search(NamedTuple):
    chords: Scalar  # that it has searched, the one that hit included
    corner: Vector  # where the next cast starts
    searching: Scalar  # 0 once a chord has hit
    met: Vector
    passed: Scalar  # surfaces of our own

    @staticmethod
    def begun(start: Vector) -> "Search":
        return Search(unfolded(0), start, unfolded(1), start, unfolded(0))

    @group("Chord")
    def cast(self, corner: Vector, spare: Scalar, is_wanted: Scalar = _ALWAYS) -> "Search":
        """A surface of our own stops a cast, and then the rest of the chord is still to search.

        With none to `spare`, it is met like any other. A portal hull then lenses the ray again.
        """
        chord, is_going = corner - self.corner, self.searching * is_wanted
        hit = raycast(self.corner, chord, is_going)
        chords, reached = self.chords + is_going, mix(self.corner, corner, is_wanted)

        def after(is_met: Scalar) -> Search:
            met = mix(self.met, hit.position, is_met)
            return Search(chords, reached, self.searching - is_met, met, self.passed)

        is_passed = hit.own * (self.passed < spare - 0.5)
        clearance = 2e-5 * (
            length(chord) * hit.distance + length(self.corner) + length(hit.position)
        )
        crowded = after(hit.found + hit.own - is_passed)._replace(
            chords=chords - is_passed,
            corner=mix(reached, hit.position + normalize(chord) * clearance, is_passed),
            passed=self.passed + is_passed,
        )
        return choose_per_frame(spare > 0, crowded, after(hit.found))


def searched(
    first: Search,
    corner_at: Callable[[Scalar, Search], Vector],
    count: Scalar,
    spare: Scalar,
    until: Callable[[Search], Scalar] | None = None,
) -> Search:
    """Along `count` chords. `corner_at` is given a fraction of them, and the search so far."""

    def cast(index: Scalar, last: Search) -> Search:
        crowded = minimum(last.chords + 1, count), last.chords < count - 0.5
        ending, is_wanted = choose_per_frame(spare > 0, crowded, (index + 1, _ALWAYS))
        return last.cast(corner_at(ending / count, last), spare, is_wanted)

    return repeat(count + spare, first, cast, until)


class Landing(NamedTuple):
    """Where a search has hit."""

    met: Vector
    chord: Vector  # its direction
    near: tuple[Vector, Vector]  # two points of the path itself, on either side
    scale: Scalar  # the size of the path's bend there: the distance from the hole


def surface_at(probe: Probe, found: Scalar, landing: Landing) -> Surface:
    """The chord says whether there is a hit. The path's own tangent says better where, above all on
    a surface that it grazes; but it may miss what is smaller than the chord's sag.
    """
    met, heading, (before, after), scale = landing
    tangent = normalize(after - before)
    beside = before + tangent * dot(met - before, tangent)
    margin = clamp(distance(beside, met) * 40, scale * 1e-3, scale * 0.3)
    margin = minimum(margin, distance(met, probe.start))
    better = raycast(beside - tangent * margin, tangent, 2 * margin)
    # Past a surface of our own, it is left to Cycles to follow the tangent.
    is_left = better.own * probe.passes_shells
    point = beside + tangent * (better.distance * better.found - margin)
    point, direction = (
        mix(*pair, better.found + is_left) for pair in ((met, point), (heading, tangent))
    )

    # It starts further back for a ribbon of hair, which Cycles ignores within its width.
    way = distance(point, probe.start)
    clearance = 1e-4 * scale + 1e-5 * (length(point) + way)
    is_seen = raycast(point - direction * clearance, direction, 2 * clearance * found).found
    back = mix(minimum(way, 3 * scale) * _WIDEST_HAIR, clearance, is_seen + is_left)
    return Surface(probe.keeps(found, met), point - direction * back, direction)
