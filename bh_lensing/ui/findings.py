"""What the panels show that takes a search of the scene to find.

A panel is drawn for every step of a drag, so it shows what was found when the watcher last synced.
No data-block is kept between draws: undo would free it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import bpy
from bpy.types import Context, Object, Scene

from ..rig.model.holes import holes_in, is_hole
from ..rig.problems import find_problems
from ..rig.sync import watcher


class Message(NamedTuple):
    key: str
    text: str
    remedy: str
    spoils: bool


@dataclass
class _Findings:
    frame: int
    holes: list[tuple[str, str | None]]  # keys of `bpy.data.objects`
    messages: dict[int, list[Message]]


_by_scene: dict[int, _Findings] = {}


def shown_hole(context: Context) -> Object | None:
    """As `ops.base.active_hole`."""
    if is_hole(context.object):
        return context.object
    found = map(bpy.data.objects.get, _findings(context.scene).holes)
    return next(filter(is_hole, found), None)


def polled_hole(context: Context) -> Object:
    """For a panel whose poll has found one."""
    hole = shown_hole(context)
    assert hole
    return hole


def messages_for(scene: Scene, hole: Object) -> list[Message]:
    return _findings(scene).messages.get(hole.session_uid, [])


def _findings(scene: Scene) -> _Findings:
    if scene.session_uid not in _by_scene:
        _by_scene[scene.session_uid] = _search(scene)
    findings = _by_scene[scene.session_uid]
    if findings.holes and findings.frame != scene.frame_current:  # which no update reports
        watcher.sync_after_a_pause()
    return findings


def _search(scene: Scene) -> _Findings:
    holes = holes_in(scene)
    messages = {
        hole.session_uid: [
            Message(one.key, one.message, one.remedy, one.spoils)
            for one in find_problems(scene, hole)
        ]
        for hole in holes
    }
    keys = [(one.name, one.library.filepath if one.library else None) for one in holes]
    return _Findings(scene.frame_current, keys, messages)


def forget() -> None:
    """The next draw searches again. Blender would not redraw for all that can cause a problem."""
    windows = bpy.context.window_manager.windows if _by_scene else ()
    _by_scene.clear()
    for area in (area for window in windows for area in window.screen.areas):
        for region in area.regions:
            if (area.type, region.type) in (("VIEW_3D", "UI"), ("PROPERTIES", "WINDOW")):
                region.tag_redraw()


def register() -> None:
    watcher.after_sync.append(forget)


def unregister() -> None:
    watcher.after_sync.remove(forget)
    _by_scene.clear()
