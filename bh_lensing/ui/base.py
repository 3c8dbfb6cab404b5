"""What our panels share."""

import textwrap

import bpy
from bpy.types import Context, Object, UILayout

from ..parameters import PARAMETERS
from ..rig.model.spacetimes import chosen_spacetime
from .findings import shown_hole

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
    def poll(cls, context: Context) -> bool:
        return shown_hole(context) is not None


def fields(layout: UILayout, hole: Object, *names: str, active: bool = True) -> None:
    column = layout.column()
    column.active = active
    for name in names:
        one = PARAMETERS[name]
        if one.keyable and not isinstance(hole.get(name), int | float):
            continue  # the main panel offers to put it back
        owner, path = (hole, f'["{name}"]') if one.keyable else (hole.bh_lensing, name)
        label = f"{one.label} ({one.unit})" if one.unit in _SHOWN_UNITS else one.label
        row = beside(
            column, one.label if one.keyable and one.unit == "rad" else label
        )  # in degrees
        if isinstance(one.default, bool):
            row.alignment = "LEFT"
        row.prop(owner, path, text="", slider=one.limits == (0.0, 1.0))
        if one.keyable:
            row.prop_decorator(owner, path)
        else:
            row.label(icon="BLANK1")


def grey_out_without_gravity(layout: UILayout, hole: Object) -> None:
    """For a panel of gas, or of anything else that a wormhole cannot hold."""
    if not (model := chosen_spacetime(hole)).has_gravity:
        layout.label(text=f"A {model.label.lower()} has no gravity", icon="INFO")
        layout.active = False


def readout(layout: UILayout, label: str, value: str) -> None:
    beside(layout, label).label(text=value, translate=False)


def beside(layout: UILayout, label: str) -> UILayout:
    """Blender's own split leaves too little room for our labels in a sidebar of the usual width."""
    split = layout.split(factor=0.48)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    return split.row(align=True)


def paragraph(layout: UILayout, context: Context, text: str, icon: str = "INFO") -> None:
    """Labels do not wrap by themselves."""
    letters = int((context.region.width / context.preferences.system.ui_scale - 85) / 6.2)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text, max(letters, 12))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)
