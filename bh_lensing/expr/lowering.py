"""Lowers expressions to the nodes that bind the fewest uniforms in EEVEE.

Every unlinked socket is a uniform there, even one that a node's operation hides. So what varies by
ray is written as Multiply Adds, which hide none, and takes its common constants by links from a
pool. What is steady is left as it is, for Blender to fold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from .blender import node as blender_node
from .blender import unrolls_loops
from .functions import clamp, dot, length, mix, sqrt
from .graph import Expr, Kind, Scalar, Vector, apply, constant, item, make, ordered, variable, vector
from .primitives import NO_LIMIT, PRIMITIVES
from .structure import Field, Function, Loop, Written, leaves, read_from_outside, refill

_POSITIVE = {0.5: "Half", 1.0: "One", 2.0: "Two", 3.0: "Three", NO_LIMIT: "Infinity"}
_POOLED = {0.0: "Zero"} | _POSITIVE | {-one: f"Minus {name}" for one, name in _POSITIVE.items()}
_ARITHMETIC = {*PRIMITIVES, "vector", "mix", "clamp", "cross"}
_UNFOLDABLE = {"node", "texel", "picture", "cubic", "environment"}

type _Pool = Mapping[float, Expr]


def lowered[N](nest: N, anchor: Scalar | None = None) -> N:
    """The same values, for EEVEE alone. `anchor` is any number that Blender cannot fold."""
    anchor = blender_node("ShaderNodeNewGeometry").vector().x if anchor is None else anchor
    zero = anchor < anchor
    pool = {one: make("multiply_add", Kind.SCALAR, (zero, zero, one)) for one in _POOLED}
    scope = _Scope(pool | {0.0: zero}, [anchor])
    return refill(nest, scope.lower([value for _, value in leaves(nest)]))


@cache
def _pool_parameters() -> _Pool:
    return {one: variable(name) for one, name in _POOLED.items()}


class _Lowered(NamedTuple):
    function: Function
    varies: tuple[bool, ...]  # each result


_lowered: WeakKeyDictionary[Function, dict[tuple[bool, ...], _Lowered | tuple[bool, ...]]]
_lowered = WeakKeyDictionary()


def _lowered_function(function: Function, varies: tuple[bool, ...]) -> _Lowered:
    """For a call in which those arguments vary."""
    known = _lowered.setdefault(function, {})
    if varies not in known:
        new = _lower_function(function, varies)
        known[varies] = new.varies if new.function is function else new  # or the key would stay
    found = known[varies]
    return found if isinstance(found, _Lowered) else _Lowered(function, found)


def _lower_function(function: Function, varies: tuple[bool, ...]) -> _Lowered:
    pool = _pool_parameters()
    scope = _Scope(pool, (one for one, it in zip(function.parameters, varies, strict=True) if it))
    names, old = zip(*function.results, strict=True)
    new = tuple(scope.lower(old))
    if new != old and not isinstance(function, Written):
        needed = set(ordered(new))
        pooled = [one for one in pool.values() if one in needed]
        fields = (Field(one, "constants", one.detail, True) for one in pooled)
        renamed = dict(zip(old, new, strict=True))
        function = replace(
            function,
            parameters=(*(one for one in function.parameters if one in needed), *pooled),
            results=tuple(zip(names, new, strict=True)),
            parameter_fields=(*function.parameter_fields, *fields),
            result_fields=tuple(
                one._replace(value=renamed[one.value])
                for one in function.result_fields
                if one.value in renamed
            ),
        )
    return _Lowered(function, tuple(one in scope.varying for one in new))


class _Scope:
    """One node tree."""

    def __init__(self, pool: _Pool, varying: Iterable[Expr]) -> None:
        self.pool, self.varying = pool, set(varying)
        self._new: dict[Expr, Expr] = {unrolls_loops(): constant(0)}
        self._factors: dict[Expr, tuple[Expr, ...]] = {}  # of each product
        self._results: dict[Expr, Sequence[bool]] = {}  # which vary, of each call
        self._chosen: dict[Expr, Expr] = {}  # by each choice between the engines

    def lower(self, roots: Sequence[Expr]) -> list[Expr]:
        for node in ordered(roots, self._new):
            if node not in self._new:
                new = self._lowered(node, [self._new[arg] for arg in node.args])
                self._new[node] = self._new[new] = new
        return [self._new[root] for root in roots]

    def _lowered(self, node: Expr, args: list[Expr]) -> Expr:
        varies = node.op in _UNFOLDABLE or not self.varying.isdisjoint(args)
        match node.op:
            case "variable":
                return node
            case "call":
                return self._call(node.detail, args)
            case "item" if args[0] in self._chosen:
                return self._chosen[args[0]]
            case "item" if args[0] in self._results:
                varies = self._results[args[0]][node.detail]
            case "either":  # a steady side must still fold where it is chosen
                varies = self.varying.issuperset(args[1:])
            case "repeat":
                return self._varying(self._repeat(node.detail, args))
            case "closure":
                return self._closure(node.detail)
        if node.op in PRIMITIVES and any(a.op == "constant" and a is not b for a, b in zip(args, node.args, strict=True)):
            return self.lower([apply(node.op, *args)])[0]
        if not varies:
            return make(node.op, node.kind, args, node.detail)
        if node.op in _EXPANSIONS:
            return self.lower([_EXPANSIONS[node.op](*args)])[0]
        if node.op in _ARITHMETIC:
            return self._varying(self._arithmetic(node.op, node.kind, args))
        return self._varying(make(node.op, node.kind, args, node.detail))

    def _varying(self, value: Expr) -> Expr:
        self.varying.add(value)
        return value

    def _linked(self, op: str, kind: Kind, *args: Expr | float) -> Expr:
        return make(op, kind, map(self._from_pool, map(constant, args)))

    def _from_pool(self, value: Expr) -> Expr:
        if value.op != "constant":
            return value
        if value.kind is Kind.SCALAR:
            return self.pool.get(value.detail, value)
        is_pooled = any(part in self.pool for part in value.detail)
        return self._linked("vector", Kind.VECTOR, *value.detail) if is_pooled else value

    def _arithmetic(self, op: str, kind: Kind, args: list[Expr]) -> Expr:
        is_scalar = kind is Kind.SCALAR
        match op, args:
            case "multiply", [a, b]:
                product = self._product(kind, a, b)
                self._factors[product] = a, b
                return product
            case ("add", [a, b]) if a in self._factors or b in self._factors:
                product, addend = (a, b) if a in self._factors else (b, a)
                return self._linked("multiply_add", kind, *self._factors[product], addend)
            case "add" | "subtract", [a, b]:
                return self._linked("multiply_add", kind, b, 1.0 if op == "add" else -1.0, a)
            case "maximum", [a, b] if is_scalar:
                return self._linked("clamp", kind, a, b, NO_LIMIT)
            case "minimum", [a, b] if is_scalar:
                return self._linked("clamp", kind, a, -NO_LIMIT, b)
            case "absolute", [a] if is_scalar:
                return self._linked("clamp", kind, a, self._product(kind, a, -1.0), NO_LIMIT)
        return self._linked(op, kind, *args)

    def _product(self, kind: Kind, a: Expr, b: Expr | float) -> Expr:
        """Vector Math hides a Scale, and Mix hides nothing."""
        b = constant(b)
        if a.kind is b.kind:
            return self._linked("multiply_add", kind, a, b, 0.0)
        return self._linked("mix", kind, 0.0, *((a, b) if a.kind is kind else (b, a)))

    def _call(self, function: Function, args: list[Expr]) -> Expr:
        new, varies = _lowered_function(function, tuple(one in self.varying for one in args))
        given = dict(zip(function.parameters, args, strict=True))
        given |= {one: self.pool[value] for value, one in _pool_parameters().items()}
        call = make("call", Kind.OPAQUE, (given[one] for one in new.parameters), new)
        self._results[call] = varies
        (_, result), *others = function.results
        if result.op == "either" and not others:
            condition, then, otherwise = (given.get(one, one) for one in result.args)
            if condition.op == "constant":
                self._chosen[call] = then if condition.detail else otherwise
        return call

    def _repeat(self, loop: Loop, args: list[Expr]) -> Expr:
        """EEVEE keeps a loop, and folds nothing that goes through one."""
        own = loop.index, *loop.state
        self.varying.update(own)
        count, *next_state = self.lower([loop.count, *loop.next_state])
        next_state = list(map(self._from_pool, next_state))
        shared = read_from_outside((count, *next_state), own)
        steady = tuple(one for one in shared if self._is_steady(one))
        new = Loop(count, loop.index, loop.state, tuple(next_state), shared, None, steady)
        first = map(self._from_pool, args[: len(loop.state)])
        return make("repeat", Kind.OPAQUE, (*first, *shared), new)

    def _is_steady(self, value: Expr) -> bool:
        return value not in self.varying and value in self._new

    def _closure(self, body: Function) -> Expr:
        own = [one for one in body.parameters if one.op == "variable" and one not in self._new]
        self.varying.update(own)
        names, old = zip(*body.results, strict=True)
        new = self.lower(old)
        shared = read_from_outside(new, own)
        body = Function(body.title, (*own, *shared), tuple(zip(names, new, strict=True)))
        return self._varying(make("closure", Kind.FUNCTION, shared, body))


def _smoothstep(low: Scalar, high: Scalar, value: Scalar) -> Scalar:
    even = clamp((value - low) / (high - low))
    return (even * -2 + 3) * even * even


def _dot(a: Vector, b: Vector) -> Scalar:
    return a.x * b.x + a.y * b.y + a.z * b.z


_EXPANSIONS: dict[str, Callable[..., Expr]] = {
    "smoothstep": _smoothstep,
    "dot": _dot,
    "length": lambda a: sqrt(dot(a, a)),
    "distance": lambda a, b: length(a - b),
    "normalize": lambda a: a * (1 / length(a)),
}
