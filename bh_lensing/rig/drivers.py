"""Drivers that need no Python, and so run on a farm with scripts off."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class Source(NamedTuple):
    """A number to read. Blocks are held by pointer, so no name enters an expression."""

    block: Any  # None is the scene that is being drawn
    path: str
    fallback: float = 0.0  # for a path that leads nowhere


def drive(owner: Any, name: str, source: Source, index: int = -1) -> None:
    _read(_new_driver(owner, name, index), source)


def drive_by_any(owner: Any, name: str, sources: list[Source]) -> None:
    """True while any of the sources is not zero."""
    driver = _new_driver(owner, name, -1)
    driver.type = "SCRIPTED"
    driver.expression = " or ".join(f"{_read(driver, source).name} != 0" for source in sources)


def drive_by_transform(owner: Any, name: str, index: int, thing: Any, channel: str) -> None:
    """`channel` is one such as "ROT_X", in world space."""
    variable = _new_driver(owner, name, index).variables.new()
    variable.type = "TRANSFORMS"
    target = variable.targets[0]
    target.id, target.transform_type, target.rotation_mode = thing, channel, "XYZ"


def blocks_read_by(block: Any) -> Iterator[Any]:
    """With None for each that has been deleted."""
    for curve in block.animation_data.drivers if block.animation_data else ():
        for variable in curve.driver.variables:
            if variable.type != "CONTEXT_PROP":
                yield variable.targets[0].id


def _new_driver(owner: Any, name: str, index: int) -> Any:
    curve = owner.driver_add(name, index)
    # A new driver comes with a curve, which would round the value on its way through.
    curve.keyframe_points.clear()
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.driver.type = "SUM"
    return curve.driver


def _read(driver: Any, source: Source) -> Any:
    variable = driver.variables.new()
    variable.type = "SINGLE_PROP" if source.block else "CONTEXT_PROP"
    target = variable.targets[0]
    if source.block:
        target.id_type = source.block.id_type
        target.id = source.block
    target.data_path = source.path
    target.use_fallback_value, target.fallback_value = True, source.fallback
    return variable
