"""Where a ray meets the disk, for the passes that want one place for its light."""

import math

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import computed_after, minimum, mix, vector
from ..hole import Frame, Hole
from ..matter.gas import disk_radii
from .sightline import Sightline
from .track import Track

_CROSSINGS = 3


def gas_met(hole: Hole, seen: Sightline) -> tuple[Scalar, Vector]:
    """Whether the ray crosses the disk's mid-plane, and where in the scene it first does."""
    if hole.style.disk == "NONE":
        return constant(0), hole.frame.centre
    end = minimum(seen.stop, seen.track.end)
    return _first_met(hole.frame, seen.track, *disk_radii(hole.settings, hole.orbits), end)


@group("Gas Met")
def _first_met(
    frame: Frame, track: Track, inner: Scalar, outer: Scalar, end: Scalar
) -> tuple[Scalar, Vector]:
    def look(index: Scalar, so_far: tuple[Scalar, Vector]) -> tuple[Scalar, Vector]:
        is_met, point = so_far
        angle = computed_after(track.circle.first_crossing + index * math.pi, point)
        place = track.place(minimum(angle, end))
        meets = (angle < end) * (place.radius > inner) * (place.radius < outer) * (1 - is_met)
        return is_met + meets, mix(point, track.bearing(angle, place) * place.radius, meets)

    is_met, point = repeat(_CROSSINGS, (constant(0), vector(0, 0, 0)), look)
    return is_met, frame.scene_point(point)
