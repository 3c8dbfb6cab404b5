"""Rolls repeated work into loops, whose bodies EEVEE compiles, and binds uniforms for, once."""

from collections.abc import Callable, Sequence
from functools import partial

from .functions import mix
from .graph import Kind, Scalar, constant
from .structure import leaves, pairwise, refill, repeat


def selected[N](nests: Sequence[N], conditions: Sequence[Scalar]) -> N:
    """The last of the nests whose condition is 1, or else the first. All values must be finite."""
    chosen, *later = nests
    for nest, condition in zip(later, conditions[1:], strict=True):
        chosen = pairwise(partial(mix, fraction=condition), chosen, nest)
    return chosen


def at_index[N](nests: Sequence[N], index: Scalar) -> N:
    return selected(nests, [index > turn - 0.5 for turn in range(len(nests))])


def rolled[A, R](function: Callable[[A], R], arguments: Sequence[A]) -> list[R]:
    """The function of each argument."""
    return rolled_with_last(lambda one: (function(one), ()), arguments)[0]


def rolled_with_last[A, R, L](
    function: Callable[[A], tuple[R, L]], arguments: Sequence[A]
) -> tuple[list[R], L]:
    """The first part of each result, and the second part of only the last."""
    each, last = function(arguments[-1])
    if len(arguments) == 1:
        return [each], last

    def step(index: Scalar, state: tuple[tuple[R, ...], L]) -> tuple[tuple[R, ...], L]:
        newest, rest = function(at_index(arguments, index))
        return (*state[0][1:], newest), rest

    shape = (each,) * len(arguments), last
    zeros = (constant((0, 0, 0) if one.kind is Kind.VECTOR else 0) for _, one in leaves(shape))
    found = leaves(repeat(len(arguments), refill(shape, zeros), step))
    # A constant stays one, so that groups go on baking it in.
    pairs = zip(leaves(shape), found, strict=True)
    results, last = refill(shape, (a if a.op == "constant" else b for (_, a), (_, b) in pairs))
    return list(results), last
