"""Cycles' texture cache, which the images that a bent ray reads cannot go through.

To choose a mipmap, Cycles works out all that feeds an image three times over, on one stack. A light
path does not fit there thrice, and the frame would be black.
"""

import glob
from pathlib import Path

import bpy
from bpy.types import Image, Scene

from ...blender import stored
from ...blender.blocks import role_of
from ...blender.borrowing import borrow
from ...blender.node_copy import nodes_behind, nodes_read_in
from ...model.holes import holes_in
from .wrapping import own_surfaces


def cached_image(scene: Scene) -> Image | None:
    """One that is read along bent rays, and that Cycles would take from its cache."""
    holes = [hole.bh_lensing for hole in holes_in(scene)]
    if not any(hole.lensing for hole in holes):
        return None
    nodes = [node for surface in own_surfaces(scene.world) for node in nodes_behind(surface)]
    if holes[0].sky == "STARS":
        nodes = []
    nodes += (node for hole in holes if hole.gas_nodes for node in nodes_read_in(hole.gas_nodes))
    images = [node.image for node in nodes if node.type in ("TEX_IMAGE", "TEX_ENVIRONMENT")]
    images += [image for hole in holes for image in (hole.disk_image, hole.far_sky)]
    own = (image for image in images if image and not role_of(image))
    return next((image for image in own if _is_cached(scene, image)), None)


def sync(scene: Scene) -> None:
    if scene.is_editable:
        needed = {"use_texture_cache": cached_image(scene) is not None}
        borrow(scene.render, stored.TEXTURE_CACHE, {"use_texture_cache": False}, needed)


def _is_cached(scene: Scene, image: Image) -> bool:
    if image.packed_file or not image.filepath:
        return False
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    if scene.render.use_auto_generate_texture_cache or path.suffix.lower() == ".tx":
        return True
    chosen = bpy.context.preferences.filepaths.texture_cache_directory
    folders = {path.parent / name for name in ("", "blender_tx", chosen)}
    return any(any(folder.glob(f"{glob.escape(path.stem)}*.tx")) for folder in folders)
