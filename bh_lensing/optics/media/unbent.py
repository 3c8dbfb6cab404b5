"""The gas as a straight ray meets it: for lighting the scene, and with lensing off."""

from typing import NamedTuple

from ...expr import Scalar, Vector, constant
from ...expr.functions import cross, dot, length, normalize, vector
from ...expr.structure import unfolded
from ..geodesics.observer import Shift
from .disk import Matter, haze, sheet
from .gas import Gas, Photon
from .jets import jet_light
from .own import own_gas


class Glance(NamedTuple):
    """In the hole's frame, in M."""

    point: Vector
    towards_viewer: Vector

    @property
    def photon(self) -> Photon:
        return Photon(cross(self.point, self.towards_viewer).z, Shift(unfolded(1), unfolded(1)))


def sheet_at(gas: Gas, glance: Glance) -> Matter:
    point, steepness = glance.point, abs(glance.towards_viewer.z)
    return sheet(gas, glance.photon, normalize(point), length(point), steepness, unfolded(0))


def volume_at(gas: Gas, glance: Glance) -> tuple[Vector, Scalar]:
    """Radiance and optical depth, each per M."""
    bearing, radius = normalize(glance.point), length(glance.point)
    light, density = vector(0, 0, 0), constant(0)
    if gas.style.disk == "VOLUME":
        source, density = haze(gas, glance.photon, bearing, radius, unfolded(0))
        density /= radius
        light = source * density
    if gas.style.jets:
        closing = dot(bearing, glance.towards_viewer)
        light += jet_light(gas, glance.photon, bearing, radius, closing, constant(0))
    if gas.own:
        source, own = own_gas(gas, glance.photon, bearing, radius, constant(0))
        light, density = light + source * own, density + own
    return light, density
