"""Chooses the node for each operation, or for a few of them together.

A socket takes over 500 bytes in a .blend, used or not, and a Mix node has fourteen. So the
commonest formulas are small groups, whose nodes have only the sockets that they use. Blender
inlines them, and the shader that is compiled is the same.
"""

import functools
import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from . import functions as f
from .graph import Expr, Kind, ordered, variable
from .structure import Function
from .textures import noise

# A to D are numbers, and U to X vectors. Blender would take a decimal point for a copy's number.
_FORMULAS: dict[str, Callable[..., Expr]] = {
    "A + B": lambda a, b: a + b,
    "A + B / C": lambda a, b, c: a + b / c,
    "A - B": lambda a, b: a - b,
    "1 - A": lambda a: 1 - a,
    "A - B * C": lambda a, b, c: a - b * c,
    "A * B": lambda a, b: a * b,
    "A * A": lambda a: a * a,
    "A * B * C": lambda a, b, c: a * b * c,
    "A * (B + C)": lambda a, b, c: a * (b + c),
    "A * (B - C)": lambda a, b, c: a * (b - c),
    "A * (B * C + D)": lambda a, b, c, d: a * (b * c + d),
    "A * B + C * D": lambda a, b, c, d: a * b + c * d,
    "A * B * C + D": lambda a, b, c, d: a * b * c + d,
    "A * B ^ C": lambda a, b, c: a * b**c,
    "A / B": lambda a, b: a / b,
    "A * B / C": lambda a, b, c: a * b / c,
    "A / max(B, C)": lambda a, b, c: a / f.maximum(b, c),
    "A < B": lambda a, b: a < b,
    "A > 0": lambda a: a > 0,
    "A if B < C": lambda a, b, c: a * (b < c),
    "abs(A)": lambda a: abs(a),
    "min(A, B)": lambda a, b: f.minimum(a, b),
    "max(A, B)": lambda a, b: f.maximum(a, b),
    "max(A - B, C)": lambda a, b, c: f.maximum(a - b, c),
    "sqrt(A)": lambda a: f.sqrt(a),
    "exp(A)": lambda a: f.exp(a),
    "log(A)": lambda a: f.log(a),
    "sin(A)": lambda a: f.sin(a),
    "cos(A)": lambda a: f.cos(a),
    "mix(A, B, C)": lambda a, b, c: f.mix(a, b, c),
    "mix(A, B, C < D)": lambda a, b, c, d: f.mix(a, b, c < d),
    "smoothstep(A, B, C)": lambda a, b, c: f.smoothstep(a, b, c),
    "noise(U, A, B)": lambda u, a, b: noise(u, a, b),
    "A ^ B": lambda a, b: a**b,
    "U + V": lambda u, v: u + v,
    "U + V + W + X": lambda u, v, w, x: u + v + w + x,
    "U - V": lambda u, v: u - v,
    "U * V": lambda u, v: u * v,
    "U / V": lambda u, v: u / v,
    "U * V + W": lambda u, v, w: u * v + w,
    "U * A": lambda u, a: u * a,
    "U * A + V": lambda u, a, v: u * a + v,
    "mix(U, V, A)": lambda u, v, a: f.mix(u, v, a),
    "dot(U, V)": lambda u, v: f.dot(u, v),
    "dot(U, sin(V * A))": lambda u, v, a: f.dot(u, f.sin(v * a)),
    "cross(U, V)": lambda u, v: f.cross(u, v),
    "length(U)": lambda u: f.length(u),
    "distance(U, V)": lambda u, v: f.distance(u, v),
    "normalize(U)": lambda u: f.normalize(u),
    "U along V, W, X": lambda u, v, w, x: f.vector(f.dot(u, v), f.dot(u, w), f.dot(u, x)),
}


class Formula(Function):
    """One of those groups."""

    @property
    def is_compound(self) -> bool:
        steps = steps_to([self.results[0][1]], self.parameters, compact=False)
        return sum(step.op != "constant" for step in steps.values()) > 1


class Step(NamedTuple):
    """One node: an expression's own operation, "scale", "multiply_add" or a formula."""

    op: str | Formula
    args: tuple[Expr, ...]


class _Pattern(NamedTuple):
    formula: Formula
    steps: Mapping[Expr, Step]


def steps_to(
    roots: Sequence[Expr], known: Container[Expr], compact: bool, fuses: bool = True
) -> dict[Expr, Step]:
    """The nodes that the roots need, each after its arguments.

    Formulas only if `compact`, and those of several operations only if it `fuses` too.
    """
    order = ordered(roots, known)
    readers = Counter([*roots, *(arg for node in order for arg in node.args)])
    private = {node for node in order if readers[node] == 1}
    plain = {node: _step(node, private) for node in order}
    needed, chosen, fusible = set(roots), {}, private if fuses else set()
    for node in reversed(order):
        if node in needed:
            chosen[node] = (compact and _as_formula(node, plain, fusible)) or plain[node]
            needed.update(chosen[node].args)
    return dict(reversed(chosen.items()))


def _step(node: Expr, private: Container[Expr]) -> Step:
    args = node.args
    if node.op == "add":
        for product, addend in (args, args[::-1]):
            if product in private and _can_fuse(product, node):
                return Step("multiply_add", (*product.args, addend))
    if node.op == "multiply" and args[0].kind is not args[1].kind:
        return Step("scale", args if args[0].kind is Kind.VECTOR else args[::-1])
    if node.op == "call":
        return Step("call", tuple(map(folded, args)))
    return Step(node.op, args)


def _can_fuse(product: Expr, total: Expr) -> bool:
    return product.op == "multiply" and all(
        arg.kind is total.kind or arg.op == "constant" for arg in product.args
    )


def folded(node: Expr) -> Expr:
    """Undoes `unfolded`, for a socket that can hold the constant itself."""
    is_unfolded = node.op == "add" and node.args[0].op == "constant" and node.args[1].detail == 0
    return node.args[0] if is_unfolded else node


def _as_formula(root: Expr, steps: Mapping[Expr, Step], private: Container[Expr]) -> Step | None:
    def fitted(
        pairs: Sequence[tuple[Expr, Expr]], bound: dict[Expr, Expr]
    ) -> dict[Expr, Expr] | None:
        """The pattern's parts against nodes, one by one."""
        if not pairs:
            return bound
        (part, node), *rest = pairs
        if part.op == "variable":
            return fitted(rest, bound | {part: node}) if bound.get(part, node) is node else None
        if part.op == "constant":
            return fitted(rest, bound) if part is node else None
        if node.kind is not part.kind or not (node is root or node in private):
            return None
        wanted, step = pattern.steps[part], steps[node]
        for args in _orders(step) if wanted.op == step.op else ():
            if found := fitted([*zip(wanted.args, args, strict=True), *rest], bound):
                return found
        return None

    for pattern in _patterns().get((steps[root].op, root.kind), ()):
        if bound := fitted([(pattern.formula.results[0][1], root)], {}):
            return Step(pattern.formula, tuple(bound[one] for one in pattern.formula.parameters))
    return None


def _orders(step: Step) -> Iterator[tuple[Expr, ...]]:
    yield step.args
    if step.op in ("add", "multiply", "multiply_add"):
        yield step.args[1], step.args[0], *step.args[2:]


@functools.cache
def _patterns() -> dict[tuple[str | Formula, Kind], list[_Pattern]]:
    """By their last step, and those that spare the most first."""
    found = defaultdict(list)
    for title, compute in _FORMULAS.items():
        names = inspect.signature(compute).parameters
        given = tuple(variable(name, Kind.SCALAR if name < "u" else Kind.VECTOR) for name in names)
        result = compute(*given)
        steps = steps_to([result], given, compact=False)
        pattern = _Pattern(Formula(title, given, (("result", result),)), steps)
        found[steps[result].op, result.kind].append(pattern)
    for patterns in found.values():
        patterns.sort(key=lambda one: (-len(one.steps), len(one.formula.parameters)))
    return dict(found)
