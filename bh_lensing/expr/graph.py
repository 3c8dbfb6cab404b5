"""The expression type: an immutable graph in which equal subexpressions are one object."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable
from enum import Enum
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from .primitives import PRIMITIVES


class Kind(Enum):
    SCALAR = "scalar"
    VECTOR = "vector"  # colours too
    LIGHT = "light"  # a shader
    FUNCTION = "function"  # see `structure.Closure`
    OPAQUE = "opaque"  # several results, or a socket that only Blender understands


class Expr:
    """One operation on earlier expressions. A comparison gives a scalar that is 0 or 1."""

    __slots__ = ("__weakref__", "args", "detail", "kind", "op")
    __array_ufunc__ = None  # makes NumPy's numbers defer to the operators below

    def __init__(self, op: str, kind: Kind, args: tuple[Expr, ...], detail: Any) -> None:
        self.op, self.kind, self.args, self.detail = op, kind, args, detail

    def __repr__(self) -> str:
        return f"<{self.kind.value} {self.op}>"

    def __bool__(self) -> bool:
        raise TypeError("An expression has no truth value until it is run: use mix()")

    def __add__(self, other: Value) -> Expr:
        return apply("add", self, other)

    def __radd__(self, other: Value) -> Expr:
        return apply("add", self, other)

    def __sub__(self, other: Value) -> Expr:
        return apply("subtract", self, other)

    def __rsub__(self, other: Value) -> Expr:
        return apply("subtract", other, self)

    def __mul__(self, other: Value) -> Expr:
        return apply("multiply", self, other)

    def __rmul__(self, other: Value) -> Expr:
        return apply("multiply", self, other)

    def __truediv__(self, other: Value) -> Expr:
        if isinstance(other, int | float) and other != 0:
            return self * (1 / other)
        return apply("divide", self, other)

    def __rtruediv__(self, other: Value) -> Expr:
        return apply("divide", other, self)

    def __pow__(self, other: Value) -> Expr:
        # Products are faster, and EEVEE's pow() is undefined for negative bases.
        if other == 2:
            return self * self
        if other == 3:
            return self * self * self
        if other == 4:
            return (self * self) ** 2
        return apply("power", self, other)

    def __neg__(self) -> Expr:
        return self * -1.0

    def __abs__(self) -> Expr:
        return apply("absolute", self)

    def __lt__(self, other: Value) -> Expr:
        return apply("less", self, other)

    def __gt__(self, other: Value) -> Expr:
        return apply("less", other, self)

    @property
    def x(self) -> Expr:
        return component(self, 0)

    @property
    def y(self) -> Expr:
        return component(self, 1)

    @property
    def z(self) -> Expr:
        return component(self, 2)


Scalar = Expr
Vector = Expr
Light = Expr
type Value = Expr | float | tuple[float, ...]

_interned: WeakValueDictionary[Hashable, Expr] = WeakValueDictionary()


def make(op: str, kind: Kind, args: Iterable[Value] = (), detail: Hashable = None) -> Expr:
    """The one expression with this operation, these arguments and this static detail."""
    operands = tuple(map(constant, args))
    return _interned.setdefault((op, kind, operands, detail), Expr(op, kind, operands, detail))


def constant(value: Value) -> Expr:
    """Wraps a number or a triple. An expression passes through."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, tuple):
        return make("constant", Kind.VECTOR, detail=tuple(map(float, value)))
    return make("constant", Kind.SCALAR, detail=float(value))


def variable(name: str, kind: Kind = Kind.SCALAR) -> Expr:
    """A new unknown, distinct from any other of the same name."""
    return Expr("variable", kind, (), name)


def item(results: Expr, key: int | str, kind: Kind) -> Expr:
    """One result of an operation that has several."""
    return make("item", kind, (results,), key)


def vector(x: Value, y: Value, z: Value) -> Expr:
    parts = [constant(part) for part in (x, y, z)]
    if all(part.op == "constant" for part in parts):
        return constant(tuple(part.detail for part in parts))
    return make("vector", Kind.VECTOR, parts)


def component(value: Expr, axis: int) -> Expr:
    """One axis of a vector. A scalar stands for three of itself."""
    if value.kind is Kind.SCALAR:
        return value
    if value.op == "constant":
        return constant(value.detail[axis])
    if value.op == "vector":
        return value.args[axis]
    return item(make("separate", Kind.OPAQUE, (value,)), axis, Kind.SCALAR)


def widest(*values: Expr) -> Kind:
    return Kind.VECTOR if any(value.kind is Kind.VECTOR for value in values) else Kind.SCALAR


def apply(op: str, *values: Value) -> Expr:
    """An element-wise primitive, folded where its arguments allow."""
    args = [constant(value) for value in values]
    kind = widest(*args)
    if all(arg.op == "constant" for arg in args):
        with np.errstate(all="ignore"):
            folded = PRIMITIVES[op].numpy(*(np.array(arg.detail) for arg in args))
        return constant(tuple(folded) if kind is Kind.VECTOR else float(folded))
    if kind is Kind.VECTOR and not PRIMITIVES[op].has_vector_node:
        x, y, z = (apply(op, *(component(arg, axis) for arg in args)) for axis in range(3))
        return vector(x, y, z)
    if op in ("add", "multiply") and args[0].op == "constant":
        args.reverse()
    first, last = args[0], args[-1]
    if op == "multiply" and is_constant(last, 0):
        return constant((0, 0, 0) if kind is Kind.VECTOR else 0)
    neutral = {"add": 0, "subtract": 0, "multiply": 1, "divide": 1, "power": 1}.get(op)
    if neutral is not None and is_constant(last, neutral) and first.kind is kind:
        return first
    # These leave sums of products, each of which is one Multiply Add.
    if op == "subtract" and (last.op == "constant" or _is_scaled(last)):
        return first + -last
    if op == "multiply" and last.op == "constant" and _is_scaled(first):
        return first.args[0] * (first.args[1] * last)
    return make(op, kind, args)


def _is_scaled(value: Expr) -> bool:
    return value.op == "multiply" and value.args[1].op == "constant"


def is_constant(value: Expr, number: float) -> bool:
    return value.op == "constant" and value.detail in (number, (number,) * 3)


def ordered(roots: Iterable[Expr], known: Container[Expr] = ()) -> list[Expr]:
    """Everything the roots need, each after its arguments, not looking into what is known."""
    order: list[Expr] = []
    seen: set[Expr] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            order.append(node)
        elif node not in seen and node not in known:
            seen.add(node)
            stack.append((node, True))
            stack.extend((arg, False) for arg in reversed(node.args))
    return order
