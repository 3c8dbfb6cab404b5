"""The data-blocks that we generate: how they are marked, made and cleared away.

A build makes all its blocks anew and attaches them last. If it fails, nothing uses them, and the
sweep leaves the file as it was.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import ID, NodeTree

from . import stored

_builds: list[None] = []


def claim[Block: ID](block: Block, role: str, name: str) -> Block:
    """Marks a block as generated, and so ours to delete once nothing uses it."""
    block.name = name
    block[stored.ROLE], block[stored.NAME], block[stored.VERSION] = (
        role,
        name,
        stored.FORMAT_VERSION,
    )
    return block


def role_of(block: ID | None) -> str | None:
    return None if block is None else block.get(stored.ROLE)


def new_tree(title: str, tree_type: str = "ShaderNodeTree", role: str = "group") -> NodeTree:
    return claim(bpy.data.node_groups.new(title, tree_type), role, f"BH {title}")


def groups_in(*trees: NodeTree | None) -> set[NodeTree]:
    """The trees, and every group that they use."""
    found, waiting = set(), list(trees)
    while waiting:
        tree = waiting.pop()
        if tree is not None and tree not in found:
            found.add(tree)
            waiting += [node.node_tree for node in tree.nodes if node.type == "GROUP"]
    return found


def is_edited(tree: NodeTree) -> bool:
    """Whether a generated tree has lost or gained nodes or links since it was built."""
    return stored.SIZE in tree and list(tree[stored.SIZE]) != [len(tree.nodes), len(tree.links)]


def is_building() -> bool:
    return bool(_builds)


@contextmanager
def building() -> Iterator[None]:
    """Holds back the rebuilds that edits would set off, and sweeps at the end. It may nest."""
    _builds.append(None)
    try:
        yield
    finally:
        try:
            if len(_builds) == 1:
                _sweep()
        finally:
            _builds.pop()


def _sweep() -> None:
    for thing in bpy.data.objects:
        # Appending a hole puts its lamps in the scene.
        for collection in thing.users_collection if role_of(thing) else ():
            if collection.is_editable and not collection.override_library:
                collection.objects.unlink(thing)
    while unused := [block for block in _generated() if block.users == 0]:
        bpy.data.batch_remove(unused)
    for block in _generated():
        if block.name != block[stored.NAME] and block.name.startswith(block[stored.NAME]):
            block.name = block[stored.NAME]  # sheds the ".001" that the block it replaced gave it
        if isinstance(block, bpy.types.NodeTree) and stored.SIZE not in block:
            block[stored.SIZE] = [len(block.nodes), len(block.links)]


def _generated() -> list[ID]:
    names = ("node_groups", "materials", "images", "meshes", "texts", "objects", "lights")
    kinds = [getattr(bpy.data, name) for name in names]
    return [block for kind in kinds for block in kind if role_of(block) and not block.library]
