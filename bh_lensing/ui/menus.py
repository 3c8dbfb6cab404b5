"""Add > Black Hole, and the presets."""

from typing import Any

import bpy

from .. import presets


def _list_presets(layout: Any, operator: str) -> None:
    for name in presets.names():
        label = presets.BUILT_IN[name].label if name in presets.BUILT_IN else name
        layout.operator(operator, text=label, translate=False).preset = name


class BH_LENSING_MT_add(bpy.types.Menu):
    bl_label = "Black Hole Presets"

    def draw(self, _context: Any) -> None:
        _list_presets(self.layout, "bh_lensing.add")


class BH_LENSING_MT_presets(bpy.types.Menu):
    bl_label = "Presets"

    def draw(self, _context: Any) -> None:
        _list_presets(self.layout, "bh_lensing.apply_preset")
        self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("bh_lensing.save_preset", icon="ADD")
        if len(presets.names()) > len(presets.BUILT_IN):
            self.layout.operator("bh_lensing.delete_preset", icon="REMOVE")


def draw_add_entry(menu: Any, _context: Any) -> None:
    menu.layout.separator()
    menu.layout.operator("bh_lensing.add", icon="PROP_ON")
    menu.layout.menu("BH_LENSING_MT_add", icon="PRESET")


CLASSES = (BH_LENSING_MT_add, BH_LENSING_MT_presets)
