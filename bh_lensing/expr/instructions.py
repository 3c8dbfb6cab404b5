"""Chooses the node for each operation, or for a product and its sum together."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from .graph import Expr, Kind, ordered


class Step(NamedTuple):
    """One node: an expression's own operation, "scale" or "multiply_add"."""

    op: str
    args: tuple[Expr, ...]


def steps_to(roots: Sequence[Expr], known: Container[Expr]) -> dict[Expr, Step]:
    """The nodes that the roots need, each after its arguments."""
    order = ordered(roots, known)
    readers = Counter([*roots, *(arg for node in order for arg in node.args)])
    private = {node for node in order if readers[node] == 1}
    needed, chosen = set(roots), {}
    for node in reversed(order):
        if node in needed:
            chosen[node] = _step(node, private)
            needed.update(chosen[node].args)
    return dict(reversed(chosen.items()))


def _step(node: Expr, private: Container[Expr]) -> Step:
    args = node.args
    if node.op == "add":
        for product, addend in (args, args[::-1]):
            if product in private and _can_fuse(product, node, private):
                return Step("multiply_add", (*product.args, addend))
    if node.op == "multiply" and args[0].kind is not args[1].kind:
        return Step("scale", args if args[0].kind is Kind.VECTOR else args[::-1])
    if node.op == "call":
        return Step("call", tuple(map(folded, args)))
    return Step(node.op, args)


def _can_fuse(product: Expr, total: Expr, private: Container[Expr]) -> bool:
    """A vector's scalar factor is copied three times on to Cycles' stack, until its last use."""

    def is_fit(arg: Expr) -> bool:
        is_fleeting = arg in private and arg.op not in ("variable", "item", "fed")
        return arg.kind is total.kind or arg.op == "constant" or is_fleeting

    is_alike = product.op == "multiply" and product.kind is total.kind
    return is_alike and all(map(is_fit, product.args))


def folded(node: Expr) -> Expr:
    """Undoes `unfolded`, for a socket that can hold the constant itself."""
    is_unfolded = node.op == "add" and node.args[0].op == "constant" and node.args[1].detail == 0
    return node.args[0] if is_unfolded else node
