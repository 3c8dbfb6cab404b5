"""What our panels share."""

import textwrap
from typing import Any

import bpy

from ..ops.base import active_hole
from ..parameters import PARAMETERS

MAIN_PANEL = "BH_LENSING_PT_hole"
_SHOWN_UNITS = ("M", "K", "c", "M/s", "rad")


class Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Black Hole"


class SubPanel(Panel):
    """Shown when the scene has a hole. `bl_order` places it."""

    bl_parent_id = MAIN_PANEL
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_hole(context) is not None


def fields(layout: Any, hole: Any, *names: str, active: bool = True) -> None:
    column = layout.column()
    column.use_property_split, column.active = True, active
    for name in names:
        one = PARAMETERS[name]
        text = f"{one.label} ({one.unit})" if one.unit in _SHOWN_UNITS else one.label
        if not one.keyable:
            column.prop(hole.bh_lensing, name, text=text)
        elif name in hole:
            column.prop(hole, f'["{name}"]', text=text, slider=one.limits == (0.0, 1.0))


def readout(layout: Any, label: str, value: str) -> None:
    row = layout.split(factor=0.45)
    left = row.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    row.label(text=value, translate=False)


def paragraph(layout: Any, context: Any, text: str, icon: str = "INFO") -> None:
    """Labels do not wrap by themselves."""
    letters = int((context.region.width / context.preferences.system.ui_scale - 85) / 6.2)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text, max(letters, 12))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)
