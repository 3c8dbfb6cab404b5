"""The artist's own gas, as a hole carries it. `media.own` says what it does to light."""

from dataclasses import dataclass

from ..expr import Scalar, Vector, constant
from ..expr.functions import cross, dot, length, maximum, vector


@dataclass(frozen=True)
class Box:
    """A parallelepiped, in the hole's frame and in M."""

    centre: Vector
    rows: tuple[Vector, ...]  # of the matrix that takes it to a cube with sides of 1
    reach: Scalar  # from the hole to its furthest corner

    @staticmethod
    def of(centre: Vector, x: Vector, y: Vector, z: Vector) -> "Box":
        """From its three edges."""
        per_volume = 1 / dot(cross(x, y), z)
        rows = tuple(cross(a, b) * per_volume for a, b in ((y, z), (z, x), (x, y)))
        reach = constant(0)
        for corner in range(8):
            signs = [(corner >> axis & 1) - 0.5 for axis in range(3)]
            reach = maximum(reach, length(centre + x * signs[0] + y * signs[1] + z * signs[2]))
        return Box(centre, rows, reach)

    def place_of(self, point: Vector) -> Vector:
        """From -1/2 to 1/2 inside it."""
        return vector(*(dot(point - self.centre, row) for row in self.rows))

    @property
    def per_length(self) -> Vector:
        """The most by which a step of 1 M changes `place_of`."""
        return vector(*map(length, self.rows))


@dataclass(frozen=True)
class NodeGas:
    """A shader group from Position and Time to Density and Color."""

    group: str
    shown: Scalar  # 0 or 1


@dataclass(frozen=True)
class VolumeGas:
    """A group from a Position in the box to Density and Heat."""

    group: str
    shown: Scalar
    box: Box
    per_density: Scalar  # optical depth per M, where the group gives 1
    hottest: float | None  # Heat at `gas_temperature`. None for kelvin, and 0 if it has no heat


type Source = NodeGas | VolumeGas
