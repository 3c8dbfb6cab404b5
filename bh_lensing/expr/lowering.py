"""Lowers expressions for EEVEE, which renders black past 64 KB of uniforms.

Every unlinked socket is a uniform there, even one that a node's operation hides. So what varies by
ray is written as Multiply Adds, which hide none, and is linked to a pool of the common constants.
What is steady is left as it is, for Blender to fold.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from . import blender
from .functions import clamp, cos, dot, length, sin, sqrt, vector
from .graph import Expr, Kind, Scalar, Vector, constant, make, ordered, variable
from .primitives import NO_LIMIT, PRIMITIVES
from .structure import Field, Function, Loop, Written, everything_behind, leaves, outer, refill

_POSITIVE = {0.5: "Half", 1.0: "One", 2.0: "Two", 3.0: "Three", NO_LIMIT: "Infinity"}
_NAMES = {0.0: "Zero"} | _POSITIVE | {-one: f"Minus {name}" for one, name in _POSITIVE.items()}
_POOL = {value: variable(name) for value, name in _NAMES.items()}  # as a group is given it
_ARITHMETIC = {*PRIMITIVES, "vector", "mix", "clamp"}
_UNFOLDABLE = {"node", "texel", "picture", "cubic", "environment"}
_ANCHOR = blender.node("ShaderNodeNewGeometry").vector().x


def by_engine[N](in_cycles: N, in_eevee: N) -> N:
    return blender.choose_per_frame(blender.unrolls_loops(), in_cycles, lowered(in_eevee))


def lowered[N](nest: N, anchor: Scalar = _ANCHOR) -> N:
    """The same values, for EEVEE alone. The `anchor` is any number that Blender cannot fold."""
    zero = anchor < anchor
    pool = {value: make("multiply_add", Kind.SCALAR, (zero, zero, value)) for value in _POOL}
    scope = _Scope(pool | {0.0: zero}, [anchor])
    return refill(nest, scope.lower([value for _, value in leaves(nest)]))


class _Callee(NamedTuple):
    function: Function | None  # if it differs
    varies: tuple[bool, ...]  # each result


_callees: WeakKeyDictionary[Function, dict[tuple[bool, ...], _Callee]] = WeakKeyDictionary()


def _callee(function: Function, varies: tuple[bool, ...]) -> _Callee:
    """For a call in which those arguments vary."""
    known = _callees.setdefault(function, {})
    if varies not in known:
        given = zip(function.parameters, varies, strict=True)
        scope = _Scope(_POOL, (parameter for parameter, it_varies in given if it_varies))
        old = [value for _, value in function.results]
        new = scope.lower(old)
        is_kept = new == old or isinstance(function, Written)
        known[varies] = _Callee(
            None if is_kept else _with_results(function, dict(zip(old, new, strict=True))),
            tuple(one in scope.varying for one in new),
        )
    return known[varies]


def _with_results(function: Function, new: Mapping[Expr, Expr]) -> Function:
    needed = set(ordered(new.values()))
    pooled = (Field(one, "constants", one.detail, True) for one in _POOL.values())
    results = (one for one in function.result_fields if one.value in new)
    return replace(
        function,
        parameters=tuple(one for one in (*function.parameters, *_POOL.values()) if one in needed),
        results=tuple((name, new[value]) for name, value in function.results),
        parameter_fields=(*function.parameter_fields, *pooled),
        result_fields=tuple(one._replace(value=new[one.value]) for one in results),
    )


class _Scope:
    """One node tree. A value counts as varying only if Blender cannot fold it on any frame."""

    def __init__(self, pool: Mapping[float, Expr], varying: Iterable[Expr]) -> None:
        self.pool, self.varying = pool, {*varying, *pool.values()}
        self._new: dict[Expr, Expr] = {}
        self._factors: dict[Expr, tuple[Expr, Expr]] = {}  # of each product
        self._results: dict[Expr, Sequence[bool]] = {}  # of each call: which vary

    def lower(self, roots: Sequence[Expr]) -> list[Expr]:
        for node in ordered(roots, self._new):
            if node not in self._new:  # as an expansion may have made it since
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
            case "repeat":
                return self._varying(self._repeat(node.detail, args))
            case "closure":
                return self._varying(self._closure(node.detail))
            case "item" if args[0] in self._results:
                varies = self._results[args[0]][node.detail]
            case "either":
                varies = self.varying.issuperset(args[1:])
        if varies and node.op in _EXPANSIONS:
            return self.lower([_EXPANSIONS[node.op](*args)])[0]
        if varies and node.op in _ARITHMETIC:
            return self._varying(self._arithmetic(node.op, node.kind, args))
        same = make(node.op, node.kind, args, node.detail)
        return self._varying(same) if varies else same

    def _varying(self, value: Expr) -> Expr:
        self.varying.add(value)
        return value

    def _arithmetic(self, op: str, kind: Kind, args: list[Expr]) -> Expr:
        is_scalar = kind is Kind.SCALAR
        match op, args:
            case "multiply", [a, b]:
                return self._product(a, b)
            case "add", [a, b] if a in self._factors or b in self._factors:
                product, addend = (a, b) if a in self._factors else (b, a)
                return self._linked("multiply_add", kind, *self._factors[product], addend)
            case (("add" | "subtract"), [a, b]):
                return self._linked("multiply_add", kind, b, 1.0 if op == "add" else -1.0, a)
            case "maximum", [a, b] if is_scalar:
                return self._linked("clamp", kind, a, b, NO_LIMIT)
            case "minimum", [a, b] if is_scalar:
                return self._linked("clamp", kind, a, -NO_LIMIT, b)
            case "absolute", [a] if is_scalar:
                return self._linked("clamp", kind, a, self._product(a, constant(-1)), NO_LIMIT)
        return self._linked(op, kind, *args)

    def _product(self, a: Expr, b: Expr) -> Expr:
        """Vector Math hides a Scale, and Mix hides nothing."""
        if a.kind is b.kind:
            product = self._linked("multiply_add", a.kind, a, b, 0.0)
        else:
            whole, factor = (a, b) if a.kind is Kind.VECTOR else (b, a)
            product = self._linked("mix", Kind.VECTOR, 0.0, whole, factor)
        self._factors[product] = a, b
        return product

    def _linked(self, op: str, kind: Kind, *args: Expr | float) -> Expr:
        return make(op, kind, (self._pooled(constant(arg)) for arg in args))

    def _pooled(self, value: Expr) -> Expr:
        if value.op != "constant":
            return value
        if value.kind is Kind.SCALAR:
            return self.pool.get(value.detail, value)
        is_worth_it = any(part in self.pool for part in value.detail)
        return self._linked("vector", Kind.VECTOR, *value.detail) if is_worth_it else value

    def _call(self, old: Function, args: list[Expr]) -> Expr:
        new, varies = _callee(old, tuple(one in self.varying for one in args))
        given, function = dict(zip(old.parameters, args, strict=True)), new or old
        given |= {parameter: self.pool[value] for value, parameter in _POOL.items()}
        call = make("call", Kind.OPAQUE, (given[one] for one in function.parameters), function)
        self._results[call] = varies
        return call

    def _repeat(self, loop: Loop, args: list[Expr]) -> Expr:
        """EEVEE keeps a loop, and folds nothing that goes through one."""
        state, first = list(loop.state), [self._pooled(one) for one in args[: len(loop.state)]]
        self.varying.update((loop.index, *state))
        count, *later = self.lower([loop.count, *loop.next_state])
        # It updates the state item by item, so one that takes another's value needs a copy.
        later = [
            self._linked("multiply_add", new.kind, new, 1.0, 0.0)
            if new in state and new is not old
            else self._pooled(new)
            for new, old in zip(later, state, strict=True)
        ]
        shared = outer((count, *later), (loop.index, *state))
        if any(node.op == "repeat" for node in everything_behind(later, shared)):
            # It may declare a shared value after an inner loop, out of reach of what follows the
            # outer one. Not so if the zone waits for it. Nothing reads the sum.
            first.append(self._sum(shared))
            state.append(variable("shared"))
            later.append(state[-1])
        new = Loop(count, loop.index, tuple(state), tuple(later), shared, loop.done)
        return make("repeat", Kind.OPAQUE, (*first, *shared), new)

    def _sum(self, values: Sequence[Expr]) -> Expr:
        """Those that may be steady come first, and fold to one uniform. Links average vectors."""
        total: Expr = constant(0)
        for one in sorted(values, key=self.varying.__contains__):
            if isinstance(one, Scalar | Vector):
                factor = self.pool[1.0] if one in self.varying else 1.0
                total = make("multiply_add", Kind.SCALAR, (one, factor, total))
        return total

    def _closure(self, body: Function) -> Expr:
        own = [one for one in body.parameters if one not in self._new]
        self.varying.update(own)
        names, old = zip(*body.results, strict=True)
        new = self.lower(old)
        shared = outer(new, own)
        body = Function(body.title, (*own, *shared), tuple(zip(names, new, strict=True)))
        return make("closure", Kind.FUNCTION, shared, body)


def _smoothstep(low: Scalar, high: Scalar, value: Scalar) -> Scalar:
    even = clamp((value - low) / (high - low))
    return (even * -2 + 3) * even * even


def _cross(a: Vector, b: Vector) -> Vector:
    c = -b
    return vector(a.y * b.z + a.z * c.y, a.z * b.x + a.x * c.z, a.x * b.y + a.y * c.x)


def _rotate_z(a: Vector, angle: Scalar) -> Vector:
    cosine, sine = cos(angle), sin(angle)
    return vector(a.x * cosine - a.y * sine, a.x * sine + a.y * cosine, a.z)


_EXPANSIONS: dict[str, Callable[..., Expr]] = {
    "smoothstep": _smoothstep,
    "dot": lambda a, b: a.x * b.x + a.y * b.y + a.z * b.z,
    "cross": _cross,
    "rotate_z": _rotate_z,
    "length": lambda a: sqrt(dot(a, a)),
    "distance": lambda a, b: length(a - b),
    "normalize": lambda a: a * (1 / length(a)),
}
