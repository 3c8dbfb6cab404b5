"""Export the OSL source."""

from pathlib import Path

import bpy
from bpy.types import Context, Event
from bpy_extras.io_utils import ExportHelper

from ..errors import UserError
from ..files import OVERWRITE_ADVICE, check_outputs
from ..rig.blender.inputs import input_files
from ..rig.editing.osl_export import export
from .base import HoleOperator, overwrite_property


class BH_LENSING_OT_export_osl(HoleOperator, ExportHelper):
    """Save the OSL that draws this scene's holes as a readable file"""

    bl_idname = "bh_lensing.export_osl"
    bl_label = "Export OSL"
    bl_options = set()

    filename_ext = ".osl"
    filter_glob: bpy.props.StringProperty(default="*.osl", options={"HIDDEN"})  # type: ignore[valid-type]
    overwrite: overwrite_property("HIDDEN")  # type: ignore[valid-type]

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.overwrite = True  # for a file that exists, the dialog's button reads Overwrite
        return ExportHelper.invoke(self, context, event)

    def run(self, context: Context) -> None:
        if not self.filepath:
            raise UserError("Choose a file to save the OSL in")
        path = Path(bpy.path.abspath(self.filepath))
        if not path.parent.is_dir():
            raise UserError(f"Cannot save the OSL: there is no folder '{path.parent}'")
        check_outputs([path], input_files(), self.overwrite, OVERWRITE_ADVICE)
        export(context.scene, path)
        self.report({"INFO"}, f"Saved {path}")


CLASSES = (BH_LENSING_OT_export_osl,)
