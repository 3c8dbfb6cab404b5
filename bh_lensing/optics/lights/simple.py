"""The lamps of 1.0, which need no survey: all of each face, and a ball for the lensed images."""

from ...expr import Vector
from ...expr.functions import cross, length, minimum, mix, normalize
from ..media.disk import smooth_face
from ..media.gas import Gas
from ..media.unbent import Glance

HALO_RADIUS = 6.0
# Fitted to the light in rendered pictures.
_ARC_WIDTH = 12.0
_HALO_GAIN = 1.6


def face_light(gas: Gas, glance: Glance) -> Vector:
    return smooth_face(gas, glance.photon, length(glance.point))


def halo_light(gas: Gas, glance: Glance) -> Vector:
    """For a ball that stands in for the arcs over and under the shadow, which light the plane."""
    aside = length(cross(normalize(glance.point), glance.towards_viewer))
    radius = mix(gas.inner, minimum(gas.outer, gas.inner + _ARC_WIDTH), aside**2)
    edge_on = 1 - abs(glance.towards_viewer.z)
    return smooth_face(gas, glance.photon, radius) * (_HALO_GAIN * (0.2 + 0.8 * edge_on**2))
