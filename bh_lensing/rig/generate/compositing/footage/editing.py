"""Adds, rebuilds and removes the compositor group that lenses a scene's footage."""

from collections.abc import Mapping

from bpy.types import Node, PropertyGroup, Scene

from ....blender import stored
from ....blender.blocks import building, is_building
from ....blender.borrowing import borrow
from ....blender.groups import forget_groups
from ....model.holes import holes_in
from .. import compositor
from . import sources, wiring
from .checks import check_scene, follows_another_scene
from .nodes import footage_group
from .sources import Footage
from .wiring import footage_node


def lens_footage(
    scene: Scene,
    plate: Footage | None = None,
    fallback: Footage | None = None,
    choices: Mapping[str, object] | None = None,
) -> Node:
    """Lenses an image or a clip, or else what the compositor shows. Returns the group's node.

    Switches that are not among the `choices` are guessed for new footage, and else kept.
    """
    compositor.check_joinable(scene)
    node, switches = footage_node(scene), scene.bh_lensing_footage
    shown = sources.shown_footage(scene)
    if not (plate or node or shown):
        plate = sources.camera_background(scene)
    wanted: dict[str, object] = {"outside": "PANORAMA"} if fallback else {}
    wanted |= choices or {}
    if node is None:
        wanted = {"placement": "HOLE" if holes_in(scene) else "FRAME"} | wanted
    if wanted.get("placement", switches.placement) == "HOLE":
        check_scene(scene)
    if plate or node is None:
        wanted = sources.guess_projections(scene, plate or shown) | wanted

    forget_groups()
    before = {name: getattr(switches, name) for name in wanted}
    with building():
        try:
            _write(switches, wanted)
            tree = footage_group(scene, switches)
        except BaseException:
            _write(switches, before)
            raise
        node = node or wiring.join(scene, tree)
        wiring.set_group(scene, node, tree)
        if plate:
            wiring.set_plate(scene, node, plate)
        if fallback:
            wiring.set_fallback(scene, node, fallback)
        compositor.feed(scene, node.inputs["Image"])
        _sync(scene, node)
    _draw_disk_on_film(scene)
    return node


def refresh_footage(scene: Scene) -> None:
    """Follows the holes' switches. Footage that follows a hole goes with the last one."""
    node = footage_node(scene)
    if node is None:
        _borrow(scene)
    elif follows_another_scene(scene, node):
        return
    elif scene.bh_lensing_footage.placement == "HOLE" and not holes_in(scene):
        remove_footage(scene)
    else:
        with building():
            wiring.set_group(scene, node, footage_group(scene, scene.bh_lensing_footage))
            _sync(scene, node)


def switch_changed(scene: Scene) -> None:
    if is_building() or footage_node(scene) is None:
        return
    if not holes_in(scene):
        with building():
            scene.bh_lensing_footage.placement = "FRAME"
    refresh_footage(scene)
    _draw_disk_on_film(scene)


def remove_footage(scene: Scene) -> None:
    """Puts the compositor and the render settings back as they were."""
    with building():
        if node := footage_node(scene):
            wiring.leave(scene, node)
        _borrow(scene)
    for hole in holes_in(scene):
        if stored.UNLENSED in hole:
            hole.bh_lensing.lensing, hole.visible_camera = map(bool, hole.pop(stored.UNLENSED))


def unlens_render(scene: Scene) -> None:
    """Takes the holes out of the render, until the footage is removed."""
    for hole in holes_in(scene):
        if hole.is_editable:
            if stored.UNLENSED not in hole:
                hole[stored.UNLENSED] = [hole.bh_lensing.lensing, hole.visible_camera]
            hole.bh_lensing.lensing = hole.visible_camera = False


def _write(switches: PropertyGroup, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        setattr(switches, name, value)


def _sync(scene: Scene, node: Node) -> None:
    has_disk = scene.bh_lensing_footage.disk
    wiring.set_render(scene, node, has_disk)
    _borrow(scene, has_footage=True, has_disk=has_disk)


def _draw_disk_on_film(scene: Scene) -> None:
    """A disk that the World draws would be dropped with the sky."""
    for hole in holes_in(scene)[:1] if scene.bh_lensing_footage.disk else ():
        if hole.is_editable and not hole.bh_lensing.lens_objects:
            hole.bh_lensing.lens_objects = True


def _borrow(scene: Scene, has_footage: bool = False, has_disk: bool = False) -> None:
    # In the half floats that the GPU uses for previews, a table's patches cancel to noise.
    ours = {"compositor_precision": "FULL", "film_transparent": True}
    needed = {"compositor_precision": has_footage, "film_transparent": has_disk}
    borrow(scene.render, stored.BORROWED, ours, needed)
