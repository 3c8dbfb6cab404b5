"""A sub-panel for each section of the parameters."""

import math

from bpy.types import Context, Object

from ..parameters import PARAMETERS
from ..rig.analysis.readouts import measure
from ..rig.editing.sky_aim import AIM
from ..rig.model.ramp import ramp_node
from ..rig.model.spacetimes import chosen_spacetime, present_spacetime
from .base import SubPanel, fields, grey_out_without_gravity, readout
from .findings import polled_hole


def _section(title: str) -> list[str]:
    return [name for name, one in PARAMETERS.items() if one.section == title]


class _Section(SubPanel):
    """Its first parameter is a switch, which the others may wait on."""

    needs_gravity = False

    def is_on(self, hole: Object) -> bool:
        return True

    def is_relevant(self, name: str, hole: Object) -> bool:
        return True

    def draw(self, context: Context) -> None:
        hole = polled_hole(context)
        if self.needs_gravity:
            grey_out_without_gravity(self.layout, hole)
        switch, *others = _section(self.bl_label)
        shown = [name for name in others if self.is_relevant(name, hole)]
        fields(self.layout, hole, switch)
        fields(self.layout, hole, *shown, active=self.is_on(hole))
        self.draw_more(context, hole)

    def draw_more(self, context: Context, hole: Object) -> None:
        pass


class _GasSection(_Section):
    needs_gravity = True

    @classmethod
    def poll(cls, context: Context) -> bool:
        hole = polled_hole(context)
        if hole is None:
            return False
        switches = hole.bh_lensing
        return switches.disk != "NONE" or any(
            (switches.jets, switches.surface, switches.gas_nodes, switches.gas_object)
        )


class BH_LENSING_PT_disk(_Section):
    bl_label = "Disk"
    bl_order = 2
    bl_options = set()
    needs_gravity = True

    def is_on(self, hole: Object) -> bool:
        return hole.bh_lensing.disk != "NONE"

    def is_relevant(self, name: str, hole: Object) -> bool:
        has_depth = name in ("disk_thickness", "disk_haze", "disk_clouds")
        return hole.bh_lensing.disk == "VOLUME" or not has_depth


class BH_LENSING_PT_light(_GasSection):
    bl_label = "Light"
    bl_order = 3

    def is_relevant(self, name: str, hole: Object) -> bool:
        is_heeded = (
            hole.bh_lensing.disk_colour == "BLACKBODY" or hole.bh_lensing.radiometry == "VISIBLE"
        )
        return name != "disk_temperature" or is_heeded

    def draw_more(self, context: Context, hole: Object) -> None:
        if hole.bh_lensing.disk_colour == "RAMP" and ramp_node(hole):
            self.layout.template_color_ramp(ramp_node(hole), "color_ramp", expand=True)


class BH_LENSING_PT_pattern(_GasSection):
    bl_label = "Pattern"
    bl_order = 4

    def draw_more(self, context: Context, hole: Object) -> None:
        self.layout.template_ID(hole.bh_lensing, "disk_image", open="image.open", text="Image")


class BH_LENSING_PT_jets(_Section):
    bl_label = "Jets"
    bl_order = 5
    needs_gravity = True

    def is_on(self, hole: Object) -> bool:
        return hole.bh_lensing.jets


class BH_LENSING_PT_surface(_Section):
    bl_label = "Surface"
    bl_order = 5
    needs_gravity = True

    def is_on(self, hole: Object) -> bool:
        return hole.bh_lensing.surface


class BH_LENSING_PT_wormhole(_Section):
    bl_label = "Wormhole"
    bl_order = 1
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        hole = polled_hole(context)
        return hole is not None and chosen_spacetime(hole).has_far_side

    def draw_more(self, context: Context, hole: Object) -> None:
        self.layout.template_ID(hole.bh_lensing, "far_sky", open="image.open", text="Far Sky")


class BH_LENSING_PT_sky(_Section):
    bl_label = "Sky"
    bl_order = 7

    def is_on(self, hole: Object) -> bool:
        return hole.bh_lensing.sky != "WORLD" or chosen_spacetime(hole).has_far_side

    def is_relevant(self, name: str, hole: Object) -> bool:
        if name in AIM:
            return hole.bh_lensing.star_field == "REAL"
        return name != "sky_foreground"  # which does not wait on the stars

    def draw_more(self, context: Context, hole: Object) -> None:
        if hole.bh_lensing.sky != "WORLD" and hole.bh_lensing.star_field == "REAL":
            self.layout.operator_menu_enum("bh_lensing.aim_sky", "place", icon="WORLD")
        fields(self.layout, hole, "sky_foreground")


class BH_LENSING_PT_observer(_Section):
    bl_label = "Observer"
    bl_order = 8

    def is_relevant(self, name: str, hole: Object) -> bool:
        if name.startswith("velocity"):
            return hole.bh_lensing.observer == "VELOCITY"
        return hole.bh_lensing.observer != "HOVER" or name == "sky_blueshift"

    def draw_more(self, context: Context, hole: Object) -> None:
        if not BH_LENSING_PT_light.poll(context):  # which has it otherwise
            fields(self.layout, hole, "radiometry")


class BH_LENSING_PT_lensing(_Section):
    bl_label = "Lensing"
    bl_order = 9

    def is_on(self, hole: Object) -> bool:
        return hole.bh_lensing.lensing

    def is_relevant(self, name: str, hole: Object) -> bool:
        return hole.bh_lensing.lens_objects or not name.startswith(("lens_viewport", "object_"))

    def draw_more(self, context: Context, hole: Object) -> None:
        self.layout.operator("bh_lensing.add_aovs", icon="RENDERLAYERS")
        if hole.bh_lensing.backend == "OSL":
            self.layout.operator("bh_lensing.export_osl", icon="EXPORT")


class BH_LENSING_PT_model(_Section):
    bl_label = "Light Model"
    bl_order = 10

    def is_relevant(self, name: str, hole: Object) -> bool:
        if name in ("step_size", "step_limit") and hole.bh_lensing.integrator == "EXACT":
            return False
        return name in chosen_spacetime(hole).options

    def draw_more(self, context: Context, hole: Object) -> None:
        camera = measure(context.scene, hole).camera
        error = present_spacetime(hole).error(float(f"{camera or 20:.2g}"))
        column = self.layout.column(align=True)
        column.label(text="Error against the exact model:")
        for label, angle in zip(("Shadow", "Sky, Worst", "Sky, Median"), error, strict=True):
            readout(column, label, f"{math.degrees(angle):.3g}°")


CLASSES = (
    BH_LENSING_PT_disk,
    BH_LENSING_PT_light,
    BH_LENSING_PT_pattern,
    BH_LENSING_PT_jets,
    BH_LENSING_PT_surface,
    BH_LENSING_PT_wormhole,
    BH_LENSING_PT_sky,
    BH_LENSING_PT_observer,
    BH_LENSING_PT_lensing,
    BH_LENSING_PT_model,
)
