"""Apply, save and delete presets."""

from collections.abc import Set
from pathlib import Path

import bpy
from bpy.types import Context, Event, OperatorProperties

from .. import presets
from ..files import free_name
from ..rig.editing import lifecycle
from .base import HoleOperator, Operator, active_hole, overwrite_property

_NAME = "My Look"


def _is_taken(name: str) -> bool:
    return name.strip().casefold() in map(str.casefold, presets.names())


def preset_property(**more: object) -> object:
    return bpy.props.StringProperty(
        name="Preset", search=lambda _self, _context, _text: presets.names(), **more
    )


def describe_preset(properties: OperatorProperties) -> str:
    chosen = properties.is_property_set("preset") and properties.preset in presets.BUILT_IN
    return presets.BUILT_IN[properties.preset].tooltip if chosen else ""


class BH_LENSING_OT_apply_preset(HoleOperator):
    """Give the black hole this look. Its mass and its place stay"""

    bl_idname = "bh_lensing.apply_preset"
    bl_label = "Apply Preset"

    preset: preset_property(default=presets.DEFAULT)  # type: ignore[valid-type]

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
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

    name: bpy.props.StringProperty(name="Name", default=_NAME, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    overwrite: overwrite_property()  # type: ignore[valid-type]

    def invoke(self, context: Context, _event: Event) -> Set[str]:
        self.name = self._chosen_name()
        return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "name")
        if _is_taken(self.name):
            self.layout.label(text="A preset has this name already", icon="ERROR")
            self.layout.prop(self, "overwrite")

    def run(self, context: Context) -> None:
        look = lifecycle.look_of(active_hole(context))
        path = presets.save(self._chosen_name(), look, overwrite=self.overwrite)
        self.report({"INFO"}, f"Saved {path}")

    def _chosen_name(self) -> str:
        if self.properties.is_property_set("name") or self.overwrite:
            return self.name
        return free_name(Path(_NAME), lambda path: _is_taken(path.name)).name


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
