"""The lamps that lie on the disk's two faces, and light what is close above the gas."""

import math

from ...expr import Scalar, Vector, group
from ...expr.functions import dot, length, normalize, smoothstep
from ..media.disk.sheet import smooth_face
from ..media.gas import Gas
from ..media.unbent import Glance

_CONE = math.cos(math.radians(70)), math.cos(math.radians(38))  # cosines, from the hole


@group("Face Light")
def face_light(gas: Gas, glance: Glance, reach: Scalar) -> Vector:
    """For whatever is `reach` away. The gas that it sees near the hole is left to the ball."""
    lit = glance.point + glance.towards_viewer * reach
    central = smoothstep(*_CONE, dot(normalize(lit), glance.towards_viewer))
    return smooth_face(gas, glance.photon, length(glance.point)) * (1 - central)
