"""The gas as a straight ray meets it: for lighting the scene, and with lensing off."""

from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import cross, dot, length, minimum, mix, normalize, vector
from ...expr.structure import unfolded
from ..spacetime.observer import Shift
from .disk import Matter, haze, sheet, smooth_face
from .gas import Gas, Photon
from .jets import jet_light
from .own import own_gas

HALO_RADIUS = 6.0
# Fitted to the light in rendered pictures.
_ARC_WIDTH = 12.0
_HALO_GAIN = 1.6


class Glance(NamedTuple):
    """In the hole's frame, in M."""

    point: Vector
    towards_viewer: Vector

    @property
    def photon(self) -> Photon:
        return Photon(cross(self.point, self.towards_viewer).z, Shift(constant(1), constant(1)))


@group("Disk Light")
def face_light(gas: Gas, glance: Glance) -> Vector:
    return smooth_face(gas, glance.photon, length(glance.point))


@group("Halo Light")
def halo_light(gas: Gas, glance: Glance) -> Vector:
    """For a ball that stands in for the arcs over and under the shadow, which light the plane."""
    aside = length(cross(normalize(glance.point), glance.towards_viewer))
    radius = mix(gas.inner, minimum(gas.outer, gas.inner + _ARC_WIDTH), aside**2)
    edge_on = 1 - abs(glance.towards_viewer.z)
    return smooth_face(gas, glance.photon, radius) * (_HALO_GAIN * (0.2 + 0.8 * edge_on**2))


def sheet_at(gas: Gas, glance: Glance) -> Matter:
    point, steepness = glance.point, abs(glance.towards_viewer.z)
    return sheet(gas, glance.photon, normalize(point), length(point), steepness, unfolded(0))


def volume_at(gas: Gas, glance: Glance) -> tuple[Vector, Scalar]:
    """Radiance and optical depth, each per M."""
    bearing, radius = normalize(glance.point), length(glance.point)
    light, density = vector(0, 0, 0), constant(0)
    if gas.style.disk == "VOLUME":
        source, density = haze(gas, glance.photon, bearing, radius, unfolded(0))
        light = source * density
    if gas.style.jets:
        closing = dot(bearing, glance.towards_viewer)
        light += jet_light(gas, glance.photon, bearing, radius, closing, constant(0))
    if gas.own:
        source, own = own_gas(gas, glance.photon, bearing, radius, constant(0))
        light, density = light + source * own, density + own
    return light, density
