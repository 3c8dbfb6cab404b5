"""Keeps the nodes in step with edits that no operator of ours makes.

It answers switches, edits to the World, a World that is swapped, a new working space or device, new
scenery, and holes that are duplicated, appended or deleted. It never runs during a render, and a
scene that it has not seen renders as it was last built.
"""

import threading
from collections.abc import Callable
from typing import Final

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ...errors import UserError, message_of
from ..blender.blocks import is_building
from ..blender.groups import forget_groups
from ..generate import osl
from ..generate.world import texture_cache
from ..generate.world.sky_copy import follow_world
from ..generate.world.wrapping import wrappers_in
from ..live.inputs import follow_names
from ..model.holes import holes_in, is_hole, scenes_of
from . import build

# Operators that hold objects, nodes or links while they run.
_HOLDING = ("TRANSFORM", "OBJECT_OT_duplicate", "NODE_OT")
_PAUSE = 0.4  # seconds
_OF_SCENERY: Final = ("MATERIAL", "NODETREE", "WORLD", "COLLECTION", "SCENE", "OBJECT")

# By scene. None is stored: all are found again after loading or undoing.
_seen: dict[int, list[int]] = {}
_recast: set[int] = set()
_failures: dict[int, str] = {}
_working_spaces: list[str] = []  # each that the file has had, since the nodes last followed it


def last_failure(scene: Scene) -> str | None:
    """Why the nodes could not follow an edit. There is no operator to report it."""
    return _failures.get(scene.session_uid)


def switch_changed(hole: Object) -> None:
    if is_hole(hole) and not is_building():
        for scene in scenes_of(hole):
            _rebuild(scene)


def _rebuild(scene: Scene) -> None:
    _failures.pop(scene.session_uid, None)
    _attempt(build.build_scene, scene)


def _attempt(work: Callable[[Scene], None], scene: Scene) -> None:
    try:
        work(scene)
    except UserError as error:
        _failures[scene.session_uid] = message_of(error)


def _is_busy() -> bool:
    windows = bpy.context.window_manager.windows
    in_hand = (op.bl_idname for window in windows for op in window.modal_operators)
    return any(name.startswith(_HOLDING) for name in in_hand) or bpy.app.is_job_running("RENDER")


def _survey() -> float | None:
    if _is_busy():
        return _PAUSE
    _follow_scenery()
    return None


def _survey_after_a_pause() -> None:
    """The survey reads every material, which is too slow for each step of a drag."""
    if bpy.app.timers.is_registered(_survey):
        bpy.app.timers.unregister(_survey)
    bpy.app.timers.register(_survey, first_interval=_PAUSE)


def _follow_scenery() -> None:
    """A build that has failed is not tried again at every edit."""
    follow_names()
    for scene in bpy.data.scenes:
        if scene.is_editable and not last_failure(scene) and build.scenery_changed(scene):
            _rebuild(scene)


def _catch_up() -> float | None:
    if _is_busy():
        return 0.25
    is_recast = bool(_recast)
    _recast.clear()
    is_recoloured = len(_working_spaces) > 1
    del _working_spaces[:-1]
    if is_recoloured:
        forget_groups()  # Blender may have converted their ramps
    for scene in bpy.data.scenes:
        is_behind = is_recast and build.holes_changed(scene)
        if scene.is_editable and (is_behind or (is_recoloured and holes_in(scene))):
            _rebuild(scene)
        else:
            _attempt(build.follow_sky, scene)
            _follow_device(scene)
    return None


def _catch_up_soon() -> None:
    if bpy.app.background:  # where timers never fire
        _catch_up()
    elif not bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.register(_catch_up, first_interval=0.05)


@persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if is_building() or depsgraph.mode != "VIEWPORT":
        return
    if _working_space_changed():
        _catch_up_soon()
    updated = depsgraph.id_type_updated
    if (updated("COLLECTION") or updated("SCENE")) and _cast_changed(scene):
        _catch_up_soon()
    if not bpy.app.background and any(updated(kind) for kind in _OF_SCENERY):
        _survey_after_a_pause()
    if updated("SCENE") and not osl.is_settled(scene.original):
        _catch_up_soon()
    if updated("OBJECT"):
        build.follow_linking(scene)
    if updated("WORLD") or updated("NODETREE") or updated("ACTION"):
        _follow_numbers(scene)
        if wrappers_in(scene.world) and build.world_changed(scene):
            _catch_up_soon()


@persistent
def _after_frames(*_: object) -> None:
    """A change of frame takes in pending edits, and no update then reports them."""
    if not is_building() and threading.current_thread() is threading.main_thread():
        for scene in bpy.data.scenes:
            if _cast_changed(scene) | _working_space_changed():
                _catch_up_soon()
            _attempt(build.follow_sky, scene)
            _follow_numbers(scene)
            _follow_device(scene)
            build.follow_linking(scene)
            texture_cache.settle(scene)
        _follow_scenery()


def _follow_device(scene: Scene) -> None:
    if not osl.is_settled(scene):
        osl.settle(scene)


def _follow_numbers(scene: Scene) -> None:
    for wrapper in wrappers_in(scene.world):
        follow_world(wrapper)


def _cast_changed(scene: Scene) -> bool:
    """Since this was last asked."""
    cast = [one.session_uid for one in (scene.world, *holes_in(scene)) if one]
    before, _seen[scene.session_uid] = _seen.get(scene.session_uid), cast
    if before != cast:
        _recast.add(scene.session_uid)
    return before != cast


def _working_space_changed() -> bool:
    if _working_spaces[-1:] != [bpy.data.colorspace.working_space]:
        _working_spaces.append(bpy.data.colorspace.working_space)
    return len(_working_spaces) > 1


@persistent
def _start_afresh(*_: object) -> None:
    _forget()
    _working_space_changed()


def _forget() -> None:
    _working_spaces.clear()
    _seen.clear()
    _failures.clear()


def _hooks() -> list[tuple[list[Callable[..., None]], Callable[..., None]]]:
    handlers = bpy.app.handlers
    resets = (handlers.load_post, handlers.undo_post, handlers.redo_post)
    last_chances = (handlers.save_pre, handlers.render_init, handlers.animation_playback_post)
    return [
        (handlers.depsgraph_update_post, _after_update),
        *((one, _after_frames) for one in last_chances),
        *((one, _start_afresh) for one in resets),
    ]


def register() -> None:
    for handlers, function in _hooks():
        handlers.append(function)


def unregister() -> None:
    for handlers, function in _hooks():
        handlers.remove(function)
    for timer in filter(bpy.app.timers.is_registered, (_catch_up, _survey)):
        bpy.app.timers.unregister(timer)
    _forget()
