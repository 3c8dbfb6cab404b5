"""Launches objects on geodesics, and takes launches off. Either succeeds or changes nothing."""

from collections.abc import Iterable, Mapping

from bpy.types import Object, Scene
from mathutils import Vector

from ...errors import UserError
from ..analysis.launches import in_hole, obstacle
from ..blender import stored
from ..blender.blocks import building, role_of
from ..generate.launch import parts
from ..model.holes import holes_in, is_hole, number_of, unit_of
from ..model.launches import (
    FACINGS,
    LAUNCH_SETTINGS,
    is_path,
    launched_on,
    lineage,
    path_carrying,
    path_of,
    write_launch,
)
from ..model.migrate import has_older_nodes
from ..model.spacetimes import chosen_spacetime
from ..sync import scene_data
from ..sync.build import build_scene
from ..sync.launches import follow_launches, remove_path


def launch(
    scene: Scene,
    things: Iterable[Object],
    hole: Object | None = None,
    facing: str = "KEEP",
    **settings: float,
) -> list[Object]:
    """From where they are on this frame, and returns their paths. Children go with their parents.

    With no `hole`, each goes round the one that pulls it hardest. A launch that it had is replaced.
    """
    values = _checked(settings, facing)
    chosen = {one for one in things if is_launchable(one)}
    tops = [one for one in chosen if chosen.isdisjoint(lineage(one.parent))]
    if not tops:
        raise UserError("Select the objects to launch: a hole cannot be one")
    scene.view_layers[0].update()
    starts = [_start(scene, one, hole, values) for one in sorted(tops, key=lambda one: one.name)]
    if has_older_nodes(scene):  # which would not shift its light
        build_scene(scene)
    with building():
        paths = [_new_launch(scene, *start, values, facing) for start in starts]
    follow_launches(scene)
    scene_data.sync(scene)
    scene.view_layers[0].update()
    return paths


def remove_launch(scene: Scene, things: Iterable[Object]) -> None:
    """Of launched objects, of their children, or of paths."""
    given = set(things)
    paths = {one if is_path(one) else path_carrying(one) for one in given} - {None}
    if not paths:
        raise UserError("None of those objects is launched")
    meant = {top for one in given for top in lineage(one)}
    launched = [one for path in paths if path for one in launched_on(path) if meant & {one, path}]
    for thing in launched:
        _check_editable(thing)
    with building():
        for thing in launched:
            _take_off(thing)
    follow_launches(scene)
    scene_data.sync(scene)


def is_launchable(thing: Object) -> bool:
    return not (is_hole(thing) or is_path(thing) or role_of(thing))


def _checked(settings: Mapping[str, float], facing: str) -> dict[str, float]:
    for name in settings.keys() - LAUNCH_SETTINGS.keys():
        raise UserError(f"A launch has no '{name}': choose from {', '.join(LAUNCH_SETTINGS)}")
    if facing not in FACINGS:
        raise UserError(f"facing is one of {', '.join(FACINGS)}, not '{facing}'")
    return {
        name: one.check(settings.get(name, one.default)) for name, one in LAUNCH_SETTINGS.items()
    }


def _check_editable(thing: Object) -> None:
    if not thing.is_editable or thing.override_library:
        raise UserError(f"'{thing.name}' is linked: launch an empty that instances or carries it")


def _start(
    scene: Scene, thing: Object, hole: Object | None, values: Mapping[str, float]
) -> tuple[Object, Object, Vector]:
    _check_editable(thing)
    holes, place = holes_in(scene), thing.matrix_world.translation
    if not holes:
        raise UserError("The scene has no Black Hole to launch round")
    if any(thing in lineage(one) for one in holes):
        raise UserError(f"'{thing.name}' carries a Black Hole, which cannot be launched")
    hole = hole or max(holes, key=lambda one: _pull(one, place))
    if hole.name not in scene.objects:
        raise UserError(f"'{hole.name}' is instanced: launch in its own collection")
    if unit_of(hole) == 0 or not chosen_spacetime(hole).has_gravity:
        raise UserError(f"'{hole.name}' has no gravity for '{thing.name}' to fall in")
    start = in_hole(hole, place)
    if cause := obstacle(hole, start, values["speed"], values["tilt"]):
        raise UserError(f"'{thing.name}' {cause}")
    return thing, hole, start


def _pull(hole: Object, place: Vector) -> float:
    return unit_of(hole) / max((place - hole.matrix_world.translation).length_squared, 1e-30)


def _new_launch(
    scene: Scene,
    thing: Object,
    hole: Object,
    start: Vector,
    values: Mapping[str, float],
    facing: str,
) -> Object:
    if path_of(thing):
        _take_off(thing)
        scene.view_layers[0].update()
    _, y, z = thing.matrix_world.to_3x3().normalized().col
    forward, up = (-z, y) if thing.type in ("CAMERA", "LIGHT") else (-y, z)
    path = parts.new_path(thing.name, hole)
    write_launch(path, values, facing)
    path["start"], path["frame"] = start[:], scene.frame_current_final
    path["time_offset"] = float(number_of(hole, "disk_time"))
    path["forward"], path["up"], path["viewer"] = forward[:], up[:], start[:]
    path.id_properties_ui("start").update(description="In the hole's frame, in M", subtype="XYZ")
    path.id_properties_ui("frame").update(description="When it is seen to leave", step=100)
    # The place that a launched camera reports while it waits.
    path[stored.PARTS]["place"].location = thing.matrix_world.translation
    shown = (one for one in scene.collection.children_recursive if one.is_editable)
    homes = (one for one in shown if one in thing.users_collection)
    next(homes, scene.collection).objects.link(path)
    parts.put_on(thing, path)
    return path


def _take_off(thing: Object) -> None:
    path = thing[stored.PATH]
    if launched_on(path) == [thing]:
        remove_path(path)
    else:
        parts.take_off(thing)
        parts.release()
