"""Lensed footage and bloom, in the 3D view's sidebar and the compositor's."""

from bpy.types import Context, Node, Scene, UILayout

from ..optics.spacetime import MODELS, spacetime_of
from ..rig.generate.compositing import bloom
from ..rig.generate.compositing.footage import checks as footage_checks
from ..rig.generate.compositing.footage import wiring as footage_wiring
from ..rig.model.holes import holes_in
from .base import Panel, SubPanel, paragraph


class BH_LENSING_PT_bloom(SubPanel):
    bl_label = "Bloom"
    bl_order = 11

    def draw_header(self, context: Context) -> None:  # type: ignore[override]
        is_on = bloom.has_bloom(context.scene)
        icon = "CHECKBOX_HLT" if is_on else "CHECKBOX_DEHLT"
        self.layout.operator(
            "bh_lensing.bloom", text="", icon=icon, emboss=False
        ).enable = not is_on

    def draw(self, context: Context) -> None:
        flare = bloom.bloom_node(context.scene)
        if flare is None:
            self.layout.operator("bh_lensing.bloom", text="Add Bloom", icon="ADD")
        else:
            _sockets(self.layout, flare, "Strength", "Size", "Threshold")


class _Footage(Panel):
    """It needs no hole, so it is no sub-panel."""

    bl_label = "Footage"
    bl_order = 1

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        node = footage_wiring.footage_node(scene)
        row = layout.row(align=True)
        row.operator("bh_lensing.lens_footage", text="Lens a File...", icon="FILE").browse = "PLATE"
        if node is None:
            layout.operator("bh_lensing.lens_footage", text="Lens the Composite", icon="NODETREE")
            return
        row.operator("bh_lensing.lens_footage", text="", icon="FILE_REFRESH")
        row.operator("bh_lensing.remove_footage", text="", icon="TRASH")
        for message in footage_checks.concerns(scene):
            paragraph(layout.box(), context, message, "ERROR")
        if footage_checks.lenses_twice(scene):
            layout.operator("bh_lensing.unlens_render")
        self._draw_settings(scene, node)
        layout.operator("bh_lensing.save_st_map", icon="EXPORT")
        if output := footage_wiring.st_map_node(scene):
            layout.prop(output, "directory", text="")
            layout.prop(output, "file_name", text="")

    def _draw_settings(self, scene: Scene, node: Node) -> None:
        switches, column = scene.bh_lensing_footage, self.layout.column()
        column.use_property_split = True
        column.prop(switches, "plate")
        if switches.plate == "FLAT":
            column.prop(switches, "outside")
            if switches.outside == "PANORAMA":
                choose = column.operator("bh_lensing.lens_footage", text="Choose Panorama...")
                choose.browse = "FALLBACK"
        if holes_in(scene):
            column.prop(switches, "placement")
        if holes_in(scene) or switches.disk:
            column.prop(switches, "disk")
        if switches.placement == "HOLE":
            column.prop(switches, "tint")
        else:
            column.prop(switches, "view")
            column.prop(switches, "model")
            _sockets(column, node, "Position", "Distance", "Field of View")
            if switches.model in MODELS and spacetime_of({"model": switches.model}).spins:
                _sockets(column, node, "Spin", "Tilt", "Roll")


class BH_LENSING_PT_footage(_Footage):
    bl_options = {"DEFAULT_CLOSED"}


class BH_LENSING_PT_compositor_footage(_Footage):
    bl_space_type = "NODE_EDITOR"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.space_data.tree_type == "CompositorNodeTree"


def _sockets(layout: UILayout, node: Node, *names: str) -> None:
    column = layout.column()
    column.use_property_split = True
    for socket in (node.inputs[name] for name in names if name in node.inputs):
        row = column.column()
        row.active = not socket.is_linked
        row.prop(socket, "default_value", text=socket.name)


CLASSES = (BH_LENSING_PT_bloom, BH_LENSING_PT_footage, BH_LENSING_PT_compositor_footage)
