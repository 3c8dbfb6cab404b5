"""The gas as a straight ray meets it: for lighting the scene, and with lensing off."""

from collections.abc import Sequence
from typing import NamedTuple

from ...expr import Scalar, Vector, constant
from ...expr.functions import cross, dot, length, normalize, vector
from ...expr.structure import unfolded
from ..geodesics.observer import Shift
from ..geodesics.segment import PathPoint, Photon
from .disk.matter import Matter
from .disk.sheet import sheet
from .gas import Gas
from .march import Sample
from .medium import Medium


class Glance(NamedTuple):
    """In the hole's frame, in M."""

    point: Vector
    towards_viewer: Vector

    @property
    def photon(self) -> Photon:
        return Photon(cross(self.point, self.towards_viewer).z, Shift(unfolded(1), unfolded(1)))

    @property
    def sample(self) -> Sample:
        point = PathPoint(normalize(self.point), constant(0), length(self.point), unfolded(0))
        return Sample(point, dot(point.direction, self.towards_viewer))


def sheet_at(gas: Gas, glance: Glance) -> Matter:
    return sheet(gas, glance.photon, glance.sample.point, abs(glance.towards_viewer.z), unfolded(0))


def volume_at(gas: Gas, media: Sequence[Medium], glance: Glance) -> tuple[Vector, Scalar]:
    """Radiance and optical depth, each per M."""
    light, density = vector(0, 0, 0), constant(0)
    for medium in media:
        source, extinction, emission = medium.coefficients(gas, glance.photon, glance.sample)
        light, density = light + source * extinction + emission, density + extinction
    return light, density
