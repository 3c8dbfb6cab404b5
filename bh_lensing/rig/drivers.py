"""Drivers that need no Python, and so run on a farm with scripts off."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class Source(NamedTuple):
    """A number to read. Blocks are held by pointer, so no name enters an expression."""

    block: Any  # None is the scene that is being drawn
    path: str
    fallback: float = 0.0  # for a path that leads nowhere


def drive(owner: Any, name: str, source: Source, index: int = -1) -> None:
    target = _only_variable(owner, name, index, "SINGLE_PROP" if source.block else "CONTEXT_PROP")
    if source.block:
        target.id_type = source.block.id_type
        target.id = source.block
    target.data_path = source.path
    target.use_fallback_value, target.fallback_value = True, source.fallback


def drive_by_transform(owner: Any, name: str, index: int, thing: Any, channel: str) -> None:
    """`channel` is one such as "ROT_X", in world space."""
    target = _only_variable(owner, name, index, "TRANSFORMS")
    target.id, target.transform_type, target.rotation_mode = thing, channel, "XYZ"


def blocks_read_by(block: Any) -> Iterator[Any]:
    """With None for each that has been deleted."""
    for curve in block.animation_data.drivers if block.animation_data else ():
        for variable in curve.driver.variables:
            if variable.type != "CONTEXT_PROP":
                yield variable.targets[0].id


def _only_variable(owner: Any, name: str, index: int, kind: str) -> Any:
    curve = owner.driver_add(name, index)
    # A new driver comes with a curve, which would round the value on its way through.
    curve.keyframe_points.clear()
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.driver.type = "SUM"
    variable = curve.driver.variables.new()
    variable.type = kind
    return variable.targets[0]
