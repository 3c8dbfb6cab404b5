"""`scene.bh_lensing_footage`: the choices that change the footage's nodes, and rebuild them."""

import bpy
from bpy.types import Context, PropertyGroup

from ...optics.plate import OUTSIDE
from ...parameters import SWITCHES, Parameter
from ..generate.compositing.footage import editing as footage
from .switches import as_property

# fmt: off
FOOTAGE_SWITCHES = {one.name: one for one in (
    Parameter("placement", "Hole", "HOLE", "What says where the hole is", choices={
        "HOLE": ("In Scene", "Follow the scene's Black Hole and its camera"),
        "FRAME": ("In Frame", "Key a position, a distance and a field of view, with no 3D scene"),
    }),
    Parameter("plate", "Plate", "FLAT", "What kind of picture the footage is", choices={
        "FLAT": ("Flat", "What a perspective camera would see with no hole"),
        "SKY": ("Sky", "An equirectangular panorama that lies as an Environment Texture does"),
        "SPHERE": ("360°", "An equirectangular panorama that turns with the camera"),
    }),
    Parameter("view", "Output", "FLAT", "What kind of picture is made", choices={
        "FLAT": ("Flat", "A perspective view"),
        "PANORAMA": ("Panorama", "The whole sphere, equirectangular"),
    }),
    Parameter("outside", "Outside", "CLAMP", "What a ray that leaves a flat plate shows",
              choices=OUTSIDE),
    SWITCHES["model"],
    Parameter("disk", "Disk Over Footage", False,
              "Render the disk and the scene's objects on a transparent film, and lay them on top"),
    Parameter("tint", "Observer's Tint", True,
              "Shift the footage's colour and brightness as the hole's Observer does the sky's"),
)}
# fmt: on


def _changed(switches: PropertyGroup, _context: Context) -> None:
    footage.switch_changed(switches.id_data)


class BH_LENSING_footage(bpy.types.PropertyGroup):
    __annotations__ = {name: as_property(one, _changed) for name, one in FOOTAGE_SWITCHES.items()}


def register() -> None:
    bpy.utils.register_class(BH_LENSING_footage)
    bpy.types.Scene.bh_lensing_footage = bpy.props.PointerProperty(type=BH_LENSING_footage)


def unregister() -> None:
    del bpy.types.Scene.bh_lensing_footage
    bpy.utils.unregister_class(BH_LENSING_footage)
