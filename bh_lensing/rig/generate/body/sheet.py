"""The disk's mid-plane as a mesh that turns with the gas, for the Depth and Vector passes."""

import math

from ....expr import Value
from ....expr.blender import node
from ....expr.functions import floor, mix, modulo, rotate_z
from ....optics.hole import Hole, time_at
from ....optics.media.gas import disk_radii
from ...blender.shapes import POSITION, Geometry, moved
from ...live.clock import geometry_seconds
from .folding import anchored

_RINGS, _AROUND = 64, 48
_OVERLAP = 1.005  # so that no gap opens between two polygons that turn past each other


def turning_sheet(live: Hole) -> Geometry:
    """In the object's units. Each ring is rigid, so the mesh never winds up."""
    settings, (inner, outer) = live.settings, disk_radii(live.settings, live.orbits)
    copies: dict[int | str, Value] = {0: _unit_ring(), "Amount": _RINGS}
    rings = node("GeometryNodeDuplicateElements", copies, domain="INSTANCE").opaque()
    mesh = node("GeometryNodeRealizeInstances", {0: rings}).opaque()
    ring = floor((node("GeometryNodeInputIndex").scalar() + 0.5) / (2 * _AROUND))
    is_outer, direction = POSITION.z > 0.5, POSITION * (1.0, 1.0, 0.0)

    radius = inner * (outer / inner) ** ((ring + is_outer) / _RINGS)
    middle = inner * (outer / inner) ** ((ring + 0.5) / _RINGS)
    time = time_at(settings, geometry_seconds())
    turned = rotate_z(direction, modulo(live.orbits.rate(middle) * time, math.tau))
    mesh = anchored(mesh, turned * (middle * settings.mass))
    return moved(mesh, turned * (radius * mix(1 / _OVERLAP, _OVERLAP, is_outer) * settings.mass))


def _unit_ring() -> Geometry:
    """An instance of a tube of radius 1, from z = 0 to 1."""
    size = {"Vertices": _AROUND, "Radius": 1.0, "Depth": 1.0}
    tube = node("GeometryNodeMeshCylinder", size, fill_type="NONE").opaque()
    raised = moved(tube, POSITION + (0.0, 0.0, 0.5))  # noqa: RUF005
    return node("GeometryNodeGeometryToInstance", {0: raised}).opaque()
