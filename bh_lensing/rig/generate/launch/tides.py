"""Tidal stretch: each point of a body follows its own geodesic."""

import math

from ....expr import Scalar, Vector
from ....expr.blender import Given, node
from ....expr.functions import clamp, distance, floor, log, maximum, minimum, normalize, vector
from ....optics.geodesics.timelike.shift import BodyMotion
from ....optics.geodesics.timelike.worldline import motion_of
from ....optics.spacetime.orbits import horizon_radius
from ...blender.shapes import POSITION, Geometry, attribute, captured, either, joined, moved
from .flight import BodyFlight
from .pose import BodyPose, storing, with_motion
from .spaces import from_scene, to_scene

_STEPS = 28
_EDGES_ACROSS = 48  # a mesh is divided until so many of its longest edge span it,
_MOST_FACES = 50_000  # or it would have more faces than this
_MOST_LEVELS = 6
_NORMAL = "bh_normal"


def stretched(
    geometry: Geometry, flight: BodyFlight, pose: BodyPose, keeps_vertices: Scalar
) -> Geometry:
    """Each instance goes as one point. `keeps_vertices` is for a mesh that instances on them."""
    parts = node("GeometryNodeSeparateComponents", {0: geometry})
    mesh = either(keeps_vertices, parts.opaque("Mesh"), _divided(parts.opaque("Mesh")))
    fields = _followed(flight, pose)
    points = joined(mesh, parts.opaque("Curve"), parts.opaque("Point Cloud"))
    points, (place, velocity, clock) = captured(points, fields)
    points = with_motion(moved(points, place), BodyMotion(velocity, clock.x))
    others = (parts.opaque(name) for name in ("Grease Pencil", "Volume"))
    return joined(points, _scattered(parts.opaque("Instances"), fields), *others)


def _followed(flight: BodyFlight, pose: BodyPose) -> list[Vector]:
    """A point's place in the object, its velocity and its clock's rate.

    That fraction of its offset from the centre is left to the tides, and the rest stays rigid.
    """
    frame, values = flight.hole.frame, flight.values
    offset = to_scene(POSITION) - pose.place
    at_launch = node("FunctionNodeRotateVector", {0: offset, 1: pose.turned_back}).vector()
    start = values.start + frame.local_direction(at_launch) * (values.stretch / frame.unit)
    outside = maximum(distance(start, (0, 0, 0)), horizon_radius(flight.spin) + 2e-3)
    particle, state = flight.seen(normalize(start) * outside, _STEPS)
    velocity, clock = motion_of(particle, state)
    place = frame.scene_point(state.direction / state.u) + offset * (1 - values.stretch)
    return [from_scene(place), frame.scene_direction(velocity), vector(clock, 0, 0)]


def _scattered(instances: Geometry, fields: list[Vector]) -> Geometry:
    """They are made real, since a ray can read no attribute of an instance."""
    points = node("GeometryNodeInstancesToPoints", {0: instances}).opaque()
    points, values = captured(points, fields)
    index = node("GeometryNodeInputIndex").scalar()
    place, velocity, clock = (
        node("GeometryNodeSampleIndex", {0: points, 1: one, 2: index}, data_type="FLOAT_VECTOR")
        for one in values
    )
    motion = BodyMotion(velocity.vector(), clock.vector().x)
    return realized(with_motion(moved(instances, place.vector()), motion, "INSTANCE"))


def realized(geometry: Geometry) -> Geometry:
    return node("GeometryNodeRealizeInstances", {0: geometry}).opaque()


def _divided(mesh: Geometry) -> Geometry:
    """By its shape at rest, so that motion blur finds the same vertices all through a frame."""
    ends, box = node("GeometryNodeInputMeshEdgeVertices"), node("GeometryNodeBoundBox", {0: mesh})
    edge = distance(ends.vector("Position 1"), ends.vector("Position 2"))
    edges = node("GeometryNodeAttributeStatistic", {0: mesh, "Attribute": edge}, domain="EDGE")
    coarseness = (
        edges.scalar("Max") * _EDGES_ACROSS / distance(box.vector("Min"), box.vector("Max"))
    )
    corners = node("GeometryNodeAttributeDomainSize", {0: mesh}).scalar("Face Corner Count")
    affordable = log(_MOST_FACES * 4 / maximum(corners, 1)) / math.log(4)
    level = clamp(floor(minimum(log(coarseness) / math.log(2) + 1, affordable)), 0, _MOST_LEVELS)

    # Dividing a smooth face flat would make it look flat.
    noted = storing(mesh, _NORMAL, node("GeometryNodeInputNormal").vector(), domain="CORNER")
    is_ngon = node("GeometryNodeInputMeshFaceNeighbors").scalar("Vertex Count") > 4.5
    simple = node("GeometryNodeTriangulate", {0: noted, "Selection": is_ngon}).opaque()
    fine = node("GeometryNodeSubdivideMesh", {0: simple, 1: level}).opaque()
    custom = {0: fine, 1: normalize(attribute(_NORMAL))}
    smooth = node("GeometryNodeSetMeshNormal", custom, mode="TANGENT_SPACE").opaque()
    smooth = node("GeometryNodeRemoveAttribute", {0: smooth, "Name": Given(_NORMAL)}).opaque()
    return either(level > 0, smooth, mesh)
