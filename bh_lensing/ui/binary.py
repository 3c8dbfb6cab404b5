"""The orbit of a pair of holes."""

from bpy.types import Context

from ..rig.model.binaries import ORBIT_PARAMETERS, binary_of
from .base import SubPanel, beside, readout
from .findings import polled_hole, shown_hole


class BH_LENSING_PT_binary(SubPanel):
    bl_label = "Binary"
    bl_order = 1
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        hole = shown_hole(context)
        return hole is not None and binary_of(hole) is not None

    def draw(self, context: Context) -> None:
        pair, column = binary_of(polled_hole(context)), self.layout.column()
        assert pair
        for one in ORBIT_PARAMETERS.values():
            if one.name in pair.pivot:
                row = beside(column, f"{one.label} (M)" if one.unit == "M" else one.label)
                row.prop(pair.pivot, f'["{one.name}"]', text="")
                row.prop_decorator(pair.pivot, f'["{one.name}"]')
        if pair.merges:
            readout(column, "Now Apart", f"{pair.pivot['distance']:.3g} M")
            self.layout.operator("bh_lensing.fit_merger", icon="TIME")


CLASSES = (BH_LENSING_PT_binary,)
