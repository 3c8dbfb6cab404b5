"""The survey of the gas's light, which Geometry Nodes run and hand to the ball's lamp."""

from typing import Any

import bpy
from bpy.types import Object

from ...expr import Scalar
from ...expr.blender import Given, node
from ...expr.functions import floor, vector
from ...expr.structure import Function
from ...optics.hole import fixed_hole
from ...optics.lamps.mean_gas import Gathered
from ...optics.lamps.survey import RAYS, STATIONS, share_of_ray, stored
from ..blender.blocks import claim, new_tree
from ..blender.groups import library, write_group
from ..blender.shapes import IN_VIEWPORT, Geometry, captured, joined, only_if
from ..hole.plan import with_own_style

_TREE = "GeometryNodeTree"
_NAMES = tuple(f"bh_light_{index}" for index in range(STATIONS))
_SUM = "Light"
_ROLE = "survey"


def stations(has_jets: bool) -> tuple[Gathered, ...]:
    """In the shader of a lamp that is `surveyed`."""
    read = (
        node("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=name)
        for name in _NAMES
    )
    return tuple(Gathered(one.vector("Vector"), one.scalar("Alpha") * has_jets) for one in read)


def surveyed(hole: Object, lamps: Geometry) -> Geometry:
    """The instance `lamps`, with each station's light on it.

    A hole's modifier runs whenever the camera moves. So the viewport reads an object of its own,
    which runs only when the hole changes.
    """
    tree = _write("Light Survey", _rays(hole))
    rays = node("GeometryNodeGroup", node_tree=tree, label="Light Survey").opaque()
    holder = claim(bpy.data.objects.new(_ROLE, _empty_mesh()), _ROLE, "BH Light Survey")
    holder.modifiers.new("Survey", "NODES").node_group = _write(
        "Viewport Survey", only_if(IN_VIEWPORT, rays)
    )
    kept = node("GeometryNodeObjectInfo", {0: Given(holder)}).opaque("Geometry")
    rays = joined(kept, only_if(1 - IN_VIEWPORT, rays))
    total = node("GeometryNodeInputNamedAttribute", {0: Given(_SUM)}, data_type="FLOAT_COLOR")
    for index, name in enumerate(_NAMES):
        where: dict[Any, Any] = {0: rays, "Value": total.opaque(), "Index": index * RAYS}
        value = node("GeometryNodeSampleIndex", where, data_type="FLOAT_COLOR").opaque()
        lamps = _stored(lamps, name, value, "INSTANCE")
    return lamps


def _rays(hole: Object) -> Geometry:
    """A point for each ray, which holds the sum over its station."""
    live, number = with_own_style(hole, 0, _TREE), node("GeometryNodeInputIndex").scalar()
    # Knots and strands only move the jets' light about.
    at_origin = fixed_hole(live.style, vars(live.settings) | {"mass": 1.0, "jet_structure": 0.0})
    share = share_of_ray(at_origin, hole.bh_lensing.lensing, number)
    points = node("GeometryNodePoints", {"Count": STATIONS * RAYS}).opaque()
    points, shares = captured(points, [share.disk, vector(share.jets, 0, 0)])
    station: Scalar = floor((number + 0.5) / RAYS)
    disk, jets = (
        node(
            "GeometryNodeAccumulateField", {0: one, "Group ID": station}, data_type="FLOAT_VECTOR"
        ).vector("Total")
        for one in shares
    )
    disk, jets = stored(Gathered(disk, jets.x))
    parts = dict(enumerate((disk.x, disk.y, disk.z, jets)))
    return _stored(points, _SUM, node("FunctionNodeCombineColor", parts).opaque(), "POINT")


def _stored(geometry: Geometry, name: str, colour: Geometry, domain: str) -> Geometry:
    inputs: dict[Any, Any] = {0: geometry, "Name": Given(name), "Value": colour}
    return node(
        "GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_COLOR", domain=domain
    ).opaque()


def _write(title: str, geometry: Geometry) -> bpy.types.NodeTree:
    function = Function(title, (), (("Geometry", geometry),))
    return write_group(new_tree(title, _TREE, _ROLE), function, library({}, _TREE))


def _empty_mesh() -> bpy.types.Mesh:
    return claim(bpy.data.meshes.new(_ROLE), _ROLE, "BH Light Survey")
