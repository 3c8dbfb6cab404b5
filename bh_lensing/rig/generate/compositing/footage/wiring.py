"""The Lens Footage node in the scene's compositor, and the nodes that we link to it."""

from pathlib import PurePath
from typing import TypeGuard

from bpy.types import Node, NodeSocket, NodeTree, Scene

from .....errors import UserError
from .. import bloom, compositor
from . import sources
from .sources import Footage

_PART = "footage"
_PLATE, _FALLBACK, _RENDER, _ST_MAP = "plate", "fallback", "disk render", "st map"


def footage_node(scene: Scene) -> Node | None:
    return compositor.find(scene, _PART)


def st_map_node(scene: Scene) -> Node | None:
    return compositor.find(scene, _ST_MAP)


def has_sockets(node: Node | None) -> TypeGuard[Node]:
    """The user may have deleted or edited its group."""
    return node is not None and all(name in node.inputs for name in ("Image", "Fallback", "Disk"))


def join(scene: Scene, tree: NodeTree) -> Node:
    final = _before_bloom(scene)
    targets = sources.inputs_to_lens(final)
    node = compositor.add(final.id_data, "CompositorNodeGroup", _PART, before=targets[0].node)
    node.node_tree, node.label, node.width = tree, "Lens Footage", 200
    compositor.insert(node, targets)
    return node


def leave(scene: Scene, node: Node) -> None:
    for part in _PLATE, _FALLBACK, _RENDER, _ST_MAP:
        compositor.discard(scene, part)
    compositor.withdraw(scene, node, _what_it_displaced(scene, node) if has_sockets(node) else None)


def set_group(scene: Scene, node: Node, tree: NodeTree) -> None:
    """A node whose group was deleted has lost its links. Those that we made are made again."""
    was_deleted, node.node_tree = node.node_tree is None, tree
    if not was_deleted:
        return
    links, final = node.id_data.links, _before_bloom(scene)
    for part, name in (_PLATE, "Image"), (_FALLBACK, "Fallback"), (_RENDER, "Disk"):
        if source := compositor.find(scene, part):
            links.new(source.outputs[0], node.inputs[name])
    if output := st_map_node(scene):
        links.new(node.outputs["ST Map"], output.inputs[0])
    if final.id_data == node.id_data and not final.is_linked:
        links.new(node.outputs[0], final)


def set_plate(scene: Scene, node: Node, plate: Footage) -> None:
    """What the plate displaces waits on the Disk input, to be laid over it or put back."""
    compositor.discard(scene, _PLATE)
    if displaced := compositor.source_of(node.inputs["Image"]):
        compositor.discard(scene, _RENDER)
        readers = sum(len(socket.links) for socket in displaced.node.outputs)
        if compositor.is_scaffold(displaced.node) and readers == 1:
            node.id_data.nodes.remove(displaced.node)  # or the scene would be rendered for nothing
        elif not node.inputs["Disk"].is_linked:
            node.id_data.links.new(displaced, node.inputs["Disk"])
    sources.add_reader(scene, plate, _PLATE, node.inputs["Image"])


def set_fallback(scene: Scene, node: Node, fallback: Footage) -> None:
    compositor.discard(scene, _FALLBACK)
    sources.add_reader(scene, fallback, _FALLBACK, node.inputs["Fallback"])


def set_render(scene: Scene, node: Node, is_wanted: bool) -> None:
    """Feeds the Disk input, if nothing of the user's does."""
    if not is_wanted:
        compositor.discard(scene, _RENDER)  # or the scene would be rendered for nothing
    elif not node.inputs["Disk"].is_linked:
        layers = compositor.add(node.id_data, "CompositorNodeRLayers", _RENDER, before=node)
        layers.scene = scene
        node.id_data.links.new(layers.outputs[0], node.inputs["Disk"])


def save_st_map(scene: Scene, filepath: str) -> None:
    """Has every rendered frame write its ST map. #### in the name is the frame's number."""
    node = footage_node(scene)
    if not has_sockets(node):
        raise UserError("No footage is lensed yet: use Lens Footage first")
    name = PurePath(filepath.replace("\\", "/")).name
    if not name or not filepath.endswith(name):
        raise UserError(f"The ST map needs a file name, such as st_####.exr, not '{filepath}'")
    compositor.discard(scene, _ST_MAP)
    output = compositor.add(node.id_data, "CompositorNodeOutputFile", _ST_MAP)
    output.label, output.save_as_render = "ST Map", False
    form = output.format
    form.media_type, form.file_format = "IMAGE", "OPEN_EXR"
    form.color_mode, form.color_depth, form.exr_codec = "RGBA", "32", "ZIP"
    # Braces would be read as one of Blender's templates.
    folder, stem = filepath.removesuffix(name), name.removesuffix(".exr")
    output.directory, output.file_name = (
        text.replace("{", "{{").replace("}", "}}") for text in (folder, stem)
    )
    # Blender tags only a vector as data, and would name its channels X, Y, Z and W.
    output.file_output_items.new("RGBA", "")
    node.id_data.links.new(node.outputs["ST Map"], output.inputs[0])


def _before_bloom(scene: Scene) -> NodeSocket:
    final, flare = compositor.final_socket(scene), bloom.bloom_node(scene)
    source = compositor.source_of(final)
    return flare.inputs[0] if source and source.node == flare else final


def _what_it_displaced(scene: Scene, node: Node) -> NodeSocket | None:
    image, disk = node.inputs["Image"], node.inputs["Disk"]
    if not disk.is_linked:
        compositor.feed(scene, image)
    return compositor.source_of(image) or compositor.source_of(disk)
