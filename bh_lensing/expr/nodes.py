"""The node emitter: turns expressions into shader, compositor or geometry nodes."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .graph import Expr, Kind, constant, ordered, variable
from .layout import arrange
from .primitives import PRIMITIVES
from .structure import Function, Loop, everything_behind, unfolded
from .textures import Stops

_SOCKET_TYPES = {
    Kind.SCALAR: "NodeSocketFloat",
    Kind.VECTOR: "NodeSocketVector",
    Kind.LIGHT: "NodeSocketShader",
    Kind.FUNCTION: "NodeSocketClosure",
    Kind.OPAQUE: "NodeSocketGeometry",
}
_ZONE_TYPES = {Kind.SCALAR: "FLOAT", Kind.VECTOR: "VECTOR", Kind.LIGHT: "SHADER"}
GROUP_NODES = {
    "ShaderNodeTree": "ShaderNodeGroup",
    "CompositorNodeTree": "CompositorNodeGroup",
    "GeometryNodeTree": "GeometryNodeGroup",
}
_FILTERS = {"texel": "Closest", "picture": "Linear", "cubic": "Cubic"}
# Operation and output of the Vector Math node.
_VECTOR_MATH = {
    "dot": ("DOT_PRODUCT", 1),
    "cross": ("CROSS_PRODUCT", 0),
    "length": ("LENGTH", 1),
    "distance": ("DISTANCE", 1),
    "normalize": ("NORMALIZE", 0),
}


type Edit = Callable[[], object]


@dataclass
class _Later:
    """The output of a maths node that is yet to be made."""

    socket: Any = None


@dataclass
class Library:
    """Where the trees of one build get new groups, and find the images and groups they name."""

    new_tree: Callable[[str], Any]
    find: Callable[[str], Any]
    _built: dict[Function, Any] = field(default_factory=dict)

    def tree_of(self, function: Function) -> Any:
        if function not in self._built:
            self._built[function] = self.build(function)
        return self._built[function]

    def build(self, function: Function) -> Any:
        tree = self.new_tree(function.title)
        self.write(tree, function)
        return tree

    def write(self, tree: Any, function: Function) -> None:
        TreeWriter(tree, self).write_function(function)

    def apply(self, edits: Sequence[Edit]) -> None:
        """These need no update of the tree between them."""
        for edit in edits:
            edit()


class TreeWriter:
    """Adds nodes to one tree. An expression's value is a socket, a node's outputs or a literal."""

    socket_types = _SOCKET_TYPES

    def __init__(self, tree: Any, library: Library) -> None:
        self.tree = tree
        self.library = library
        self.nodes: list[Any] = []
        self._links: list[tuple[Any, Any]] = []
        self._values: dict[Expr, Any] = {}
        self._edits: list[Edit] = []

    def write_function(self, function: Function, extras: Sequence[Expr] = ()) -> None:
        """Makes the tree a group that computes the function. `extras` feed no result: AOVs."""
        self._values.update(zip(function.parameters, self.open_group(function), strict=False))
        results = self.write([*(value for _, value in function.results), *extras])
        self.close_group(results[: len(function.results)])

    def open_group(self, function: Function) -> Any:
        """Gives the tree the function's sockets, and returns those of its parameters."""
        sides = {"INPUT": [(p.detail, p) for p in function.parameters], "OUTPUT": function.results}
        for side, sockets in sides.items():
            for name, value in sockets:
                self.tree.interface.new_socket(
                    name.replace("_", " ").title(),
                    in_out=side,
                    socket_type=self.socket_types[value.kind],
                )
        return self.add("NodeGroupInput").outputs

    def close_group(self, results: Sequence[Any]) -> None:
        self.add("NodeGroupOutput", dict(enumerate(results)))
        self.arrange()

    def write(self, roots: Sequence[Expr]) -> list[Any]:
        values = self._plan(roots)
        edits, self._edits = self._edits, []
        self.library.apply(edits)
        return list(map(_made, values))

    def _plan(self, roots: Sequence[Expr]) -> list[Any]:
        """Places the nodes whose sockets are needed. Maths nodes and links are left as edits."""
        order = ordered(roots, self._values)
        readers = Counter([*roots, *(arg for node in order for arg in node.args)])
        fused = {}
        for node in order:
            products = [a for a in node.args if readers[a] == 1 and self._can_fuse(a, node)]
            if products:
                fused[node] = products[0]
        absorbed = set(fused.values())
        for node in order:
            if node in fused:
                addend = node.args[node.args[0] is fused[node]]
                args = [self._values[arg] for arg in (*fused[node].args, addend)]
                self._values[node] = self._math("MULTIPLY_ADD", node.kind, args)
            elif node not in absorbed:
                self._values[node] = self._emit(node, [self._values[arg] for arg in node.args])
        return [self._values[root] for root in roots]

    def given(self, socket: Any, kind: Kind) -> Expr:
        """An output that the tree already has, as an expression."""
        value = variable(socket.name, kind)
        self._values[value] = socket
        return value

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
        elif socket.type in ("VECTOR", "RGBA"):
            triple = value if isinstance(value, tuple) else (value,) * 3
            socket.default_value = (*triple, 1.0)[: len(socket.default_value)]
        elif socket.type in ("INT", "BOOLEAN"):
            socket.default_value = int(value)
        else:
            socket.default_value = value

    def _can_fuse(self, product: Expr, total: Expr) -> bool:
        return (
            (total.op, product.op) == ("add", "multiply")
            and product not in self._values
            and all(arg.kind is total.kind or arg.op == "constant" for arg in product.args)
        )

    def _math(self, operation: str, kind: Kind, args: Sequence[Any]) -> Any:
        idname = "ShaderNodeVectorMath" if kind is Kind.VECTOR else "ShaderNodeMath"
        result = _Later()

        def make() -> None:
            result.socket = self.add(idname, dict(enumerate(args)), operation=operation).outputs[0]

        self._edits.append(make)
        return result

    def _place(self, idname: str, inputs: Mapping[Any, Any], **properties: Any) -> Any:
        node = self.add(idname, **properties)
        for key, value in inputs.items():
            self._connect_later(value, node.inputs[key])
        return node

    def _connect_later(self, value: Any, socket: Any) -> None:
        if isinstance(value, str) or socket.type == "MENU":
            self.connect(value, socket)  # a choice may change the node's other sockets
        else:
            self._edits.append(partial(self.connect, value, socket))

    def _emit(self, node: Expr, args: list[Any]) -> Any:
        kinds = [arg.kind for arg in node.args]
        numbered = dict(enumerate(args))
        if node.op == "multiply" and kinds[0] is not kinds[1]:
            vector, factor = args if kinds[0] is Kind.VECTOR else args[::-1]
            inputs = {0: vector, 3: factor}
            return self._place("ShaderNodeVectorMath", inputs, operation="SCALE").outputs[0]
        if node.op in PRIMITIVES:
            base = [math.e] if node.op == "log" else []
            return self._math(PRIMITIVES[node.op].node, node.kind, args + base)
        if node.op in _VECTOR_MATH:
            operation, output = _VECTOR_MATH[node.op]
            return self._place("ShaderNodeVectorMath", numbered, operation=operation).outputs[
                output
            ]
        match node.op:
            case "constant" | "given":
                return node.detail
            case "item":
                return args[0][node.detail]
            case "vector":
                return self._place("ShaderNodeCombineXYZ", numbered).outputs[0]
            case "separate":
                return self._place("ShaderNodeSeparateXYZ", numbered).outputs
            case "clamp":
                return self._place("ShaderNodeClamp", numbered).outputs[0]
            case "mix":
                return self._mix(node.kind, *args)
            case "smoothstep":
                inputs = dict(zip((1, 2, 0), args, strict=True))
                return self._place(
                    "ShaderNodeMapRange", inputs, interpolation_type="SMOOTHSTEP"
                ).outputs[0]
            case "rotate":
                inputs = {0: args[0], 2: args[1], 3: args[2]}
                return self._place("ShaderNodeVectorRotate", inputs).outputs[0]
            case "rotate_z":
                inputs = {0: args[0], 3: args[1]}
                return self._place(
                    "ShaderNodeVectorRotate", inputs, rotation_type="Z_AXIS"
                ).outputs[0]
            case "texel" | "picture" | "cubic":
                return self._image(node.detail, args[0], _FILTERS[node.op])
            case "named":
                name, *keys = node.detail
                inputs, tree = dict(zip(keys, args, strict=True)), self.library.find(name)
                return self._place(GROUP_NODES[self.tree.bl_idname], inputs, node_tree=tree).outputs
            case "ramp" if isinstance(node.detail, str):
                tree = self.library.find(node.detail)
                return self._place(
                    GROUP_NODES[self.tree.bl_idname], numbered, node_tree=tree
                ).outputs[0]
            case "ramp":
                ramp = self._place("ShaderNodeValToRGB", numbered)
                fill_ramp(ramp.color_ramp, node.detail)
                return ramp.outputs[0]
            case "noise":
                named = dict(zip(("Vector", "Detail", "Roughness", "Scale"), args, strict=True))
                return self._place("ShaderNodeTexNoise", named, normalize=False).outputs[0]
            case "white_noise":
                return self._place("ShaderNodeTexWhiteNoise", numbered).outputs["Color"]
            case "raycast":
                return self._raycast(numbered)
            case "node":
                idname, keys, properties = node.detail
                return self._place(
                    idname, dict(zip(keys, args, strict=True)), **dict(properties)
                ).outputs
            case "call":
                tree = self.library.tree_of(node.detail)
                idname = GROUP_NODES[self.tree.bl_idname]
                return self._place(
                    idname, numbered, node_tree=tree, label=node.detail.title
                ).outputs
            case "either":
                return self._either(node.kind, *args)
            case "closure":
                return self._closure(node.detail)
            case "evaluate":
                return self._evaluate(node.detail, *args)
            case "sample":
                return self._sample(node.detail, numbered)
            case "capture":
                return self._capture(*args)
            case "repeat":
                return self._repeat(node.detail, args)
        raise TypeError(f"No node computes {node!r} ({node.detail})")

    def _mix(self, kind: Kind, a: Any, b: Any, share: Any) -> Any:
        data_type, first, output = ("VECTOR", 4, 1) if kind is Kind.VECTOR else ("FLOAT", 2, 0)
        inputs = {0: share, first: a, first + 1: b}
        node = self._place("ShaderNodeMix", inputs, data_type=data_type, clamp_factor=False)
        return node.outputs[output]

    def _raycast(self, inputs: Mapping[int, Any]) -> Any:
        """Blender 5.2 ignores an object's Raycast visibility, so hits on our own are dropped."""
        hit = dict(self._place("ShaderNodeRaycast", inputs).outputs.items())
        return hit | {
            "Is Hit": self._math("SUBTRACT", Kind.SCALAR, [hit["Is Hit"], hit["Self Hit"]])
        }

    def _sample(self, names: Sequence[str], inputs: Mapping[int, Any]) -> Any:
        cast = self._place("ShaderNodeRaycast", {}, only_local=True)
        for name in names:
            cast.sample_attribute_items.new("VECTOR", name)
            cast.inputs[name].default_value = name
        for key, value in inputs.items():
            self._connect_later(value, cast.inputs[key])
        return cast.outputs

    def _capture(self, geometry: Any, *fields: Any) -> Any:
        placed = self._place("GeometryNodeCaptureAttribute", {0: geometry})
        for index in range(len(fields)):
            placed.capture_items.new("VECTOR", f"Value {index}")
        for index, value in enumerate(fields):
            self._connect_later(value, placed.inputs[f"Value {index}"])
        return placed.outputs

    def _closure(self, body: Function) -> Any:
        opening, closing = self.add("NodeClosureInput"), self.add("NodeClosureOutput")
        opening.pair_with_output(closing)
        _give_signature(closing, [name for name, _ in body.results])
        self._values[body.parameters[0]] = opening.outputs[0]
        for position, value in enumerate(self._plan([value for _, value in body.results])):
            self._connect_later(value, closing.inputs[position])
        return closing.outputs[0]

    def _evaluate(self, names: Sequence[str], closure: Any, argument: Any) -> Any:
        placed = self.add("NodeEvaluateClosure")
        _give_signature(placed, names)
        self._connect_later(closure, placed.inputs[0])
        self._connect_later(argument, placed.inputs[1])
        return placed.outputs

    def _image(self, name: str, where: Any, interpolation: str) -> Any:
        return self._place(
            "ShaderNodeTexImage",
            {0: where},
            image=self.library.find(name),
            interpolation=interpolation,
            extension="EXTEND",
            label="Table" if interpolation == "Closest" else "Image",
        ).outputs

    def _either(self, kind: Kind, condition: Any, then: Any, otherwise: Any) -> Any:
        """Shaders have no Switch node in 5.2, but a zone that repeats once or never is one."""
        # EEVEE keeps a zone as a loop, with both sides, unless a closure goes through it.
        opening, closing = self._zone(condition, [("Chosen", kind), ("Unrolls", Kind.LIGHT)])
        self._connect_later(otherwise, opening.inputs[1])
        self._connect_later(then, closing.inputs[0])
        return closing.outputs[0]

    def _zone(self, count: Any, state: Sequence[tuple[str, Kind]]) -> tuple[Any, Any]:
        opening = self._place("GeometryNodeRepeatInput", {0: count})
        closing = self.add("GeometryNodeRepeatOutput")
        opening.pair_with_output(closing)
        closing.repeat_items.clear()
        for name, kind in state:
            closing.repeat_items.new(_ZONE_TYPES[kind], name.replace("_", " ").title())
        return opening, closing

    def _repeat(self, loop: Loop, args: list[Any]) -> Any:
        if loop.done is not None:
            raise TypeError("A node tree cannot leave a loop early")
        items, first = [(one.detail, one.kind) for one in loop.state], args[: len(loop.state)]
        if any(node.op == "repeat" for node in everything_behind(loop.next_state, loop.shared)):
            # EEVEE may declare a shared value after an inner loop, out of reach of what follows the
            # outer one. Not so if the zone waits for it. Nothing reads the sum.
            shared = [one for one in loop.shared if one.kind in (Kind.SCALAR, Kind.VECTOR)]
            items.append(("Shared", Kind.VECTOR))
            first += self._plan([sum(shared, constant((0, 0, 0)))])
        opening, closing = self._zone(self._plan([loop.count])[0], items)
        for position, value in enumerate(first):
            self._connect_later(value, opening.inputs[position + 1])
        self._values.update(zip((loop.index, *loop.state), opening.outputs, strict=False))
        # EEVEE updates the state item by item, so one that takes another's value needs a copy.
        next_state = [
            unfolded(new) if new in loop.state and new is not old else new
            for new, old in zip(loop.next_state, loop.state, strict=True)
        ]
        for position, value in enumerate(self._plan(next_state)):
            self._connect_later(value, closing.inputs[position])
        return closing.outputs


def _give_signature(node: Any, results: Sequence[str]) -> None:
    node.input_items.new("FLOAT", "At")
    for name in results:
        node.output_items.new("FLOAT", name.replace("_", " ").title())


def _made(value: Any) -> Any:
    return value.socket if isinstance(value, _Later) else value


def fill_ramp(colour_ramp: Any, stops: Stops) -> None:
    elements = colour_ramp.elements
    while len(elements) > 1:
        elements.remove(elements[-1])
    elements[0].position = stops[0][0]
    for position, _ in stops[1:]:
        elements.new(position)
    for element, (_, colour) in zip(elements, stops, strict=True):
        element.color = (*colour, 1.0)
