"""Chooses the node for each operation, or for a few of them together.

A socket takes over 500 bytes in a .blend, used or not, and a Mix node has fourteen. So the
commonest formulas are small groups, whose nodes have only the sockets that they use. Blender
inlines them, and the shader that is compiled is the same.
"""

import functools
import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

from . import functions as f
from .graph import Expr, Kind, ordered, variable
from .structure import Function

# A to D are numbers, and U to X vectors. Blender would take a decimal point for a copy's number.
_FORMULAS: dict[str, Callable[..., Expr]] = {
    "A + B": lambda a, b: a + b,
    "A + B + C": lambda a, b, c: a + b + c,
    "A - B": lambda a, b: a - b,
    "1 - A": lambda a: 1 - a,
    "A * B": lambda a, b: a * b,
    "A * A": lambda a: a * a,
    "A * B * C": lambda a, b, c: a * b * c,
    "A * B - C": lambda a, b, c: a * b - c,
    "A - B * C": lambda a, b, c: a - b * c,
    "A * B + C * D": lambda a, b, c, d: a * b + c * d,
    "A / B": lambda a, b: a / b,
    "A * B / C": lambda a, b, c: a * b / c,
    "A / B - 1": lambda a, b: a / b - 1,
    "A / max(B, C)": lambda a, b, c: a / f.maximum(b, c),
    "A ^ B": lambda a, b: a**b,
    "A < B": lambda a, b: a < b,
    "A > 0": lambda a: a > 0,
    "A if B < C": lambda a, b, c: a * (b < c),
    "abs(A)": lambda a: abs(a),
    "abs(A) < 1/2": lambda a: abs(a) < 0.5,
    "min(A, B)": lambda a, b: f.minimum(a, b),
    "min(A * B, C)": lambda a, b, c: f.minimum(a * b, c),
    "max(A, B)": lambda a, b: f.maximum(a, b),
    "max(A - B, C)": lambda a, b, c: f.maximum(a - b, c),
    "clamp(A)": lambda a: f.clamp(a),
    "sqrt(A)": lambda a: f.sqrt(a),
    "exp(A)": lambda a: f.exp(a),
    "log(A)": lambda a: f.log(a),
    "sin(A)": lambda a: f.sin(a),
    "cos(A)": lambda a: f.cos(a),
    "mix(A, B, C)": lambda a, b, c: f.mix(a, b, c),
    "smoothstep(A, B, C)": lambda a, b, c: f.smoothstep(a, b, c),
    "U + V": lambda u, v: u + v,
    "U + V + W + X": lambda u, v, w, x: u + v + w + x,
    "U - V": lambda u, v: u - v,
    "U * V": lambda u, v: u * v,
    "U / V": lambda u, v: u / v,
    "U * A": lambda u, a: u * a,
    "U * A + V": lambda u, a, v: u * a + v,
    "U + V * A": lambda u, v, a: u + v * a,
    "mix(U, V, A)": lambda u, v, a: f.mix(u, v, a),
    "dot(U, V)": lambda u, v: f.dot(u, v),
    "cross(U, V)": lambda u, v: f.cross(u, v),
    "length(U)": lambda u: f.length(u),
    "distance(U, V)": lambda u, v: f.distance(u, v),
    "normalize(U)": lambda u: f.normalize(u),
    "U along V, W, X": lambda u, v, w, x: f.vector(f.dot(u, v), f.dot(u, w), f.dot(u, x)),
}


class Formula(Function):
    """One of those groups. It holds Blender's own nodes."""


class Step(NamedTuple):
    """One node: an expression's own operation, "scale", "multiply_add" or a formula."""

    op: str | Formula
    args: tuple[Expr, ...]


class _Pattern(NamedTuple):
    formula: Formula
    steps: Mapping[Expr, Step]


def steps_to(roots: Sequence[Expr], known: Container[Expr], compact: bool) -> dict[Expr, Step]:
    """The nodes that the roots need, each after its arguments. Formulas only if `compact`."""
    order = ordered(roots, known)
    readers = Counter([*roots, *(arg for node in order for arg in node.args)])
    private = {node for node in order if readers[node] == 1}
    plain = {node: _step(node, private) for node in order}
    needed, chosen = set(roots), {}
    for node in reversed(order):
        if node in needed:
            chosen[node] = (compact and _as_formula(node, plain, private)) or plain[node]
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
        return Step("call", tuple(arg.args[0] if _is_unfolded(arg) else arg for arg in args))
    return Step(node.op, args)


def _can_fuse(product: Expr, total: Expr) -> bool:
    return product.op == "multiply" and all(
        arg.kind is total.kind or arg.op == "constant" for arg in product.args
    )


def _is_unfolded(node: Expr) -> bool:
    return node.op == "add" and node.args[0].op == "constant" and node.args[1].detail == 0


def _as_formula(root: Expr, steps: Mapping[Expr, Step], private: Container[Expr]) -> Step | None:
    def fits(part: Expr, node: Expr) -> bool:
        if part.op == "variable":
            return bound.setdefault(part, node) is node
        if part.op == "constant":
            return part is node
        if node.kind is not part.kind or not (node is root or node in private):
            return False
        wanted, step = pattern.steps[part], steps[node]
        return wanted.op == step.op and all(map(fits, wanted.args, step.args))

    for pattern in _patterns().get((steps[root].op, root.kind), ()):
        bound: dict[Expr, Expr] = {}
        if fits(pattern.formula.results[0][1], root):
            return Step(pattern.formula, tuple(bound[one] for one in pattern.formula.parameters))
    return None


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
