"""Passes the many fields of a dataclass from group to group through one socket.

A bundle's items are named after the class and the field, so a group can hand on the bundle that it
was given to any that needs a part of it. Blender inlines bundles, as it does groups.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .graph import Expr, Kind
from .structure import Field, Function
from .wiring import Wire

_FEWEST = 2  # items in a bundle
_FEWEST_RESULTS = 10  # in a named tuple. A bundle is computed whole, whatever is read of it


class Port(NamedTuple):
    """A group's socket. It carries one of the parameters or results, or a bundle of them."""

    name: str
    position: int = 0
    items: Mapping[str, int] = {}  # a bundle's positions, by name


class Bundle(NamedTuple):
    socket: Wire
    contents: Mapping[str, Expr]
    may_hold_more: bool = False  # as one from a group's caller does
    is_combined: bool = False  # in this tree, for one call


def ports_of(function: Function, bundled: bool) -> tuple[list[Port], list[Port]]:
    """Its inputs and outputs."""
    bundled &= not function.scripted
    parameters = [(one.detail, one) for one in function.parameters]
    return (
        _merged(_ports(parameters, function.parameter_fields * bundled, _FEWEST)),
        _ports(function.results, function.result_fields * bundled, _FEWEST_RESULTS),
    )


def _ports(values: Sequence[tuple[str, Expr]], fields: Sequence[Field], fewest: int) -> list[Port]:
    positions = {value: position for position, (_, value) in enumerate(values)}
    nests: dict[tuple[str, int], dict[str, int]] = defaultdict(dict)
    for value, nest, name, in_dataclass in fields:
        if value in positions and value.kind in (Kind.SCALAR, Kind.VECTOR, Kind.FUNCTION):
            nests[nest, _FEWEST if in_dataclass else fewest][name] = positions[value]
    bundles = [
        Port(nest, items=held) for (nest, least), held in nests.items() if len(held) >= least
    ]
    taken = {position for port in bundles for position in port.items.values()}
    return bundles + [Port(name, i) for i, (name, _) in enumerate(values) if i not in taken]


def _merged(ports: Sequence[Port]) -> list[Port]:
    """Bundles whose items have different names go in together, and are taken apart by one node."""
    merged: list[Port] = []
    for port in ports:
        last = merged[-1] if merged else Port("")
        if port.items and last.items and last.items.keys().isdisjoint(port.items):
            merged[-1] = Port(f"{last.name}, {port.name}", items={**last.items, **port.items})
        else:
            merged.append(port)
    return merged


def sources_of(
    wanted: Mapping[str, Expr], at_hand: Iterable[Bundle], is_exact: bool
) -> tuple[dict[str, Expr], list[Bundle]]:
    """The items to combine anew, and the bundles to join after them. The first of a name counts."""
    left, chosen = dict(wanted), []

    def gain(bundle: Bundle) -> int:
        return sum(bundle.contents.get(name) is value for name, value in left.items())

    def brings_more(bundle: Bundle) -> bool:
        items = bundle.contents.items()
        return bundle.may_hold_more or any(wanted.get(name) is not one for name, one in items)

    def is_fit(bundle: Bundle) -> bool:
        """What more was combined may be for the other side of a `choose_per_frame`."""
        return not ((is_exact or bundle.is_combined) and brings_more(bundle))

    candidates = [one for one in at_hand if gain(one) and is_fit(one)]
    while candidates:
        best = max(reversed(candidates), key=gain)
        if not gain(best):
            break
        chosen.append(best)
        # Its other items stay hidden from those that are joined after it.
        left = {name: value for name, value in left.items() if name not in best.contents}
        if best.may_hold_more:
            candidates = [one for one in candidates if not one.may_hold_more]
    chosen.sort(key=lambda one: one.may_hold_more)  # what more it holds must hide nothing
    held = {name: value for one in reversed(chosen) for name, value in one.contents.items()}
    return {name: value for name, value in wanted.items() if held.get(name) is not value}, chosen
