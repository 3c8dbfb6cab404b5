"""The sub-panel for the artist's own gas."""

from bpy.types import Context

from ..rig.blender import stored
from ..rig.generate.gas.volume import baked_of
from .base import SubPanel, beside, fields, grey_out_without_gravity, readout
from .findings import polled_hole


class BH_LENSING_PT_own_gas(SubPanel):
    bl_label = "Own Gas"
    bl_order = 6

    def draw(self, context: Context) -> None:
        hole = polled_hole(context)
        grey_out_without_gravity(self.layout, hole)
        column = self.layout.column()
        switches, baked = hole.bh_lensing, baked_of(hole)
        row = beside(column, "Nodes")
        row.prop(switches, "gas_nodes", text="")
        if switches.gas_nodes:
            row.operator("bh_lensing.edit_gas_nodes", text="", icon="NODETREE")
            fields(column, hole, "disk_outer")
        else:
            row.operator("bh_lensing.new_gas_nodes", text="", icon="ADD")
        row = beside(column, "Volume")
        row.prop(switches, "gas_object", text="")
        if switches.gas_object:
            row.operator("bh_lensing.bake", text="", icon="FILE_REFRESH")
            for name in ("gas_density_grid", "gas_temperature_grid"):
                beside(column, switches.bl_rna.properties[name].name).prop(switches, name, text="")
        if baked:
            readout(column, "Voxels", " x ".join(map(str, baked[stored.COUNTS])))
            first, last = baked[stored.FRAMES]
            readout(column, "Baked Frames", f"{first} to {last}" if last > first else "Still")
        if switches.gas_nodes or switches.gas_object:
            fields(self.layout, hole, "gas_density", "gas_brightness")
        if baked and baked[stored.HOTTEST] >= 0:
            fields(self.layout, hole, "gas_temperature")


CLASSES = (BH_LENSING_PT_own_gas,)
