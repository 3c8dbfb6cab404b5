"""One point that holds a launched body's place, turn and motion on this frame, in the scene.

Before the launch there is no point.
"""

from typing import NamedTuple

from bpy.types import Object

from ....expr import Expr, Scalar, Vector
from ....expr.blender import Given, Node, node
from ....expr.functions import cross, dot, length, mix, normalize, rotate_z, sign, vector
from ....optics.geodesics.timelike.particle import velocity_past_faller
from ....optics.geodesics.timelike.shift import MOTION_ATTRIBUTES, BodyMotion
from ....optics.geodesics.timelike.worldline import motion_of
from ...blender.holders import geometry_of
from ...blender.shapes import Geometry, attribute, only_if
from ...model.launches import FACINGS
from .flight import BodyFlight

TURN = "bh_turn"  # from the object's own rotation
PAST_FALLER = "bh_past_faller"  # its velocity, for a camera
_TURNED_BACK = "bh_turned_back"  # to how it faced as it left
_STEPS = 48


class BodyPose(NamedTuple):
    """As another object's nodes read it."""

    exists: Scalar
    place: Vector
    turned_back: Expr
    motion: BodyMotion

    @staticmethod
    def of(pose: Object) -> "BodyPose":
        point = geometry_of(pose)

        def read(value: Expr, data_type: str = "FLOAT_VECTOR") -> Node:
            return node("GeometryNodeSampleIndex", {0: point, 1: value}, data_type=data_type)

        turn = node(
            "GeometryNodeInputNamedAttribute", {0: Given(_TURNED_BACK)}, data_type="QUATERNION"
        )
        place, velocity, clock = (
            read(attribute(name)).vector() for name in ("position", *MOTION_ATTRIBUTES)
        )
        return BodyPose(
            node("GeometryNodeAttributeDomainSize", {0: point}).scalar("Point Count") > 0,
            place,
            read(turn.opaque(), "QUATERNION").opaque(),
            BodyMotion(velocity, clock.x),
        )


def posed_point(flight: BodyFlight) -> Geometry:
    frame, values = flight.hole.frame, flight.values
    particle, state = flight.seen(values.start, _STEPS)
    velocity, clock = motion_of(particle, state)

    # Up is the orbit's axis, on the side of +Z. A drop has none, and keeps that of its tilt.
    outward = normalize(values.start)
    axis = cross(outward, values.throw.sideways(values.start))
    sense = sign(axis.z + 1e-6)
    spun = dot(cross(outward, flight.velocity), axis)
    is_orbit = particle.total > 1
    own_axis = normalize(cross(state.direction, state.velocity)) * sign(spun)
    up = mix(rotate_z(axis, state.drag), own_axis, is_orbit) * sense
    now = _facing(flight, state.direction, velocity, up)
    first = _facing(flight, outward, flight.velocity, axis * sense)
    own = _rotation(values.forward, values.up)

    place = frame.scene_point(state.direction / state.u)
    point = node("GeometryNodeMeshLine", {"Count": 1, "Start Location": place}).opaque()
    point = with_motion(point, BodyMotion(frame.scene_direction(velocity), clock))
    past_faller = frame.scene_direction(velocity_past_faller(particle, state))
    point = storing(point, PAST_FALLER, past_faller)
    point = storing(point, TURN, _between(own, now), "QUATERNION")
    point = storing(point, _TURNED_BACK, _between(now, first), "QUATERNION")
    return only_if(flight.is_under_way, point)


def with_motion(geometry: Geometry, motion: BodyMotion, domain: str = "POINT") -> Geometry:
    values = motion.velocity, vector(motion.clock, 0, 0)
    for name, value in zip(MOTION_ATTRIBUTES, values, strict=True):
        geometry = storing(geometry, name, value, domain=domain)
    return geometry


def storing(
    geometry: Geometry, name: str, value: Expr, kind: str = "FLOAT_VECTOR", domain: str = "POINT"
) -> Geometry:
    inputs: dict[int | str, Expr | Given] = {0: geometry, "Name": Given(name), "Value": value}
    return node("GeometryNodeStoreNamedAttribute", inputs, data_type=kind, domain=domain).opaque()


def _facing(flight: BodyFlight, outward: Vector, velocity: Vector, up: Vector) -> Expr:
    values, frame = flight.values, flight.hole.frame
    keeps, along = (abs(values.facing - list(FACINGS).index(one)) < 0.5 for one in ("KEEP", "PATH"))
    forward = mix(-outward, velocity, along * (length(velocity) > 1e-5))
    return _rotation(
        mix(frame.scene_direction(forward), values.forward, keeps),
        mix(frame.scene_direction(up), values.up, keeps),
    )


def _rotation(forward: Vector, up: Vector) -> Expr:
    return node("FunctionNodeAxesToRotation", {0: forward, 1: up}).opaque()


def _between(before: Expr, after: Expr) -> Expr:
    undone = node("FunctionNodeInvertRotation", {0: before}).opaque()
    return node("FunctionNodeRotateRotation", {0: undone, 1: after}).opaque()
