"""The node emitter: turns expressions into shader, compositor or geometry nodes."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, overload

from .bundles import Bundle, Port, ports_of, sources_of
from .graph import Expr, Kind, Scalar, Vector, item, variable
from .instructions import Step, folded, steps_to
from .primitives import NO_LIMIT, PRIMITIVES
from .structure import Function, Loop, Signature, Written
from .textures import Stops
from .wiring import ITEM_TYPES, Edit, Feed, Item, Planned, Wire, Wiring

if TYPE_CHECKING:
    from bpy.types import ID, ColorRamp, Node, NodeOutputs, NodeSocket, NodeTree

type Results = Planned | NodeOutputs | Sequence[Feed] | Mapping[str, Feed]  # of one operation

_SOCKET_TYPES = {
    Kind.SCALAR: "NodeSocketFloat",
    Kind.VECTOR: "NodeSocketVector",
    Kind.LIGHT: "NodeSocketShader",
    Kind.FUNCTION: "NodeSocketClosure",
    Kind.OPAQUE: "NodeSocketGeometry",
}
GROUP_NODES = {
    "ShaderNodeTree": "ShaderNodeGroup",
    "CompositorNodeTree": "CompositorNodeGroup",
    "GeometryNodeTree": "GeometryNodeGroup",
}
_3D = {"noise_dimensions": "3D"}  # in the compositor, a new node has two
_FILTERS = {"texel": "Closest", "picture": "Linear", "cubic": "Cubic"}
# Cycles compares each node with all others of its type, so fewer Math nodes compile much faster.
_AS_CLAMPS = {"maximum": (1, (2, NO_LIMIT)), "minimum": (2, (1, -NO_LIMIT))}
# A CPU foresees Cycles' next step more often when most are alike. A product cannot be one, since
# Cycles would no longer drop what is multiplied by 0.
_AS_MULTIPLY_ADDS = {"ADD": 1.0, "SUBTRACT": -1.0}
# Operation and output of the Vector Math node.
_VECTOR_MATH = {
    "dot": ("DOT_PRODUCT", 1),
    "cross": ("CROSS_PRODUCT", 0),
    "length": ("LENGTH", 1),
    "distance": ("DISTANCE", 1),
    "normalize": ("NORMALIZE", 0),
}


@dataclass
class Library:
    """Where the trees of one build get new groups, and find the images and groups they name."""

    new_tree: Callable[[str], NodeTree]
    find: Callable[[str], ID | None]
    _built: dict[Function, NodeTree] = field(default_factory=dict)

    def tree_of(self, function: Function) -> NodeTree:
        if isinstance(function, Written):
            return function.tree
        if function not in self._built:
            self._built[function] = self.build(function)
        return self._built[function]

    def build(self, function: Function) -> NodeTree:
        tree = self.new_tree(function.title)
        self.write(tree, function)
        return tree

    def write(self, tree: NodeTree, function: Function) -> None:
        TreeWriter(tree, self).write_function(function)

    def apply(self, edits: Sequence[Edit]) -> None:
        """These need no update of the tree between them."""
        for edit in edits:
            edit()


class TreeWriter(Wiring):
    """Adds nodes to one tree."""

    socket_types = _SOCKET_TYPES

    def __init__(self, tree: NodeTree, library: Library) -> None:
        super().__init__(tree, library.apply)
        self.library = library
        # A `Feed` or `Results`. Which, only the expression's operation tells.
        self._values: dict[Expr, Any] = {}
        self._bundles: list[Bundle] = []
        self._joins: dict[tuple[Wire, ...], Wire] = {}
        self._is_shader = tree.bl_idname == "ShaderNodeTree"

    def write_function(self, function: Function, extras: Sequence[Expr] = ()) -> None:
        """Makes the tree a group that computes the function. `extras` feed no result: AOVs."""
        inputs, outputs = ports_of(function, self._is_shader)
        given = self._unpack(inputs, self.open_group(function), function.parameters, True)
        self._values.update(zip(function.parameters, given, strict=True))
        results = [folded(value) for _, value in function.results]
        self._plan([*results, *extras])
        self.close_group(self._pack(outputs, results, is_exact=True))

    def open_group(self, function: Function) -> NodeOutputs | tuple[()]:
        """Gives the tree the function's sockets, and returns those of its inputs."""
        inputs, outputs = ports_of(function, self._is_shader)
        results = [value for _, value in function.results]
        sides = (("INPUT", inputs, function.parameters), ("OUTPUT", outputs, results))
        new: Callable[..., object] = self.tree.interface.new_socket
        self.library.apply(
            [
                partial(new, _title(port.name), in_out=side, socket_type=self._type(port, values))
                for side, ports, values in sides
                for port in ports
            ]
        )
        return self.add("NodeGroupInput").outputs if inputs else ()

    def close_group(self, results: Sequence[Feed]) -> None:
        self._later("NodeGroupOutput", dict(enumerate(results)))
        self._finish()
        self.arrange()

    def write(self, roots: Sequence[Expr]) -> list[Feed | NodeOutputs]:
        return self._finish(self._plan(roots))

    def _plan(self, roots: Sequence[Expr]) -> list[Feed]:
        steps = steps_to(roots, self._values)
        readers = Counter([*roots, *(arg for step in steps.values() for arg in step.args)])
        for node, step in steps.items():
            self._values[node] = self._emit(node, step)
            if node.op == "fed" and readers[node] > 1:
                self._values[node] = self.add("ShaderNodeValue").outputs[0]
                self._connect_later(node.detail, self._values[node])
        return [self._values[root] for root in roots]

    def _plan_zone(self, roots: Sequence[Expr]) -> list[Feed]:
        """The bundles that a zone makes cannot be reached from outside it."""
        outside = self._bundles.copy(), self._joins.copy()
        values = self._plan(roots)
        self._bundles, self._joins = outside
        return values

    @overload
    def given(self, socket: NodeSocket, kind: Literal[Kind.SCALAR]) -> Scalar: ...
    @overload
    def given(self, socket: NodeSocket, kind: Literal[Kind.VECTOR]) -> Vector: ...
    @overload
    def given(self, socket: NodeSocket, kind: Kind) -> Expr: ...
    def given(self, socket: NodeSocket, kind: Kind) -> Expr:
        """An output that the tree already has, as an expression."""
        value = variable(socket.name, kind)
        self._values[value] = socket
        return value

    def _type(self, port: Port, values: Sequence[Expr]) -> str:
        return "NodeSocketBundle" if port.items else self.socket_types[values[port.position].kind]

    def _unpack(
        self,
        ports: Sequence[Port],
        sockets: Planned | NodeOutputs | Sequence[Wire],
        carried: Sequence[Expr],
        may_hold_more: bool,
    ) -> list[Feed]:
        """The value of each expression that the ports carry."""
        values: dict[int, Feed] = {}
        for index, port in enumerate(ports):
            if not port.items:
                values[port.position] = sockets[index]
                continue
            contents = {name: carried[position] for name, position in port.items.items()}
            self._bundles.append(Bundle(sockets[index], contents, may_hold_more))
            for name, position in port.items.items():
                values[position] = Item(sockets[index], name, carried[position].kind)
        return [values[position] for position in range(len(carried))]

    def _pack(self, ports: Sequence[Port], carried: Sequence[Expr], is_exact: bool) -> list[Feed]:
        """A value for each port. Callers count on a bundle of results holding nothing else."""
        return [
            self._bundle({name: carried[at] for name, at in port.items.items()}, is_exact)
            if port.items
            else self._values[carried[port.position]]
            for port in ports
        ]

    def _bundle(self, wanted: Mapping[str, Expr], is_exact: bool) -> Wire:
        new, parts = sources_of(wanted, self._bundles, is_exact)
        if new:
            values = {name: self._values[one] for name, one in new.items()}
            combined = self._later("NodeCombineBundle", values)
            combined.items = {name: one.kind for name, one in new.items()}
            parts.insert(0, Bundle(combined[0], new, is_combined=True))
            self._bundles.append(parts[0])
        if len(parts) == 1:
            return parts[0].socket
        sockets = tuple(one.socket for one in reversed(parts))  # the last link made comes first
        if sockets not in self._joins:
            self._joins[sockets] = self._later("NodeJoinBundle", {0: list(sockets)})[0]
        return self._joins[sockets]

    def _call(self, call: Expr, args: Sequence[Expr]) -> list[Feed]:
        function = call.detail
        inputs, outputs = ports_of(function, self._is_shader)
        placed = self._group(function, self._pack(inputs, args, is_exact=False))
        results = [item(call, i, value.kind) for i, (_, value) in enumerate(function.results)]
        return self._unpack(outputs, placed, results, False)

    def _group(self, function: Function, args: Sequence[Feed]) -> Planned:
        idname, tree = GROUP_NODES[self.tree.bl_idname], self.library.tree_of(function)
        return self._later(idname, dict(enumerate(args)), node_tree=tree, label=function.title)

    def _math(self, operation: str, kind: Kind, args: Sequence[Feed]) -> Wire:
        idname = "ShaderNodeVectorMath" if kind is Kind.VECTOR else "ShaderNodeMath"
        is_shaded_number = kind is Kind.SCALAR and self._is_shader
        if is_shaded_number and operation == "MULTIPLY":
            return self._product(kind, *args)
        if is_shaded_number and operation in _AS_MULTIPLY_ADDS:
            operation, args = "MULTIPLY_ADD", (args[1], _AS_MULTIPLY_ADDS[operation], args[0])
        return self._later(idname, dict(enumerate(args)), operation=operation)[0]

    def _emit(self, node: Expr, step: Step) -> Feed | Results:
        args = [self._values[arg] for arg in step.args]
        numbered = dict(enumerate(args))
        match step.op:
            case "call":
                return self._call(node, step.args)
            case "multiply_add":
                return self._math("MULTIPLY_ADD", node.kind, args)
            case "scale":
                if self._is_shader:
                    return self._product(node.kind, *args)
                inputs = {0: args[0], 3: args[1]}
                return self._later("ShaderNodeVectorMath", inputs, operation="SCALE")[0]
        if node.op in _AS_CLAMPS and node.kind is Kind.SCALAR:
            side, (other, no_limit) = _AS_CLAMPS[node.op]
            return self._later("ShaderNodeClamp", {0: args[0], side: args[1], other: no_limit})[0]
        if node.op in PRIMITIVES:
            base = [math.e] if node.op == "log" else []
            return self._math(PRIMITIVES[node.op].node, node.kind, args + base)
        if node.op in _VECTOR_MATH:
            operation, output = _VECTOR_MATH[node.op]
            return self._later("ShaderNodeVectorMath", numbered, operation=operation)[output]
        match node.op:
            case "constant" | "given" | "fed":
                return node.detail
            case "converted":  # by the link
                return args[0]
            case "item":
                return args[0][node.detail]
            case "vector":
                return self._later("ShaderNodeCombineXYZ", numbered)[0]
            case "separate":
                return self._later("ShaderNodeSeparateXYZ", numbered)
            case "clamp":
                return self._later("ShaderNodeClamp", numbered)[0]
            case "mix":
                return self._mix(node.kind, *args)
            case "smoothstep":
                inputs = dict(zip((1, 2, 0), args, strict=True))
                # Cycles would add a Clamp node, which this kind has no need of.
                settings = {"interpolation_type": "SMOOTHSTEP", "clamp": False}
                return self._place("ShaderNodeMapRange", inputs, **settings).outputs[0]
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
            case "environment":
                image = self.library.find(node.detail)
                return self._place("ShaderNodeTexEnvironment", numbered, image=image).outputs[0]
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
                return self._place("ShaderNodeTexNoise", named, normalize=False, **_3D).outputs[0]
            case "white_noise":
                return self._place("ShaderNodeTexWhiteNoise", numbered, **_3D).outputs["Color"]
            case "raycast":
                return self._raycast(numbered)
            case "node":
                idname, keys, properties = node.detail
                return self._place(
                    idname, dict(zip(keys, args, strict=True)), **dict(properties)
                ).outputs
            case "either":
                return self._either(node.kind, *args)
            case "closure":
                return self._closure(node.detail, len(args))
            case "evaluate":
                return self._evaluate(node.detail, args)
            case "sample":
                return self._sample(numbered, *node.detail)
            case "capture":
                return self._capture(*args)
            case "repeat":
                return self._repeat(node.detail, args)
        raise TypeError(f"No node computes {node!r} ({node.detail})")

    def _mix(self, kind: Kind, a: Feed, b: Feed, fraction: Feed, label: str = "") -> Wire:
        data_type, first, output = ("VECTOR", 4, 1) if kind is Kind.VECTOR else ("FLOAT", 2, 0)
        inputs = {0: fraction, first: a, first + 1: b}
        settings = {"data_type": data_type, "clamp_factor": False, "label": label}
        return self._later("ShaderNodeMix", inputs, **settings)[output]

    def _product(self, kind: Kind, value: Feed, factor: Feed) -> Wire:
        """Not a Math node, for Cycles' sake. For a vector it also has half as many uniforms."""
        return self._mix(kind, 0.0, value, factor, "Multiply")

    def _raycast(self, inputs: Mapping[int, Feed]) -> Results:
        """A hit on our own object is told apart, and counts as none."""
        hit = dict(self._place("ShaderNodeRaycast", inputs).outputs.items())
        return hit | {
            "Is Hit": self._math("SUBTRACT", Kind.SCALAR, [hit["Is Hit"], hit["Self Hit"]])
        }

    def _sample(self, inputs: Mapping[int, Feed], names: Sequence[str], is_own: bool) -> Results:
        cast = self._place("ShaderNodeRaycast", {}, only_local=is_own)
        for name in names:
            cast.sample_attribute_items.new("VECTOR", name)
            cast.inputs[name].default_value = name
        for key, value in inputs.items():
            self._connect_later(value, cast.inputs[key])
        return cast.outputs

    def _capture(self, geometry: Feed, *fields: Feed) -> Results:
        placed = self._place("GeometryNodeCaptureAttribute", {0: geometry})
        for index in range(len(fields)):
            placed.capture_items.new("VECTOR", f"Value {index}")
        for index, value in enumerate(fields):
            self._connect_later(value, placed.inputs[f"Value {index}"])
        return placed.outputs

    def _closure(self, body: Function, shared: int) -> Wire:
        opening, closing = self.add("NodeClosureInput"), self.add("NodeClosureOutput")
        opening.pair_with_output(closing)
        own = body.parameters[: len(body.parameters) - shared]
        results = tuple((name, value.kind) for name, value in body.results)
        _give_signature(closing, Signature(tuple((one.detail, one.kind) for one in own), results))
        self._values.update(zip(own, opening.outputs, strict=False))
        for position, value in enumerate(self._plan_zone([value for _, value in body.results])):
            self._connect_later(value, closing.inputs[position])
        return closing.outputs[0]

    def _evaluate(self, signature: Signature, args: Sequence[Feed]) -> Results:
        placed = self.add("NodeEvaluateClosure")
        _give_signature(placed, signature)
        for position, value in enumerate(args):
            self._connect_later(value, placed.inputs[position])
        return placed.outputs

    def _image(self, name: str, where: Feed, interpolation: str) -> Results:
        return self._place(
            "ShaderNodeTexImage",
            {0: where},
            image=self.library.find(name),
            interpolation=interpolation,
            extension="EXTEND",
            label="Table" if interpolation == "Closest" else "Image",
        ).outputs

    def _either(self, kind: Kind, condition: Feed, then: Feed, otherwise: Feed) -> Wire:
        """Shaders have no Switch node in 5.2, but a zone that repeats once or never is one."""
        if self.tree.bl_idname == "GeometryNodeTree":
            inputs, held = {0: condition, 1: otherwise, 2: then}, ITEM_TYPES[kind]
            return self._place("GeometryNodeSwitch", inputs, input_type=held).outputs[0]
        # EEVEE keeps a zone as a loop, with both sides, unless a closure goes through it.
        opening, closing = self._zone(condition, [("Chosen", kind), ("Unrolls", Kind.LIGHT)])
        self._connect_later(otherwise, opening.inputs[1])
        self._connect_later(then, closing.inputs[0])
        return closing.outputs[0]

    def _zone(self, count: Feed, state: Sequence[tuple[str, Kind]]) -> tuple[Node, Node]:
        opening = self._place("GeometryNodeRepeatInput", {0: count})
        closing = self.add("GeometryNodeRepeatOutput")
        opening.pair_with_output(closing)
        closing.repeat_items.clear()
        for name, kind in state:
            closing.repeat_items.new(ITEM_TYPES[kind], _title(name))
        return opening, closing

    def _repeat(self, loop: Loop, args: list[Feed]) -> Results:
        if loop.done is not None:
            raise TypeError("A node tree cannot leave a loop early")
        items = [(one.detail, one.kind) for one in loop.state]
        opening, closing = self._zone(self._plan([loop.count])[0], items)
        for position, value in enumerate(args[: len(items)]):
            self._connect_later(value, opening.inputs[position + 1])
        self._values.update(zip((loop.index, *loop.state), opening.outputs, strict=False))
        for position, value in enumerate(self._plan_zone(loop.next_state)):
            self._connect_later(value, closing.inputs[position])
        return closing.outputs


def _give_signature(node: Node, signature: Signature) -> None:
    for items, parts in zip((node.input_items, node.output_items), signature, strict=True):
        for name, kind in parts:
            items.new(ITEM_TYPES[kind], _title(name))


def _title(name: str) -> str:
    return name.replace("_", " ").title()


def fill_ramp(colour_ramp: ColorRamp, stops: Stops) -> None:
    elements = colour_ramp.elements
    while len(elements) > 1:
        elements.remove(elements[-1])
    elements[0].position = stops[0][0]
    for position, _ in stops[1:]:
        elements.new(position)
    for element, (_, colour) in zip(elements, stops, strict=True):
        element.color = (*colour, 1.0)
