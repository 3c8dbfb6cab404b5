"""The main panel: presets, problems, mass and spin, and what follows from them."""

import math

import bpy
from bpy.types import Context

from ..rig.analysis.readouts import measure
from ..rig.generate.plan import lenses_objects
from ..rig.model.holes import holes_in
from ..rig.model.spacetimes import chosen_spacetime, may_spin
from .base import MAIN_PANEL, Panel, SubPanel, fields, paragraph, readout
from .findings import messages_for, polled_hole, shown_hole


class BH_LENSING_PT_hole(Panel):
    bl_idname = MAIN_PANEL
    bl_label = "Black Hole"

    def draw(self, context: Context) -> None:
        layout, hole = self.layout, shown_hole(context)
        if hole is None:
            layout.menu("BH_LENSING_MT_add", text="Add Black Hole", icon="ADD")
            return
        row = layout.row(align=True)
        row.prop(hole, "name", text="", icon="OBJECT_DATA")
        row.operator("bh_lensing.bake", text="", icon="FILE_REFRESH")
        row.operator("bh_lensing.remove", text="", icon="TRASH")
        row = layout.row(align=True)
        row.menu("BH_LENSING_MT_presets", icon="PRESET")
        row.operator_menu_enum("bh_lensing.add_shot", "shot", text="Add Shot", icon="CAMERA_DATA")
        fields(layout, hole, "mass")
        fields(layout, hole, "spin", active=may_spin(hole))
        for message in messages_for(context.scene, hole):
            box = layout.box()
            paragraph(box, context, message.text, "ERROR" if message.spoils else "INFO")
            if message.remedy:
                box.operator("bh_lensing.mend", text=message.remedy).problem = message.key
        if context.space_data.type == "VIEW_3D":
            self._draw_shading_hint(context)

    def _draw_shading_hint(self, context: Context) -> None:
        shading = context.space_data.shading
        setting = {"MATERIAL": "use_scene_world", "RENDERED": "use_scene_world_render"}
        in_eevee = shading.type == "MATERIAL" or context.engine == "BLENDER_EEVEE"
        has_lens = in_eevee and any(map(lenses_objects, holes_in(context.scene)))
        if shading.type in setting and has_lens:
            return
        if shading.type in setting and not getattr(shading, setting[shading.type]):
            box = self.layout.box()
            paragraph(box, context, "The hole is drawn by the World, which this view leaves out")
            box.prop(shading, setting[shading.type], text="Show the World", toggle=True)
        elif shading.type not in setting:
            row = self.layout.row(align=True)
            row.prop_enum(shading, "type", "RENDERED", text="Show the Lensed View")
        elif not context.space_data.region_3d.is_perspective:
            paragraph(self.layout.box(), context, "An orthographic view does not show the lens")


class BH_LENSING_PT_sizes(SubPanel):
    bl_label = "Sizes"
    bl_order = 1

    def draw(self, context: Context) -> None:
        sizes, column = measure(context.scene, polled_hole(context)), self.layout.column(align=True)
        if chosen_spacetime(polled_hole(context)).has_far_side:
            readout(column, "Mouth", f"2 M = {_length(context, sizes.horizon * sizes.unit)}")
            return
        radii = {
            "Horizon": sizes.horizon,
            "Photon Orbit" if sizes.spin else "Photon Sphere": sizes.photon_orbit,
            "Stable Orbit": sizes.stable_orbit,
            "Camera": sizes.camera,
        }
        for label, radius in radii.items():
            if radius is not None:
                readout(column, label, f"{radius:.3g} M = {_length(context, radius * sizes.unit)}")
        if sizes.shadow is not None:
            readout(column, "Shadow", f"{math.degrees(sizes.shadow):.3g}° across")


def _length(context: Context, length: float) -> str:
    units = context.scene.unit_settings
    if units.system == "NONE":
        return f"{length:.3g}"
    return bpy.utils.units.to_string(
        units.system, "LENGTH", length * units.scale_length, precision=3
    )


CLASSES = (BH_LENSING_PT_hole, BH_LENSING_PT_sizes)
