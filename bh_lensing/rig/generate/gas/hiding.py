"""Keeps the renderers from drawing a hole's volume a second time, unbent."""

import bpy
from bpy.types import Object

from ...blender import stored
from ...blender.borrowing import borrow
from ...model.holes import is_hole
from .volume import baked_of

# Only a final render heeds the first, and only Cycles the rays.
_RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
_HIDDEN = {"hide_render": True} | {f"visible_{ray}": False for ray in _RAYS}


def sync() -> None:
    """Hides each volume that a hole draws, and shows again those that none does."""
    holes = (one for one in bpy.data.objects if is_hole(one) and one.users_collection)
    drawn = {hole.bh_lensing.gas_object for hole in holes if baked_of(hole)}
    for thing in bpy.data.objects:
        if thing.is_editable and (thing in drawn or stored.VISIBILITY in thing):
            borrow(thing, stored.VISIBILITY, _HIDDEN, dict.fromkeys(_HIDDEN, thing in drawn))


def is_seen(thing: Object) -> bool:
    return not thing.hide_render and thing.visible_camera and bool(thing.users_collection)
