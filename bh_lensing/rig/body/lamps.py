"""The lights that stand in for the disk: one for each face, and a ball for its lensed images.

They are lights, and no glowing mesh, since in Blender 5.2 a Raycast node hits every mesh that any
ray can see. They are in no collection: the hole's Geometry Nodes place them.
"""

import math
from typing import Any

import bpy

from ...expr import Scalar, Vector
from ...expr.blender import Given, emission, node
from ...expr.functions import vector
from ...expr.nodes import TreeWriter
from ...optics.matter import unbent
from ...optics.matter.gas import gas_of
from ..blender.blocks import claim
from ..blender.drivers import Channel, Source, drive_by_product
from ..blender.shapes import Geometry, joined
from ..hole.plan import Plan
from .materials import glance_at

# EEVEE reads no nodes of a light, so a light's own settings are those of a typical disk.
_COLOUR = (1.0, 0.6, 0.35)
_MEAN_RADIANCE = 0.15  # over Brightness


def lamps(plan: Plan, hole: Any, outer: Scalar) -> Geometry:
    """`outer` is the disk's radius in the object's units."""
    live = plan.live[hole]
    gas, glance = gas_of(live, plan.view.clock), glance_at(live)
    power = _MEAN_RADIANCE * live.settings.disk_brightness

    face = _lamp(plan, hole, "Disk Light", "AREA", unbent.face_light(gas, glance) / power)
    face.data.shape, face.data.size = "DISK", 2.0
    placed = [_placed(face, vector(turn, 0, 0), outer) for turn in (0, math.pi)]
    if hole.bh_lensing.lensing:
        halo = _lamp(plan, hole, "Halo Light", "POINT", unbent.halo_light(gas, glance) / power)
        halo.data.use_soft_falloff = False
        # A point light's radius takes no scale from its object.
        size = (Source(hole, '["mass"]'), Channel(hole, "SCALE_AVG"))
        drive_by_product(halo.data, "shadow_soft_size", unbent.HALO_RADIUS, size)
        placed.append(_placed(halo, vector(0, 0, 0), 1.0))
    return joined(*placed)


def _lamp(plan: Plan, hole: Any, title: str, kind: str, radiance: Vector) -> Any:
    light = claim(bpy.data.lights.new(title, kind), "lamp", f"BH {title}")
    light.color, light.normalize, light.specular_factor = _COLOUR, False, 0.0
    # No ray can then hit it. Mirrors and glass see the gas itself, and would count its light twice.
    light.cycles.use_multiple_importance_sampling = False
    light.cutoff_distance = 0.0  # unused, but the viewport draws a line that long
    dials = [Source(hole, f'["{name}"]') for name in ("disk_brightness", "disk_lighting")]
    drive_by_product(light, "energy", math.pi * _MEAN_RADIANCE, dials)

    light.node_tree.nodes.clear()
    writer = TreeWriter(light.node_tree, plan.library)
    glow = emission(radiance / _COLOUR)
    writer.write([node("ShaderNodeOutputLight", {0: glow}, target="CYCLES").expr])
    writer.arrange()
    thing = claim(bpy.data.objects.new(title, light), "lamp", f"BH {title}")
    thing.visible_camera = False
    return thing


def _placed(lamp: Any, rotation: Vector, scale: Scalar | float) -> Geometry:
    instance = node("GeometryNodeObjectInfo", {0: Given(lamp), "As Instance": 1}).opaque("Geometry")
    turn = node("FunctionNodeEulerToRotation", {0: rotation}).opaque()
    placing = {"Geometry": instance, "Rotation": turn, "Scale": vector(1, 1, 1) * scale}
    return node("GeometryNodeTransform", placing).opaque()
