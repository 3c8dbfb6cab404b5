"""Where footage comes from: files, images, clips, and the nodes that read them."""

from pathlib import Path

import bpy
from bpy.types import NodeSocket, Scene

from .....errors import UserError
from .. import compositor

type Footage = bpy.types.Image | bpy.types.MovieClip

_FOOTAGE = (bpy.types.Image, bpy.types.MovieClip)
_READERS = ("IMAGE", "MOVIECLIP")


def load(filepath: str) -> Footage:
    """An image, or a clip if the file is a movie."""
    is_movie = Path(filepath).suffix.lower() in bpy.path.extensions_movie
    blocks = bpy.data.movieclips if is_movie else bpy.data.images
    try:
        block = blocks.load(filepath, check_existing=True)
    except RuntimeError as error:
        cause = str(error).removeprefix("Error: ").strip()
        raise UserError(f"Cannot open '{filepath}': {cause}") from None
    if 0 in block.size[:]:
        if not block.users:
            bpy.data.batch_remove([block])
        raise UserError(f"'{filepath}' is no picture or movie that Blender can read")
    return block


def named(name: str) -> Footage:
    block = bpy.data.images.get(name) or bpy.data.movieclips.get(name)
    if block is None:
        raise UserError(f"This file has no image or movie clip called '{name}'")
    return block


def camera_background(scene: Scene) -> Footage | None:
    """The plate that the camera was lined up to, or None."""
    backgrounds = getattr(scene.camera and scene.camera.data, "background_images", ())
    for one in backgrounds:
        clip = scene.active_clip if one.use_camera_clip else one.clip
        if block := one.image if one.source == "IMAGE" else clip:
            return block
    return None


def add_reader(scene: Scene, block: Footage, part: str, socket: NodeSocket) -> None:
    """Feeds an input from an image or a clip."""
    is_clip = isinstance(block, bpy.types.MovieClip)
    idname = "CompositorNodeMovieClip" if is_clip else "CompositorNodeImage"
    reader = compositor.add(socket.id_data, idname, part, before=socket.node)
    setattr(reader, "clip" if is_clip else "image", block)
    if not is_clip and block.source in ("MOVIE", "SEQUENCE"):
        reader.frame_duration = max(block.frame_duration, scene.frame_end)
        reader.use_auto_refresh = True
    socket.id_data.links.new(reader.outputs[0], socket)


def origin_of(socket: NodeSocket) -> Footage | Scene | None:
    """The image, clip or scene that the main picture at an input comes from, or None."""
    for link in compositor.upstream(socket):
        node = link.from_node
        if node.type in (*_READERS, "R_LAYERS"):
            return getattr(node, {"IMAGE": "image", "MOVIECLIP": "clip"}.get(node.type, "scene"))
        if node.type == "GROUP_INPUT":
            return next(one for one in bpy.data.scenes if node.id_data in compositor.trees_of(one))
    return None


def inputs_to_lens(final: NodeSocket) -> list[NodeSocket]:
    """The last input, unless a render is laid over footage. Then those that the footage feeds."""
    links = list(compositor.upstream(final))
    sources = [one for one in links if one.from_node.type in (*_READERS, "R_LAYERS", "GROUP_INPUT")]
    is_mixed = any(link.from_node.type not in _READERS for link in sources)
    if is_mixed and sources[0].from_node.type in _READERS:
        return [link.to_socket for link in links if link.from_socket == sources[0].from_socket]
    return [final]


def shown_footage(scene: Scene) -> Footage | None:
    """The image or clip that the compositor starts from, or None."""
    outputs = [
        n for tree in compositor.trees_of(scene) for n in tree.nodes if n.type == "GROUP_OUTPUT"
    ]
    origins = (origin_of(output.inputs[0]) for output in outputs)
    return next((origin for origin in origins if isinstance(origin, _FOOTAGE)), None)


def guess_projections(scene: Scene, plate: Footage | None) -> dict[str, str]:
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
