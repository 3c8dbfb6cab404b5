"""Fits a new hole to the scene's camera."""

import math
from collections.abc import Sequence

from bpy.types import Object, Scene
from mathutils import Euler, Vector

from ...errors import UserError
from ...parameters import KEYABLE

ALIGNMENTS = {
    "WORLD": ("World", "Leave the disk level"),
    "CAMERA": ("Camera", "Tilt the disk, so that the camera sees it from just above its plane"),
}
_ELEVATION = math.radians(8)  # of the camera: the far side of the disk then arches over the hole
_FRAME_FILLED = 0.8  # by the disk, or by the room that one would take


def mass_to_fit(scene: Scene, location: Sequence[float], reach: float) -> float:
    camera, usual = _camera_of(scene), KEYABLE["mass"].default
    if camera is None:
        return usual
    distance = (camera.matrix_world.translation - Vector(location)).length
    half_view = camera.data.angle / 2 if camera.data.type == "PERSP" else math.radians(30)
    mass = distance * math.sin(min(half_view, 0.7)) * _FRAME_FILLED / reach
    return float(f"{mass:.2g}") if mass > 1e-8 else usual


def rotation_for(scene: Scene, location: Sequence[float], align: str) -> Euler:
    """The least turn that puts the camera at `_ELEVATION`, on its own side of the disk."""
    if align not in ALIGNMENTS:
        raise UserError(f"align is one of {', '.join(ALIGNMENTS)}, not '{align}'")
    camera = _camera_of(scene)
    if align == "WORLD" or camera is None:
        return Euler()
    _, top, back = camera.matrix_world.to_3x3().col
    offset = camera.matrix_world.translation - Vector(location)
    towards = (back if camera.data.type == "ORTHO" or not offset.length else offset).normalized()
    up = Vector((0, 0, 1))
    # From straight above, the top of the frame says which way is up.
    leans = (one - one.project(towards) for one in (up, top, back))
    across = next(one for one in leans if one.length > 1e-3).normalized()
    elevation = -_ELEVATION if towards.z < -1e-3 else _ELEVATION
    axis = across * math.cos(elevation) + towards * math.sin(elevation)
    return up.rotation_difference(axis).to_euler()


def _camera_of(scene: Scene) -> Object | None:
    return scene.camera if scene.camera and scene.camera.type == "CAMERA" else None
