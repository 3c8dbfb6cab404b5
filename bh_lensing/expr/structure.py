"""Named groups, loops and choices, over any nest of dataclasses, tuples and expressions."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import operator
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeGuard, cast, overload
from weakref import WeakValueDictionary

from .graph import (
    Expr,
    Kind,
    Real,
    Scalar,
    Triple,
    Value,
    Vector,
    constant,
    item,
    make,
    ordered,
    variable,
)

if TYPE_CHECKING:
    from bpy.types import NodeTree


def _declared_fields(kind: type) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()


# Annotated, since mypy does not take a class for hashable.
_field_names: Callable[[type], tuple[str, ...]] = functools.cache(_declared_fields)


def leaves(nest: object, name: str = "") -> Iterator[tuple[str, Expr]]:
    """The expressions in a nest, each with the name of its field. The rest is static."""
    found: list[tuple[str, Expr]] = []
    _gather(nest, name, found)
    return iter(found)


def _gather(nest: object, name: str, found: list[tuple[str, Expr]]) -> None:
    if isinstance(nest, Expr):
        found.append((name, nest))
    elif names := _field_names(nest.__class__):
        for field in names:
            _gather(getattr(nest, field), field, found)
    elif isinstance(nest, tuple | list):
        for part in nest:
            _gather(part, name, found)


def refill[N](nest: N, values: Iterable[object]) -> N:
    """The nest with its expressions replaced, in the order of `leaves`."""
    return cast(N, _refill(nest, iter(values)))


def pairwise[N](join: Callable[[Expr, Expr], Expr], first: N, second: N) -> N:
    """Two nests of one shape, joined value by value."""
    pairs = zip(leaves(first), leaves(second), strict=True)
    return refill(first, (join(a, b) for (_, a), (_, b) in pairs))


def _refill(nest: object, values: Iterator[object]) -> object:
    if isinstance(nest, Expr):
        return next(values)
    names = _field_names(nest.__class__)
    if names:
        old: Sequence[object] = [getattr(nest, name) for name in names]
    elif isinstance(nest, tuple | list):
        old = nest
    else:
        return nest
    new = [_refill(part, values) for part in old]
    if all(map(operator.is_, old, new)):
        return nest
    return type(nest)(**dict(zip(names, new, strict=True))) if names else tuple(new)


class Field(NamedTuple):
    """Where a value lies in a group's arguments or result."""

    value: Expr
    nest: str
    name: str  # with its class, and so alike in any nest
    in_dataclass: bool  # which is as a rule handed on whole, where a named tuple is taken apart


def _fields(nest: object, name: str) -> Iterator[Field]:
    """Each part of a plain tuple is a nest of its own, unless all are expressions."""
    if _is_several(nest):
        for index, part in enumerate(nest):
            yield from _fields(part, _numbered(name, index + 1))
        return
    seen: Counter[str] = Counter()
    for label, value in _labelled(nest, name):
        seen[label] += 1
        yield Field(value, name, _numbered(label, seen[label]), dataclasses.is_dataclass(nest))


def _result_fields(result: object, title: str) -> tuple[Field, ...]:
    """So is each dataclass in a named tuple, which a caller hands on by itself."""
    named = result._asdict() if hasattr(result, "_asdict") else {}
    apart = {
        key: one for key, one in named.items() if dataclasses.is_dataclass(one) or _is_several(one)
    }
    rest = cast(NamedTuple, result)._replace(**dict.fromkeys(apart)) if apart else result
    return tuple(
        field for key, one in {title: rest, **apart}.items() for field in _fields(one, key)
    )


def _is_several(nest: object) -> TypeGuard[tuple[object, ...]]:
    return type(nest) is tuple and not all(isinstance(part, Expr) for part in nest)


def _numbered(name: str, occurrence: int) -> str:
    return name if occurrence == 1 else f"{name} {occurrence}"


def _labelled(nest: object, label: str) -> Iterator[tuple[str, Expr]]:
    if isinstance(nest, Expr):
        yield label.replace("_", " ").strip().title(), nest
    elif names := _field_names(nest.__class__):
        for name in names:
            yield from _labelled(getattr(nest, name), f"{type(nest).__name__} {name}")
    elif isinstance(nest, tuple):
        for part in nest:
            yield from _labelled(part, label)


@dataclasses.dataclass(frozen=True, eq=False)
class Function:
    """The body of a group: named results in terms of variables."""

    title: str
    parameters: tuple[Expr, ...]
    results: tuple[tuple[str, Expr], ...]
    scripted: bool = False
    parameter_fields: tuple[Field, ...] = ()
    result_fields: tuple[Field, ...] = ()


@dataclasses.dataclass(frozen=True, eq=False)
class Written(Function):
    """One whose node group its maker has written already."""

    tree: NodeTree = dataclasses.field(kw_only=True)


def as_written(tree: NodeTree, title: str, result: object) -> Written:
    """A function of no arguments that gives a nest."""
    computed = {value: name for name, value in leaves(result, title) if value.op != "constant"}
    results = tuple((name, value) for value, name in computed.items())
    return Written(title, (), results, result_fields=_result_fields(result, title), tree=tree)


def called[N](
    body: Function, args: Iterable[Expr], result: N, passed: Mapping[Expr, Expr] = {}
) -> N:
    """The body's nest of results, as a caller gets it. `passed` maps parameters to arguments."""
    placed = make("call", Kind.OPAQUE, args, body)
    outside = {value: item(placed, i, value.kind) for i, (_, value) in enumerate(body.results)}
    return refill(result, (outside.get(one, passed.get(one, one)) for _, one in leaves(result)))


# With these two, arguments that differ only in what a function ignores give the same group.
_functions: WeakValueDictionary[Hashable, Function] = WeakValueDictionary()


@functools.cache
def _parameter(name: str, kind: Kind, _occurrence: int) -> Expr:
    return variable(name, kind)


@overload
def unfolded(value: Real) -> Scalar: ...
@overload
def unfolded(value: Triple) -> Vector: ...
@overload
def unfolded(value: Value) -> Expr: ...
def unfolded(value: Value) -> Expr:
    """A constant that groups take through a socket, so that one group serves every such value."""
    value = constant(value)
    return make("add", value.kind, (value, 0)) if value.op == "constant" else value


def group[**P, R](title: str, scripted: bool = False) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Makes a function a named node group, built once however often it is called.

    Expressions among the arguments become sockets. Everything else, constants too, is baked in
    and must be hashable. The function may use no expression that it was not given. In a node tree,
    a `scripted` group is a Script node.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)

        @functools.lru_cache(maxsize=32)
        def trace(shape: tuple[object, ...]) -> tuple[Function, list[int], tuple[list[Expr], R]]:
            named = zip(signature.parameters, shape, strict=True)
            slots = [slot for name, argument in named for slot in leaves(argument, name)]
            seen: Counter[str] = Counter()
            inputs = []
            for name, slot in slots:
                seen[name] += 1
                baked = slot.op == "constant"
                inputs.append(slot if baked else _parameter(name, slot.kind, seen[name]))
            arguments = refill(shape, inputs)
            result = function(*arguments)  # type: ignore[call-arg, arg-type]
            named = zip(signature.parameters, arguments, strict=True)
            taken = tuple(field for name, one in named for field in _fields(one, name))
            given = _result_fields(result, title)
            # What passes straight through needs no socket, unless a bundle gives it a new name.
            known_as = {(field.value, field.name) for field in taken}
            renamed = {
                one.value
                for one in given
                if one.in_dataclass and (one.value, one.name) not in known_as
            }
            computed = {
                value: name
                for name, value in leaves(result, title)
                if value.op != "constant" and (value not in inputs or value in renamed)
            }
            needed = set(ordered(computed))
            used = [i for i, one in enumerate(inputs) if one in needed and one.op == "variable"]
            results = tuple((name, value) for value, name in computed.items())
            body = (title, tuple(inputs[i] for i in used), results, scripted)
            made = _functions.setdefault(body, Function(*body, taken, given))
            return made, used, (inputs, result)

        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            given = [value for _, value in leaves(bound.args)]
            slots = (one if one.op == "constant" else make("slot", one.kind) for one in given)
            body, used, (inputs, result) = trace(refill(bound.args, slots))
            passed = dict(zip(inputs, given, strict=True))
            return called(body, (given[i] for i in used), result, passed)

        return call

    return decorate


@dataclasses.dataclass(frozen=True, eq=False)
class Loop:
    """A loop's body. Its expression's arguments are the first state, then what the body shares."""

    count: Expr
    index: Expr
    state: tuple[Expr, ...]
    next_state: tuple[Expr, ...]
    shared: tuple[Expr, ...]
    done: Expr | None


def repeat[S](
    count: Scalar | int,
    first: S,
    step: Callable[[Scalar, S], S],
    until: Callable[[S], Scalar] | None = None,
) -> S:
    """Applies `step(index, state)` `count` times. An expression must fold to a constant,
    unless only EEVEE is to run it. There it may differ by ray, if further steps would do nothing.

    `until` is asked before each step and ends the loop early. Node trees cannot do that.
    """
    start = list(leaves(first, "state"))
    index = variable("index")
    state = tuple(variable(name, value.kind) for name, value in start)
    next_state = tuple(constant(value) for _, value in leaves(step(index, refill(first, state))))
    if [value.kind for value in next_state] != [value.kind for value in state]:
        raise TypeError("A loop's step must return a state of the shape that it was given")
    done = until(refill(first, state)) if until else None

    roots = next_state if done is None else (*next_state, done)
    shared = outer((constant(count), *roots), (index, *state))
    body = Loop(constant(count), index, state, next_state, shared, done)
    loop = make("repeat", Kind.OPAQUE, (*(value for _, value in start), *shared), body)
    return refill(first, (item(loop, i, value.kind) for i, value in enumerate(state)))


def outer(roots: Sequence[Expr], own: Iterable[Expr]) -> tuple[Expr, ...]:
    """What a body reads from outside, which is all that does not depend on its own variables."""
    varying, reads = set(own), list(roots)
    for node in ordered(roots):
        if any(arg in varying for arg in node.args):
            varying.add(node)
            reads.extend(node.args)
    return tuple(dict.fromkeys(r for r in reads if r not in varying and r.op != "constant"))


class Signature(NamedTuple):
    arguments: tuple[tuple[str, Kind], ...]
    results: tuple[tuple[str, Kind], ...]


@dataclasses.dataclass(frozen=True)
class Closure[R]:
    """A function, as a value. A group that takes one is built once for all of them.

    Blender inlines it, so it costs a ray nothing. Not in OSL.
    """

    value: Expr
    shape: Callable[..., R]  # makes the result from its parts
    signature: Signature

    @staticmethod
    def of[T](function: Callable[..., T], **kinds: Kind) -> Closure[T]:
        """It must give an expression, or a named tuple of them."""
        arguments = [variable(name, kind) for name, kind in kinds.items()]
        result = function(*arguments)
        results = tuple(leaves(result, "result"))
        shared = outer([value for _, value in results], arguments)
        body = Function("Closure", (*arguments, *shared), results)
        signature = Signature(tuple(kinds.items()), tuple((a, b.kind) for a, b in results))
        shape = constant if isinstance(result, Expr) else type(result)
        made = make("closure", Kind.FUNCTION, shared, body)
        return Closure(made, cast(Callable[..., T], shape), signature)

    def __call__(self, *arguments: Value) -> R:
        placed = make("evaluate", Kind.OPAQUE, (self.value, *arguments), self.signature)
        kinds = (kind for _, kind in self.signature.results)
        return self.shape(*(item(placed, index, kind) for index, kind in enumerate(kinds)))


def everything_behind(
    roots: Iterable[Expr], known: Container[Expr] = (), enters_groups: bool = True
) -> Iterator[Expr]:
    """As `ordered`, and with what is inside groups and loops."""
    entered: set[Function] = set()
    waiting = [ordered(roots, known)]
    while waiting:
        for node in waiting.pop():
            yield node
            if isinstance(node.detail, Loop):
                waiting.append(ordered(node.detail.next_state, node.detail.shared))
            elif isinstance(node.detail, Function) and node.detail not in entered and enters_groups:
                entered.add(node.detail)
                waiting.append(ordered(value for _, value in node.detail.results))


def choose_in_script[S](condition: Scalar, then: S, otherwise: S) -> S:
    """`then` where the condition is above 0. In OSL, what only `then` needs is run only there.

    Node trees cannot do that. The arguments are the condition, then `otherwise`, then `then`.
    """
    if condition.op == "constant":
        return then if condition.detail > 0 else otherwise
    pairs = list(zip(leaves(otherwise, "chosen"), leaves(then), strict=True))
    if any(usual.kind is not other.kind for (_, usual), (_, other) in pairs):
        raise TypeError("Both sides of a choice must have one shape")
    names = {(usual, other): name for (name, usual), (_, other) in pairs if usual is not other}
    sides = [pair[side] for side in (0, 1) for pair in names]
    choice = make("when", Kind.OPAQUE, (condition, *sides), tuple(names.values()))
    chosen = {pair: item(choice, index, pair[0].kind) for index, pair in enumerate(names)}
    return refill(otherwise, (chosen.get((a, b), a) for (_, a), (_, b) in pairs))
