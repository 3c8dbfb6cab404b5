"""Adds nodes and links to a tree in two rounds, since Blender is slow to take them one by one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from .graph import Kind
from .layout import arrange

type Edit = Callable[[], object]

ITEM_TYPES = {
    Kind.SCALAR: "FLOAT",
    Kind.VECTOR: "VECTOR",
    Kind.LIGHT: "SHADER",
    Kind.FUNCTION: "CLOSURE",
}


class Planned:
    """A node that is yet to be made. It stands for its outputs."""

    def __init__(self) -> None:
        self.node: Any = None
        self.items: dict[str, Kind] = {}  # of a node that combines or separates a bundle

    def __getitem__(self, key: int | str) -> "Output":
        return Output(self, key)


class Output(NamedTuple):
    owner: Planned
    key: int | str


class Item(NamedTuple):
    """Of a bundle. It gets a socket only if it is read."""

    bundle: Any
    name: str
    kind: Kind


class Wiring:
    """A value is a socket, an `Output`, an `Item`, a literal, or a function that feeds a socket."""

    def __init__(self, tree: Any, apply: Callable[[Sequence[Edit]], None]) -> None:
        self.tree = tree
        self.nodes: list[Any] = []
        self._apply = apply
        self._links: list[tuple[Any, Any]] = []
        self._making: list[Edit] = []
        self._linking: list[Edit] = []
        self._separators: dict[Any, Planned] = {}

    def add(self, idname: str, inputs: Mapping[Any, Any] | None = None, **properties: Any) -> Any:
        node = self.tree.nodes.new(idname)
        for name, value in properties.items():
            setattr(node, name, value)
        self.nodes.append(node)
        for key, value in (inputs or {}).items():
            self.connect(value, node.inputs[key])
        return node

    def arrange(self) -> None:
        arrange(self.tree, self.nodes, self._links)

    def connect(self, value: Any, socket: Any) -> None:
        value = _made(value)
        if hasattr(value, "is_output"):
            link = self.tree.links.new(value, socket)
            self._links.append((link.from_node, link.to_node))  # `socket.node` is a search
        elif callable(value):
            value(socket)
        elif socket.type in ("VECTOR", "RGBA"):
            triple = value if isinstance(value, tuple) else (value,) * 3
            socket.default_value = (*triple, 1.0)[: len(socket.default_value)]
        elif socket.type in ("INT", "BOOLEAN"):
            socket.default_value = int(value)
        else:
            socket.default_value = value

    def _later(self, idname: str, inputs: Mapping[Any, Any], **properties: Any) -> Planned:
        """A node that is made in the first round. A list of values feeds a socket for several."""
        planned = Planned()
        feeds = [
            (key, self._read(one))
            for key, value in inputs.items()
            for one in (value if isinstance(value, list) else [value])
        ]

        def make() -> None:
            planned.node = self.add(idname, **properties)
            for name, kind in planned.items.items():
                planned.node.bundle_items.new(ITEM_TYPES[kind], name)

        def feed(key: int | str, value: Any) -> None:
            self.connect(value, planned.node.inputs[key])

        self._making.append(make)
        self._linking += (partial(feed, *one) for one in feeds)
        return planned

    def _place(self, idname: str, inputs: Mapping[Any, Any], **properties: Any) -> Any:
        """A node that is made at once, for one whose sockets must be looked at."""
        node = self.add(idname, **properties)
        for key, value in inputs.items():
            self._connect_later(value, node.inputs[key])
        return node

    def _connect_later(self, value: Any, socket: Any) -> None:
        if isinstance(value, str) or socket.type == "MENU":
            self.connect(value, socket)  # a choice may change the node's other sockets
        else:
            self._linking.append(partial(self.connect, self._read(value), socket))

    def _read(self, value: Any) -> Any:
        if not isinstance(value, Item):
            return value
        if value.bundle not in self._separators:
            self._separators[value.bundle] = self._later("NodeSeparateBundle", {0: value.bundle})
        separator = self._separators[value.bundle]
        separator.items[value.name] = value.kind
        return separator[value.name]

    def _finish(self, values: Sequence[Any] = ()) -> list[Any]:
        """Makes all that is planned, and returns the values as sockets or literals."""
        values = list(map(self._read, values))
        if self._making:  # the last edit of a round updates the tree, so it should be one step
            self._making.append(lambda: setattr(self.nodes[-1], "mute", False))
        rounds, self._making, self._linking = (self._making, self._linking), [], []
        self._separators.clear()
        for edits in rounds:
            self._apply(edits)
        return list(map(_made, values))


def _made(value: Any) -> Any:
    if isinstance(value, Output):
        return value.owner.node.outputs[value.key]
    return value.node.outputs if isinstance(value, Planned) else value
