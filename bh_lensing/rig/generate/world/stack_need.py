"""An estimate of how much of Cycles' stack the user's World takes, which it shares with a path."""

from collections import Counter

from bpy.types import Node, NodeSocket, NodeTree

from ...blender.blocks import role_of
from ...blender.node_copy import carries

ROOM = 64  # floats that our largest shader leaves free


def floats_needed(surface: NodeSocket) -> int:
    """The most values that are held at once, if the hungriest input is always worked out first."""
    return _Estimate().of_tree(surface.id_data, surface.node)


class _Estimate:
    def __init__(self) -> None:
        self.groups: dict[NodeTree, int] = {}

    def of_tree(self, tree: NodeTree, end: Node) -> int:
        sources: dict[Node, dict[NodeSocket, Node]] = {}
        for link in filter(carries, tree.links):
            sources.setdefault(link.to_node, {})[link.from_socket] = link.from_node
        hunger: dict[Node, int] = {}
        for node in _in_order(end, sources, {}):
            needs = sorted((hunger[one] for one in sources.get(node, {}).values()), reverse=True)
            hunger[node] = max((need + place for place, need in enumerate(needs)), default=1)

        order = _in_order(end, sources, hunger)
        readers = Counter(socket for node in order for socket in sources.get(node, ()))
        held = most = 0
        for node in order:
            most = max(most, held + self._inside(node))
            held += sum(_floats(socket) for socket in node.outputs if readers[socket])
            most = max(most, held)
            for socket in sources.get(node, ()):
                readers[socket] -= 1
                held -= _floats(socket) * (not readers[socket])
        return most

    def _inside(self, node: Node) -> int:
        tree = node.node_tree if node.type == "GROUP" else None
        if tree is None or role_of(tree):
            return 0
        if tree not in self.groups:
            ends = (one for one in tree.nodes if one.type == "GROUP_OUTPUT")
            self.groups[tree] = max((self.of_tree(tree, end) for end in ends), default=0)
        return self.groups[tree]


def _in_order(
    end: Node, sources: dict[Node, dict[NodeSocket, Node]], hunger: dict[Node, int]
) -> list[Node]:
    """Each node after those that feed it. A chain may be too long to recurse along."""
    order, seen, waiting = [], set(), [(end, False)]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            before = sorted(sources.get(node, {}).values(), key=lambda one: hunger.get(one, 0))
            waiting += [(node, True), *((one, False) for one in before)]
    return order


def _floats(socket: NodeSocket) -> int:
    return 3 if socket.type in ("VECTOR", "RGBA", "SHADER") else 1
