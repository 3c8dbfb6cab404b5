"""The files that the compositor's File Output nodes write while a frame renders."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

import bpy
from bpy.types import ImageFormatSettings, Node, NodeTree, Scene

from ..files import numbered
from ..rig.generate.compositing.compositor import trees_of
from .destination import view_file
from .frames import blender_errors
from .stereo import view_suffixes


def number_file_outputs(scene: Scene) -> None:
    """As in an animation. We render stills, so each frame would write over the one before."""
    for node in _nodes(scene):
        if node.format.media_type == "MULTI_LAYER_IMAGE":
            node.file_name += _lacking_marks(node.file_name)
        else:
            for item in node.file_output_items:
                item.name += _lacking_marks(node.file_name + item.name)


def file_outputs(scene: Scene, frames: Sequence[int], is_numbered: bool) -> list[Path]:
    paths = []
    for node in _nodes(scene):
        for name, form in _images(node):
            marks = _lacking_marks(name) if is_numbered else ""
            path = _expanded(scene, node, posixpath.join(node.directory, name + marks))
            extension = _extension(form) if node.use_file_extension else ""
            for frame in frames:
                plain = Path(numbered(path.name, frame))
                for view in view_suffixes(scene.render, form.views_format):
                    stem = view_file(plain, view).name.removesuffix(extension)
                    paths.append(path.with_name(stem + extension))
    return paths


def _lacking_marks(name: str) -> str:
    return "" if "#" in name else "####"


def _nodes(scene: Scene) -> list[Node]:
    def within(tree: NodeTree) -> Iterator[Node]:
        for node in (one for one in tree.nodes if not one.mute):
            if node.type == "OUTPUT_FILE":
                yield node
            elif node.type == "GROUP" and node.node_tree:
                yield from within(node.node_tree)

    trees = trees_of(scene) if scene.render.use_compositing else []
    return list(dict.fromkeys(node for tree in trees for node in within(tree)))


def _images(node: Node) -> list[tuple[str, ImageFormatSettings]]:
    sockets = zip(node.file_output_items, node.inputs, strict=False)
    items = [item for item, socket in sockets if socket.is_linked]
    if node.format.media_type == "MULTI_LAYER_IMAGE":
        return [(node.file_name, node.format)] if items else []
    return [
        (node.file_name + item.name, item.format if item.override_node_format else node.format)
        for item in items
    ]


def _expanded(scene: Scene, node: Node, template: str) -> Path:
    """Python reaches Blender's {templates} only through a scene's own output path."""
    render, own = scene.render, scene.render.filepath
    name = node.name.replace("{", "{{").replace("}", "}}")
    try:
        render.filepath = template.replace("{node_name}", name) + "/#"
        with blender_errors(f"write the files of the node '{node.name}'"):
            return Path(render.frame_path()).parent
    finally:
        render.filepath = own


def _extension(form: ImageFormatSettings) -> str:
    """Which only a scene tells."""
    scene = bpy.data.scenes.new("Format")
    try:
        settings = scene.render.image_settings
        settings.media_type, settings.file_format = form.media_type, form.file_format
        return scene.render.file_extension
    finally:
        bpy.data.scenes.remove(scene)
