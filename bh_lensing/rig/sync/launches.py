"""Keeps launches in step with their objects, the hole's switches and the scene's camera."""

import zlib

import bpy
from bpy.types import Object, Scene

from ..analysis.launches import Viewpoint, in_hole, viewpoint_of
from ..blender import stored
from ..blender.blocks import building
from ..generate.launch import parts
from ..generate.launch.body import kind_of
from ..generate.plan import style_of
from ..model.holes import is_hole, unit_of
from ..model.launches import carried_in, is_path, launched_on, path_carrying
from ..model.spacetimes import may_spin


def follow_launches(scene: Scene) -> None:
    """A launch whose hole or object has been deleted goes too."""
    paths = [one for one in bpy.data.objects if stored.SETUP in one and one.is_editable]
    if not paths:
        return
    for path in paths:
        if not is_hole(path.parent) or not launched_on(path):
            remove_path(path)
    for path, members in carried_in(scene).items():
        if path.is_editable and _is_home(scene, path):
            _follow(scene, path, members)


def remove_path(path: Object) -> None:
    """Puts back all that went along it."""
    with building():
        for thing in launched_on(path):
            parts.take_off(thing)
        parts.release(path, bpy.data.objects)
        bpy.data.objects.remove(path)


def paths_round(hole: Object) -> list[Object]:
    return list(filter(is_path, hole.children))


def _is_home(scene: Scene, path: Object) -> bool:
    """Scenes that share a launch share its nodes, which the first of them decides."""
    return launched_on(path)[0].users_scene[:1] in ((), (scene,))


def _follow(scene: Scene, path: Object, members: list[Object]) -> None:
    hole, viewpoint = path.parent, viewpoint_of(scene, path)
    cameras_path = path_carrying(scene.camera) if viewpoint is Viewpoint.LAUNCHED else None
    named = sorted((one.name_full, kind_of(one) or "") for one in members)
    setup = named, viewpoint.name, cameras_path and cameras_path.name_full
    checksum = zlib.crc32(repr((setup, may_spin(hole), style_of(hole).palette)).encode())
    is_stale = path[stored.SETUP] != f"{checksum:08x}"
    is_launch_frame = abs(scene.frame_current_final - path["frame"]) < 0.5
    if is_stale or (viewpoint is Viewpoint.TRACKING and is_launch_frame):
        _note_viewer(scene, path)
    if is_stale:
        with building():
            parts.build(path, members, viewpoint, cameras_path)
            path[stored.SETUP] = f"{checksum:08x}"


def _note_viewer(scene: Scene, path: Object) -> None:
    if scene.camera and unit_of(path.parent) > 0:
        viewer = in_hole(path.parent, scene.camera.matrix_world.translation)
        if max(abs(a - b) for a, b in zip(viewer, path["viewer"], strict=True)) > 1e-3:
            path["viewer"] = viewer[:]
            path.update_tag()
