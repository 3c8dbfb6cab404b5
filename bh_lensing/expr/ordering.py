"""Orders computations for Cycles, which renders black past 255 floats of stack.

Left to itself, Cycles finishes one result at a time, and what the others still need can fill its
stack. A term that is too small to matter, yet is not folded away as 0 would be, makes it wait.
"""

from collections.abc import Callable, Iterable

from .functions import dot, mix, whole_modulo
from .graph import Expr, Real, Scalar, Vector, apply, constant, make_scalar, ordered
from .structure import leaves, refill, repeat

_NEGLIGIBLE = 1e-30


def computed_after[N: (Scalar, Vector)](value: N, *earlier: object) -> N:
    """`value`, but Cycles first computes the nests `earlier`, and frees what they were made of."""
    awaited: list[Expr] = [
        *dict.fromkeys(one for _, one in leaves(earlier) if one.op != "constant")
    ]
    done = set(ordered([value, *(arg for one in awaited for arg in one.args)]))
    scalars = [one for one in awaited if isinstance(one, Scalar) and one not in done]
    vectors = [one for one in awaited if isinstance(one, Vector) and one not in done]
    wait = dot(sum(vectors[1:], vectors[0]), (_NEGLIGIBLE,) * 3) if vectors else constant(0)
    for one in scalars:  # as Mix nodes, of which Cycles has fewer to compare
        wait = make_scalar("mix", (wait, one, _NEGLIGIBLE))
    return value + wait


def all_after[N](nest: N, *earlier: object) -> N:
    """`computed_after`, for each value of a nest. Cycles can no longer fold them to constants."""
    wait = computed_after(constant(0), earlier)
    values = (one for _, one in leaves(nest))
    return refill(
        nest, (one if one.op == "constant" else apply("add", one, wait) for one in values)
    )


def in_turn[A, R](function: Callable[[A], R], arguments: Iterable[A]) -> list[R]:
    """The function of each argument, each finished before the next is begun."""
    results: list[R] = []
    for argument in arguments:
        results.append(function(all_after(argument, results[-1:])))
    return results


def march[N: (Scalar, Vector), S](
    count: Scalar | int,
    first: tuple[N, S],
    step: Callable[[Scalar, N, S], tuple[N, S]],
    at_once: Real = 1,
) -> S:
    """`repeat`, for `step(index, cursor, state)` whose work all follows from its cursor.

    Cycles keeps the work of only `at_once` steps on its stack. More at once need fewer nodes.
    """

    def ordered_step(index: Scalar, last: tuple[N, S]) -> tuple[N, S]:
        cursor, state = step(index, *last)
        waiting = computed_after(cursor, state)
        if at_once != 1:
            waiting = mix(cursor, waiting, whole_modulo(index + 1, at_once) < 0.5)
        return waiting, state

    return repeat(count, first, ordered_step)[1]
