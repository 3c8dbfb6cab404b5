"""What can be known to spoil a render before its first frame."""

from collections.abc import Collection

import bpy

from ..errors import UserError
from ..rig.blender.blocks import role_of
from ..rig.blender.node_copy import nodes_read
from ..rig.model.holes import holes_in
from ..rig.problems import find_problems
from ..rig.problems.base import Fault
from ..rig.problems.of_files import Use, absence, essential_uses, uses_among
from .console import warn
from .destination import Destination
from .frames import image_size
from .options import MOST_FRAMES, check_pixels

# Of the formats that hold less than Blender renders.
_LONGEST_SIDES = {".webp": 16383, ".jpg": 65500, ".jpeg": 65500}
_LONGEST_VIDEO_SIDE = 16384


def check_frames(scene: bpy.types.Scene, frames: range, destination: Destination) -> None:
    if len(frames) > MOST_FRAMES:
        raise UserError(
            f"The scene has {len(frames)} frames, and one command renders at most {MOST_FRAMES}:"
            " choose some with --frames"
        )
    width, height = image_size(scene)
    check_pixels(width, height)
    suffix = destination.path.suffix.lower()
    longest = _LONGEST_VIDEO_SIDE if destination.is_video else _LONGEST_SIDES.get(suffix)
    if longest and max(width, height) > longest:
        raise UserError(f"A {suffix} has at most {longest} pixels a side, not {width}x{height}")
    if destination.is_video:
        if not bpy.app.build_options.codec_ffmpeg:
            raise UserError("This Blender was built without FFmpeg: render to images instead")
        if width % 2 or height % 2:
            raise UserError(f"A video needs an even width and height, not {width}x{height}")


def check_scene(scene: bpy.types.Scene, frames: Collection[int]) -> None:
    """Refuses what leaves no picture worth having, and warns of the rest."""
    found = [problem for hole in holes_in(scene) for problem in find_problems(scene, hole)]
    for problem in found:
        if isinstance(problem, Fault):
            raise UserError(problem.message)
    for owner, use in essential_uses(scene):
        if message := absence(owner, use, frames) or _corruption(owner, use):
            raise UserError(message)
    messages = {problem.message: problem.spoils for problem in found}
    target = "CYCLES" if scene.render.engine == "CYCLES" else "EEVEE"
    for material in _rendered_materials(scene):
        output = material.node_tree and material.node_tree.get_output_node(target)
        nodes = nodes_read(output.inputs if output else ())
        lost = (absence(f"material {material.name}", use, frames) for use in uses_among(nodes))
        messages |= dict.fromkeys(filter(None, lost), True)
    for message, spoils in messages.items():
        warn(message, "warning" if spoils else "note")


def _corruption(owner: str, use: Use) -> str | None:
    """This loads the picture, which is too slow for the panel."""
    picture = use.picture
    if picture is None or picture.source not in ("FILE", "MOVIE"):
        return None
    # A multilayer EXR has no size of its own.
    is_sound = all(picture.size) or getattr(picture, "type", None) == "MULTILAYER"
    return None if is_sound else f"The {owner}'s image '{picture.name}' cannot be read"


def _rendered_materials(scene: bpy.types.Scene) -> list[bpy.types.Material]:
    shown = (thing for thing in scene.objects if not thing.hide_render)
    materials = dict.fromkeys(slot.material for thing in shown for slot in thing.material_slots)
    return [material for material in materials if material and not role_of(material)]
