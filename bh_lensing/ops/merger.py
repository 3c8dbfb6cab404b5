"""Fit to Frames."""

from bpy.types import Context

from ..errors import UserError
from ..rig.editing.merger import fit_to_frames
from ..rig.model.binaries import binary_of
from .base import HoleOperator, active_hole


class BH_LENSING_OT_fit_merger(HoleOperator):
    """Set the holes' Speed and Time Offset, so that they merge within the scene's frame range"""

    bl_idname = "bh_lensing.fit_merger"
    bl_label = "Fit to Frames"

    def run(self, context: Context) -> None:
        hole = active_hole(context)
        pair = binary_of(hole)
        if pair is None or not pair.merges:
            raise UserError(f"'{hole.name}' is in no merger: add the Merger preset")
        if not hole.is_editable:
            raise UserError(f"'{hole.name}' is linked: change it in its own file, or make it local")
        fit_to_frames(context.scene, pair)


CLASSES = (BH_LENSING_OT_fit_merger,)
