"""Where a ray meets the disk, for the passes that want one place for its light."""

import math

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import atan2, minimum, mix, vector
from ...expr.ordering import march
from ..geodesics.segment import Geodesic
from ..hole import Frame
from ..media.gas import Gas
from ..spacetime.orbits import CircularOrbits

_CROSSINGS = 3

type _Hit = tuple[Scalar, Vector]


@group("Disk Hit")
def disk_hit(frame: Frame, gas: Gas, seen: Geodesic) -> tuple[Scalar, Vector]:
    """Whether the ray crosses the disk's mid-plane, and where in the scene it first does."""
    if gas.style.disk == "NONE":
        return constant(0), frame.centre
    trajectory, end = seen.trajectory, minimum(seen.stop, seen.trajectory.end)

    def look(_: Scalar, angle: Scalar, so_far: _Hit) -> tuple[Scalar, _Hit]:
        is_met, point = so_far
        place = trajectory.place(minimum(angle, end))
        meets = (
            (angle < end) * (place.radius > gas.inner) * (place.radius < gas.outer) * (1 - is_met)
        )
        point = mix(point, trajectory.direction(angle, place) * place.radius, meets)
        return angle + math.pi, (is_met + meets, point)

    is_met, point = march(
        _CROSSINGS, (trajectory.circle.first_crossing, (constant(0), vector(0, 0, 0))), look
    )
    return is_met, frame.scene_point(point)


@group("First Crossing")
def first_crossing(seen: Geodesic, orbits: CircularOrbits) -> tuple[Vector, Vector]:
    """(r, phi, g) at the first crossing of z = 0, and the travel times from the first two."""
    trajectory, photon, first = seen.trajectory, seen.photon, seen.trajectory.circle.first_crossing
    place = trajectory.place(first)
    direction = trajectory.direction(first, place)
    doppler, clock = orbits.emitted_shift(place.radius, photon.angular_momentum)
    shift = doppler * clock * photon.shift.gravity * photon.shift.motion
    times = [
        trajectory.place(at).travel_time * (at < trajectory.end) for at in (first, first + math.pi)
    ]
    where = vector(place.radius, atan2(direction.y, direction.x), shift) * (first < trajectory.end)
    return where, vector(times[0], times[1], 0)
