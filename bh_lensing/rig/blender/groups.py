"""Builds the node groups of the optics, and uses again those that the file already has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast
from weakref import WeakKeyDictionary

import bpy
from bpy.types import ID, NodeTree

from ...expr import Expr
from ...expr.compositing import CompositorWriter
from ...expr.nodes import Library, TreeWriter
from ...expr.osl import Named
from ...expr.structure import Function, everything_behind
from ...expr.textures import name_read_by
from ...expr.wiring import Edit
from .batch import at_once
from .blocks import is_edited, new_tree
from .scripts import ScriptLibrary

# Blocks are remembered by their session's number, since undo and loading free the blocks.
_made: WeakKeyDictionary[Function, dict[tuple[object, ...], int]] = WeakKeyDictionary()
_names: WeakKeyDictionary[Function, frozenset[str]] = WeakKeyDictionary()


@dataclass
class _FileLibrary(ScriptLibrary):
    tree_type: str = "ShaderNodeTree"
    _intact: dict[NodeTree, bool] = field(default_factory=dict)

    def build(self, function: Function) -> NodeTree:
        blocks = (cast(ID, self.find(name)).session_uid for name in sorted(_names_in(function)))
        key, made = (self.tree_type, repr(self.baked), *blocks), _made.setdefault(function, {})
        for tree in bpy.data.node_groups:
            if tree.session_uid == made.get(key) and self._is_intact(tree):
                return tree
        tree = super().build(function)
        made[key] = tree.session_uid
        return tree

    def _is_intact(self, tree: NodeTree) -> bool:
        if tree not in self._intact:
            inner = {node.node_tree for node in tree.nodes if node.type == "GROUP"} - {None}
            self._intact[tree] = not is_edited(tree) and all(map(self._is_intact, inner))
        return self._intact[tree]

    def write(self, tree: NodeTree, function: Function) -> None:
        if self.tree_type == "CompositorNodeTree":
            return CompositorWriter(tree, self).write_function(function)
        return super().write(tree, function)

    def apply(self, edits: Sequence[Edit]) -> None:
        at_once(edits)


def library(
    named: Mapping[str, ID | None],
    tree_type: str = "ShaderNodeTree",
    baked: Named | None = None,
) -> Library:
    """`named` holds the images and groups that expressions refer to by name, and `baked` the
    copies of them that go into OSL source.
    """
    return _FileLibrary(
        lambda title: new_tree(title, tree_type),
        named.__getitem__,
        baked=baked or {},
        tree_type=tree_type,
    )


def write_group(tree: NodeTree, function: Function, source: Library, *extras: Expr) -> NodeTree:
    TreeWriter(tree, source).write_function(function, extras)
    return tree


def forget_groups() -> None:
    """The next build trusts none of the file's groups, whose values the user may have changed."""
    _made.clear()


def _names_in(function: Function) -> frozenset[str]:
    if function not in _names:
        nodes = list(everything_behind((one for _, one in function.results), enters_groups=False))
        inner = (_names_in(one.detail) for one in nodes if isinstance(one.detail, Function))
        _names[function] = frozenset(filter(None, map(name_read_by, nodes))).union(*inner)
    return _names[function]
