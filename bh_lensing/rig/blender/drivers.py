"""Drivers that need no Python, and so run on a farm with scripts off."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bpy.types import ID, Driver, DriverTarget, DriverVariable, NodeTree, Object, bpy_struct
from bpy_extras.anim_utils import animdata_get_channelbag_for_assigned_slot

VIEW_LAYER = "ACTIVE_VIEW_LAYER"


class Source(NamedTuple):
    """A number to read. Blocks are held by pointer, so no name enters an expression."""

    block: ID | str | None  # None is the scene that is being drawn, and VIEW_LAYER its layer
    path: str
    fallback: float = 0.0  # for a path that leads nowhere


class Channel(NamedTuple):
    """Part of an object's transform in the scene, such as "ROT_X"."""

    thing: Object
    name: str


def drive(owner: bpy_struct, name: str, source: Source | Channel, index: int = -1) -> None:
    _add_variable(_new_driver(owner, name, index), source)


def drive_by_product(
    owner: bpy_struct, name: str, factor: float, sources: Sequence[Source | Channel]
) -> None:
    drive_by_formula(owner, name, sources, lambda names: " * ".join([repr(factor), *names]))


def drive_by_any(owner: bpy_struct, name: str, sources: Sequence[Source]) -> None:
    """True while any of the sources is not zero."""
    drive_by_formula(
        owner, name, sources, lambda names: " or ".join(f"{one} != 0" for one in names)
    )


def drive_by_frame(owner: bpy_struct, name: str, steps: Mapping[int, float], index: int) -> None:
    """Each value holds from its frame to the next one's."""
    driver = _new_driver(owner, name, index)
    driver.type, driver.expression = "SCRIPTED", "frame"
    curve = owner.id_data.animation_data.drivers.find(owner.path_from_id(name), index=index)
    curve.extrapolation = "CONSTANT"
    curve.keyframe_points.add(len(steps))
    for key, step in zip(curve.keyframe_points, sorted(steps.items()), strict=True):
        key.co, key.interpolation = step, "CONSTANT"
    curve.update()


def is_animated(block: Object | NodeTree, path: str) -> bool:
    animation = block.animation_data
    if animation is None:
        return False
    keyed = animdata_get_channelbag_for_assigned_slot(animation)
    return bool(animation.drivers.find(path) or (keyed and keyed.fcurves.find(path)))


def blocks_read_by(block: Object | NodeTree) -> Iterator[ID | None]:
    """With None for each that has been deleted."""
    for curve in block.animation_data.drivers if block.animation_data else ():
        for variable in curve.driver.variables:
            if variable.type != "CONTEXT_PROP":
                yield variable.targets[0].id


def context_targets(block: NodeTree) -> Iterator[DriverTarget]:
    """Those that read the scene or the view layer that is being drawn."""
    for curve in block.animation_data.drivers if block.animation_data else ():
        yield from (one.targets[0] for one in curve.driver.variables if one.type == "CONTEXT_PROP")


def drive_by_formula(
    owner: bpy_struct,
    name: str,
    sources: Sequence[Source | Channel],
    formula: Callable[[list[str]], str],
    index: int = -1,
) -> None:
    """`formula` is given a variable's name for each source."""
    named = {f"v{number}": source for number, source in enumerate(sources)}
    drive_by_expression(owner, name, formula(list(named)), named, index)


def drive_by_expression(
    owner: bpy_struct,
    name: str,
    expression: str,
    variables: Mapping[str, Source | Channel],
    index: int = -1,
) -> None:
    driver = _new_driver(owner, name, index)
    for variable, source in variables.items():
        _add_variable(driver, source).name = variable
    driver.type, driver.expression = "SCRIPTED", expression
    assert driver.is_simple_expression and driver.expression == expression


def _new_driver(owner: bpy_struct, name: str, index: int) -> Driver:
    curve = owner.driver_add(name, index)
    # A new driver comes with a curve, which would round the value on its way through.
    curve.keyframe_points.clear()
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.driver.type = "SUM"
    return curve.driver


def _add_variable(driver: Driver, source: Source | Channel) -> DriverVariable:
    variable = driver.variables.new()
    if isinstance(source, Channel):
        variable.type = "TRANSFORMS"
        target = variable.targets[0]
        target.id, target.transform_type, target.rotation_mode = *source, "XYZ"
        return variable
    variable.type = "SINGLE_PROP" if isinstance(source.block, ID) else "CONTEXT_PROP"
    target = variable.targets[0]
    if isinstance(source.block, ID):
        target.id_type = source.block.id_type
        target.id = source.block
    else:
        target.context_property = source.block or "ACTIVE_SCENE"
    target.data_path = source.path
    target.use_fallback_value, target.fallback_value = True, source.fallback
    return variable
