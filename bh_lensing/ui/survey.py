"""What the panels show that takes a search of the scene to find.

A panel is drawn for every step of a drag, so it shows what was last found, and the search is made
again once redraws pause. No data-block is kept between draws: undo would free it.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Depsgraph, Object, Scene

from ..rig.model.holes import holes_in, is_hole
from ..rig.problems import find_problems

_PAUSE = 0.15  # seconds


class Message(NamedTuple):
    key: str
    text: str
    remedy: str
    spoils: bool


@dataclass
class _Survey:
    holes: list[tuple[str, str | None]]  # keys of `bpy.data.objects`
    messages: dict[int, list[Message]]


_surveys: dict[int, _Survey] = {}


def shown_hole(context: Context) -> Any:
    """As `ops.base.active_hole`."""
    if is_hole(context.object):
        return context.object
    found = map(bpy.data.objects.get, _survey_of(context.scene).holes)
    return next(filter(is_hole, found), None)


def messages_for(scene: Scene, hole: Object) -> list[Message]:
    return _survey_of(scene).messages.get(hole.session_uid, [])


def _survey_of(scene: Scene) -> _Survey:
    if bpy.app.timers.is_registered(_look_again):
        bpy.app.timers.unregister(_look_again)
    bpy.app.timers.register(_look_again, first_interval=_PAUSE)
    if scene.session_uid not in _surveys:
        _surveys[scene.session_uid] = _survey(scene)
    return _surveys[scene.session_uid]


def _survey(scene: Scene) -> _Survey:
    holes = holes_in(scene)
    messages = {
        hole.session_uid: [
            Message(one.key, one.message, one.remedy, one.spoils)
            for one in find_problems(scene, hole)
        ]
        for hole in holes
    }
    keys = [(one.name, one.library.filepath if one.library else None) for one in holes]
    return _Survey(keys, messages)


def _look_again() -> None:
    scenes = {window.scene for window in bpy.context.window_manager.windows}
    found = {scene.session_uid: _survey(scene) for scene in scenes}
    if found != _surveys:
        _surveys.clear()
        _surveys.update(found)
        _redraw_panels()


@persistent
def _after_update(_scene: Scene, depsgraph: Depsgraph) -> None:
    """Blender redraws neither editor for all that can cause a problem."""
    if _surveys and depsgraph.mode == "VIEWPORT":
        _redraw_panels()


def _redraw_panels() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if (area.type, region.type) in (("VIEW_3D", "UI"), ("PROPERTIES", "WINDOW")):
                    region.tag_redraw()


def register() -> None:
    bpy.app.handlers.depsgraph_update_post.append(_after_update)


def unregister() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(_after_update)
    if bpy.app.timers.is_registered(_look_again):
        bpy.app.timers.unregister(_look_again)
    _surveys.clear()
