"""Keeps the nodes in step with edits that no operator of ours makes.

What a scene holds is data, which the nodes read. They are built anew only for a switch, for holes
that come, go or move to another collection, for another World and for a new working space. Nothing
here runs during a render, and a scene that it has not seen renders as it was last synced.
"""

import threading
from collections.abc import Callable
from contextlib import suppress

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ...errors import UserError, message_of
from ..blender.blocks import is_building, role_of
from ..generate import osl
from ..generate.world.sky_copy import follow_world
from ..generate.world.wrapping import wrappers_in
from ..model.holes import holes_in, is_hole, scenes_of
from . import build, scene_data, undo
from .launches import follow_launches

# Operators that hold objects, nodes or links while they run.
_HOLDING = ("TRANSFORM", "OBJECT_OT_duplicate", "NODE_OT")
_PAUSE = 0.1  # seconds. A sync reads every object, which is too slow for each step of a drag

after_sync: list[Callable[[], None]] = []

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


def sync_now() -> None:
    _sync(_follow_structure, scene_data.sync)


def sync_after_a_pause() -> None:
    with suppress(ValueError):  # it was not waiting
        bpy.app.timers.unregister(_sync_unless_busy)
    bpy.app.timers.register(_sync_unless_busy, first_interval=_PAUSE)


def _sync_unless_busy() -> float | None:
    windows = bpy.context.window_manager.windows
    in_hand = (op.bl_idname for window in windows for op in window.modal_operators)
    if _is_rendering() or any(name.startswith(_HOLDING) for name in in_hand):
        return _PAUSE
    sync_now()
    for listener in after_sync:
        listener()
    return None


def _is_rendering() -> bool:
    return bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE")


def _sync(*steps: Callable[[Scene], None]) -> None:
    if any(map(role_of, bpy.data.node_groups)):
        with undo.outside_a_step():
            for scene in (one for one in bpy.data.scenes if one.is_editable):
                for step in steps:
                    step(scene)


def _follow_structure(scene: Scene) -> None:
    """A wrapper that the user has taken out, or a build that failed, waits for other holes."""
    now = [one.session_uid for one in (scene.world, *holes_in(scene)) if one]
    before, _seen[scene.session_uid] = _seen.get(scene.session_uid), now
    is_new = before != now and build.holes_changed(scene)
    if is_new or (not last_failure(scene) and build.placement_changed(scene)):
        _rebuild(scene)
    else:
        _attempt(build.follow_sky, scene)
    _follow_numbers(scene)
    build.follow_linking(scene)
    _attempt(follow_launches, scene)
    if not osl.is_synced(scene):
        osl.sync(scene)


def _follow_numbers(scene: Scene) -> None:
    for wrapper in wrappers_in(scene.world):
        follow_world(wrapper)


def _rebuild(scene: Scene) -> None:
    _failures.pop(scene.session_uid, None)
    _attempt(build.build_scene, scene)


def _attempt(work: Callable[[Scene], None], scene: Scene) -> None:
    try:
        work(scene)
    except UserError as error:
        _failures[scene.session_uid] = message_of(error)


@persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if is_building() or depsgraph.mode != "VIEWPORT":
        return
    if bpy.app.background:  # where timers never fire, and only a render or a save needs the data
        return _sync(_follow_structure)
    sync_after_a_pause()
    if depsgraph.id_type_updated("WORLD") and wrappers_in(scene.world):
        with undo.outside_a_step(is_in_node_groups=True):
            _follow_numbers(scene)


@persistent
def _before_use(*_: object) -> None:
    """A script does not pause. A render from the window starts on a thread of its own."""
    is_main = threading.current_thread() is threading.main_thread()
    if is_main and not (is_building() or _is_rendering()):
        sync_now()


@persistent
def _start_afresh(*_: object) -> None:
    """An undo step holds the user's edit, but not the sync that followed it."""
    _seen.clear()
    _failures.clear()
    sync_after_a_pause()


def _hooks() -> list[tuple[list[Callable[..., None]], Callable[..., None]]]:
    handlers = bpy.app.handlers
    resets = (handlers.load_post, handlers.undo_post, handlers.redo_post)
    # A change of frame takes in pending edits, and no update then reports them.
    last_chances = (handlers.save_pre, handlers.render_init, handlers.animation_playback_post)
    return [
        (handlers.depsgraph_update_post, _after_update),
        *((one, _before_use) for one in last_chances),
        *((one, _start_afresh) for one in resets),
        *undo.hooks(),
    ]


def register() -> None:
    for handlers, function in _hooks():
        handlers.append(function)


def unregister() -> None:
    for handlers, function in _hooks():
        handlers.remove(function)
    with suppress(ValueError):
        bpy.app.timers.unregister(_sync_unless_busy)
    _seen.clear()
    _failures.clear()
