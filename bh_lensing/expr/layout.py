"""Lays a generated node tree out from left to right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bpy.types import Node, NodeTree

_COLUMN_WIDTH = 230
_HEADER_HEIGHT = 90
_SOCKET_HEIGHT = 22


def arrange(tree: NodeTree, nodes: Sequence[Node], links: Iterable[tuple[Node, Node]]) -> None:
    """Puts each node one column left of its first reader."""
    readers: dict[Node, list[Node]] = {node: [] for node in nodes}
    for source, target in links:
        if source in readers:
            readers[source].append(target)
    columns: dict[Node, int] = {}
    heights: dict[int, int] = defaultdict(int)
    places = {}
    for node in filter(readers.__contains__, TopologicalSorter(readers).static_order()):
        column = 1 + max((columns.get(reader, 0) for reader in readers[node]), default=-1)
        columns[node] = column
        places[node] = (-column * _COLUMN_WIDTH, -heights[column])
        heights[column] += _HEADER_HEIGHT + _SOCKET_HEIGHT * (len(node.inputs) + len(node.outputs))
    # Setting these one by one would update the whole tree each time.
    located = [part for node in tree.nodes for part in places.get(node) or node.location]
    tree.nodes.foreach_set("location", located)
    tree.nodes.foreach_set("select", [False] * len(tree.nodes))
