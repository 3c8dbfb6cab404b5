"""The hole's mass in suns, and what follows from it."""

from bpy.types import Context

from ..rig.analysis.real_units import length_text, real_sizes, time_text
from ..rig.model.holes import number_of
from ..rig.model.spacetimes import chosen_spacetime
from .base import SubPanel, fields, readout
from .findings import polled_hole, shown_hole

_MULTIPLES = {
    "Real": 1.0,
    "1 µs/s": 1e-6,
    "1 ms/s": 1e-3,
    "1 min/s": 60.0,
    "1 h/s": 3600.0,
    "1 day/s": 86400.0,
}


class BH_LENSING_PT_real_units(SubPanel):
    bl_label = "Real Units"
    bl_order = 1

    @classmethod
    def poll(cls, context: Context) -> bool:
        hole = shown_hole(context)
        return hole is not None and "solar_masses" in hole and chosen_spacetime(hole).has_gravity

    def draw(self, context: Context) -> None:
        hole = polled_hole(context)
        fields(self.layout, hole, "solar_masses")
        real, column = real_sizes(context.scene, hole), self.layout.column(align=True)
        readout(column, "Mass", f"{real.suns:.4g} suns")
        readout(column, "Horizon Radius", length_text(real.horizon))
        readout(column, "Inner Orbit", time_text(real.period))
        if real.camera is not None:
            readout(column, "Camera", length_text(real.camera))
        if real.clock_rate is not None:
            label = "Hovering Clock" if hole.bh_lensing.observer == "LAUNCHED" else "Its Clock"
            readout(column, label, f"{real.clock_rate:.2%}")
        shown = abs(number_of(hole, "disk_speed")) / real.second
        readout(column, "A Second Shows", time_text(shown))
        grid = self.layout.grid_flow(row_major=True, columns=3, align=True)
        for label, multiple in _MULTIPLES.items():
            grid.operator("bh_lensing.real_time", text=label).multiple = multiple


CLASSES = (BH_LENSING_PT_real_units,)
