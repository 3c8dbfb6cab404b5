"""Adds, rebuilds and removes the compositor group that lenses a scene's footage."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from ..errors import UserError
from . import bloom, compositor, footage_sources
from .blocks import building, is_building
from .footage_nodes import footage_group
from .groups import forget_groups
from .holes import holes_in

_PART = "footage"
_PLATE, _FALLBACK, _RENDER, _ST_MAP = "plate", "fallback", "disk render", "st map"
_UNLENSED_KEY = "bh_lensing_unlensed"
_BORROWED_KEY = "bh_lensing_footage_borrowed"


def footage_node(scene: Any) -> Any:
    return compositor.find(scene, _PART)


def st_map_node(scene: Any) -> Any:
    return compositor.find(scene, _ST_MAP)


def lens_footage(
    scene: Any, plate: Any = None, fallback: Any = None, choices: Mapping[str, Any] | None = None
) -> Any:
    """Lenses an image or a clip, or else what the compositor shows. Returns the group's node.

    Switches that are not among the `choices` are guessed for new footage, and else kept.
    """
    compositor.check_joinable(scene)
    node, switches = footage_node(scene), scene.bh_lensing_footage
    if plate is None and node is None and not _shows_footage(scene):
        plate = footage_sources.camera_background(scene)
    wanted = {"outside": "PANORAMA"} if fallback else {}
    wanted |= choices or {}
    if node is None:
        wanted = {"placement": "HOLE" if holes_in(scene) else "FRAME"} | wanted
    if wanted.get("placement", switches.placement) == "HOLE":
        _check_scene(scene)
    if plate or node is None:
        wanted = _guess(scene, plate or _shows_footage(scene)) | wanted

    forget_groups()
    before = {name: getattr(switches, name) for name in wanted}
    with building():
        try:
            _write(switches, wanted)
            tree = footage_group(scene, switches)
        except BaseException:
            _write(switches, before)
            raise
        node = node or _join(scene, tree)
        node.node_tree = tree
        if plate:
            _set_plate(scene, node, plate)
        if fallback:
            compositor.discard(scene, _FALLBACK)
            footage_sources.add_reader(scene, fallback, _FALLBACK, node.inputs["Fallback"])
        compositor.feed(scene, node.inputs["Image"])
        _settle(scene, node)
    _draw_disk_on_film(scene)
    return node


def refresh(scene: Any) -> None:
    """Follows the holes' switches. Footage that follows a hole goes with the last one."""
    node = footage_node(scene)
    if node is None:
        _borrow(scene, {})
    elif scene.bh_lensing_footage.placement == "HOLE" and not holes_in(scene):
        remove_footage(scene)
    else:
        with building():
            node.node_tree = footage_group(scene, scene.bh_lensing_footage)
            _settle(scene, node)


def switch_changed(scene: Any) -> None:
    if is_building() or footage_node(scene) is None:
        return
    if not holes_in(scene):
        with building():
            scene.bh_lensing_footage.placement = "FRAME"
    refresh(scene)
    _draw_disk_on_film(scene)


def remove_footage(scene: Any) -> None:
    """Puts the compositor and the render settings back as they were."""
    with building():
        if node := footage_node(scene):
            for part in _PLATE, _FALLBACK, _RENDER, _ST_MAP:
                compositor.discard(scene, part)
            sources = (compositor.source_of(node.inputs[name]) for name in ("Image", "Disk"))
            compositor.withdraw(scene, node, next(filter(None, sources), None))
            if glare := bloom.bloom_node(scene):
                compositor.feed(scene, glare.inputs[0])
        _borrow(scene, {})
    for hole in holes_in(scene):
        if _UNLENSED_KEY in hole:
            hole.bh_lensing.lensing, hole.visible_camera = map(bool, hole.pop(_UNLENSED_KEY))


def lenses_twice(scene: Any) -> bool:
    """Whether the footage is the scene's own render, in which a hole already shows."""
    node = footage_node(scene)
    is_render = node and footage_sources.origin_of(node.inputs["Image"]) == scene
    shown = (hole.bh_lensing.lensing or hole.visible_camera for hole in holes_in(scene))
    return bool(is_render) and any(shown)


def unlens_render(scene: Any) -> None:
    """Takes the holes out of the render, until the footage is removed."""
    for hole in holes_in(scene):
        if hole.is_editable:
            if _UNLENSED_KEY not in hole:
                hole[_UNLENSED_KEY] = [hole.bh_lensing.lensing, hole.visible_camera]
            hole.bh_lensing.lensing = hole.visible_camera = False


def save_st_map(scene: Any, filepath: str) -> None:
    """Has every rendered frame write its ST map. #### in the name is the frame's number."""
    node = footage_node(scene)
    if node is None:
        raise UserError("No footage is lensed yet: use Lens Footage first")
    name = PurePath(filepath.replace("\\", "/")).name
    if not name or not filepath.endswith(name):
        raise UserError(f"The ST map needs a file name, such as st_####.exr, not '{filepath}'")
    compositor.discard(scene, _ST_MAP)
    output = compositor.add(node.id_data, "CompositorNodeOutputFile", _ST_MAP, before=node)
    output.label, output.save_as_render = "ST Map", False
    form = output.format
    form.media_type, form.file_format = "IMAGE", "OPEN_EXR"
    form.color_mode, form.color_depth, form.exr_codec = "RGBA", "32", "ZIP"
    # Braces would be read as one of Blender's templates.
    folder, stem = filepath.removesuffix(name), name.removesuffix(".exr")
    output.directory, output.file_name = (
        text.replace("{", "{{").replace("}", "}}") for text in (folder, stem)
    )
    output.file_output_items.new("RGBA", "")
    node.id_data.links.new(node.outputs["ST Map"], output.inputs[0])


def concerns(scene: Any) -> list[str]:
    """What would spoil the lensed footage, in words."""
    node, switches = footage_node(scene), scene.bh_lensing_footage
    if node is None:
        return []
    needs_fallback = switches.plate == "FLAT" and switches.outside == "PANORAMA"
    found = {
        "Compositing is switched off, under Output > Post Processing": not (
            scene.render.use_compositing
        ),
        "Nothing is linked to the group's Image input": not node.inputs["Image"].is_linked,
        "The render is lensed twice: choose footage, or use Unlens the Render": lenses_twice(scene),
        "No panorama is linked to the group's Fallback input": (
            needs_fallback and not node.inputs["Fallback"].is_linked
        ),
        "Crop to Render Region moves the hole in the footage": (
            scene.render.use_border and scene.render.use_crop_to_border
        ),
    }
    messages = [message for message, holds in found.items() if holds]
    fault = switches.placement == "HOLE" and _camera_fault(scene)
    return [*messages, fault] if fault else messages


def _check_scene(scene: Any) -> None:
    if not holes_in(scene):
        raise UserError("The scene has no Black Hole to follow: add one, or place it in the frame")
    if fault := _camera_fault(scene):
        raise UserError(fault)


def _camera_fault(scene: Any) -> str:
    if scene.camera is None or scene.camera.type != "CAMERA":
        return "The scene has no camera for the footage to follow"
    lens = scene.camera.data
    if lens.type == "PERSP" or (lens.type, lens.panorama_type) == ("PANO", "EQUIRECTANGULAR"):
        return ""
    return "Footage is lensed through a perspective or an equirectangular camera only"


def _shows_footage(scene: Any) -> Any:
    """The image or clip that the compositor starts from, or None."""
    outputs = [
        n for tree in compositor.trees_of(scene) for n in tree.nodes if n.type == "GROUP_OUTPUT"
    ]
    origins = (footage_sources.origin_of(output.inputs[0]) for output in outputs)
    return next((origin for origin in origins if hasattr(origin, "size")), None)


def _guess(scene: Any, plate: Any) -> dict[str, str]:
    """A 2:1 picture is a panorama, as is the render of a panoramic camera."""
    if plate is None:
        is_sphere = getattr(scene.camera and scene.camera.data, "type", None) == "PANO"
        return (
            {"plate": "SPHERE", "view": "PANORAMA"}
            if is_sphere
            else {"plate": "FLAT", "view": "FLAT"}
        )
    frame = scene.render.resolution_x, scene.render.resolution_y
    is_sky, shows_all = (
        abs(width - 2 * height) <= 1 < height for width, height in (plate.size, frame)
    )
    return {
        "plate": "SKY" if is_sky else "FLAT",
        "view": "PANORAMA" if is_sky and shows_all else "FLAT",
    }


def _write(switches: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        setattr(switches, name, value)


def _join(scene: Any, tree: Any) -> Any:
    final, glare = compositor.final_socket(scene), bloom.bloom_node(scene)
    if glare and compositor.source_of(final) == glare.outputs[0]:
        final = glare.inputs[0]
    targets = footage_sources.inputs_to_lens(final)
    node = compositor.add(final.id_data, "CompositorNodeGroup", _PART, before=targets[0].node)
    node.node_tree, node.label, node.width = tree, "Lens Footage", 200
    compositor.insert(node, targets)
    return node


def _set_plate(scene: Any, node: Any, plate: Any) -> None:
    """What the plate displaces waits on the Disk input, to be laid over it or put back."""
    compositor.discard(scene, _PLATE)
    if displaced := compositor.source_of(node.inputs["Image"]):
        compositor.discard(scene, _RENDER)
        if not node.inputs["Disk"].is_linked:
            node.id_data.links.new(displaced, node.inputs["Disk"])
    footage_sources.add_reader(scene, plate, _PLATE, node.inputs["Image"])


def _settle(scene: Any, node: Any) -> None:
    # In the half floats that the GPU uses for previews, a table's patches cancel to noise.
    needs: dict[str, Any] = {"compositor_precision": "FULL"}
    if not scene.bh_lensing_footage.disk:
        compositor.discard(scene, _RENDER)  # or the scene would be rendered for nothing
    else:
        needs["film_transparent"] = True
        if not node.inputs["Disk"].is_linked:
            layers = compositor.add(node.id_data, "CompositorNodeRLayers", _RENDER, before=node)
            layers.scene = scene
            node.id_data.links.new(layers.outputs[0], node.inputs["Disk"])
    _borrow(scene, needs)


def _draw_disk_on_film(scene: Any) -> None:
    """A disk that the World draws would be dropped with the sky."""
    for hole in holes_in(scene)[:1] if scene.bh_lensing_footage.disk else ():
        if hole.is_editable and not hole.bh_lensing.lens_objects:
            hole.bh_lensing.lens_objects = True


def _borrow(scene: Any, needs: Mapping[str, Any]) -> None:
    """Sets some render settings, and gives back those that are no longer needed."""
    before = dict(scene.get(_BORROWED_KEY, {}))
    for name in before.keys() - needs.keys():
        setattr(scene.render, name, before.pop(name))
    for name in needs.keys() - before.keys():
        before[name] = getattr(scene.render, name)
        setattr(scene.render, name, needs[name])
    if before:
        scene[_BORROWED_KEY] = before
    elif _BORROWED_KEY in scene:
        del scene[_BORROWED_KEY]
