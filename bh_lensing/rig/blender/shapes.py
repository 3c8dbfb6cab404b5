"""Geometry Nodes, as expressions."""

from collections.abc import Callable, Sequence

from bpy.types import Material

from ...expr import Expr, Kind, Scalar, Value, Vector
from ...expr.blender import Given, node
from ...expr.functions import length, normalize, vector
from ...expr.graph import item, make

type Geometry = Expr

IN_VIEWPORT = node("GeometryNodeIsViewport").scalar()
POSITION = node("GeometryNodeInputPosition").vector()


def sphere(radius: Value, subdivisions: int) -> Geometry:
    return node("GeometryNodeMeshIcoSphere", {0: radius, 1: subdivisions}).opaque()


def revolved(
    outline: Callable[[Scalar, Scalar], tuple[Scalar, Scalar]], around: int, across: int
) -> Geometry:
    """A ring about Z. `outline` takes a point on the unit circle to a radius and a height."""
    path, profile = (
        node("GeometryNodeCurvePrimitiveCircle", {"Resolution": count, "Radius": radius}).opaque()
        for count, radius in ((around, 2.0), (across, 1.0))
    )
    torus = node("GeometryNodeCurveToMesh", {0: path, 1: profile}).opaque()
    level = POSITION * (1.0, 1.0, 0.0)
    radius, height = outline(length(level) - 2, POSITION.z)
    return moved(torus, normalize(level) * radius + vector(0, 0, height))


def annulus(inner: Scalar, outer: Scalar, around: int) -> Geometry:
    tube = {"Vertices": around, "Radius": 1.0, "Depth": 1.0}
    mesh = node("GeometryNodeMeshCylinder", tube, fill_type="NONE").opaque()
    return moved(mesh, POSITION * (1.0, 1.0, 0.0) * (inner + (outer - inner) * (POSITION.z + 0.5)))


def moved(geometry: Geometry, position: Vector) -> Geometry:
    return node("GeometryNodeSetPosition", {"Geometry": geometry, "Position": position}).opaque()


def with_attribute(geometry: Geometry, name: str, value: Vector) -> Geometry:
    inputs: dict[int | str, Expr | Given] = {0: geometry, "Name": Given(name), "Value": value}
    return node("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_VECTOR").opaque()


def attribute(name: str) -> Vector:
    """Zero where the geometry lacks it."""
    inputs = {"Name": Given(name)}
    return node("GeometryNodeInputNamedAttribute", inputs, data_type="FLOAT_VECTOR").vector()


def painted(geometry: Geometry, material: Material, smooth: bool = False) -> Geometry:
    shaded = node("GeometryNodeSetShadeSmooth", {0: geometry, "Shade Smooth": smooth}).opaque()
    return node("GeometryNodeSetMaterial", {0: shaded, "Material": Given(material)}).opaque()


def only_if(condition: Scalar, geometry: Geometry) -> Geometry:
    return node(
        "GeometryNodeSwitch", {0: condition, "True": geometry}, input_type="GEOMETRY"
    ).opaque()


def either(condition: Scalar, then: Geometry, otherwise: Geometry) -> Geometry:
    inputs: dict[int | str, Expr] = {0: condition, "True": then, "False": otherwise}
    return node("GeometryNodeSwitch", inputs, input_type="GEOMETRY").opaque()


def joined(first: Geometry, *others: Geometry) -> Geometry:
    for other in others:
        # Both keys name the one socket, which takes any number of links.
        first = node("GeometryNodeJoinGeometry", {0: first, "Geometry": other}).opaque()
    return first


def captured(geometry: Geometry, fields: Sequence[Vector]) -> tuple[Geometry, list[Vector]]:
    """The fields at each point, from one node, so that what they share is computed once."""
    placed = make("capture", Kind.OPAQUE, (geometry, *fields))
    values = [item(placed, f"Value {index}", Kind.VECTOR) for index in range(len(fields))]
    return item(placed, 0, Kind.OPAQUE), values
