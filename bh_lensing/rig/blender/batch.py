"""Makes many edits to node trees for the price of one update.

Blender brings a whole tree up to date after each edit, so building one takes quadratic time. It
starts no update while one is running, and the only Python that runs in one is a custom tree's.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import bpy

_waiting: list[Callable[[], None]] = []  # the edits stay here while they run


class BH_LENSING_NT_batch(bpy.types.NodeTree):
    """A tree that exists only for the moment of its own update."""

    bl_label = "Black Hole Batch"
    bl_icon = "NODETREE"

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return False

    def update(self) -> None:
        for edits in _waiting:
            edits()


def at_once(edits: Sequence[Callable[[], object]]) -> None:
    """The edits are to one tree, and none may need sockets that an earlier one's update adds."""
    left, failures = list(reversed(edits)), []

    def all_but_the_last() -> None:
        try:
            while len(left) > 1:
                left.pop()()
        except BaseException as failure:  # Blender would only print it
            failures.append(failure)

    if not _waiting and len(left) > 1:
        trigger = bpy.data.node_groups.new("Batch", BH_LENSING_NT_batch.__name__)
        _waiting.append(all_but_the_last)
        try:
            trigger.nodes.new("NodeFrame")
        finally:
            _waiting.clear()
            bpy.data.node_groups.remove(trigger, do_unlink=False)  # unlinking visits every node
    if failures:
        raise failures[0]
    while left:
        left.pop()()


def for_each[Item](
    tree: bpy.types.NodeTree, items: Iterable[Item], edit: Callable[[Item], object]
) -> None:
    """As `at_once`, for edits that may change nothing, and so set off no update themselves."""
    if edits := [partial(edit, item) for item in items]:
        at_once([*edits, lambda: tree.nodes.remove(tree.nodes.new("NodeFrame"))])


def register() -> None:
    bpy.utils.register_class(BH_LENSING_NT_batch)


def unregister() -> None:
    bpy.utils.unregister_class(BH_LENSING_NT_batch)
