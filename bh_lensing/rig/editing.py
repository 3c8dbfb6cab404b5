"""Adds, sets and removes holes. Each either succeeds or leaves the scene as it was."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import bpy
from mathutils import Vector

from .. import parameters, presets
from ..errors import UserError
from . import binary, bloom, world
from .blocks import building
from .build import build_scene
from .holes import MOST_HOLES, holes_in, new_hole, scenes_of, settings_of, write_settings
from .ramp import set_ramp, stops_of
from .sky_survey import is_flat

_OF_THE_SHOT = ("mass", "sky", "quality", "backend", "observer", "lens_viewport")
_FRAME_FILLED = 0.8  # by the disk, or by the room that one would take


def add_hole(
    scene: Any,
    settings: Mapping[str, Any] | None = None,
    location: Sequence[float] = (0.0, 0.0, 0.0),
    collection: Any = None,
) -> Any:
    """Unless the settings say otherwise, it fits the camera, and a flat World gets stars."""
    settings = presets.checked(settings or {})
    paired = presets.COMPANION in settings
    if len(holes_in(scene)) + 1 + paired > MOST_HOLES:
        raise UserError(f"A scene holds at most {MOST_HOLES} black holes")
    collection = collection or scene.collection
    if not collection.is_editable:
        raise UserError(f"The collection '{collection.name}' is linked, so nothing can be added")
    reach = binary.reach(settings) if paired else settings.get("disk_outer", 18.0)
    fitting = {"mass": _mass_to_fit(scene, location, reach)}
    fitting_sky = {"sky": "STARS" if _has_no_sky(scene) else "WORLD"}
    before = set(bpy.data.objects)
    with building():
        try:
            hole = new_hole(scene)
            hole.location = location
            collection.objects.link(hole)
            _write(hole, fitting | fitting_sky | settings)
            if paired:
                binary.add_companion(scene, hole, settings[presets.COMPANION])
            build_scene(scene)
        except BaseException:
            bpy.data.batch_remove(set(bpy.data.objects) - before)
            raise
    if settings.get(presets.BLOOM):
        bloom.wish_for(scene, True)
    return hole


def configure(hole: Any, settings: Mapping[str, Any]) -> None:
    """Sets parameters by name, and rebuilds once if a switch changes."""
    settings, before = presets.checked(settings), settings_of(hole)
    if not hole.is_editable:
        raise UserError(f"'{hole.name}' is linked: change it in its own file, or make it local")
    ramp = hole.bh_lensing.disk_ramp
    with building():
        try:
            _write(hole, settings)
            now = settings_of(hole)
            if presets.RAMP in settings or any(
                now[key] != before[key] for key in parameters.SWITCHES
            ):
                for scene in scenes_of(hole):
                    build_scene(scene)
        except BaseException:
            write_settings(hole, before)
            hole.bh_lensing.disk_ramp = ramp
            raise
    for scene in scenes_of(hole) if presets.BLOOM in settings else ():
        bloom.wish_for(scene, settings[presets.BLOOM])


def apply_preset(hole: Any, preset: Mapping[str, Any]) -> None:
    """Resets what the preset leaves out, but for what belongs to the shot. It adds no companion."""
    reset = {
        name: value for name, value in parameters.defaults().items() if name not in _OF_THE_SHOT
    }
    configure(hole, reset | dict(preset))


def look_of(hole: Any) -> dict[str, Any]:
    """The hole as a preset."""
    look = {name: value for name, value in settings_of(hole).items() if name != "mass"}
    if hole.bh_lensing.disk_colour == "RAMP":
        look[presets.RAMP] = stops_of(hole)
    return look


def remove_hole(hole: Any) -> None:
    """Deletes it. With the last one, all that we added to the scene goes too."""
    scenes = scenes_of(hole)
    with building():
        binary.remove_orbit(hole)
        bpy.data.objects.remove(hole)
        for scene in scenes:
            build_scene(scene)


def _write(hole: Any, settings: Mapping[str, Any]) -> None:
    write_settings(hole, settings)
    if presets.RAMP in settings:
        set_ramp(hole, settings[presets.RAMP])


def _has_no_sky(scene: Any) -> bool:
    outputs = world.outputs_of(scene.world) if scene.world else []
    return all(is_flat(world.own_surface(output)) for output in outputs)


def _mass_to_fit(scene: Any, location: Sequence[float], reach: float) -> float:
    camera = scene.camera
    if camera is None or camera.type != "CAMERA":
        return parameters.KEYABLE["mass"].default
    scene.view_layers[0].update()
    distance = (camera.matrix_world.translation - Vector(location)).length
    half_view = camera.data.angle / 2 if camera.data.type == "PERSP" else math.radians(30)
    mass = distance * math.sin(min(half_view, 0.7)) * _FRAME_FILLED / max(reach, 12.0)
    return float(f"{mass:.2g}") if mass > 1e-8 else parameters.KEYABLE["mass"].default
