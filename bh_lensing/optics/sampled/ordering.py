"""Sorts holes by distance inside the shader, since holes that orbit change places."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import distance, mix
from ...expr.structure import pairwise
from ..hole import Hole, Style
from ..own import Source

_ABSENT = 1e20


def nearest_first(holes: Sequence[Hole], camera: Vector) -> list[Hole]:
    """Any hole may come to any place, so all get one style: the first's, with thin disks."""
    if len(holes) < 2:
        return list(holes)
    style = replace(
        holes[0].style,
        disk="THIN" if any(hole.style.disk != "NONE" for hole in holes) else "NONE",
        jets=False,
    )
    alike = (replace(_restyled(hole, style), own=_all_gas(holes, hole)) for hole in holes)
    return list(_sorted(tuple(alike), camera))


def _all_gas(holes: Sequence[Hole], shown: Hole) -> tuple[Source, ...]:
    """Each carries the own gas of all, and shows its own."""
    return tuple(
        one if hole is shown else replace(one, shown=constant(0))
        for hole in holes
        for one in hole.own
    )


@group("Nearest First")
def _sorted(holes: tuple[Hole, ...], camera: Vector) -> tuple[Hole, ...]:
    ranked = list(holes)
    for unsorted in range(len(ranked) - 1, 0, -1):
        for index in range(unsorted):
            near, far = ranked[index : index + 2]
            swap = _remoteness(far, camera) < _remoteness(near, camera)
            ranked[index : index + 2] = _choose(near, far, swap), _choose(far, near, swap)
    return tuple(ranked)


def _restyled(hole: Hole, style: Style) -> Hole:
    outer = hole.settings.disk_outer if hole.style.disk != "NONE" else constant(0)
    return Hole(hole.frame, replace(hole.settings, disk_outer=outer), style)


def _remoteness(hole: Hole, camera: Vector) -> Scalar:
    return distance(hole.frame.centre, camera) + _ABSENT * (1 - hole.frame.present)


@group("Choose Hole")
def _choose(usual: Hole, other: Hole, swap: Scalar) -> Hole:
    return pairwise(partial(mix, share=swap), usual, other)
