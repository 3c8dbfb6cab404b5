"""The modifier on all the geometry that a launch carries. Constraints have moved it already."""

from bpy.types import Object

from ....expr import constant
from ...blender.shapes import Geometry, either
from .flight import Flight
from .pose import BodyPose, with_motion
from .tides import realized, stretched

KINDS = ("solid", "collection", "instancer")


def kind_of(thing: Object) -> str | None:
    """None if it can have no such modifier."""
    if thing.type == "EMPTY":
        return "collection" if thing.instance_type == "COLLECTION" else None
    if thing.type not in ("MESH", "CURVE", "FONT", "SURFACE", "CURVES", "POINTCLOUD"):
        return None
    return "solid" if thing.instance_type == "NONE" else "instancer"


def carried(geometry: Geometry, flight: Flight, pose: BodyPose, kind: str) -> Geometry:
    """A collection's members are parts of one body, where other instances are a swarm."""
    body = realized(geometry) if kind == "collection" else geometry
    dust = stretched(body, flight, pose, constant(kind == "instancer"))
    moving = either(flight.values.stretch > 0, dust, with_motion(geometry, pose.motion))
    return either(pose.exists, moving, geometry)
