"""Orbit, Drop, and taking a launch off."""

import bpy
from bpy.types import Context, OperatorProperties

from ..rig.editing.launching import launch, remove_launch
from ..rig.model.holes import is_hole
from ..rig.model.launches import FACINGS, LAUNCH_SETTINGS
from .base import HoleOperator, Operator


def _setting(name: str) -> object:
    one = LAUNCH_SETTINGS[name]
    (low, high), (soft_low, soft_high) = one.limits, one.slider or one.limits
    return bpy.props.FloatProperty(
        name=one.label,
        description=one.tooltip,
        default=one.default,
        min=low,
        max=high,
        soft_min=soft_low,
        soft_max=soft_high,
        subtype="ANGLE" if one.unit == "rad" else "NONE",
        options={"SKIP_SAVE"},
    )


class BH_LENSING_OT_launch(HoleOperator):
    """Send the selected objects on geodesics, from where they are on this frame"""

    bl_idname = "bh_lensing.launch"
    bl_label = "Launch"

    speed: _setting("speed")  # type: ignore[valid-type]
    heading: _setting("heading")  # type: ignore[valid-type]
    tilt: _setting("tilt")  # type: ignore[valid-type]
    stretch: _setting("stretch")  # type: ignore[valid-type]
    time_scale: _setting("time_scale")  # type: ignore[valid-type]
    facing: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="Facing",
        description="How it is turned",
        items=[(name, *words) for name, words in FACINGS.items()],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
        how = {0.0: "Let the selected objects fall", 1.0: "Put the selected objects in orbit"}
        start = how.get(properties.speed, "Send the selected objects on geodesics")
        return f"{start}, from where they are on this frame"

    def run(self, context: Context) -> None:
        selected = list(context.view_layer.objects.selected)
        holes = list(filter(is_hole, selected))
        settings = {name: getattr(self, name) for name in LAUNCH_SETTINGS}
        hole = holes[0] if len(holes) == 1 else None
        launch(context.scene, selected, hole, self.facing, **settings)


class BH_LENSING_OT_remove_launch(Operator):
    """Take the launch off the selected objects, and put them back as they were"""

    bl_idname = "bh_lensing.remove_launch"
    bl_label = "Remove Launch"

    def run(self, context: Context) -> None:
        objects = context.view_layer.objects
        remove_launch(context.scene, list(objects.selected) or filter(None, [objects.active]))


CLASSES = (BH_LENSING_OT_launch, BH_LENSING_OT_remove_launch)
