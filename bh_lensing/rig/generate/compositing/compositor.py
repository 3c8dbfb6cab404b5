"""Joins our nodes to a scene's compositor, and takes them out again without a trace."""

import re
from collections.abc import Iterator

import bpy
from bpy.types import Node, NodeLink, NodeSocket, NodeTree, Scene

from ....errors import UserError
from ...blender import stored
from ...blender.borrowing import borrow
from ...blender.compositor_trees import trees_of

_SCAFFOLD = "scaffold"  # a tree, an input or an output that the scene lacked
_STEP = 260
_TREE_NAME = "Black Hole Compositing"
_DEVICE = {"compositor_device": "CPU"}


def find(scene: Scene, part: str) -> Node | None:
    """The node that was added as this part, or None."""
    nodes = (node for tree in trees_of(scene) if tree.is_editable for node in tree.nodes)
    return next((node for node in nodes if node.get(stored.PART) == part), None)


def scenes_sharing(scene: Scene) -> list[Scene]:
    """Itself too. A copy of a scene starts with the same tree."""
    trees = set(trees_of(scene))
    return [other for other in bpy.data.scenes if trees & set(trees_of(other))]


def can_join(scene: Scene) -> bool:
    one_tree = [] if hasattr(scene, "compositor_effects") else trees_of(scene)
    return scene.is_editable and all(tree.is_editable for tree in one_tree)


def check_joinable(scene: Scene) -> None:
    if not can_join(scene):
        raise UserError("The scene's compositor is linked from another file: make it local")


def final_socket(scene: Scene) -> NodeSocket:
    """The input that takes the finished picture. What the scene lacks for one is made."""
    check_joinable(scene)
    tree = _last_tree(scene) or _new_tree(scene)
    outputs = [node for node in tree.nodes if node.type == "GROUP_OUTPUT" and node.is_active_output]
    output = outputs[0] if outputs else add(tree, "NodeGroupOutput", _SCAFFOLD)
    sync_device(scene)
    if len(output.inputs) < 2:  # the last is the blank one
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    return output.inputs[0]


def sync_device(scene: Scene) -> None:
    """A compositor that runs only for our sake runs on the CPU.

    Blender's default is the GPU, and it crashes on a machine that has no graphics driver.
    """
    nodes = [node for tree in trees_of(scene) for node in tree.nodes]
    outputs = [node for node in nodes if node.type == "GROUP_OUTPUT"]
    needed = {"compositor_device": bool(outputs) and all(map(is_scaffold, outputs))}
    if scene.is_editable:
        borrow(scene.render, stored.DEVICE, _DEVICE, needed)


def feed(scene: Scene, socket: NodeSocket) -> None:
    """Gives an input that has nothing the picture that the scene would show."""
    if socket.is_linked:
        return
    tree = socket.id_data
    if tree == trees_of(scene)[0]:
        source = add(tree, "CompositorNodeRLayers", _SCAFFOLD, before=socket.node)
        source.scene = scene
    else:
        source = add(tree, "NodeGroupInput", _SCAFFOLD, before=socket.node)
        if len(source.outputs) < 2:
            tree.interface.new_socket("Image", in_out="INPUT", socket_type="NodeSocketColor")
    tree.links.new(source.outputs[0], socket)


def add(tree: NodeTree, idname: str, part: str, before: Node | None = None) -> Node:
    """In free space to the left of `before`. The user's nodes are never moved."""
    x, y = before.location_absolute if before else (0, 0)
    x -= _STEP if before else 0
    taken = [node.location_absolute for node in tree.nodes]
    while any(abs(other.x - x) < 0.8 * _STEP and abs(other.y - y) < 1.4 * _STEP for other in taken):
        y -= _STEP / 2
    node = tree.nodes.new(idname)
    node.location, node.select = (x, y), False
    node[stored.PART] = part
    return node


def insert(node: Node, targets: list[NodeSocket]) -> None:
    """Between some inputs and the one output that feeds them."""
    links = node.id_data.links
    if source := source_of(targets[0]):
        links.new(source, node.inputs[0])
    for target in targets:
        links.new(node.outputs[0], target)


def source_of(socket: NodeSocket) -> NodeSocket | None:
    return socket.links[0].from_socket if socket.is_linked else None


def upstream(socket: NodeSocket) -> Iterator[NodeLink]:
    """The links that lead to an input, those of each node's first inputs first."""
    waiting, seen = list(socket.links), set()
    while waiting:
        link = waiting.pop()
        yield link
        if link.from_node not in seen:
            seen.add(link.from_node)
            waiting += [one for side in reversed(link.from_node.inputs[:]) for one in side.links]


def is_scaffold(node: Node) -> bool:
    return node.get(stored.PART) == _SCAFFOLD


def discard(scene: Scene, part: str) -> None:
    while node := find(scene, part):
        node.id_data.nodes.remove(node)


def withdraw(scene: Scene, node: Node, source: NodeSocket | None) -> None:
    """Removes a node, and gives its readers `source`. The scaffold goes with our last node."""
    tree, scenes = node.id_data, scenes_sharing(scene)
    for target in [link.to_socket for link in node.outputs[0].links] if source else ():
        tree.links.new(source, target)
    tree.nodes.remove(node)
    parts = [one.get(stored.PART) for one in tree.nodes]
    if tree.get(stored.PART) == _SCAFFOLD and set(parts) <= {_SCAFFOLD}:
        if _is_untouched(tree):
            _remove_tree(scene, tree)
    elif tree.get(stored.PART) != _SCAFFOLD and set(parts) <= {_SCAFFOLD, None}:
        for one in [one for one in tree.nodes if _is_spare(one)]:
            tree.nodes.remove(one)
    if set(parts) <= {_SCAFFOLD, None}:
        for one in filter(lambda one: one.is_editable, scenes):
            borrow(one.render, stored.DEVICE, _DEVICE, {})


def _is_untouched(tree: NodeTree) -> bool:
    has_our_name = re.fullmatch(rf"{_TREE_NAME}(\.\d+)?", tree.name) is not None
    has_our_keys = all(key.startswith("bh_lensing") for key in tree.keys())  # noqa: SIM118
    return has_our_name and has_our_keys and not (tree.use_fake_user or tree.asset_data)


def _is_spare(node: Node) -> bool:
    """Scaffold that the user has built nothing on."""
    readers = [link.to_node for socket in node.outputs for link in socket.links]
    sources = [link.from_node for socket in node.inputs for link in socket.links]
    return (
        is_scaffold(node)
        and all(reader.type == "GROUP_OUTPUT" for reader in readers)
        and all(source.get(stored.PART) for source in sources)
    )


def _last_tree(scene: Scene) -> NodeTree | None:
    if not hasattr(scene, "compositor_effects"):
        return scene.compositing_node_group
    effects = [one for one in scene.compositor_effects if one.enable_for_render and one.node_group]
    return effects[-1].node_group if effects and effects[-1].node_group.is_editable else None


def _new_tree(scene: Scene) -> NodeTree:
    tree = bpy.data.node_groups.new(_TREE_NAME, "CompositorNodeTree")
    tree[stored.PART] = _SCAFFOLD
    if hasattr(scene, "compositor_effects"):
        scene.compositor_effects.new("Black Hole").node_group = tree
    else:
        scene.compositing_node_group = tree
    return tree


def _remove_tree(scene: Scene, tree: NodeTree) -> None:
    for effect in reversed(list(getattr(scene, "compositor_effects", ()))):
        if effect.node_group == tree:
            scene.compositor_effects.remove(effect)
    bpy.data.node_groups.remove(tree)
