"""Draw Rays, and the fans that it has drawn."""

from bpy.types import Context

from ..rig.editing.ray_fan import fans_of
from .base import SubPanel, beside
from .findings import polled_hole


class BH_LENSING_PT_rays(SubPanel):
    bl_label = "Rays"
    bl_order = 11

    def draw(self, context: Context) -> None:
        self.layout.operator("bh_lensing.ray_fan", icon="CURVE_DATA")
        for fan in fans_of(polled_hole(context)):
            column = self.layout.box().column()
            column.label(text=fan.name, translate=False)
            beside(column, "Render").prop(fan, "hide_render", text="", invert_checkbox=True)
            beside(column, "Thickness (M)").prop(fan, '["thickness"]', text="")
            beside(column, "In Front").prop(fan, '["in_front"]', text="")
            row = beside(column, "Growth")
            row.prop(fan, '["growth"]', text="", slider=True)
            row.prop_decorator(fan, '["growth"]')


CLASSES = (BH_LENSING_PT_rays,)
