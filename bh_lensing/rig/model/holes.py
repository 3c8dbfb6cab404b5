"""The Black Hole object, and the settings that it stores."""

import math
from collections.abc import Mapping
from functools import cache

import bpy
from bpy.types import Collection, Object, Scene

from ...errors import UserError
from ...parameters import KEYABLE, SWITCHES, Parameter, ParameterValue
from ..blender import stored
from ..blender.blocks import claim, role_of

MOST_HOLES = 4


def is_hole(thing: Object | None) -> bool:
    return thing is not None and stored.VERSION in thing and not role_of(thing)


def is_local(hole: Object) -> bool:
    """A linked hole, overridden or not, keeps the switches and the body of its own file."""
    return hole.is_editable and not hole.override_library


def holes_in(scene: Scene) -> list[Object]:
    """Oldest first. The first one's settings say what the sky is like and how the camera moves."""
    holes = {*filter(is_hole, scene.objects), *_instanced(scene)}
    return sorted(holes, key=lambda hole: (hole.get(stored.ORDER, 0), hole.name))


def scenes_of(hole: Object) -> list[Scene]:
    homes = hole.users_scene
    scenes = (one for one in bpy.data.scenes if one in homes or hole in _instanced(one))
    return [scene for scene in scenes if scene.is_editable]


def instancers_of(scene: Scene, hole: Object) -> tuple[Object, ...]:
    """The empties that place the hole, outermost first. None do if the scene shows it itself."""
    shown = (layer.objects.get(hole.name) == hole for layer in scene.view_layers)
    is_hidden = all(collection.hide_render for collection in hole.users_collection)
    return () if any(shown) and not is_hidden else next(iter(instances_of(scene, hole)), ())


def instances_of(scene: Scene, hole: Object) -> list[tuple[Object, ...]]:
    return _instanced(scene).get(hole, [])


def _instanced(scene: Scene) -> dict[Object, list[tuple[Object, ...]]]:
    @cache
    def inside(holder: Collection) -> list[tuple[Object, ...]]:
        """Each chain of instancers that ends in a hole."""
        chains: list[tuple[Object, ...]] = []
        for thing in holder.all_objects:
            if is_hole(thing):
                chains.append((thing,))
            elif thing.instance_type == "COLLECTION" and thing.instance_collection:
                chains += [(thing, *chain) for chain in inside(thing.instance_collection)]
        return chains

    found: dict[Object, list[tuple[Object, ...]]] = {}
    if bpy.data.collections:
        for *instancers, hole in inside(scene.collection):
            if instancers:
                found.setdefault(hole, []).append(tuple(instancers))
    return found


def new_hole(scene: Scene) -> Object:
    """With default settings, and in no collection yet."""
    mesh = claim(bpy.data.meshes.new("Black Hole"), "mesh", "Black Hole")
    hole = bpy.data.objects.new("Black Hole", mesh)
    hole[stored.VERSION] = stored.FORMAT_VERSION
    hole[stored.ORDER] = 1 + max(
        (other.get(stored.ORDER, 0) for other in holes_in(scene)), default=0
    )
    complete(hole)
    return hole


def check_version(hole: Object) -> None:
    if hole[stored.VERSION] > stored.FORMAT_VERSION:
        raise UserError(f"'{hole.name}' was made by a newer bh_lensing: update the add-on")


def complete(hole: Object) -> None:
    """Gives the hole any property that it lacks, and all their ranges and tooltips."""
    check_version(hole)
    if not is_local(hole):
        return
    for name, one in KEYABLE.items():
        held = hole.get(name, one.default)
        if not isinstance(held, int | float) or not math.isfinite(held):
            raise UserError(f"{name} of '{hole.name}' is a number, not {held!r}")
        add_number(hole, name, held)
        hole.property_overridable_library_set(f'["{name}"]', True)


def add_number(hole: Object, name: str, value: float) -> None:
    """A keyable parameter's property, with its type, range and tooltip."""
    one = KEYABLE[name]
    _store(hole, name, type(one.default)(value))
    hole.id_properties_ui(name).update(**_slider(one))


def switches_of(hole: Object) -> dict[str, ParameterValue]:
    held = {name: getattr(hole.bh_lensing, name) for name in SWITCHES}
    return {name: _as_typed(value) for name, value in held.items()}


def settings_of(hole: Object) -> dict[str, ParameterValue]:
    """Every parameter, as it stands on this frame."""
    numbers = {name: hole.get(name, one.default) for name, one in KEYABLE.items()}
    return numbers | switches_of(hole)


def write_settings(hole: Object, settings: Mapping[str, ParameterValue]) -> None:
    for name, value in settings.items():
        if name in KEYABLE:
            _store(hole, name, value)
        elif name in SWITCHES:
            setattr(hole.bh_lensing, name, value)
    hole.update_tag()


def number_of(hole: Object, name: str) -> float:
    """A keyable value as the nodes read it, whatever the user has stored."""
    value, one = hole.get(name), KEYABLE[name]
    if not isinstance(value, int | float) or math.isnan(value):
        return one.default
    return min(max(value, one.limits[0]), one.limits[1])


def unit_of(hole: Object) -> float:
    """M in scene units, as `optics.hole.place` has it."""
    mass = hole.get("mass", KEYABLE["mass"].default)
    if not isinstance(mass, int | float) or not 0 < mass < math.inf:
        return 0.0
    return mass * abs(hole.matrix_world.to_3x3().determinant()) ** (1 / 3)


def _slider(one: Parameter[float]) -> dict[str, float | str]:
    kind, (low, high) = type(one.default), one.slider or one.limits
    ends = map(kind, (*one.limits, low, high))
    shown: dict[str, float | str] = dict(
        zip(("min", "max", "soft_min", "soft_max"), ends, strict=True)
    )
    if one.unit == "scene units":  # dragged as finely as a location is
        shown |= {"subtype": "DISTANCE", "precision": 3, "step": 1}
    elif one.unit == "rad":
        shown |= {"subtype": "ANGLE", "precision": 2, "step": 100}
    elif kind is float:
        shown |= {"precision": 3, "step": min(high - low, 10000.0)}
    return shown | {"default": one.default, "description": one.tooltip}


def _store(hole: Object, name: str, value: ParameterValue) -> None:
    """A property keeps the type that it has, so one of another type is made anew."""
    if type(hole.get(name)) is not type(value):
        hole.pop(name, None)
    hole[name] = value


def _as_typed(value: ParameterValue) -> ParameterValue:
    """Undoes single precision, so that a default equals itself."""
    return float(f"{value:.7g}") if isinstance(value, float) else value
