"""Aim the real sky, and run in real time."""

import math

import bpy
from bpy.types import Context

from .. import rig
from ..parameters import checked
from ..rig.analysis.real_units import speed_for
from ..rig.editing.sky_aim import PLACES, aim_behind
from ..rig.model.binaries import binary_of, growth_of
from ..rig.model.holes import holes_in, number_of
from .base import HoleOperator, active_hole


class BH_LENSING_OT_aim_sky(HoleOperator):
    """Turn the real sky, so that the camera sees this place behind the hole"""

    bl_idname = "bh_lensing.aim_sky"
    bl_label = "Aim Sky"

    place: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="Place", items=[(name, one.label, "") for name, one in PLACES.items()]
    )

    def run(self, context: Context) -> None:
        label, *place = PLACES[self.place]
        aim, miss = aim_behind(context.scene, active_hole(context), *map(math.radians, place))
        rig.configure(holes_in(context.scene)[0], {"star_field": "REAL", **aim})
        if miss > math.radians(1):
            away = f"{label} is {math.degrees(miss):.0f}° from the hole"
            self.report({"WARNING"}, f"{away}: north stays up, so look more nearly along Y")


class BH_LENSING_OT_real_time(HoleOperator):
    """Set the hole's Speed to real time for its mass in suns, or to a multiple of that"""

    bl_idname = "bh_lensing.real_time"
    bl_label = "Real Time"

    multiple: bpy.props.FloatProperty(  # type: ignore[valid-type]
        name="Multiple", description="Real seconds that pass in one of the film", default=1.0
    )

    def run(self, context: Context) -> None:
        hole = active_hole(context)
        mass = number_of(hole, "mass") * growth_of(hole)
        pace = speed_for(context.scene, hole, self.multiple) * mass
        pair = binary_of(hole)
        # A pair keeps one clock, and Speed is in each hole's own M.
        members = (pair.first, pair.second) if pair else (hole,)
        speeds = [checked({"disk_speed": pace / number_of(one, "mass")}) for one in members]
        for one, speed in zip(members, speeds, strict=True):
            rig.configure(one, speed)


CLASSES = (BH_LENSING_OT_aim_sky, BH_LENSING_OT_real_time)
