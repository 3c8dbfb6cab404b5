"""The sub-panel that launches objects, and changes the active one's launch."""

from bpy.types import Context, Object
from mathutils import Vector

from ..rig.analysis.launches import obstacle, speed_of
from ..rig.model.holes import is_hole
from ..rig.model.launches import LAUNCH_SETTINGS, is_path, path_carrying
from .base import SubPanel, beside, paragraph, readout


class BH_LENSING_PT_launch(SubPanel):
    bl_label = "Launch"
    bl_order = 8

    def draw(self, context: Context) -> None:
        row, active = self.layout.row(align=True), context.object
        row.operator("bh_lensing.launch", text="Orbit", icon="ORIENTATION_GIMBAL").speed = 1
        row.operator("bh_lensing.launch", text="Drop", icon="SORT_ASC").speed = 0
        path = active if is_path(active) else path_carrying(active)
        if path and is_hole(path.parent):
            row.operator("bh_lensing.remove_launch", text="", icon="X")
            self._draw_settings(context, path)
        elif all(map(is_hole, context.selected_objects)):
            paragraph(self.layout, context, "Select the objects to launch")

    def _draw_settings(self, context: Context, path: Object) -> None:
        column = self.layout.column()
        labels = {name: one.label for name, one in LAUNCH_SETTINGS.items()}
        for name, label in (labels | {"facing": "Facing", "frame": "Frame"}).items():
            beside(column, label).prop(path, f'["{name}"]', text="", slider=name == "stretch")
        beside(column, "Start (M)").column(align=True).prop(path, '["start"]', text="")
        throw = path.parent, Vector(path["start"]), path["speed"], path["tilt"]
        if cause := obstacle(*throw):
            paragraph(self.layout.box(), context, f"It {cause}", "ERROR")
        else:
            readout(column, "Leaves At", f"{speed_of(*throw):.3g} c")


CLASSES = (BH_LENSING_PT_launch,)
