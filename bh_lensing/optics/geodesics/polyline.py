"""The chords of a stepped path, kept so that they can be read again at any place."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import clamp, mix
from ...expr.structure import pairwise


class Vertex(NamedTuple):
    """In homogeneous coordinates, so that a blend of two sweeps an even angle about the hole."""

    weighted: Vector
    weight: Scalar

    @staticmethod
    def at(point: Vector, radius: Scalar) -> "Vertex":
        return Vertex(point * (1 / radius), 1 / radius)


@dataclass(frozen=True)
class Polyline:
    """Nodes have no arrays, so the vertices are a shift register. The spare ones are the first."""

    vertices: tuple[Vertex, ...]
    chords: Scalar

    @staticmethod
    def begun(first: Vertex, most_chords: int) -> "Polyline":
        return Polyline((first,) * (most_chords + 1), constant(0))

    def extended(self, vertex: Vertex, is_wanted: Scalar) -> "Polyline":
        longer = Polyline((*self.vertices[1:], vertex), self.chords + 1)
        return pairwise(partial(mix, fraction=is_wanted), self, longer)

    @group("Along Chords")
    def point_at(self, fraction: Scalar) -> Vector:
        """Each chord has an equal share of the fraction."""
        *earlier, found = self.vertices
        back = (1 - fraction) * self.chords
        for vertex in reversed(earlier):
            found, back = pairwise(partial(mix, fraction=clamp(back)), found, vertex), back - 1
        return found.weighted * (1 / found.weight)
