"""What makes lines of a fan's curves: its Geometry Nodes, and its materials.

The curves are bent already, so no lens may bend them. With Lens Objects the camera sees only what
the lens's rays find, or what is nearer than the lens. So a render has them moved along their lines
of sight to just beyond the near clip, where no gas hides them either.
"""

from typing import NamedTuple

import bpy
from bpy.types import Material, NodeTree, Object

from ...expr import Expr, Kind, Scalar, Vector, constant, variable
from ...expr.blender import Given, emission, node
from ...expr.functions import (
    cross,
    distance,
    dot,
    length,
    maximum,
    mix,
    normalize,
    smoothstep,
)
from ...expr.nodes import TreeWriter
from ...expr.structure import Function
from ..blender.blocks import new_tree
from ..blender.drivers import Source
from ..blender.groups import library, write_group
from ..blender.live import live_group, reading
from ..blender.shapes import (
    IN_VIEWPORT,
    POSITION,
    Geometry,
    attribute,
    either,
    moved,
    only_if,
    painted,
    with_attribute,
)
from ..live.cameras import IS_FLAT, of_camera

FAN_VALUES = ("growth", "in_front", "thickness")  # a fan's custom properties

_TREE = "GeometryNodeTree"
_ACROSS = "bh_across"  # its length is 0 along a line's middle and 1 at its sides, as it is seen
_END = "bh_end"
_NEAR = 15.0  # M. A ray that escapes ends at least twice as far out
_OUTLINE = (0.55, 0.75)
_DEPTHS = (1.02, 1.2)  # times the near clip. The lens is at 1.25

_CAMERA = node("GeometryNodeObjectInfo", {0: node("GeometryNodeInputActiveCamera").opaque()})
_OWN = node("GeometryNodeObjectInfo", {0: node("GeometryNodeSelfObject").opaque()})
_EYE = _CAMERA.vector("Location")
_AHEAD = node("FunctionNodeRotateVector", {0: (0, 0, -1), 1: _CAMERA.opaque("Rotation")}).vector()


class _Projection(NamedTuple):
    clip_start: Scalar
    is_flat: Scalar
    is_panorama: Scalar

    def sight_to(self, point: Vector) -> Vector:
        """From the camera, along the line of sight."""
        return mix(point - _EYE, _AHEAD * dot(point - _EYE, _AHEAD), self.is_flat)


def line_tree(fan: Object, longest: float) -> NodeTree:
    """`longest` is the length of its longest ray."""
    values = tuple(reading(Source(fan, f'["{name}"]')) for name in FAN_VALUES)
    projection = _Projection(*map(of_camera, ("clip_start", IS_FLAT, "kind == 2")))
    (growth, in_front, radius), projection = live_group("Ray Values", (values, projection), _TREE)

    curves = variable("Geometry", Kind.OPAQUE)
    ends = with_attribute(curves, _END, _point_at(curves, constant(longest)))
    grown = _grown(ends, growth * longest)
    profile = node("GeometryNodeCurvePrimitiveCircle", {"Resolution": 8, "Radius": radius})
    to_scene = _OWN.opaque("Transform")
    tangent = node("GeometryNodeInputTangent").vector()
    to_own = node("FunctionNodeInvertMatrix", {0: to_scene}).opaque()
    sight = projection.sight_to(_transformed(POSITION, to_scene))
    sight = node("FunctionNodeTransformDirection", {0: sight, 1: to_own}).vector()
    grown = with_attribute(grown, _ACROSS, normalize(cross(tangent, sight)))
    tubes = node("GeometryNodeCurveToMesh", {0: grown, 1: profile.opaque()}).opaque()
    tubes = _painted(tubes, *fan.data.materials)
    side, normal = attribute(_ACROSS), node("GeometryNodeInputNormal").vector()
    outlined = with_attribute(tubes, _ACROSS, side * dot(side, normal))
    near = _transformed(_brought_near(_transformed(POSITION, to_scene), projection), to_own)
    rendered = either(in_front, moved(outlined, near), outlined)
    lines = only_if(growth > 0, either(IN_VIEWPORT, _plain(tubes), rendered))

    function = Function("Rays", (curves,), (("Geometry", lines),))
    tree = write_group(new_tree("Rays", _TREE), function, library({}, _TREE))
    tree.is_modifier = True
    return tree


def line_material(name: str, colour: tuple[float, float, float]) -> Material:
    """With a black outline, by which it shows against bright gas too."""
    material = bpy.data.materials.new(name)
    material.diffuse_color, material.cycles.emission_sampling = (*colour, 1), "NONE"
    material.node_tree.nodes.clear()
    across = length(node("ShaderNodeAttribute", attribute_name=_ACROSS).vector("Vector"))
    glow = emission(mix(colour, 0, smoothstep(*_OUTLINE, across)))
    writer = TreeWriter(material.node_tree, library({}))
    writer.write([node("ShaderNodeOutputMaterial", {"Surface": glow}).expr])
    writer.arrange()
    return material


def _grown(curves: Geometry, reach: Scalar) -> Geometry:
    """The points beyond gather at the tip: motion blur needs their number to stay the same."""
    along = node("GeometryNodeSplineParameter").scalar("Length")
    return moved(curves, mix(POSITION, _point_at(curves, reach), along > reach))


def _point_at(curves: Geometry, along: Scalar) -> Vector:
    inputs = {"Curves": curves, "Length": along}
    inputs["Curve Index"] = node("GeometryNodeCurveOfPoint").scalar()
    return node("GeometryNodeSampleCurve", inputs, mode="LENGTH").vector("Position")


def _painted(tubes: Geometry, escaping: Material, captured: Material) -> Geometry:
    """A modifier is told no spline's material."""
    is_captured = length(attribute(_END)) < _NEAR
    inputs: dict[int, Expr | Given] = {0: painted(tubes, escaping), 1: is_captured}
    return node("GeometryNodeSetMaterial", inputs | {2: Given(captured)}).opaque()


def _brought_near(point: Vector, projection: _Projection) -> Vector:
    """Depths keep their order. What is nearer already, or behind the camera, stays."""
    sight, usual = projection.sight_to(point), distance(_EYE, _OWN.vector("Location"))
    depth = mix(dot(sight, _AHEAD), length(sight), projection.is_panorama)
    # The last term outgrows float32's error, as the lens's own does.
    near = projection.clip_start * mix(*_DEPTHS, depth / (depth + usual)) + 1e-4 * usual
    return point - sight * (maximum(depth - near, 0) / maximum(depth, projection.clip_start))


def _plain(tubes: Geometry) -> Geometry:
    """A viewport looks from anywhere, so its lines have no outline."""
    return node("GeometryNodeRemoveAttribute", {0: tubes, "Name": Given(_ACROSS)}).opaque()


def _transformed(point: Vector, matrix: Expr) -> Vector:
    return node("FunctionNodeTransformPoint", {0: point, 1: matrix}).vector()
