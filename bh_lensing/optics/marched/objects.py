"""Finds the first of the scene's surfaces along one arc, by casting rays along its chords."""

from typing import NamedTuple

from ...expr import Scalar, Vector, choose_in_script, constant, repeat
from ...expr.functions import distance, dot, length, minimum, mix, normalize, vector
from ...expr.textures import raycast
from ..geodesics.arc import Arc
from ..integrators.ray import Probe
from ..sampled.chords import Surface


class Search(NamedTuple):
    corner: Vector  # where the next chord starts
    surface: Surface

    @staticmethod
    def begun(probe: Probe) -> "Search":
        return Search(probe.start, Surface(constant(0), vector(0, 0, 0), vector(0, 0, 0)))


class _Along(NamedTuple):
    search: Search
    weight: Scalar  # the corner's
    stop: Scalar


def search_along(
    arc: Arc, search: Search, camera: Vector, probe: Probe, chords: int
) -> tuple[Search, Scalar]:
    """The search at the arc's end, and the share of the arc that lies in front of any surface."""
    step = arc.end / chords

    def cast(index: Scalar, along: _Along) -> _Along:
        start = along.search.corner
        corner, weight = arc.point(step * (index + 1))
        direction, reach = normalize(corner - start), distance(corner, start)
        hit = raycast(start, direction, reach)

        ahead = hit.distance * along.weight
        share = step * (index + ahead / (ahead + (reach - hit.distance) * weight))
        point = start + direction * hit.distance
        # Reflections would show the chords as facets. The tangent may meet a rim from behind.
        before, after = (arc.point(minimum(share + step * side, arc.end))[0] for side in (0, 0.1))
        tangent = normalize(after - before)
        agrees = dot(tangent, hit.normal) * dot(direction, hit.normal) > 0
        arrival = mix(direction, tangent, agrees)
        clearance = minimum(3e-5 * (length(point) + distance(point, camera)), hit.distance)
        surface = Surface.at(constant(1), point, arrival, clearance, distance(point, probe.start))

        missed = _Along(Search(corner, along.search.surface), weight, along.stop)
        cast = choose_in_script(hit.found, _Along(Search(corner, surface), weight, share), missed)
        # Chords that end inside the lens's shell would find the shell.
        return choose_in_script(
            distance(corner, camera) > distance(probe.start, camera), cast, along
        )

    first = _Along(search, arc.point(constant(0))[1], arc.end)
    last = repeat(chords, first, cast, lambda along: along.search.surface.found)
    return choose_in_script(probe.active, (last.search, last.stop), (search, arc.end))
