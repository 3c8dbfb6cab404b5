"""Hides the shells from the tools that read geometry and ignore shaders, such as Freestyle.

The mesh is folded up to faces of no area, and its materials' displacement, which only Cycles
applies, unfolds it. Each vertex waits at its anchor, by default the object's origin.
"""

from ....expr import Scalar, Vector
from ....expr.blender import node
from ....expr.functions import mix, vector
from ...blender.drivers import Source
from ...blender.live import formula, live_group
from ...blender.shapes import POSITION, Geometry, attribute, either, moved, with_attribute

_ANCHOR, _UNFOLDING = "bh_anchor", "bh_unfolding"
_LARGEST, _COMFORTABLE = 1e9, 1e8


def anchored(geometry: Geometry, anchor: Vector) -> Geometry:
    """Under motion blur, a folded vertex moves as its anchor does."""
    return with_attribute(geometry, _ANCHOR, anchor)


def in_object(geometry: Geometry) -> Geometry:
    """From the scene's frame, with its anchors."""
    own = node("GeometryNodeObjectInfo", {0: node("GeometryNodeSelfObject").opaque()})
    inverse = node("FunctionNodeInvertMatrix", {0: own.opaque("Transform")}).opaque()
    anchor, place = (
        node("FunctionNodeTransformPoint", {0: point, 1: inverse}).vector()
        for point in (attribute(_ANCHOR), POSITION)
    )
    return moved(anchored(geometry, anchor), place)


def _folded(geometry: Geometry) -> Geometry:
    """What is folded cannot turn while the shutter is open, so there it is only for Freestyle."""
    is_wanted = formula(
        "freestyle != 0 or blur == 0",
        freestyle=Source(None, "render.use_freestyle"),
        blur=Source(None, "render.use_motion_blur"),
    )
    place = mix(POSITION, attribute(_ANCHOR), live_group("Folding", is_wanted, "GeometryNodeTree"))
    return moved(with_attribute(geometry, _UNFOLDING, POSITION - place), place)


def drawable(geometry: Geometry, scale: Scalar) -> Geometry:
    """Folded, and where `scale` is above 1, as an instance of a mesh that is so much smaller."""
    small = anchored(moved(geometry, POSITION / scale), attribute(_ANCHOR) / scale)
    mesh = _folded(small)
    instance = node("GeometryNodeGeometryToInstance", {0: mesh}).opaque()
    grown = node("GeometryNodeTransform", {0: instance, "Scale": vector(1, 1, 1) * scale}).opaque()
    return either(scale > 1, grown, mesh)


def scale_for(size: Scalar) -> Scalar:
    """Cycles squares a triangle's area in float32, so it draws none that is 4e9 units long."""
    return mix(1, size / _COMFORTABLE, size > _LARGEST)


def unfolding() -> Vector:
    """For a material's Displacement."""
    local = node("ShaderNodeAttribute", attribute_name=_UNFOLDING).vector("Vector")
    spaces = {"vector_type": "VECTOR", "convert_from": "OBJECT", "convert_to": "WORLD"}
    return node("ShaderNodeVectorTransform", {0: local}, **spaces).vector()
