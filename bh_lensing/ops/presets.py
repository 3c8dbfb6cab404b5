"""Apply, save and delete presets."""

from collections.abc import Set
from typing import Any

import bpy
from bpy.types import Context, Event

from .. import presets
from ..rig.editing import lifecycle
from .base import HoleOperator, Operator, active_hole


def preset_property(**more: Any) -> Any:
    return bpy.props.StringProperty(
        name="Preset", search=lambda _self, _context, _text: presets.names(), **more
    )


def describe_preset(properties: Any) -> str:
    chosen = properties.is_property_set("preset") and properties.preset in presets.BUILT_IN
    return presets.BUILT_IN[properties.preset].tooltip if chosen else ""


class BH_LENSING_OT_apply_preset(HoleOperator):
    """Give the black hole this look. Its mass and its place stay"""

    bl_idname = "bh_lensing.apply_preset"
    bl_label = "Apply Preset"

    preset: preset_property(default=presets.DEFAULT)  # type: ignore[valid-type]

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return describe_preset(properties)

    def run(self, context: Context) -> None:
        preset = presets.load(self.preset)
        lifecycle.apply_preset(active_hole(context), preset)
        if presets.COMPANION in preset:
            self.report({"WARNING"}, "For this preset's second hole, add it from the Add menu")


class BH_LENSING_OT_save_preset(HoleOperator):
    """Save the black hole's look, for use in any file"""

    bl_idname = "bh_lensing.save_preset"
    bl_label = "Save Preset"
    bl_options = set()

    name: bpy.props.StringProperty(name="Name", default="My Look")  # type: ignore[valid-type]

    def invoke(self, context: Context, _event: Event) -> Set[str]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "name")
        if self.name.strip().casefold() in map(str.casefold, presets.names()):
            self.layout.label(text="A preset has this name already", icon="ERROR")

    def run(self, context: Context) -> None:
        path = presets.save(self.name, lifecycle.look_of(active_hole(context)))
        self.report({"INFO"}, f"Saved {path}")


class BH_LENSING_OT_delete_preset(Operator):
    """Delete a preset that you saved"""

    bl_idname = "bh_lensing.delete_preset"
    bl_label = "Delete Preset"
    bl_options = set()

    preset: preset_property()  # type: ignore[valid-type]

    def invoke(self, context: Context, event: Event) -> Set[str]:
        manager, title = context.window_manager, f"Delete '{self.preset}'?"
        return manager.invoke_confirm(self, event, title=title, confirm_text="Delete")

    def run(self, _context: Context) -> None:
        presets.delete(self.preset)


CLASSES = (BH_LENSING_OT_apply_preset, BH_LENSING_OT_save_preset, BH_LENSING_OT_delete_preset)
