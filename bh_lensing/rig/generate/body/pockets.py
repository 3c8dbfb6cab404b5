"""Room round what is clear, in which Cycles follows rays straight. Where they leave, they are bent.

What is near the camera rides with it, as a cockpit does, and the lens grows to take it in. Each
other family of objects gets a hull of its own.
"""

from typing import NamedTuple

from bpy.types import Object

from ....expr import Scalar, Vector, constant
from ....expr.blender import Given, node
from ....expr.functions import distance, length, maximum, minimum
from ....optics.hole import Frame
from ...analysis.scene_features import Scenery
from ...analysis.transmissive import Clear
from ...blender.shapes import POSITION, Geometry, joined, moved, only_if

_RIDES_WITHIN = 0.1  # of the distance to the hole
_FOG_ENDS = 8.0  # M short of the hole
_PADDING = 2e-3  # of the distance to the hole


class Room(NamedTuple):
    radius: Scalar  # of the lens, or 0 if it has nothing to take in
    pockets: Geometry | None  # in the scene's frame


def room_for(scenery: Scenery, frame: Frame, eye: Vector, clip_end: Scalar) -> Room:
    to_hole = distance(eye, frame.centre)
    padding = to_hole * _PADDING
    largest = minimum(maximum(to_hole - _FOG_ENDS * frame.unit, to_hole / 2), 0.95 * clip_end)
    radius, hulls = largest * scenery.has_fog, []
    for family in scenery.clear:
        hull = _hull(family, padding + family.margin)
        furthest = _greatest(hull, distance(POSITION, eye))
        rides = furthest < _RIDES_WITHIN * to_hole
        if family.is_fog:  # a portal would skip the fog that the camera is in
            rides = maximum(rides, _bounds_hold(hull, eye))
        radius = maximum(radius, rides * minimum(furthest * 1.05, largest))
        hulls.append((hull, furthest))
    pockets = [only_if(furthest > radius, hull) for hull, furthest in hulls]
    return Room(radius, joined(*pockets) if scenery.has_pockets else None)


def _hull(family: Clear, padding: Scalar) -> Geometry:
    corners = _convex(joined(*map(_box_of, family.objects)))
    cube = node("GeometryNodeMeshCube", {0: padding * constant((2, 2, 2))}).opaque()
    cubes = node("GeometryNodeInstanceOnPoints", {"Points": corners, "Instance": cube}).opaque()
    return _convex(_realized(cubes))


def _box_of(thing: Object) -> Geometry:
    info = node("GeometryNodeObjectInfo", {0: Given(thing)})
    box = _realized(node("GeometryNodeBoundBox", {0: info.opaque("Geometry")}).opaque())
    placing = {0: POSITION, 1: info.opaque("Transform")}
    return moved(box, node("FunctionNodeTransformPoint", placing).vector())


def _bounds_hold(geometry: Geometry, point: Vector) -> Scalar:
    bounds = node("GeometryNodeBoundBox", {0: geometry})
    outside = maximum(maximum(bounds.vector("Min") - point, point - bounds.vector("Max")), 0)
    return length(outside) < 1e-30


def _greatest(geometry: Geometry, field: Scalar) -> Scalar:
    return node("GeometryNodeAttributeStatistic", {0: geometry, "Attribute": field}).scalar("Max")


def _convex(geometry: Geometry) -> Geometry:
    return node("GeometryNodeConvexHull", {0: geometry}).opaque()


def _realized(geometry: Geometry) -> Geometry:
    return node("GeometryNodeRealizeInstances", {0: geometry}).opaque()
