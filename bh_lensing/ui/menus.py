"""Add > Black Hole, and the presets."""

import bpy
from bpy.types import Context, Menu, OperatorProperties, UILayout

from .. import presets


def _offer(layout: UILayout, operator: str, name: str) -> OperatorProperties:
    label = presets.BUILT_IN[name].label if name in presets.BUILT_IN else name
    button = layout.operator(operator, text=label, translate=False)
    button.preset = name
    return button


def _saved() -> list[str]:
    return [name for name in presets.names() if name not in presets.BUILT_IN]


class BH_LENSING_MT_add(bpy.types.Menu):
    bl_label = "Black Hole Presets"

    def draw(self, _context: Context) -> None:
        for name in presets.names():
            _offer(self.layout, "bh_lensing.add", name).align = "CAMERA"


class BH_LENSING_MT_presets(bpy.types.Menu):
    bl_label = "Presets"

    def draw(self, _context: Context) -> None:
        # A pair can only be added: a look that is applied makes no second hole.
        looks = [name for name in presets.BUILT_IN if presets.COMPANION not in presets.load(name)]
        for name in looks + _saved():
            _offer(self.layout, "bh_lensing.apply_preset", name)
        self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("bh_lensing.save_preset", icon="ADD")
        if _saved():
            self.layout.menu("BH_LENSING_MT_delete_preset", icon="REMOVE")


class BH_LENSING_MT_delete_preset(bpy.types.Menu):
    bl_label = "Delete Preset"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for name in _saved():
            _offer(self.layout, "bh_lensing.delete_preset", name)


def draw_add_entry(menu: Menu, _context: Context) -> None:
    menu.layout.separator()
    menu.layout.operator("bh_lensing.add", icon="PROP_ON").align = "CAMERA"
    menu.layout.menu("BH_LENSING_MT_add", icon="PRESET")


CLASSES = (BH_LENSING_MT_add, BH_LENSING_MT_presets, BH_LENSING_MT_delete_preset)
