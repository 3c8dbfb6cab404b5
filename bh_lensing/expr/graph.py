"""The expression type: an immutable graph in which equal subexpressions are one object."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable
from enum import Enum
from typing import Any, Literal, Protocol, Self, cast, overload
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
    """One operation on earlier expressions."""

    __slots__ = ("__weakref__", "args", "detail", "kind", "op")
    __array_ufunc__ = None  # makes NumPy's numbers defer to the operators below

    def __init__(self, op: str, kind: Kind, args: tuple[Expr, ...], detail: Hashable) -> None:
        self.op, self.kind, self.args = op, kind, args
        self.detail: Any = detail  # a number, a name, a body and so on, as `op` says

    def __repr__(self) -> str:
        return f"<{self.kind.value} {self.op}>"

    def __bool__(self) -> bool:
        raise TypeError("An expression has no truth value until it is run: use mix()")


class Arithmetic(Protocol):
    """An operator, which gives a vector if either side is one."""

    @overload
    def __get__(self, left: Scalar, owner: type, /) -> WidenedByArgument: ...
    @overload
    def __get__(self, left: Vector, owner: type, /) -> Callable[[Value], Vector]: ...


class WidenedByArgument(Protocol):
    @overload
    def __call__(self, other: Real, /) -> Scalar: ...
    @overload
    def __call__(self, other: Triple, /) -> Vector: ...


def _operator(op: str, is_swapped: bool = False) -> Arithmetic:
    def method(left: Expr, right: Value) -> Expr:
        return apply(op, right, left) if is_swapped else apply(op, left, right)

    return cast(Arithmetic, method)


def _divided(left: Expr, right: Value) -> Expr:
    if isinstance(right, int | float) and right != 0:
        return apply("multiply", left, 1 / right)
    return apply("divide", left, right)


def _raised(base: Expr, exponent: Value) -> Expr:
    """Products are faster, and EEVEE's pow() is undefined for negative bases."""
    if exponent not in (2, 3, 4):
        return apply("power", base, exponent)
    square = apply("multiply", base, base)
    return square if exponent == 2 else apply("multiply", square, base if exponent == 3 else square)


class Numeric(Expr):
    """A comparison gives 0 or 1."""

    __slots__ = ()
    __add__ = __radd__ = _operator("add")
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", is_swapped=True)
    __mul__ = __rmul__ = _operator("multiply")
    __truediv__, __rtruediv__ = cast(Arithmetic, _divided), _operator("divide", is_swapped=True)
    __pow__ = cast(Arithmetic, _raised)
    __lt__, __gt__ = _operator("less"), _operator("less", is_swapped=True)

    def __neg__(self) -> Self:
        return cast(Self, apply("multiply", self, -1.0))

    def __abs__(self) -> Self:
        return cast(Self, apply("absolute", self))


class Scalar(Numeric):
    __slots__ = ()


class Vector(Numeric):
    """Colours too."""

    __slots__ = ()

    @property
    def x(self) -> Scalar:
        return component(self, 0)

    @property
    def y(self) -> Scalar:
        return component(self, 1)

    @property
    def z(self) -> Scalar:
        return component(self, 2)


class Light(Expr):
    """A shader's closure."""

    __slots__ = ()


type Real = Scalar | float
type Triple = Vector | tuple[float, ...]
type Value = Expr | float | tuple[float, ...]

_CLASSES: dict[Kind, type[Expr]] = {Kind.SCALAR: Scalar, Kind.VECTOR: Vector, Kind.LIGHT: Light}
_interned: WeakValueDictionary[Hashable, Expr] = WeakValueDictionary()


def make(op: str, kind: Kind, args: Iterable[Value] = (), detail: Hashable = None) -> Expr:
    """The one expression with this operation, these arguments and this static detail."""
    operands = tuple(map(constant, args))
    new = _CLASSES.get(kind, Expr)(op, kind, operands, detail)
    return _interned.setdefault((op, kind, operands, detail), new)


def make_scalar(op: str, args: Iterable[Value] = (), detail: Hashable = None) -> Scalar:
    return cast(Scalar, make(op, Kind.SCALAR, args, detail))


def make_vector(op: str, args: Iterable[Value] = (), detail: Hashable = None) -> Vector:
    return cast(Vector, make(op, Kind.VECTOR, args, detail))


@overload
def constant(value: Real) -> Scalar: ...
@overload
def constant(value: Triple) -> Vector: ...
@overload
def constant(value: Value) -> Expr: ...
def constant(value: Value) -> Expr:
    """Wraps a number or a triple. An expression passes through."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, tuple):
        return make_vector("constant", detail=tuple(map(float, value)))
    return make_scalar("constant", detail=float(value))


@overload
def variable(name: str, kind: Literal[Kind.SCALAR] = ...) -> Scalar: ...
@overload
def variable(name: str, kind: Literal[Kind.VECTOR]) -> Vector: ...
@overload
def variable(name: str, kind: Literal[Kind.LIGHT]) -> Light: ...
@overload
def variable(name: str, kind: Kind) -> Expr: ...
def variable(name: str, kind: Kind = Kind.SCALAR) -> Expr:
    """A new unknown, distinct from any other of the same name."""
    return _CLASSES.get(kind, Expr)("variable", kind, (), name)


@overload
def item(results: Expr, key: int | str, kind: Literal[Kind.SCALAR]) -> Scalar: ...
@overload
def item(results: Expr, key: int | str, kind: Literal[Kind.VECTOR]) -> Vector: ...
@overload
def item(results: Expr, key: int | str, kind: Literal[Kind.LIGHT]) -> Light: ...
@overload
def item(results: Expr, key: int | str, kind: Kind) -> Expr: ...
def item(results: Expr, key: int | str, kind: Kind) -> Expr:
    """One result of an operation that has several."""
    return make("item", kind, (results,), key)


def vector(x: Real, y: Real, z: Real) -> Vector:
    parts = [constant(part) for part in (x, y, z)]
    if all(part.op == "constant" for part in parts):
        return constant(tuple(part.detail for part in parts))
    return make_vector("vector", parts)


def component(value: Expr, axis: int) -> Scalar:
    """One axis of a vector. A scalar stands for three of itself."""
    if isinstance(value, Scalar):
        return value
    if value.op == "constant":
        return constant(float(value.detail[axis]))
    if value.op == "vector":
        return cast(Scalar, value.args[axis])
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
        parts = (apply(op, *(component(arg, axis) for arg in args)) for axis in range(3))
        return vector(*cast(Iterable[Scalar], parts))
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
        return apply("add", first, apply("multiply", last, -1.0))
    if op == "multiply" and last.op == "constant" and _is_scaled(first):
        return apply("multiply", first.args[0], apply("multiply", first.args[1], last))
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
