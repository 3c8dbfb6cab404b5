"""Adds nodes and links to a tree in two rounds, since Blender is slow to take them one by one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeGuard, cast

from .graph import Kind
from .layout import arrange

if TYPE_CHECKING:
    from bpy.types import ID, Node, NodeOutputs, NodeSocket, NodeTree

type Edit = Callable[[], object]
type Key = int | str  # of a socket
type Wire = NodeSocket | Output  # what a link can start from
type Default = float | tuple[float, ...] | str | ID
type Feed = Wire | Item | Default | Callable[[NodeSocket], None]  # what an input can be given

ITEM_TYPES = {
    Kind.SCALAR: "FLOAT",
    Kind.VECTOR: "VECTOR",
    Kind.LIGHT: "SHADER",
    Kind.FUNCTION: "CLOSURE",
}


class Planned:
    """A node that is yet to be made. It stands for its outputs."""

    node: Node  # once it is made

    def __init__(self) -> None:
        self.items: dict[str, Kind] = {}  # of a node that combines or separates a bundle

    def __getitem__(self, key: Key) -> Output:
        return Output(self, key)


class Output(NamedTuple):
    owner: Planned
    key: Key


class Item(NamedTuple):
    """Of a bundle. It gets a socket only if it is read."""

    bundle: Wire
    name: str
    kind: Kind


class Wiring:
    def __init__(self, tree: NodeTree, apply: Callable[[Sequence[Edit]], None]) -> None:
        self.tree = tree
        self.nodes: list[Node] = []
        self._apply = apply
        self._links: list[tuple[Node, Node]] = []
        self._making: list[Edit] = []
        self._linking: list[Edit] = []
        self._separators: dict[Wire, Planned] = {}

    def add(
        self, idname: str, inputs: Mapping[Key, Feed] | None = None, **properties: object
    ) -> Node:
        node = self.tree.nodes.new(idname)
        for name, value in properties.items():
            setattr(node, name, value)
        self.nodes.append(node)
        for key, value in (inputs or {}).items():
            self.connect(value, node.inputs[key])
        return node

    def arrange(self) -> None:
        arrange(self.tree, self.nodes, self._links)

    def connect(self, value: Feed, socket: NodeSocket) -> None:
        made = _made(value)
        if _is_socket(made):
            link = self.tree.links.new(made, socket)
            self._links.append((link.from_node, link.to_node))  # `socket.node` is a search
        elif callable(made):
            made(socket)
        elif socket.type in ("VECTOR", "RGBA"):
            triple = made if isinstance(made, tuple) else (made,) * 3
            socket.default_value = (*triple, 1.0)[: len(socket.default_value)]
        elif socket.type in ("INT", "BOOLEAN"):
            socket.default_value = int(cast(float, made))
        else:
            socket.default_value = made

    def _later[K: Key](
        self, idname: str, inputs: Mapping[K, Feed | list[Feed]], **properties: object
    ) -> Planned:
        """A node that is made in the first round. A list of values feeds a socket for several."""
        planned = Planned()
        feeds = [
            (key, self._read(one))
            for key, value in inputs.items()
            for one in (value if isinstance(value, list) else [value])
        ]

        def make() -> None:
            planned.node = self.add(idname, None, **properties)
            for name, kind in planned.items.items():
                planned.node.bundle_items.new(ITEM_TYPES[kind], name)

        def feed(key: Key, value: Feed) -> None:
            self.connect(value, planned.node.inputs[key])

        self._making.append(make)
        self._linking += (partial(feed, *one) for one in feeds)
        return planned

    def _place[K: Key](self, idname: str, inputs: Mapping[K, Feed], **properties: object) -> Node:
        """A node that is made at once, for one whose sockets must be looked at."""
        node = self.add(idname, None, **properties)
        for key, value in inputs.items():
            self._connect_later(value, node.inputs[key])
        return node

    def _connect_later(self, value: Feed, socket: NodeSocket) -> None:
        if isinstance(value, str) or socket.type == "MENU":
            self.connect(value, socket)  # a choice may change the node's other sockets
        else:
            self._linking.append(partial(self.connect, self._read(value), socket))

    def _read(self, value: Feed) -> Feed:
        if not isinstance(value, Item):
            return value
        if value.bundle not in self._separators:
            self._separators[value.bundle] = self._later("NodeSeparateBundle", {0: value.bundle})
        separator = self._separators[value.bundle]
        separator.items[value.name] = value.kind
        return separator[value.name]

    def _finish(self, values: Sequence[Feed] = ()) -> list[Feed | NodeOutputs]:
        """Makes all that is planned, and returns the values as sockets or literals."""
        values = list(map(self._read, values))
        if self._making:  # the last edit of a round updates the tree, so it should be one step
            self._making.append(lambda: setattr(self.nodes[-1], "mute", False))
        rounds, self._making, self._linking = (self._making, self._linking), [], []
        self._separators.clear()
        for edits in rounds:
            self._apply(edits)
        return list(map(_made, values))


def _is_socket(value: object) -> TypeGuard[NodeSocket]:
    return hasattr(value, "is_output")


def _made(value: Feed | Planned) -> Feed | NodeOutputs:
    if isinstance(value, Output):
        return value.owner.node.outputs[value.key]
    return value.node.outputs if isinstance(value, Planned) else value
