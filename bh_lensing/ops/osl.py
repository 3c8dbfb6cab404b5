"""Export the OSL source."""

from pathlib import Path

import bpy
from bpy.types import Context
from bpy_extras.io_utils import ExportHelper

from ..errors import UserError
from ..rig.editing.osl_export import export
from .base import HoleOperator


class BH_LENSING_OT_export_osl(HoleOperator, ExportHelper):
    """Save the OSL that draws this scene's holes as a readable file"""

    bl_idname = "bh_lensing.export_osl"
    bl_label = "Export OSL"
    bl_options = set()

    filename_ext = ".osl"
    filter_glob: bpy.props.StringProperty(default="*.osl", options={"HIDDEN"})  # type: ignore[valid-type]

    def run(self, context: Context) -> None:
        if not self.filepath:
            raise UserError("Choose a file to save the OSL in")
        path = Path(bpy.path.abspath(self.filepath))
        export(context.scene, path)
        self.report({"INFO"}, f"Saved {path}")


CLASSES = (BH_LENSING_OT_export_osl,)
