"""Keeps launches in step with their objects, the hole's switches and the scene's camera."""

import zlib

import bpy
from bpy.types import Object, Scene

from ..analysis.launches import Vantage, cameras_of, in_hole, vantage_of
from ..blender import stored
from ..blender.blocks import building
from ..blender.borrowing import borrow
from ..generate.launch import materials, parts
from ..generate.launch.body import kind_of
from ..generate.plan import lenses_objects, style_of
from ..model.holes import holes_in, is_hole, is_local, unit_of
from ..model.launches import carried_in, is_path, launched_on, path_carrying
from ..model.spacetimes import may_spin


def follow_launches(scene: Scene) -> None:
    """A launch whose hole, path or object has been deleted goes too. Not for use inside a build."""
    keys = stored.PATH, stored.SETUP, stored.OBSERVER
    marked = [one for one in bpy.data.objects if any(key in one for key in keys)]
    if not marked:
        return
    for thing in [one for one in marked if is_local(one)]:
        _mend(thing)
    _follow_observer(scene)
    for path, members in carried_in(scene).items():
        if is_local(path) and _is_home(scene, path):
            _follow(scene, path, members)
    if stale := materials.stale_copies():
        with building():
            for copy in stale:
                materials.renew(copy)


def remove_path(path: Object) -> None:
    """Puts back all that went along it."""
    with building():
        for thing in launched_on(path):
            parts.take_off(thing)
        parts.release()
        bpy.data.objects.remove(path)


def paths_round(hole: Object) -> list[Object]:
    return list(filter(is_path, hole.children))


def _mend(thing: Object) -> None:
    """After what Blender's own Delete and Duplicate do to a launch."""
    if not is_path(thing):
        if stored.PATH in thing and thing[stored.PATH] is None:
            with building():
                parts.take_off(thing)
                parts.release()
    elif not is_hole(thing.parent) or not launched_on(thing):
        remove_path(thing)
    elif parts.is_duplicate(thing):
        with building():
            parts.separate(thing)


def _follow_observer(scene: Scene) -> None:
    """While a camera of the scene is launched, the hole's Motion is borrowed."""
    lead = next(iter(holes_in(scene)), None)
    if lead is None or not is_local(lead) or lead.users_scene[:1] != (scene,):
        return
    is_needed = any(map(path_carrying, cameras_of(scene)))
    borrow(lead.bh_lensing, stored.OBSERVER, {"observer": "LAUNCHED"}, {"observer": is_needed})


def _is_home(scene: Scene, path: Object) -> bool:
    """Scenes that share a launch share its nodes, which the first of them decides."""
    return launched_on(path)[0].users_scene[:1] in ((), (scene,))


def _follow(scene: Scene, path: Object, members: list[Object]) -> None:
    hole, vantage = path.parent, vantage_of(scene, path)
    cameras_path = path_carrying(scene.camera) if vantage is Vantage.LAUNCHED else None
    is_shifted = vantage is not Vantage.RIDING and any(map(lenses_objects, holes_in(scene)))
    tinted, style = materials.materials_of(members) if is_shifted else set(), style_of(hole)
    setup = (
        sorted(f"{one.name_full} {kind_of(one)}" for one in members),
        sorted(one.name_full if one else "" for one in tinted),
        (vantage.name, cameras_path and cameras_path.name_full),
        (hole.name_full, may_spin(hole), style.palette, style.observer),
    )
    checksum = f"{zlib.crc32(repr(setup).encode()):08x}"
    is_launch_frame = abs(scene.frame_current_final - path["frame"]) < 0.5
    if path[stored.SETUP] != checksum or (vantage is Vantage.TRACKING and is_launch_frame):
        _note_viewer(scene, path)
    if path[stored.SETUP] != checksum:
        with building():
            parts.build(path, members, vantage, cameras_path, tinted)
            path[stored.SETUP] = checksum


def _note_viewer(scene: Scene, path: Object) -> None:
    if scene.camera and unit_of(path.parent) > 0:
        viewer = in_hole(path.parent, scene.camera.matrix_world.translation)
        if max(abs(a - b) for a, b in zip(viewer, path["viewer"], strict=True)) > 1e-3:
            path["viewer"] = viewer[:]
            path.update_tag()
