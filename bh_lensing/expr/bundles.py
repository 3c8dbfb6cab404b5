"""Passes the many fields of a dataclass from group to group through one socket.

A bundle's items are named after the class and the field, so a group can hand on the bundle that it
was given to any that needs a part of it. Blender inlines bundles, as it does groups.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .graph import Expr, Kind
from .structure import Function

_FEWEST_PARAMETERS = 4
_FEWEST_RESULTS = 10  # a bundle is computed whole, whatever is read of it
_FEWEST_REUSED = 4


class Port(NamedTuple):
    """A group's socket. It carries one of the parameters or results, or a bundle of them."""

    name: str
    position: int = 0
    items: Mapping[str, int] = {}  # a bundle's positions, by name


class Bundle(NamedTuple):
    socket: Any
    contents: Mapping[str, Expr]
    may_hold_more: bool = False  # as one from a group's caller does
    is_combined: bool = False  # in this tree, for one call


def ports_of(function: Function, bundled: bool) -> tuple[list[Port], list[Port]]:
    """Its inputs and outputs."""
    fields = function.fields if bundled and not function.scripted else {}
    parameters = [(one.detail, one) for one in function.parameters]
    return (
        _ports(parameters, fields, _FEWEST_PARAMETERS),
        _ports(function.results, fields, _FEWEST_RESULTS),
    )


def _ports(
    values: Sequence[tuple[str, Expr]], fields: Mapping[Expr, tuple[str, str]], fewest: int
) -> list[Port]:
    nests: dict[str, dict[str, int]] = defaultdict(dict)
    for position, (_, value) in enumerate(values):
        if value in fields and value.kind in (Kind.SCALAR, Kind.VECTOR):
            nest, name = fields[value]
            nests[nest][name] = position
    bundles = [Port(nest, items=items) for nest, items in nests.items() if len(items) >= fewest]
    taken = {position for port in bundles for position in port.items.values()}
    return bundles + [Port(name, i) for i, (name, _) in enumerate(values) if i not in taken]


def sources_of(
    wanted: Mapping[str, Expr], at_hand: Iterable[Bundle]
) -> tuple[dict[str, Expr], list[Bundle]]:
    """The items to combine anew, and the bundles to join after them. The first of a name counts."""
    left, chosen = dict(wanted), []

    def gain(bundle: Bundle) -> int:
        return sum(bundle.contents.get(name) is value for name, value in left.items())

    def is_alien(bundle: Bundle) -> bool:
        """It may be for the other side of a `choose_per_frame`, which would then be compiled."""
        items = bundle.contents.items()
        return bundle.is_combined and any(wanted.get(name, one) is not one for name, one in items)

    candidates = [one for one in at_hand if gain(one) >= _FEWEST_REUSED and not is_alien(one)]
    while candidates:
        best = max(reversed(candidates), key=gain)
        if gain(best) < _FEWEST_REUSED:
            break
        chosen.append(best)
        # Its other items stay hidden from those that are joined after it.
        left = {name: value for name, value in left.items() if name not in best.contents}
        if best.may_hold_more:
            candidates = [one for one in candidates if not one.may_hold_more]
    chosen.sort(key=lambda one: one.may_hold_more)  # what more it holds must hide nothing
    held = joined(chosen)
    return {name: value for name, value in wanted.items() if held.get(name) is not value}, chosen


def joined(bundles: Sequence[Bundle]) -> dict[str, Expr]:
    return {name: value for one in reversed(bundles) for name, value in one.contents.items()}
