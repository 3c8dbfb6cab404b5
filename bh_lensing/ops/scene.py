"""Operators that set up the scene round a hole: shots, AOVs, and cures for problems."""

import bpy
from bpy.types import Context

from ..errors import UserError
from ..rig.editing.shots import SHOTS, add_shot
from ..rig.live.passes import AOVS
from ..rig.problems import find_problems
from .base import HoleOperator, active_hole


class BH_LENSING_OT_add_shot(HoleOperator):
    """Add a camera that moves round the black hole over the scene's frames, and make it active"""

    bl_idname = "bh_lensing.add_shot"
    bl_label = "Add Shot"

    shot: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="Shot", items=[(name, one.label, one.tooltip) for name, one in SHOTS.items()]
    )

    def run(self, context: Context) -> None:
        add_shot(context.scene, active_hole(context), self.shot)


class BH_LENSING_OT_add_aovs(HoleOperator):
    """Add passes for the gas's light, depth, place and delay, the shadow and the sky's direction"""

    bl_idname = "bh_lensing.add_aovs"
    bl_label = "Add AOVs"

    def run(self, context: Context) -> None:
        for name, kind in AOVS.items():
            if name not in context.view_layer.aovs:
                aov = context.view_layer.aovs.add()
                aov.name, aov.type = name, kind


class BH_LENSING_OT_mend(HoleOperator):
    """Mend what the message above describes"""

    bl_idname = "bh_lensing.mend"
    bl_label = "Mend"
    bl_options = {"UNDO", "INTERNAL"}

    problem: bpy.props.StringProperty()  # type: ignore[valid-type]

    def run(self, context: Context) -> None:
        for problem in find_problems(context.scene, active_hole(context)):
            if problem.key == self.problem and problem.mend:
                problem.mend()
                return
        raise UserError(f"There is no problem '{self.problem}' that a button can mend")


CLASSES = (BH_LENSING_OT_add_shot, BH_LENSING_OT_add_aovs, BH_LENSING_OT_mend)
