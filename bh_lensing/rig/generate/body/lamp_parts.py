"""What the lamps of both engines are made from."""

from typing import cast

import bpy
from bpy.types import Object, PointLight, Scene

from ....expr import Light
from ....expr.blender import node
from ....expr.nodes import Library, TreeWriter
from ....optics.lights.probes import LEAST_BALL
from ...blender.blocks import claim
from ...blender.drivers import Channel, Source, drive_by_expression
from ...blender.groups import library
from ...model.holes import instancers_of
from ..plan import style_of

LAMP_ROLE = "lamp"


def new_light(title: str, kind: str) -> bpy.types.Light:
    light = claim(bpy.data.lights.new(title, kind), LAMP_ROLE, f"BH {title}")
    # No ray can then hit it. Mirrors and glass see the gas itself, and would count its light twice.
    light.cycles.use_multiple_importance_sampling = False
    light.specular_factor = light.transmission_factor = 0.0
    return light


def new_ball(scene: Scene, hole: Object, title: str, kind: str = "POINT") -> PointLight:
    light = cast(PointLight, new_light(title, kind))
    light.use_soft_falloff = False
    drive_in_units(scene, hole, light, "shadow_soft_size", "{ball} * {unit}")
    return light


def drive_in_units(
    scene: Scene, hole: Object, light: bpy.types.Light, name: str, formula: str, **sources: Source
) -> None:
    """For a setting that takes no scale from the light's object.

    In the formula, `{unit}` is the hole's M in the scene, and `{ball}` the ball's radius in M.
    """
    scaled = enumerate((hole, *instancers_of(scene, hole)))
    factors: dict[str, Source | Channel] = {f"s{i}": Channel(one, "SCALE_AVG") for i, one in scaled}
    factors["mass"] = Source(hole, '["mass"]')
    radii = {"inner": Source(hole, '["disk_inner"]')}
    if style_of(hole).surface:
        radii["star"] = Source(hole, '["surface_radius"]')
    ball = f"max({', '.join(radii)}, {LEAST_BALL})"
    filled = formula.format(unit=f"abs({' * '.join(factors)})", ball=ball)
    drive_by_expression(light, name, filled, {**factors, **sources, **radii})


def write_emission(light: bpy.types.Light, glow: Light, groups: Library | None = None) -> None:
    light.node_tree.nodes.clear()
    writer = TreeWriter(light.node_tree, groups or library({}))
    writer.write([node("ShaderNodeOutputLight", {0: glow}, target="CYCLES").expr])
    writer.arrange()


def lamp_object(light: bpy.types.Light, title: str) -> Object:
    thing = claim(bpy.data.objects.new(title, light), LAMP_ROLE, f"BH {title}")
    thing.visible_camera = False
    return thing
