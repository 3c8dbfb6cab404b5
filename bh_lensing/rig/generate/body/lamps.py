"""The lights that stand in for the gas: one for each face of the disk, and a ball round the hole.

They are lights, and no glowing mesh, since in Blender 5.2 a Raycast node hits every mesh that any
ray can see. They are in no scene: the hole's Geometry Nodes instance their collection, which is the
one way of instancing a light that keeps its light linking.
"""

import math
from collections.abc import Iterator
from typing import cast

import bpy
from bpy.types import AreaLight, Light, NodeTree, Object

from ....expr import Scalar, Vector
from ....expr.blender import Given, emission, node
from ....expr.functions import maximum, vector
from ....optics.lights.ball import ball_light
from ....optics.lights.faces import face_light
from ....optics.media.gas import gas_of
from ...blender.blocks import claim, role_of
from ...blender.drivers import Source, drive_by_formula
from ...blender.shapes import Geometry
from ..plan import Plan
from .eevee_lamps import eevee_lamps
from .lamp_parts import LAMP_ROLE, lamp_object, new_ball, new_light, write_emission
from .light_probes import follow_ramp, probe_grid, probes_on_lamp, with_probes
from .materials import glance_at

# Cycles picks among lights by their own settings: with these, the ball three times in four.
_FACE, _BALL = 0.03, 0.3  # mean radiance, over Brightness
_DIMMEST = 0.01  # the Brightness that is reckoned with, so that jets alone still give light


def lamps(plan: Plan, hole: Object, outer: Scalar) -> Geometry:
    """`outer` is the disk's radius in the object's units."""
    collection = claim(bpy.data.collections.new("Lamps"), LAMP_ROLE, "BH Lamps")
    grid = probe_grid(hole)
    for lamp in *_cycles_lamps(plan, hole), *eevee_lamps(plan.scene, hole, grid):
        collection.objects.link(lamp)
        _link_as(hole, lamp)
    instance = node("GeometryNodeCollectionInfo", {0: Given(collection)}).opaque()
    sized = node("GeometryNodeTransform", {0: instance, "Scale": vector(1, 1, 1) * outer}).opaque()
    return with_probes(sized, grid)


def gives_light(plan: Plan, hole: Object) -> bool:
    style = plan.live[hole].style
    return style.disk != "NONE" or style.jets or style.surface


def lamps_in(body: NodeTree) -> list[Object]:
    placed = (one.inputs[0].default_value for one in body.nodes if one.type == "COLLECTION_INFO")
    return [lamp for one in placed if role_of(one) == LAMP_ROLE for lamp in one.objects]


def follow_linking(hole: Object, body: NodeTree) -> None:
    """An instance takes its ray visibility and light group from the hole, but not its linking.

    With it go the ramp's stops, the other thing that the lamps need and no driver can follow.
    """
    for lamp in lamps_in(body):
        if lamp.is_editable:
            _link_as(hole, lamp)
    follow_ramp(hole, body)


def _link_as(hole: Object, lamp: Object) -> None:
    for name in "receiver_collection", "blocker_collection":
        if getattr(lamp.light_linking, name) != (wanted := getattr(hole.light_linking, name)):
            setattr(lamp.light_linking, name, wanted)


def _cycles_lamps(plan: Plan, hole: Object) -> Iterator[Object]:
    live = plan.live[hole]
    glance = glance_at(live)
    reach = node("ShaderNodeLightPath").scalar("Ray Length") / live.frame.unit
    if live.style.disk != "NONE":
        face = cast(AreaLight, new_light("Disk Light", "AREA"))
        # Cycles samples a square by solid angle, which is far cleaner from close above it.
        face.shape, face.size = "SQUARE", 2.0
        _shine(plan, hole, face, face_light(gas_of(live, plan.view.clock), glance, reach), _FACE)
        yield lamp_object(face, "Disk Light Below")
        upper = lamp_object(face, "Disk Light Above")
        upper.rotation_euler.x = math.pi
        yield upper
    others = [plan.live[one] for one in plan.lenses if one != hole and hole in plan.lenses]
    lit = glance.point + glance.towards_viewer * reach
    ball = new_ball(plan.scene, hole, "Halo Light")
    _shine(plan, hole, ball, ball_light(live, probes_on_lamp(), others, glance.point, lit), _BALL)
    yield lamp_object(ball, "Halo Light")


def _shine(plan: Plan, hole: Object, light: Light, radiance: Vector, typical: float) -> None:
    light.normalize = False
    light.diffuse_factor = light.volume_factor = 0.0  # which only EEVEE reads
    light.cutoff_distance = 0.0  # unused, but the viewport draws a line that long
    dials = [Source(hole, f'["{name}"]') for name in ("disk_brightness", "disk_lighting")]
    formula = f"{math.pi * typical!r} * max({{}}, {_DIMMEST}) * {{}}"
    drive_by_formula(light, "energy", dials, lambda names: formula.format(*names))
    power = typical * maximum(plan.live[hole].settings.disk_brightness, _DIMMEST)
    write_emission(light, emission(radiance / power), plan.library)
