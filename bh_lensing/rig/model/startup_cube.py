"""Blender's start-up cube, which stands just where a first hole is added, and would hide it."""

import itertools
from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object, Scene
from mathutils import Matrix

from ..blender import stored
from ..blender.borrowing import borrow
from .holes import holes_in

_HIDDEN = {"hide_render": True, "hide_viewport": True}
_CORNERS = sorted(itertools.product((-1.0, 1.0), repeat=3))


def hide_round(scene: Scene, centre: Sequence[float], horizon: float) -> None:
    """Hides the cube, if it is untouched and holds a horizon of that radius."""
    furthest = max(map(abs, centre)) + horizon
    cube = scene.objects.get("Cube")  # it is read from a file, so its name is never translated
    if cube and furthest <= 1 and _is_untouched(cube):
        borrow(cube, stored.CUBE, _HIDDEN, dict.fromkeys(_HIDDEN, True))


def give_back() -> None:
    """Shows it again, once none of its scenes has a hole."""
    for thing in bpy.data.objects:
        if stored.CUBE in thing and thing.is_editable and not any(map(holes_in, thing.users_scene)):
            borrow(thing, stored.CUBE, _HIDDEN, {})


def _is_untouched(cube: Object) -> bool:
    mesh = cube.data
    if not (isinstance(mesh, Mesh) and cube.is_editable and len(cube.users_scene) == 1):
        return False
    is_rigged = cube.modifiers or cube.constraints or cube.animation_data or mesh.shape_keys
    is_related = cube.parent or cube.children
    if is_rigged or is_related or cube.matrix_world != Matrix() or len(mesh.polygons) != 6:
        return False
    materials = [slot.material for slot in cube.material_slots]
    return (
        sorted(vertex.co[:] for vertex in mesh.vertices) == _CORNERS
        and len(materials) == 1
        and _is_as_new(materials[0])
    )


def _is_as_new(material: Material | None) -> bool:
    model = bpy.data.materials.new("Model")
    is_same = material is not None and _values_in(material) == _values_in(model)
    bpy.data.materials.remove(model)
    return is_same


def _values_in(material: Material) -> list[object]:
    nodes = sorted(material.node_tree.nodes, key=lambda node: node.type)
    values = (getattr(one, "default_value", 0) for node in nodes for one in node.inputs)
    return [np.ravel(value).tolist() for value in values]
