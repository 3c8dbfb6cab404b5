"""Draws a fan of light rays as a curve object."""

import math

import bpy
import numpy as np
from bpy_extras.anim_utils import animdata_get_channelbag_for_assigned_slot
from mathutils import Matrix, Vector

from ...errors import UserError
from ...solver.fan import DrawnRay, aim_fan
from ..blender.drivers import Source, drive_by_expression
from ..generate.ray_lines import FAN_VALUES, line_material, line_tree
from ..live.clock import key_frame
from ..model.holes import number_of, unit_of
from ..model.spacetimes import present_spacetime

THICKNESS = 0.15  # M
# No black body has either colour.
_COLOURS = {"Escaping Ray": (0.0, 1.0, 0.25), "Captured Ray": (1.0, 0.0, 0.55)}
_UNSEEN_BY = ("diffuse", "glossy", "transmission", "volume_scatter", "shadow", "raycast")


def add_ray_fan(
    scene: bpy.types.Scene,
    hole: bpy.types.Object,
    source: Matrix,
    count: int,
    spread: float,
    tilt: float = 0.0,
    thickness: float = THICKNESS,
) -> bpy.types.Object:
    """Rays from the place `source`, centred on the hole, as its light model bends them now.

    At no `tilt` they open along the X axis of `source`. Angles are in radians, `thickness` in M.
    """
    frame = _frame(hole)
    to_hole = frame.inverted()
    origin = to_hole @ source.translation
    side = Matrix.Rotation(tilt, 3, origin) @ _sideways(to_hole @ source, origin)
    fan = aim_fan(np.array(origin), np.array(side), count, spread)
    spacetime = present_spacetime(hole)
    rays = spacetime.fan(fan, number_of(hole, "spin"))

    curve = _curve(f"{spacetime.label} Rays", rays)
    drawing = bpy.data.objects.new(curve.name, curve)
    drawing.parent = hole
    drawing.matrix_parent_inverse = hole.matrix_world.inverted() @ frame
    drawing.hide_render = True
    for kind in _UNSEEN_BY:
        setattr(drawing, f"visible_{kind}", False)
    mass = {"mass": Source(hole, '["mass"]')}
    size = f"mass / {hole['mass']:.9g} if mass > 0 else 1"  # a deleted hole has none
    for axis in range(3):
        drive_by_expression(drawing, "delta_scale", size, mass, axis)
    _add_values(drawing, thickness)
    longest = max(np.linalg.norm(np.diff(ray.points, axis=0), axis=1).sum() for ray in rays)
    drawing.modifiers.new("Rays", "NODES").node_group = line_tree(drawing, float(longest))
    scene.collection.objects.link(drawing)
    return drawing


def key_growth(scene: bpy.types.Scene, fan: bpy.types.Object) -> None:
    """At an even speed, through the scene's frame range."""
    for frame, fan["growth"] in (scene.frame_start, 0.0), (scene.frame_end, 1.0):
        fan.keyframe_insert('["growth"]', frame=key_frame(scene, frame))
    keyed = animdata_get_channelbag_for_assigned_slot(fan.animation_data)
    assert keyed
    for key in keyed.fcurves[0].keyframe_points:
        key.interpolation = "LINEAR"


def fans_of(hole: bpy.types.Object) -> list[bpy.types.Object]:
    curves = (one for one in hole.children if one.type == "CURVE")
    return [one for one in curves if all(name in one for name in FAN_VALUES)]


def _add_values(fan: bpy.types.Object, thickness: float) -> None:
    fan["growth"], fan["in_front"], fan["thickness"] = 1.0, True, float(thickness)
    fan.id_properties_ui("thickness").update(
        min=0.0, soft_max=0.5, default=THICKNESS, description="Radius of the lines, in M"
    )
    fan.id_properties_ui("growth").update(
        min=0.0, max=1.0, default=1.0, description="How far the rays have come, all at one speed"
    )
    fan.id_properties_ui("in_front").update(
        default=True,
        description="Render the rays over everything. Lens Objects hides them otherwise",
    )


def _frame(hole: bpy.types.Object) -> Matrix:
    """From the hole's coordinates, in M, to the scene's. As in the shaders, scale is evened out."""
    x, _, z = hole.matrix_world.to_3x3().col
    volume, unit = hole.matrix_world.determinant(), unit_of(hole)
    if unit <= 0:
        raise UserError(f"'{hole.name}' bends no light: its mass and scale must be above zero")
    y = z.cross(x).normalized()
    axes = Matrix((y.cross(z).normalized(), y * math.copysign(1, volume), z.normalized()))
    return Matrix.Translation(hole.matrix_world.translation) @ (axes.transposed() * unit).to_4x4()


def _sideways(source: Matrix, origin: Vector) -> Vector:
    """The source's X axis, or its Y axis where X points at the hole."""
    x, y, _ = source.to_3x3().normalized().col
    return x.copy() if x.cross(origin.normalized()).length > 1e-3 else y.copy()


def _curve(name: str, rays: list[DrawnRay]) -> bpy.types.Curve:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"  # with a bevel, its modifier would get a mesh
    for label, colour in _COLOURS.items():
        curve.materials.append(bpy.data.materials.get(label) or line_material(label, colour))
    for ray in rays:
        spline = curve.splines.new("POLY")
        spline.points.add(len(ray.points) - 1)
        spline.points.foreach_set("co", np.insert(ray.points, 3, 1, axis=1).ravel())
        spline.material_index = 0 if ray.escapes else 1
    return curve
