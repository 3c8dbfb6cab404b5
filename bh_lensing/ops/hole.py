"""Add, bake and remove."""

import bpy
from bpy.types import Context, OperatorProperties

from .. import presets, rig
from ..rig.editing.framing import ALIGNMENTS
from ..rig.generate.world.stand_ins import is_stand_in
from .base import HoleOperator, Operator, active_hole, make_active
from .presets import describe_preset, preset_property


class BH_LENSING_OT_add(Operator):
    """Add a black hole at the 3D cursor, sized to be seen from the camera"""

    bl_idname = "bh_lensing.add"
    bl_label = "Black Hole"

    preset: preset_property(default=presets.DEFAULT, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    align: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="Align",
        items=[(name, *text) for name, text in ALIGNMENTS.items()],
        default="WORLD",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
        return describe_preset(properties)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("A black hole is added in Object Mode")
        return context.mode == "OBJECT"

    def run(self, context: Context) -> None:
        scene, settings = context.scene, presets.load(self.preset)
        collection = context.view_layer.active_layer_collection.collection
        hole = rig.add_hole(scene, settings, scene.cursor.location, collection, self.align)
        make_active(context, hole)
        if not bpy.app.background:
            self.report({"INFO"}, "Its settings are in the Object tab, and in the sidebar (N)")


class BH_LENSING_OT_bake(HoleOperator):
    """Bring the black hole's tables and nodes up to date, and lens the World as it now is"""

    bl_idname = "bh_lensing.bake"
    bl_label = "Bake"

    def run(self, context: Context) -> None:
        rig.bake(active_hole(context))


class BH_LENSING_OT_remove(HoleOperator):
    """Delete the black hole, and put the World back as it was"""

    bl_idname = "bh_lensing.remove"
    bl_label = "Remove"

    def run(self, context: Context) -> None:
        scene = context.scene
        stand_in = scene.world.session_uid if is_stand_in(scene.world) else None
        rig.remove_hole(active_hole(context))
        if scene.world and scene.world.session_uid == stand_in and not is_stand_in(scene.world):
            self.report({"INFO"}, f"You have worked on the World '{scene.world.name}', so it stays")


CLASSES = (BH_LENSING_OT_add, BH_LENSING_OT_bake, BH_LENSING_OT_remove)
