"""Objects that are in no scene, and are worked out for whatever reads them."""

import bpy
from bpy.types import Object

from ...expr import Vector, constant
from ...expr.blender import Given, node
from ...expr.structure import Function
from .blocks import claim, new_tree
from .drivers import Source
from .groups import library, write_group
from .shapes import Geometry

HOLDER = "probes"  # their role, as saved files spell it
_TREE = "GeometryNodeTree"


def holder(title: str, geometry: Geometry) -> Object:
    mesh = claim(bpy.data.meshes.new(title), HOLDER, f"BH {title}")
    thing = claim(bpy.data.objects.new(title, mesh), HOLDER, f"BH {title}")
    function = Function(title, (), (("Geometry", geometry),))
    tree = write_group(new_tree(title, _TREE, HOLDER), function, library({}, _TREE))
    thing.modifiers.new(title, "NODES").node_group = tree
    return thing


def geometry_of(thing: Object) -> Geometry:
    return node("GeometryNodeObjectInfo", {0: Given(thing)}).opaque("Geometry")


def gauge_of(title: str, values: Vector) -> Object:
    """Its dimensions are the one result of Geometry Nodes that a driver can read. None is negative.

    A driver holds no claim on it, so a block that reads it keeps it under `stored.GAUGE`.
    """
    ends = {"Count": constant(2), "Offset": values}
    return holder(title, node("GeometryNodeMeshLine", ends).opaque())


def readings(gauge: Object) -> list[Source]:
    return [Source(gauge, f"dimensions[{axis}]") for axis in range(3)]
