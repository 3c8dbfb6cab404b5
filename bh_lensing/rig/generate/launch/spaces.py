"""Between the scene's frame and that of the object whose modifier is running."""

from ....expr import Vector
from ....expr.blender import node

_SELF = node("GeometryNodeObjectInfo", {0: node("GeometryNodeSelfObject").opaque()})
_TO_SCENE = _SELF.opaque("Transform")
_FROM_SCENE = node("FunctionNodeInvertMatrix", {0: _TO_SCENE}).opaque()


def to_scene(point: Vector) -> Vector:
    return node("FunctionNodeTransformPoint", {0: point, 1: _TO_SCENE}).vector()


def from_scene(point: Vector) -> Vector:
    return node("FunctionNodeTransformPoint", {0: point, 1: _FROM_SCENE}).vector()
