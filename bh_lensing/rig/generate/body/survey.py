"""The survey of the gas's light, which Geometry Nodes run and hand to the ball's lamp."""

from typing import Any

import bpy
from bpy.types import NodeTree, Object

from ....expr import Expr, Kind, Scalar, Vector, constant, variable
from ....expr.blender import Given, Node, node
from ....expr.functions import mix, vector
from ....expr.structure import Function, leaves, refill
from ....optics.hole import Hole, fixed_hole
from ....optics.leaping.trace import can_leap
from ....optics.lights import stations, survey
from ....optics.lights.neighbour import Neighbour
from ....optics.lights.stations import GRID, MOST_VISITS, Gathered, Visit
from ....optics.media.turbulence import Clock
from ....parameters import KEYABLE
from ...blender.blocks import claim, new_tree
from ...blender.drivers import Source
from ...blender.groups import library, write_group
from ...blender.live import driven_group
from ...blender.shapes import IN_VIEWPORT, POSITION, Geometry, either, only_if
from ...live.inputs import keyed
from ...model.spacetimes import may_spin
from ..plan import Plan, style_of, with_own_style
from .visits import live_visits

_TREE = "GeometryNodeTree"
_LIGHTS = tuple(f"bh_light_{index}" for index in range(GRID + MOST_VISITS))
_PLACES = tuple(f"bh_visit_{index}" for index in range(MOST_VISITS))
_INDEX = node("GeometryNodeInputIndex").scalar()
_ROLE = "survey"
_SUM = "Light"
_OF_NEIGHBOUR = ("mass", "spin", "disk_inner", "disk_outer", "disk_density")
_ALL = constant(1)


def measured(has_jets: bool) -> tuple[tuple[Gathered, ...], tuple[Visit, ...]]:
    """The grid and the visits, in the shader of a lamp that is `surveyed`."""

    def read(name: str) -> Node:
        return node("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=name)

    lights = [
        Gathered(one.vector("Vector"), one.scalar("Alpha") * has_jets) for one in map(read, _LIGHTS)
    ]
    places = (read(name).vector("Vector") for name in _PLACES)
    return tuple(lights[:GRID]), tuple(map(Visit, places, lights[GRID:]))


def surveyed(plan: Plan, hole: Object, live: Hole, lamps: Geometry) -> Geometry:
    """The instance `lamps`, with each station's light on it.

    A hole's modifier runs whenever anything moves. So the viewport has no visits, and reads the
    grid from an object of its own, which runs only when the hole changes.
    """
    scene = survey.Surroundings(_clock(), _neighbour(plan, hole, live))
    tree = _survey_tree(plan, hole, scene)

    def run(*inputs: Expr) -> Geometry:
        given = dict(enumerate(inputs))
        return node("GeometryNodeGroup", given, node_tree=tree, label="Light Survey").opaque()

    holder = claim(bpy.data.objects.new(_ROLE, _empty_mesh()), _ROLE, "BH Light Survey")
    modifier = holder.modifiers.new("Survey", "NODES")
    modifier.node_group = _write("Viewport Survey", only_if(IN_VIEWPORT, run()))
    kept = node("GeometryNodeObjectInfo", {0: Given(holder)}).opaque("Geometry")

    count, places = live_visits(hole)
    visits = _points(count, live.frame.local_point(stations.nth(places, _INDEX)))
    found = either(IN_VIEWPORT, kept, run(visits, count, *(one for _, one in leaves(scene))))
    for index, name in enumerate(_LIGHTS):
        lamps = _stored(lamps, name, _at_index(found, _named(_SUM), index), "INSTANCE")
    for index, name in enumerate(_PLACES, GRID):
        lamps = _stored(lamps, name, _at_index(found, POSITION, index), "INSTANCE")
    return lamps


class _Rays:
    """A `gather.Batch`: copies of each station's point, which grow attributes."""

    def __init__(self, points: Geometry, count: Scalar) -> None:
        self.geometry, self._kept = points, 0
        self.station, self.count = self.keep((_INDEX, count))
        copies = node("GeometryNodeDuplicateElements", {0: self.geometry, "Amount": self.count})
        self.geometry, self.number = copies.opaque(), copies.scalar("Duplicate Index")

    def keep[T](self, values: T, wanted: Scalar = _ALL, name: str = "") -> T:
        name, self._kept = name or f"Kept {self._kept}", self._kept + 1
        colour = node("FunctionNodeCombineColor", dict(enumerate(_numbers(values)))).opaque()
        self.geometry = _stored(self.geometry, name, colour, "POINT", wanted)
        return _unpacked(values, _named(name))

    def summed(self, value: Vector) -> Vector:
        inputs: dict[Any, Any] = {0: value, "Group ID": self.station}
        return node("GeometryNodeAccumulateField", inputs, data_type="FLOAT_VECTOR").vector("Total")

    def drop(self, unwanted: Scalar) -> None:
        self.geometry = node("GeometryNodeDeleteGeometry", {0: self.geometry, 1: unwanted}).opaque()


def _survey_tree(plan: Plan, hole: Object, like: survey.Surroundings) -> NodeTree:
    """It makes a point for each station: first the grid's, and then the visits that it is given."""
    visits, count = variable("visits", Kind.OPAQUE), variable("count")
    others = [variable(name, one.kind) for name, one in leaves(like)]
    scene, fixed = refill(like, others), _at_origin(hole)
    if like.neighbour and not plan.scripted and fixed.style.disk != "NONE":
        fixed = fixed.restyled(disk="THIN", jets=False)  # as nodes draw several holes

    points = _points(GRID + count, _place(fixed, visits))
    rays = _Rays(points, stations.ray_count(_INDEX, count))
    is_visit = rays.station > GRID - 0.5
    sample = survey.Sample(POSITION, rays.number, rays.count, is_visit)
    total = survey.station_light(fixed, hole.bh_lensing.lensing, scene, sample, rays)
    own = rays.keep(stations.stored(total), name=_SUM)
    rays.drop(rays.number > 0.5)

    def grid(index: Scalar) -> Gathered:
        return _unpacked(own, _at_index(rays.geometry, _named(_SUM), index))

    rays.keep(stations.excess(fixed, POSITION, own, grid), is_visit, _SUM)
    return _write("Light Survey", rays.geometry, visits, count, *others)


def _at_origin(hole: Object) -> Hole:
    """It reads nothing of the scene, whose every edit would have the viewport survey again."""
    names = [name for name in KEYABLE if name != "mass" and (name != "spin" or may_spin(hole))]
    live = driven_group("Gas Values", {name: keyed(hole, name) for name in names}, _TREE)
    return fixed_hole(style_of(hole), live | {"mass": 1.0})


def _place(hole: Hole, visits: Geometry) -> Vector:
    where = {0: visits, "Value": POSITION, "Index": _INDEX - GRID}
    visited = node("GeometryNodeSampleIndex", where, data_type="FLOAT_VECTOR").vector()
    return mix(stations.grid_place(hole, _INDEX), visited, _INDEX > GRID - 0.5)


def _neighbour(plan: Plan, hole: Object, live: Hole) -> Neighbour | None:
    """The nearest, if there are several."""
    others = [one for one in plan.lenses if one != hole]
    if hole not in plan.lenses or not others:
        return None
    here = hole.matrix_world.translation
    other = min(others, key=lambda one: (one.matrix_world.translation - here).length)
    is_leapt = can_leap([plan.live[one] for one in plan.lenses]) and not plan.scripted
    is_leapt &= live.style.disk != "NONE"
    names = KEYABLE if is_leapt else _OF_NEIGHBOUR
    return Neighbour.of(with_own_style(other, 0, _TREE, names), live.frame, is_leapt)


def _clock() -> Clock:
    sources = {"Frames": Source(None, "render.fps", 24), "Per": Source(None, "render.fps_base", 1)}
    rate = driven_group("Frame Rate", sources, _TREE)
    return Clock(node("GeometryNodeInputSceneTime").scalar("Seconds"), rate["Frames"] / rate["Per"])


def _numbers(values: Any) -> list[Scalar]:
    parts = (
        (one.x, one.y, one.z) if one.kind is Kind.VECTOR else (one,) for _, one in leaves(values)
    )
    return [number for part in parts for number in part]


def _unpacked[T](like: T, colour: Expr) -> T:
    numbers = map(node("FunctionNodeSeparateColor", {0: colour}).scalar, range(4))

    def take(kind: Kind) -> Expr:
        return vector(*(next(numbers) for _ in range(3))) if kind is Kind.VECTOR else next(numbers)

    return refill(like, [take(one.kind) for _, one in leaves(like)])


def _points(count: Scalar, place: Vector) -> Geometry:
    return node("GeometryNodePoints", {"Count": count, "Position": place}).opaque()


def _named(name: str) -> Expr:
    return node(
        "GeometryNodeInputNamedAttribute", {0: Given(name)}, data_type="FLOAT_COLOR"
    ).opaque()


def _at_index(points: Geometry, colour: Expr, index: Scalar | int) -> Expr:
    """0 past the last point."""
    where: dict[Any, Any] = {0: points, "Value": colour, "Index": index}
    return node("GeometryNodeSampleIndex", where, data_type="FLOAT_COLOR").opaque()


def _stored(
    geometry: Geometry, name: str, colour: Expr, domain: str, wanted: Scalar = _ALL
) -> Geometry:
    inputs: dict[Any, Any] = {
        0: geometry,
        "Selection": wanted,
        "Name": Given(name),
        "Value": colour,
    }
    return node(
        "GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_COLOR", domain=domain
    ).opaque()


def _write(title: str, geometry: Geometry, *parameters: Expr) -> NodeTree:
    function = Function(title, parameters, (("Geometry", geometry),))
    return write_group(new_tree(title, _TREE, _ROLE), function, library({}, _TREE))


def _empty_mesh() -> bpy.types.Mesh:
    return claim(bpy.data.meshes.new(_ROLE), _ROLE, "BH Light Survey")
