"""Draws a fan of light rays as a curve object."""

import math

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...errors import UserError
from ...solver.fan import Polyline, aim_fan
from ..model.holes import number_of, unit_of
from ..model.spacetimes import present_spacetime

_COLOURS = {"Escaping Ray": (1.0, 0.45, 0.08, 1.0), "Captured Ray": (0.1, 0.35, 1.0, 1.0)}


def add_ray_fan(
    scene: bpy.types.Scene,
    hole: bpy.types.Object,
    source: Matrix,
    count: int,
    spread: float,
    tilt: float = 0.0,
    thickness: float = 0.03,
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

    curve = _curve(f"{spacetime.label} Rays", rays, thickness)
    drawing = bpy.data.objects.new(curve.name, curve)
    drawing.parent = hole
    drawing.matrix_parent_inverse = hole.matrix_world.inverted() @ frame
    # The curves are bent already, and a lens would bend them again.
    drawing.hide_render = True
    scene.collection.objects.link(drawing)
    return drawing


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


def _curve(name: str, rays: list[Polyline], thickness: float) -> bpy.types.Curve:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, curve.bevel_depth, curve.bevel_resolution = "3D", thickness, 0
    for label, colour in _COLOURS.items():
        curve.materials.append(bpy.data.materials.get(label) or _material(label, colour))
    for ray in rays:
        spline = curve.splines.new("POLY")
        spline.points.add(len(ray.points) - 1)
        spline.points.foreach_set("co", np.insert(ray.points, 3, 1, axis=1).ravel())
        spline.material_index = 0 if ray.escapes else 1
    return curve


def _material(name: str, colour: tuple[float, ...]) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = colour
    surface = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    surface.inputs["Base Color"].default_value = (0, 0, 0, 1)
    surface.inputs["Emission Color"].default_value = colour
    surface.inputs["Emission Strength"].default_value = 1
    return material
