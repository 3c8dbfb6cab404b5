"""Export the OSL source."""

from pathlib import Path
from typing import Any

import bpy
from bpy_extras.io_utils import ExportHelper

from ..errors import UserError
from ..rig.osl import export as osl_export
from .base import HoleOperator


class BH_LENSING_OT_export_osl(HoleOperator, ExportHelper):
    """Save the OSL that draws this scene's holes as a readable file"""

    bl_idname = "bh_lensing.export_osl"
    bl_label = "Export OSL"
    bl_options = set()

    filename_ext = ".osl"
    filter_glob: bpy.props.StringProperty(default="*.osl", options={"HIDDEN"})  # type: ignore[valid-type]

    def run(self, context: Any) -> None:
        if not self.filepath:
            raise UserError("Choose a file to save the OSL in")
        path = Path(bpy.path.abspath(self.filepath))
        osl_export.export(context.scene, path)
        self.report({"INFO"}, f"Saved {path}")


CLASSES = (BH_LENSING_OT_export_osl,)
