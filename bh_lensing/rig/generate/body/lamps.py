"""The lights that stand in for the gas: one for each face of the disk, and a ball round the hole.

They are lights, and no glowing mesh, since in Blender 5.2 a Raycast node hits every mesh that any
ray can see. They are in no scene: the hole's Geometry Nodes instance their collection, which is the
one way of instancing a light that keeps its light linking.
"""

import math
from collections.abc import Iterator
from typing import cast

import bpy
from bpy.types import AreaLight, Light, NodeTree, Object, PointLight

from ....expr import Scalar, Vector
from ....expr.blender import Given, emission, node
from ....expr.functions import maximum, vector
from ....expr.nodes import TreeWriter
from ....optics.lights import ball, faces
from ....optics.lights.probes import LEAST_BALL
from ....optics.media.gas import gas_of
from ...blender.blocks import claim, role_of
from ...blender.drivers import Channel, Source, drive_by_formula
from ...blender.shapes import Geometry
from ...model.holes import instancers_of
from ..plan import Plan
from .light_probes import follow_ramp, probe_grid, probes_on_lamp, with_probes
from .materials import glance_at

_ROLE = "lamp"
# EEVEE reads no nodes of a light, so a light's own settings are those of a typical disk. Cycles
# picks among lights by them too: here it takes the ball three times in four.
_COLOUR = (1.0, 0.6, 0.35)
_FACE, _BALL = 0.03, 0.3  # mean radiance, over Brightness
_DIMMEST = 0.01  # the Brightness that is reckoned with, so that jets alone still give light


def lamps(plan: Plan, hole: Object, outer: Scalar) -> Geometry:
    """`outer` is the disk's radius in the object's units."""
    collection = claim(bpy.data.collections.new("Lamps"), _ROLE, "BH Lamps")
    for lamp in _for_cycles(plan, hole):
        collection.objects.link(lamp)
        _link_as(hole, lamp)
    instance = node("GeometryNodeCollectionInfo", {0: Given(collection)}).opaque()
    sized = node("GeometryNodeTransform", {0: instance, "Scale": vector(1, 1, 1) * outer}).opaque()
    return with_probes(sized, probe_grid(hole))


def gives_light(plan: Plan, hole: Object) -> bool:
    style = plan.live[hole].style
    return style.disk != "NONE" or style.jets


def lamps_in(body: NodeTree) -> list[Object]:
    placed = (one.inputs[0].default_value for one in body.nodes if one.type == "COLLECTION_INFO")
    return [lamp for one in placed if role_of(one) == _ROLE for lamp in one.objects]


def follow_linking(hole: Object, body: NodeTree) -> None:
    """An instance takes its ray visibility and light group from the hole, but not its linking."""
    for lamp in lamps_in(body):
        if lamp.is_editable:
            _link_as(hole, lamp)
    follow_ramp(hole, body)


def _link_as(hole: Object, lamp: Object) -> None:
    for name in "receiver_collection", "blocker_collection":
        if getattr(lamp.light_linking, name) != (wanted := getattr(hole.light_linking, name)):
            setattr(lamp.light_linking, name, wanted)


def _for_cycles(plan: Plan, hole: Object) -> Iterator[Object]:
    live = plan.live[hole]
    gas, glance = gas_of(live, plan.view.clock), glance_at(live)
    reach = node("ShaderNodeLightPath").scalar("Ray Length") / live.frame.unit
    if live.style.disk != "NONE":
        yield from _faces(plan, hole, faces.face_light(gas, glance, reach), _FACE)
    lit = glance.point + glance.towards_viewer * reach
    radiance = ball.ball_light(live, probes_on_lamp(), lit)
    yield _ball(plan, hole, radiance, _BALL, f"max({{}}, {LEAST_BALL})")


def _faces(plan: Plan, hole: Object, radiance: Vector, typical: float) -> tuple[Object, Object]:
    light = cast(AreaLight, _light(plan, hole, "Disk Light", "AREA", radiance, typical))
    # Cycles samples a square by solid angle, which is far cleaner from close above it.
    light.shape, light.size = "SQUARE", 2.0
    lower, upper = _holding(light, "Disk Light Below"), _holding(light, "Disk Light Above")
    upper.rotation_euler.x = math.pi
    return lower, upper


def _ball(plan: Plan, hole: Object, radiance: Vector, typical: float, radius: str) -> Object:
    """`radius` is a driver's formula, in which the disk's inner edge fills any braces."""
    light = cast(PointLight, _light(plan, hole, "Halo Light", "POINT", radiance, typical))
    light.use_soft_falloff = False
    # A point light's radius takes no scale from its object.
    scales = (Channel(one, "SCALE_AVG") for one in (hole, *instancers_of(plan.scene, hole)))
    sizes: list[Source | Channel] = [Source(hole, '["disk_inner"]'), Source(hole, '["mass"]')]
    sizes += scales
    drive_by_formula(
        light,
        "shadow_soft_size",
        sizes,
        lambda names: f"{radius.format(names[0])} * abs({' * '.join(names[1:])})",
    )
    return _holding(light, "Halo Light")


def _light(
    plan: Plan, hole: Object, title: str, kind: str, radiance: Vector, typical: float
) -> Light:
    light = claim(bpy.data.lights.new(title, kind), _ROLE, f"BH {title}")
    light.color, light.normalize = _COLOUR, False
    # No ray can then hit it. Mirrors and glass see the gas itself, and would count its light twice.
    light.cycles.use_multiple_importance_sampling = False
    light.specular_factor = light.transmission_factor = 0.0
    light.cutoff_distance = 0.0  # unused, but the viewport draws a line that long
    dials = [Source(hole, f'["{name}"]') for name in ("disk_brightness", "disk_lighting")]
    formula = f"{math.pi * typical!r} * max({{}}, {_DIMMEST}) * {{}}"
    drive_by_formula(light, "energy", dials, lambda names: formula.format(*names))

    light.node_tree.nodes.clear()
    writer = TreeWriter(light.node_tree, plan.library)
    power = typical * maximum(plan.live[hole].settings.disk_brightness, _DIMMEST)
    glow = emission(radiance / power / _COLOUR)
    writer.write([node("ShaderNodeOutputLight", {0: glow}, target="CYCLES").expr])
    writer.arrange()
    return light


def _holding(light: Light, title: str) -> Object:
    thing = claim(bpy.data.objects.new(title, light), _ROLE, f"BH {title}")
    thing.visible_camera = False
    return thing
