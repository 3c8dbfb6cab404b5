"""The data-blocks that we generate: how they are marked, made and cleared away.

A build makes all its blocks anew and attaches them last. If it fails, nothing uses them, and the
sweep leaves the file as it was.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import ID, Collection, NodeTree

from . import stored

PROXY = "proxy"  # the role of the one kind of object that we put in a scene
_NUMBER = re.compile(r"\.\d{3,}$")

_builds: list[None] = []


def claim[Block: ID](block: Block, role: str, name: str) -> Block:
    """Marks a block as generated, and so ours to delete once nothing uses it."""
    block[stored.ROLE], block[stored.NAME] = role, name
    if role != "group":  # there are hundreds, and what holds them has it
        block[stored.VERSION] = stored.FORMAT_VERSION
    _name(block)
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
    in_use = set() if _builds else {block.session_uid for block in _generated() if block.users}
    _builds.append(None)
    try:
        yield
    finally:
        try:
            if len(_builds) == 1:
                _sweep(in_use)
        finally:
            _builds.pop()


def _sweep(were_in_use: set[int]) -> None:
    """A copy has our marks too, and is told by its name. So is a block that Append has renamed.
    That, like a linked one, is ours if this build is what left it unused.
    """

    def is_spare(block: ID) -> bool:
        is_ours = block.session_uid in were_in_use or (_is_as_named(block) and not block.library)
        return is_ours and block.users == 0

    for thing in (one for one in bpy.data.objects if _is_generated(one) and role_of(one) != PROXY):
        # Appending a hole puts its lamps in the scene.
        for collection in thing.users_collection:
            if _is_users(collection):
                collection.objects.unlink(thing)
    parents = [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)]
    for parent in filter(_is_users, parents):
        for child in [one for one in parent.children if _is_generated(one)]:
            parent.children.unlink(child)
    while unused := list(filter(is_spare, _generated())):
        bpy.data.batch_remove(unused)
    for block in owned_blocks():
        if block.name != block[stored.NAME] and _is_as_named(block):
            _name(block)  # sheds the ".001" that the block it replaced gave it
        if isinstance(block, bpy.types.NodeTree) and stored.SIZE not in block:
            block[stored.SIZE] = [len(block.nodes), len(block.links)]


def _is_users(collection: Collection) -> bool:
    return collection.is_editable and not collection.override_library and not role_of(collection)


def _name(block: ID) -> None:
    block.name = block[stored.NAME]
    block[stored.KNOWN_AS] = block.name


def _is_as_named(block: ID) -> bool:
    return block.name == block.get(stored.KNOWN_AS)


def _is_generated(block: ID) -> bool:
    """One that the user has renamed is theirs."""
    return bool(role_of(block)) and _NUMBER.sub("", block.name) == _NUMBER.sub(
        "", block[stored.NAME]
    )


def owned_blocks() -> list[ID]:
    return [block for block in _generated() if not block.library]


def _generated() -> list[ID]:
    return list(filter(_is_generated, bpy.data.all_ids))
