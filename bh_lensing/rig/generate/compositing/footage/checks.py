"""What would spoil lensed footage."""

from bpy.types import Node, Scene

from .....errors import UserError
from ....blender.blocks import groups_in, is_edited
from ....live.inputs import holes_read_by
from ....model.holes import holes_in
from . import sources
from .wiring import footage_node, has_sockets


def concerns(scene: Scene) -> list[str]:
    """What would spoil the lensed footage, in words."""
    node, switches = footage_node(scene), scene.bh_lensing_footage
    if node is None:
        return []
    trees = groups_in(node.node_tree)
    if not trees or not has_sockets(node) or any(map(is_edited, trees)):
        return ["The Lens Footage group has been changed: refresh it"]
    if follows_another_scene(scene, node):
        return ["Another scene shares this compositor, and the footage follows its hole"]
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


def lenses_twice(scene: Scene) -> bool:
    """Whether the footage is the scene's own render, in which a hole already shows."""
    node = footage_node(scene)
    is_render = has_sockets(node) and sources.origin_of(node.inputs["Image"]) == scene
    shown = (hole.bh_lensing.lensing or hole.visible_camera for hole in holes_in(scene))
    return bool(is_render) and any(shown)


def follows_another_scene(scene: Scene, node: Node) -> bool:
    followed = holes_read_by(node.node_tree) - set(holes_in(scene))
    return any(hole and hole.users_scene for hole in followed)


def check_scene(scene: Scene) -> None:
    if not holes_in(scene):
        raise UserError("The scene has no Black Hole to follow: add one, or place it in the frame")
    if fault := _camera_fault(scene):
        raise UserError(fault)


def _camera_fault(scene: Scene) -> str:
    if scene.camera is None or scene.camera.type != "CAMERA":
        return "The scene has no camera for the footage to follow"
    lens = scene.camera.data
    if lens.type == "PERSP" or (lens.type, lens.panorama_type) == ("PANO", "EQUIRECTANGULAR"):
        return ""
    return "Footage is lensed through a perspective or an equirectangular camera only"
