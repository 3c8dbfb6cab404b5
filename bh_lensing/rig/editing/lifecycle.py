"""Adds, sets and removes holes. Each either succeeds or leaves the scene as it was."""

from collections.abc import Mapping, Sequence

import bpy
from bpy.types import Collection, Object, Scene

from ... import parameters, presets
from ...errors import UserError
from ...optics.spacetime import spacetime_of
from ..blender.blocks import building
from ..blender.working_space import stops_from_rec709, stops_to_rec709
from ..generate.compositing import bloom
from ..generate.world import wrapping
from ..generate.world.sky_fingerprint import is_flat
from ..model import startup_cube
from ..model.holes import (
    MOST_HOLES,
    check_version,
    holes_in,
    is_hole,
    new_hole,
    number_of,
    scenes_of,
    settings_of,
    switches_of,
    write_settings,
)
from ..model.migrate import has_older_nodes
from ..model.ramp import set_ramp, stops_of
from ..sync.build import build_scene
from ..sync.launches import paths_round, remove_path
from . import binary, framing, merger, sky_aim

_OF_THE_SHOT = {"mass", "sky", "quality", "backend", "observer", "lens_viewport"}
_OF_THE_SHOT |= {"gas_density", "gas_brightness", "gas_temperature", "star_field", *sky_aim.AIM}


def add_hole(
    scene: Scene,
    settings: Mapping[str, object] | None = None,
    location: Sequence[float] = (0.0, 0.0, 0.0),
    collection: Collection | None = None,
    align: str = "WORLD",
) -> Object:
    """Unless the settings say otherwise, it fits the camera, and a flat World gets stars."""
    parts = presets.parts_of(settings or {})
    paired = parts.companion is not None
    if len(holes_in(scene)) + 1 + paired > MOST_HOLES:
        raise UserError(f"A scene holds at most {MOST_HOLES} black holes")
    collection = collection or scene.collection
    if not collection.is_editable or collection.override_library:
        raise UserError(f"The collection '{collection.name}' is linked, so nothing can be added")
    outer = float((parameters.defaults() | parts.values)["disk_outer"])
    spacetime = spacetime_of(parts.values)
    reach = max((binary.reach(outer) if paired else outer) * spacetime.has_gravity, spacetime.room)
    scene.view_layers[0].update()
    rotation = framing.rotation_for(scene, location, align)
    fitting = {"mass": framing.mass_to_fit(scene, location, reach)}
    fitting_sky = {"sky": "STARS" if _has_no_sky(scene) else "WORLD", "star_field": "REAL"}
    before = set(bpy.data.objects)
    with building():
        try:
            hole = new_hole(scene)
            hole.location, hole.rotation_euler = location, rotation
            collection.objects.link(hole)
            write_settings(hole, fitting | fitting_sky)
            _write(hole, parts)
            if parts.companion is not None:
                pair = binary.add_companion(scene, hole, parts.companion)
                if parts.merger:
                    merger.spiral_in(scene, pair)
            if align == "CAMERA":
                sky_aim.face_camera(scene, hole, parts.values)
            startup_cube.hide_round(scene, location, 2 * number_of(hole, "mass"))
            build_scene(scene)
            if parts.bloom:
                bloom.wish_for(scene, True)
        except BaseException as failure:
            bpy.data.batch_remove(set(bpy.data.objects) - before)
            _build_as_before([scene], failure)
            raise
    return hole


def configure(hole: Object, settings: Mapping[str, object]) -> None:
    """Sets parameters by name, and rebuilds once if a switch changes."""
    parts = presets.parts_of(settings)
    _check_editable(hole)
    if hole.override_library and not settings.keys() <= parameters.KEYABLE.keys():
        raise UserError(f"The nodes of '{hole.name}' are linked, so only its numbers can change")
    for name in parts.values if hole.override_library else ():
        if not hole.is_property_overridable_library(f'["{name}"]'):  # it would not be saved
            raise UserError(f"{name} cannot be overridden: Bake '{hole.name}' in its own file")
    before, ramp, scenes = settings_of(hole), hole.bh_lensing.disk_ramp, scenes_of(hole)
    switches = switches_of(hole)
    with building():
        try:
            _write(hole, parts)
            for scene in scenes:
                is_unread = bool(settings) and has_older_nodes(scene)
                if is_unread or parts.ramp or switches_of(hole) != switches:
                    build_scene(scene)
                if parts.bloom is not None:
                    bloom.wish_for(scene, parts.bloom)
        except BaseException as failure:
            write_settings(hole, before)
            hole.bh_lensing.disk_ramp = ramp
            _build_as_before(scenes, failure)
            raise


def apply_preset(hole: Object, preset: Mapping[str, object]) -> None:
    """Resets what the preset leaves out, but for what belongs to the shot. It adds no companion."""
    reset = {
        name: value for name, value in parameters.defaults().items() if name not in _OF_THE_SHOT
    }
    configure(hole, {**reset, **preset})


def look_of(hole: Object) -> presets.Preset:
    """The hole as a preset."""
    look: presets.Preset = {**settings_of(hole)}
    del look["mass"]
    look[presets.BLOOM] = any(map(bloom.has_bloom, scenes_of(hole)))
    if hole.bh_lensing.disk_colour == "RAMP":
        look[presets.RAMP] = stops_to_rec709(stops_of(hole))
    return look


def remove_hole(hole: Object) -> None:
    """Deletes it. With the last one, all that we added to the scene goes too."""
    if not is_hole(hole):
        raise UserError("That object is not a Black Hole")
    if not all(collection.is_editable for collection in hole.users_collection):
        raise UserError(f"'{hole.name}' is in a linked collection: unlink that from the scene")
    scenes = scenes_of(hole)
    with building():
        for path in paths_round(hole):
            remove_path(path)
        binary.remove_orbit(hole)
        bpy.data.objects.remove(hole)
        for scene in scenes:
            build_scene(scene)


def _check_editable(hole: Object) -> None:
    if not is_hole(hole):
        raise UserError("That object is not a Black Hole")
    check_version(hole)
    if not hole.is_editable:
        raise UserError(f"'{hole.name}' is linked: change it in its own file, or make it local")


def _build_as_before(scenes: list[Scene], failure: BaseException) -> None:
    """A build that failed late has attached some of its nodes. Its own error is the one to tell."""
    for scene in scenes:
        try:
            build_scene(scene)
        except Exception as error:
            if repr(error) != repr(failure):
                failure.add_note(f"'{scene.name}' could not be built as it was either: {error!r}")


def _write(hole: Object, parts: presets.PresetParts) -> None:
    write_settings(hole, parts.values)
    if parts.ramp:
        set_ramp(hole, stops_from_rec709(parts.ramp))


def _has_no_sky(scene: Scene) -> bool:
    return all(map(is_flat, wrapping.own_surfaces(scene.world)))
