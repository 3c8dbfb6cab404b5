"""The NumPy emitter: runs expressions on arrays, in float32 and with Cycles' safe maths."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .graph import Expr, Kind, ordered
from .primitives import PRIMITIVES, Floats
from .structure import Function, Loop, leaves, refill

type Tables = Mapping[str, NDArray[np.float32]]
type _Parts = tuple[Floats, ...]  # of a vector
type _Held = Floats | np.float32 | Function | Sequence[_Held]  # a closure is a body and its values

_divide = PRIMITIVES["divide"].numpy


def evaluate(nest: object, inputs: Mapping[Expr, ArrayLike], tables: Tables | None = None) -> Any:
    """The nest with arrays for its expressions. Vectors, in and out, have a last axis of 3.

    Tables are (rows, columns, 4) arrays, bottom row first. No type can state the result's shape.
    """
    known: dict[Expr, _Held] = {}
    for name, given in inputs.items():
        array = np.asarray(given, np.float32)
        known[name] = tuple(np.moveaxis(array, -1, 0)) if name.kind is Kind.VECTOR else array
    with np.errstate(all="ignore"):
        results = _run([value for _, value in leaves(nest)], known, tables or {})
    return refill(
        nest,
        (np.stack(np.broadcast_arrays(*r), -1) if isinstance(r, tuple) else r for r in results),
    )


def _run(roots: Sequence[Expr], known: Mapping[Expr, _Held], tables: Tables) -> list[Any]:
    """Each is `_Held`. In which form, only its expression tells."""
    values = dict(known)
    order = ordered(roots, known)
    readers = Counter([*roots, *(arg for node in order for arg in node.args)])
    for node in order:
        values[node] = _compute(node, [values[arg] for arg in node.args], tables)
        for arg in node.args:
            readers[arg] -= 1
            if not readers[arg]:
                del values[arg]
    return [values[root] for root in roots]


def _compute(node: Expr, args: list[Any], tables: Tables) -> _Held:
    """The operation tells which form of `_Held` each argument has."""
    if node.op in PRIMITIVES:
        return _each(PRIMITIVES[node.op].numpy, *args)
    if node.op in _FUNCTIONS:
        return _FUNCTIONS[node.op](*args)
    match node.op:
        case "constant":
            return _each(np.float32, node.detail)
        case "item":
            return args[0][node.detail]
        case "call":
            body = node.detail
            known = dict(zip(body.parameters, args, strict=True))
            return _run([value for _, value in body.results], known, tables)
        case "closure":
            return node.detail, args
        case "evaluate":
            (body, shared), *own = args
            known = dict(zip(body.parameters, (*own, *shared), strict=True))
            return _run([value for _, value in body.results], known, tables)
        case "repeat":
            return _repeat(node.detail, args, tables)
        case "when":
            count = len(node.detail)
            sides = zip(args[1 + count :], args[1 : 1 + count], strict=True)
            return [_each(np.where, args[0] > 0, *pair) for pair in sides]
        case "texel":
            return _texel(tables[node.detail], *args[0][:2])
        case "ramp":
            positions, colours = zip(*node.detail, strict=True)
            channels = zip(*colours, strict=True)
            return tuple(np.float32(np.interp(args[0], positions, one)) for one in channels)
        case "variable":
            raise KeyError(f"No value was given for '{node.detail}'")
    raise TypeError(f"NumPy cannot run '{node.op}'")


def _repeat(loop: Loop, args: list[Floats | _Parts], tables: Tables) -> list[Floats | _Parts]:
    state = args[: len(loop.state)]
    known: dict[Expr, _Held] = dict(zip((*loop.state, *loop.shared), args, strict=True))
    for index in range(int(np.max(_run([loop.count], known, tables)[0]))):
        known |= {loop.index: np.float32(index), **dict(zip(loop.state, state, strict=True))}
        done = False if loop.done is None else _run([loop.done], known, tables)[0] > 0
        if np.all(done):
            break
        next_state = _run(loop.next_state, known, tables)
        state = [_each(np.where, done, *pair) for pair in zip(state, next_state, strict=True)]
    return state


def _texel(table: NDArray[np.float32], x: Floats, y: Floats) -> tuple[_Parts, Floats]:
    rows, columns, _ = table.shape
    row = np.clip((y * rows).astype(np.int32), 0, rows - 1)
    column = np.clip((x * columns).astype(np.int32), 0, columns - 1)
    read = np.moveaxis(table.reshape(-1, 4).take(row * columns + column, axis=0), -1, 0)
    return tuple(read[:3]), read[3]


def _each[R](function: Callable[..., R], *args: object) -> R | tuple[R, ...]:
    if not any(isinstance(arg, tuple) for arg in args):
        return function(*args)
    widened = (arg if isinstance(arg, tuple) else (arg,) * 3 for arg in args)
    return tuple(map(function, *widened))


def _dot(a: _Parts, b: _Parts) -> Floats:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _length(a: _Parts) -> Floats:
    return np.sqrt(_dot(a, a))


def _cross(a: _Parts, b: _Parts) -> _Parts:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _smoothstep(low: Floats, high: Floats, a: Floats) -> Floats:
    fraction = np.clip(_divide(a - low, high - low), 0, 1)
    return fraction * fraction * (3 - 2 * fraction)


def _rotate_z(a: _Parts, angle: Floats) -> _Parts:
    cosine, sine = np.cos(angle), np.sin(angle)
    return a[0] * cosine - a[1] * sine, a[0] * sine + a[1] * cosine, a[2]


def _rotate(a: _Parts, axis: _Parts, angle: Floats) -> _Held:
    cosine, sine = np.cos(angle), np.sin(angle)
    along = _dot(a, axis) * (1 - cosine)
    return _each(lambda p, q, r: p * cosine + q * sine + r * along, a, _cross(axis, a), axis)


_FUNCTIONS: dict[str, Callable[..., _Held]] = {
    "vector": lambda *parts: parts,
    "separate": lambda a: a,
    "detached": lambda a: a,
    "multiply_add": lambda a, b, c: _each(np.add, _each(np.multiply, a, b), c),
    "clamp": lambda a, low, high: np.minimum(np.maximum(a, low), high),
    "mix": lambda a, b, fraction: _each(lambda p, q: (1 - fraction) * p + fraction * q, a, b),
    "smoothstep": _smoothstep,
    "dot": _dot,
    "cross": _cross,
    "length": _length,
    "distance": lambda a, b: _length(cast(_Parts, _each(np.subtract, a, b))),
    "normalize": lambda a: _each(np.multiply, a, _divide(np.float32(1), _length(a))),
    "rotate": _rotate,
    "rotate_z": _rotate_z,
}
