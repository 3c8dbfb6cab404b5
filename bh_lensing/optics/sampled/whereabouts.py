"""Where a ray meets the disk, for the passes that want one place for its light."""

import math

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import atan2, computed_after, minimum, mix, vector
from ..hole import Frame
from ..media.gas import Gas
from ..spacetime.orbits import CircularOrbits
from .sightline import Sightline

_CROSSINGS = 3


@group("Gas Met")
def gas_met(frame: Frame, gas: Gas, seen: Sightline) -> tuple[Scalar, Vector]:
    """Whether the ray crosses the disk's mid-plane, and where in the scene it first does."""
    if gas.style.disk == "NONE":
        return constant(0), frame.centre
    track, end = seen.track, minimum(seen.stop, seen.track.end)

    def look(index: Scalar, so_far: tuple[Scalar, Vector]) -> tuple[Scalar, Vector]:
        is_met, point = so_far
        angle = computed_after(track.circle.first_crossing + index * math.pi, point)
        place = track.place(minimum(angle, end))
        meets = (
            (angle < end) * (place.radius > gas.inner) * (place.radius < gas.outer) * (1 - is_met)
        )
        return is_met + meets, mix(point, track.bearing(angle, place) * place.radius, meets)

    is_met, point = repeat(_CROSSINGS, (constant(0), vector(0, 0, 0)), look)
    return is_met, frame.scene_point(point)


@group("First Crossing")
def first_crossing(seen: Sightline, orbits: CircularOrbits) -> tuple[Vector, Vector]:
    """(r, phi, g) at the first crossing of z = 0, and the travel times from the first two."""
    track, photon, first = seen.track, seen.photon, seen.track.circle.first_crossing
    place = track.place(first)
    bearing = track.bearing(first, place)
    doppler, clock = orbits.emitted_shift(place.radius, photon.angular_momentum)
    shift = doppler * clock * photon.shift.gravity * photon.shift.motion
    times = [track.place(at).travel_time * (at < track.end) for at in (first, first + math.pi)]
    where = vector(place.radius, atan2(bearing.y, bearing.x), shift) * (first < track.end)
    return where, vector(times[0], times[1], 0)
