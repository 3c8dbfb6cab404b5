"""The modifier on all the geometry that a launch carries. Constraints have moved it already."""

from typing import NamedTuple

from bpy.types import Object

from ....expr import constant
from ...blender.shapes import Geometry, either
from .flight import BodyFlight
from .materials import Copies, is_bare, swapped
from .pose import BodyPose, with_motion
from .tides import realized, stretched

_MODIFIABLE = ("MESH", "CURVE", "FONT", "SURFACE", "CURVES", "POINTCLOUD")


class BodyKind(NamedTuple):
    """What the modifier depends on."""

    is_collection: bool  # whose members are parts of one body, where other instances are a swarm
    is_emitter: bool  # of particles, hair or instances, which count on its vertices
    is_emitted: bool  # on those of its parent, which the tides move for it
    is_bare: bool  # of any material


def kind_of(thing: Object) -> BodyKind | None:
    """None if it can have no such modifier."""
    is_collection = thing.type == "EMPTY" and thing.instance_type == "COLLECTION"
    if not is_collection and thing.type not in _MODIFIABLE:
        return None
    is_emitter = _instances(thing) or bool(thing.particle_systems)
    return BodyKind(is_collection, is_emitter, _instances(thing.parent), is_bare(thing))


def carried(
    geometry: Geometry, flight: BodyFlight, pose: BodyPose, kind: BodyKind, copies: Copies
) -> Geometry:
    moving = with_motion(geometry, pose.motion)
    if not kind.is_emitted:
        body = realized(geometry) if kind.is_collection else geometry
        dust = stretched(body, flight, pose, constant(kind.is_emitter))
        moving = either(flight.values.stretch > 0, dust, moving)
    return either(
        pose.exists, swapped(moving, copies, kind.is_bare) if copies else moving, geometry
    )


def _instances(thing: Object | None) -> bool:
    return thing is not None and thing.instance_type in ("VERTS", "FACES")
