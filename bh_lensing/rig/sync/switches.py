"""`hole.bh_lensing`: the choices that change the nodes, and rebuild them when set."""

import zlib
from collections.abc import Callable, Iterable
from functools import cache

import bpy
from bpy.types import Context, PropertyGroup

from ...parameters import SWITCHES, Parameter
from ..generate.gas import shader, volume
from . import watcher


def _changed(switches: PropertyGroup, _context: Context) -> None:
    watcher.switch_changed(switches.id_data)


def _volume_changed(switches: PropertyGroup, context: Context) -> None:
    volume.forget(switches.id_data)
    _changed(switches, context)


def _number(choice: str) -> int:
    """Files store it, so it must not depend on the order of the choices."""
    return zlib.crc32(choice.encode()) >> 8


@cache  # Blender keeps pointers into these strings
def _items(*choices: tuple[str, tuple[str, str]]) -> list[tuple[str, str, str, int]]:
    return [(key, *text, _number(key)) for key, text in choices]


def as_property(
    one: Parameter,
    update: Callable[[PropertyGroup, Context], None] | None = None,
    options: Iterable[str] = (),
) -> object:
    common: dict[str, object] = {
        "name": one.label,
        "description": one.tooltip,
        "default": one.default,
    }
    common |= {"options": set(options)} | ({"update": update} if update else {})
    if isinstance(one.choices, dict) and one.choices:
        return bpy.props.EnumProperty(items=_items(*one.choices.items()), **common)
    if one.choices:
        # A function, since a script may register a light model at any time.
        common["default"] = _number(str(one.default))
        return bpy.props.EnumProperty(
            items=lambda _self, _context: _items(*one.choices.items()), **common
        )
    if isinstance(one.default, bool):
        return bpy.props.BoolProperty(**common)
    kind = type(one.default)
    make = bpy.props.IntProperty if kind is int else bpy.props.FloatProperty
    return make(min=kind(one.limits[0]), max=kind(one.limits[1]), **common)


class BH_LENSING_switches(bpy.types.PropertyGroup):
    __annotations__ = {
        **{name: as_property(one, _changed) for name, one in SWITCHES.items()},
        "disk_image": bpy.props.PointerProperty(
            type=bpy.types.Image,
            name="Image",
            description="Tints the disk, seen from above. Its alpha thins the gas",
            update=_changed,
        ),
        "far_sky": bpy.props.PointerProperty(
            type=bpy.types.Image,
            name="Far Sky",
            description="An equirectangular picture of a wormhole's other side, in place of stars",
            update=_changed,
        ),
        "disk_ramp": bpy.props.PointerProperty(
            type=bpy.types.NodeTree, name="Ramp", description="Holds the disk's colour ramp"
        ),
        "gas_nodes": bpy.props.PointerProperty(
            type=bpy.types.NodeTree,
            name="Nodes",
            description="A shader group from Position and Time to Density and Color. It is drawn"
            " within the disk's outer radius",
            poll=lambda _switches, tree: shader.can_make_gas(tree),
            update=_changed,
        ),
        "gas_object": bpy.props.PointerProperty(
            type=bpy.types.Object,
            name="Volume",
            description="A Volume, or an object whose Geometry Nodes make one, to draw as gas",
            poll=lambda _switches, thing: volume.can_hold_gas(thing),
            update=_volume_changed,
        ),
        "gas_density_grid": bpy.props.StringProperty(
            name="Density Grid",
            description="The volume's grid that absorbs and glows",
            default="density",
            update=_volume_changed,
        ),
        "gas_temperature_grid": bpy.props.StringProperty(
            name="Heat Grid",
            description="The volume's grid that colours it, if it has one of this name",
            default="temperature",
            update=_volume_changed,
        ),
        "gas_baked": bpy.props.PointerProperty(
            type=bpy.types.NodeTree, name="Baked", description="Holds the volume's voxels"
        ),
    }


def register() -> None:
    bpy.utils.register_class(BH_LENSING_switches)
    bpy.types.Object.bh_lensing = bpy.props.PointerProperty(type=BH_LENSING_switches)


def unregister() -> None:
    del bpy.types.Object.bh_lensing
    bpy.utils.unregister_class(BH_LENSING_switches)
