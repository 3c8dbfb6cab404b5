"""Keeps the nodes in step with edits that no operator of ours makes.

It answers switches, the World's numbers, a World that is swapped, and holes that are duplicated,
appended or deleted. It never runs during a render, and a scene that it has not seen renders as it
was last built.
"""

import threading
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ...errors import UserError
from ..blender.blocks import is_building
from ..world.sky_copy import follow_world
from ..world.wrapping import wrappers_in
from . import build
from .holes import holes_in, is_hole, scenes_of

# By scene. Neither is stored: both are found again after loading or undoing.
_seen: dict[int, list[int]] = {}
_failures: dict[int, str] = {}


def last_failure(scene: Scene) -> str | None:
    """Why the nodes could not follow an edit. There is no operator to report it."""
    return _failures.get(scene.session_uid)


def switch_changed(hole: Object) -> None:
    if is_hole(hole) and not is_building():
        for scene in scenes_of(hole):
            _rebuild(scene)


def _rebuild(scene: Scene) -> None:
    _failures.pop(scene.session_uid, None)
    try:
        build.build_scene(scene)
    except UserError as error:
        _failures[scene.session_uid] = str(error)


def _catch_up() -> float | None:
    windows = bpy.context.window_manager.windows
    moving = any(
        op.bl_idname.startswith(("TRANSFORM", "OBJECT_OT_duplicate"))
        for window in windows
        for op in window.modal_operators
    )
    if moving or bpy.app.is_job_running("RENDER"):
        return 0.25
    for scene in bpy.data.scenes:
        if scene.is_editable and build.holes_changed(scene):
            _rebuild(scene)
    return None


@persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if is_building() or depsgraph.mode != "VIEWPORT":
        return
    if depsgraph.id_type_updated("WORLD") or depsgraph.id_type_updated("NODETREE"):
        _follow_numbers(scene)
    if depsgraph.id_type_updated("COLLECTION") or depsgraph.id_type_updated("SCENE"):
        _follow_cast(scene)


@persistent
def _after_frames(*_: Any) -> None:
    """A change of frame takes in pending edits, and no update then reports them."""
    if not is_building() and threading.current_thread() is threading.main_thread():
        for scene in bpy.data.scenes:
            _follow_numbers(scene)
            _follow_cast(scene)


def _follow_numbers(scene: Scene) -> None:
    for wrapper in wrappers_in(scene.world):
        follow_world(wrapper)


def _follow_cast(scene: Scene) -> None:
    cast = [one.session_uid for one in (scene.world, *holes_in(scene)) if one]
    if _seen.get(scene.session_uid) != cast:
        _seen[scene.session_uid] = cast
        if bpy.app.background:  # where timers never fire
            _catch_up()
        elif not bpy.app.timers.is_registered(_catch_up):
            bpy.app.timers.register(_catch_up, first_interval=0.05)


@persistent
def _forget(*_: Any) -> None:
    _seen.clear()
    _failures.clear()


def _hooks() -> list[tuple[list[Any], Any]]:
    handlers = bpy.app.handlers
    resets = (handlers.load_post, handlers.undo_post, handlers.redo_post)
    last_chances = (handlers.save_pre, handlers.render_init, handlers.animation_playback_post)
    return [
        (handlers.depsgraph_update_post, _after_update),
        *((one, _after_frames) for one in last_chances),
        *((one, _forget) for one in resets),
    ]


def register() -> None:
    for handlers, function in _hooks():
        handlers.append(function)


def unregister() -> None:
    for handlers, function in _hooks():
        handlers.remove(function)
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)
    _forget()
