"""The light probes, which Geometry Nodes work out on objects of their own.

A hole's modifier runs whenever anything moves. The object that the viewport's probes are on reads
nothing but the hole's values, and so runs only when the hole is edited.
"""

from functools import partial

from bpy.types import NodeTree, Object

from ....expr import Expr, Kind, Scalar, Vector, constant, variable
from ....expr.blender import Given, node
from ....expr.functions import floor, vector
from ....expr.graph import component
from ....expr.structure import Function, leaves, refill
from ....optics.hole import fixed_hole
from ....optics.lights.irradiance import ProbeRay, probe_intensity
from ....optics.lights.probes import PROBE_COUNT, denoised, encoded, probe_place, ray_count
from ...blender.blocks import new_tree, role_of
from ...blender.groups import library, write_group
from ...blender.holders import HOLDER, geometry_of, holder
from ...blender.live import driven_group
from ...blender.shapes import IN_VIEWPORT, POSITION, Geometry, either, moved, only_if
from ...live.features import live_features
from ...live.inputs import keyed
from ..plan import heeded_of, style_of
from .ramp_copy import follow_stops, ramp_copy

_TREE = "GeometryNodeTree"
_ON_LAMP = tuple(f"bh_light_{index}" for index in range(PROBE_COUNT))
_INDEX = node("GeometryNodeInputIndex").scalar()
_ALL = constant(1)
_IN_VIEWPORT = 0.25  # of the rays


def probe_grid(hole: Object) -> Object:
    """Its points are the probes, and the position of each is its `encoded` light."""
    tree = _probes_tree(hole)

    def run(effort: Scalar) -> Geometry:
        return node("GeometryNodeGroup", {0: effort}, node_tree=tree).opaque()

    preview = holder("Viewport Light Probes", only_if(IN_VIEWPORT, run(constant(_IN_VIEWPORT))))
    final = only_if(live_features(_TREE).has_objects, run(constant(1)))
    return holder("Light Probes", either(IN_VIEWPORT, geometry_of(preview), final))


def _probes_tree(hole: Object) -> NodeTree:
    """It takes the fraction of their rays that the probes send."""
    names = [name for name in heeded_of(hole) if name != "mass"]
    values = driven_group("Gas Values", {name: keyed(hole, name) for name in names}, _TREE)
    fixed, effort = fixed_hole(style_of(hole), values | {"mass": 1.0}), variable("effort")

    places = {"Count": constant(PROBE_COUNT), "Position": probe_place(fixed, _INDEX)}
    count = floor(ray_count(_INDEX) * effort)
    rays = _PointRays(node("GeometryNodePoints", places).opaque(), count)
    sample = ProbeRay(rays.probe, POSITION, rays.number, rays.count)
    light = rays.keep(encoded(probe_intensity(fixed, hole.bh_lensing.lensing, sample, rays)))
    rays.drop(rays.number > 0.5)
    light = denoised(fixed, _INDEX, partial(_position_of, moved(rays.geometry, light)))
    probes = only_if(fixed.settings.disk_lighting > 0, moved(rays.geometry, light))
    named = {str(fixed.style.ramp): ramp_copy(hole)} if fixed.style.ramp else {}
    function = Function("Trace Light Probes", (effort,), (("Geometry", probes),))
    return write_group(new_tree(function.title, _TREE, HOLDER), function, library(named, _TREE))


def follow_ramp(hole: Object, body: NodeTree) -> None:
    read = (one.inputs[0].default_value for one in body.nodes if one.type == "OBJECT_INFO")
    if hole.bh_lensing.disk_colour == "RAMP":
        grids = (one for one in read if role_of(one) == HOLDER)
        follow_stops(hole, *(one.node_group for grid in grids for one in grid.modifiers))


def probes_of(grid: Object) -> list[Vector]:
    """In Geometry Nodes."""
    return [_position_of(geometry_of(grid), index) for index in range(PROBE_COUNT)]


def with_probes(lamps: Geometry, grid: Object) -> Geometry:
    for name, light in zip(_ON_LAMP, probes_of(grid), strict=True):
        lamps = _stored(lamps, name, light, "FLOAT_VECTOR", "INSTANCE")
    return lamps


def probes_on_lamp() -> list[Vector]:
    """In the shader of a lamp whose instance is `with_probes`."""
    return [
        node("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=name).vector(
            "Vector"
        )
        for name in _ON_LAMP
    ]


class _PointRays:
    """A `RayBatch`: copies of each probe's point, which grow attributes."""

    def __init__(self, points: Geometry, count: Scalar) -> None:
        self.geometry, self._kept = points, 0
        self.probe, self.count = self.keep((_INDEX, count))
        copies = node("GeometryNodeDuplicateElements", {0: self.geometry, "Amount": self.count})
        self.geometry, self.number = copies.opaque(), copies.scalar("Duplicate Index")

    def keep[T](self, values: T, wanted: Scalar = _ALL) -> T:
        name, self._kept = f"Kept {self._kept}", self._kept + 1
        colour = node("FunctionNodeCombineColor", dict(enumerate(_numbers(values)))).opaque()
        self.geometry = _stored(self.geometry, name, colour, "FLOAT_COLOR", "POINT", wanted)
        kept = node("GeometryNodeInputNamedAttribute", {0: Given(name)}, data_type="FLOAT_COLOR")
        return _unpacked(values, kept.opaque())

    def summed(self, value: Vector) -> Vector:
        inputs: dict[int | str, Expr] = {0: value, "Group ID": self.probe}
        return node("GeometryNodeAccumulateField", inputs, data_type="FLOAT_VECTOR").vector("Total")

    def drop(self, unwanted: Scalar) -> None:
        self.geometry = node("GeometryNodeDeleteGeometry", {0: self.geometry, 1: unwanted}).opaque()


def _position_of(points: Geometry, index: Scalar | int) -> Vector:
    return node(
        "GeometryNodeSampleIndex",
        {0: points, "Value": POSITION, "Index": index},
        data_type="FLOAT_VECTOR",
    ).vector()


def _numbers(values: object) -> list[Scalar]:
    parts = (
        (one.x, one.y, one.z) if isinstance(one, Vector) else (component(one, 0),)
        for _, one in leaves(values)
    )
    return [number for part in parts for number in part]


def _unpacked[T](like: T, colour: Expr) -> T:
    numbers = map(node("FunctionNodeSeparateColor", {0: colour}).scalar, range(4))

    def take(kind: Kind) -> Expr:
        return vector(*(next(numbers) for _ in range(3))) if kind is Kind.VECTOR else next(numbers)

    return refill(like, [take(one.kind) for _, one in leaves(like)])


def _stored(
    geometry: Geometry, name: str, value: Expr, kind: str, domain: str, wanted: Scalar = _ALL
) -> Geometry:
    return node(
        "GeometryNodeStoreNamedAttribute",
        {0: geometry, "Selection": wanted, "Name": Given(name), "Value": value},
        data_type=kind,
        domain=domain,
    ).opaque()
