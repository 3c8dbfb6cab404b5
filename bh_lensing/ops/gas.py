"""A start on gas of the artist's own."""

import bpy
from bpy.types import Context

from ..errors import UserError
from ..rig.generate.gas.shader import starter
from ..rig.model.holes import check_version, is_local
from .base import HoleOperator, active_hole


class BH_LENSING_OT_new_gas_nodes(HoleOperator):
    """Give the black hole a shader group that makes a ring of clouds, for you to edit"""

    bl_idname = "bh_lensing.new_gas_nodes"
    bl_label = "New Gas Nodes"

    def run(self, context: Context) -> None:
        hole = active_hole(context)
        check_version(hole)
        if not is_local(hole):
            raise UserError(f"'{hole.name}' is linked: change it in its own file, or make it local")
        hole.bh_lensing.gas_nodes = starter()


class BH_LENSING_OT_edit_gas_nodes(HoleOperator):
    """Show the gas's group in the Shader Editor, which is opened if the window has none"""

    bl_idname = "bh_lensing.edit_gas_nodes"
    bl_label = "Edit Gas Nodes"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        tree = active_hole(context).bh_lensing.gas_nodes
        if tree is None or context.area is None:
            raise UserError("It takes a window, and a hole that has gas nodes")
        areas = (one for window in context.window_manager.windows for one in window.screen.areas)
        area = next((one for one in areas if one.ui_type == "ShaderNodeTree"), None)
        if area is None:
            if "FINISHED" not in bpy.ops.screen.area_dupli("INVOKE_DEFAULT"):
                raise UserError("No window could be opened: open a Shader Editor, and try again")
            area = context.window_manager.windows[-1].screen.areas[0]
            area.ui_type = "ShaderNodeTree"
        space = area.spaces.active
        space.pin = True  # or the editor goes back to the active material
        space.node_tree = tree


CLASSES = (BH_LENSING_OT_new_gas_nodes, BH_LENSING_OT_edit_gas_nodes)
