"""The curve that shows a launched object's path in the viewport."""

import math

from ....expr.blender import node
from ....expr.functions import clamp, length
from ....expr.structure import unfolded
from ....optics.geodesics.timelike.worldline import Watch, follow_body
from ...blender.shapes import IN_VIEWPORT, Geometry, moved, only_if
from .flight import BodyFlight
from .spaces import from_scene

_POINTS, _STEPS = 2000, 32
_MOST_ORBITS = 20  # of a circle at the start's radius


def drawn_path(flight: BodyFlight) -> Geometry:
    """To the scene's last frame, and for at least one turn. It is not redone as time runs."""
    values = flight.values
    turn = math.tau * length(values.start) ** 1.5
    span = clamp(flight.time_on(values.last_frame), turn, _MOST_ORBITS * turn)
    time = node("GeometryNodeInputIndex").scalar() * span / (_POINTS - 1)
    watch = Watch.undelayed(time, unfolded(flight.rides))
    _, state = follow_body(flight.spin, values.start, flight.velocity, watch, unfolded(_STEPS))
    place = flight.hole.frame.scene_point(state.direction / state.u)
    line = node("GeometryNodeMeshLine", {"Count": _POINTS}).opaque()
    return only_if(IN_VIEWPORT * flight.has_hole, moved(line, from_scene(place)))
