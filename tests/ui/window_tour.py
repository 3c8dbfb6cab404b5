"""A new user's first minutes. `test_window.py` runs this in Blender's window."""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
sys.path.insert(0, str(Path(__file__).parents[2]))

import own_gas
import window as ui

import bh_lensing
from bh_lensing import rig
from bh_lensing.rig.model.holes import holes_in
from bh_lensing.ui import findings, footage, gas, hole, properties, sections

PICTURES = Path(sys.argv[sys.argv.index("--") + 1])
SUB_PANELS = (*hole.CLASSES[1:], *sections.CLASSES, *gas.CLASSES, footage.BH_LENSING_PT_bloom)
PAGES = {
    "panel": ("Sizes", "Disk", "Jets", "Surface"),
    "panel-light": ("Light", "Pattern", "Own Gas"),
    "panel-sky": ("Sky", "Observer"),
    "panel-lensing": ("Lensing", "Light Model", "Bloom"),
}
shown, drawn = set(PAGES["panel"]), set()


def open_by_pages(panel):
    """Python cannot unfold a panel, so all start open, and only those in `shown` are drawn."""
    poll, draw = panel.poll, panel.draw

    def noted(self, context):
        draw(self, context)
        drawn.add(panel.bl_label)

    panel.bl_options, panel.draw = set(), noted
    panel.poll = classmethod(lambda _, context: panel.bl_label in shown and poll(context))


def scene():
    return ui.window().scene


def the_hole():
    (found,) = holes_in(scene())
    return found


def built():
    return sorted(tree.session_uid for tree in bpy.data.node_groups)


def messages():
    return [one.key for one in findings.messages_for(scene(), holes_in(scene())[0])]


def over_view():
    return ui.middle(ui.region("WINDOW"))


def settle():
    for area in ui.window().screen.areas:
        area.tag_redraw()
    yield from (0.2, 0.2, 0.1)


def add_from_the_menu():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.ed.undo_push()
    yield from ui.press("A", over_view(), shift=True)
    yield from ui.type_text("black hole", over_view())
    yield 0.2
    ui.send("RET", "PRESS", over_view())
    yield from ui.until(lambda: holes_in(scene()), "the hole is added")
    yield from ui.press("NUMPAD_0", over_view())
    yield from ui.press("N", over_view())
    yield from settle()
    ui.region("UI").active_panel_category = "Black Hole"
    yield from settle()
    red, _, blue = ui.grab(ui.region("WINDOW")).T
    assert (red > blue + 0.2).mean() > 0.005, "Solid shading shows no disk"
    assert not messages()


def read_the_panels():
    scene().render.engine = "CYCLES"
    bpy.ops.ed.undo_push()
    yield from ui.until(lambda: drawn and not messages(), "the panel is drawn")
    for name, page in PAGES.items():
        shown.clear()
        shown.update(page)
        yield from settle()
        ui.save(ui.grab(ui.region("UI")), PICTURES / f"{name}.png")
    assert drawn == {panel.bl_label for panel in SUB_PANELS} - {"Wormhole"}
    shown.clear()
    shown.update(PAGES["panel"])
    yield from settle()


def drag_key_and_undo():
    at, before = (yield from ui.find("spin")), built()
    yield from ui.drag(at, 30)
    spin = the_hole()["spin"]
    assert spin > 0
    assert built() == before
    yield from ui.press("I", at)
    assert the_hole().animation_data.action
    yield from ui.press("Z", over_view(), ctrl=True)
    assert not the_hole().animation_data
    yield from ui.press("Z", over_view(), ctrl=True)
    assert the_hole()["spin"] == 0
    yield from ui.press("Z", over_view(), ctrl=True, shift=True)
    assert the_hole()["spin"] == spin
    yield from ui.press("Z", over_view(), ctrl=True)
    yield from settle()
    assert built() == before


def look_through_the_lens():
    shading = ui.area().spaces[0].shading
    assert scene().render.engine == "CYCLES"
    scene().cycles.preview_samples, scene().cycles.use_preview_denoising = 4, False
    scene().render.preview_pixel_size = "1"
    shading.type = "RENDERED"
    yield from ui.until(lambda: _glowing() > 0.006, "Rendered shading shows the disk")
    yield 8
    ui.save(ui.grab(), PICTURES / "viewport.jpg")
    shading.type = "SOLID"
    yield

    # EEVEE takes long to compile a disk with no GPU, so it gets a bare lens on a red sky.
    rig.configure(the_hole(), {"disk": "NONE", "sky": "WORLD", "model": "POLYNOMIAL"})
    yield from settle()
    scene().world.node_tree.nodes["Background"].inputs[0].default_value = (1, 0, 0, 1)
    shading.type, shading.use_scene_world = "MATERIAL", True
    yield from ui.until(_shows_a_shadow, "Material Preview shows the shadow")
    ui.save(ui.grab(), PICTURES / "material.png")
    shading.type = "SOLID"
    yield


def _glowing():
    return (ui.grab(ui.region("WINDOW"))[100:-100, 100:-350].min(axis=-1) > 0.5).mean()


def _shows_a_shadow():
    view = ui.grab(ui.region("WINDOW"))[100:-100, 100:-350]
    return np.median(view[..., 0] - view[..., 2]) > 0.2 and (view.max(-1) < 0.02).sum() > 100


def put_in_own_gas():
    before = set(shown)
    shown.clear()
    shown.add("Own Gas")
    puff = own_gas.ball_object(scene(), 1.0, 1.0)
    bpy.ops.bh_lensing.new_gas_nodes()
    the_hole().bh_lensing.gas_object = puff
    puff.modifiers[0].node_group.nodes["Math"].inputs[1].default_value = 0.8
    yield from ui.until(lambda: "gas stale" in messages(), "the panel asks for a Bake")
    yield from settle()
    ui.save(ui.grab(ui.region("UI")), PICTURES / "panel-gas.png")

    tree = the_hole().bh_lensing.gas_nodes
    editor = ui.area("DOPESHEET_EDITOR")
    editor.ui_type = "ShaderNodeTree"
    with bpy.context.temp_override(window=ui.window(), area=ui.area()):
        bpy.ops.bh_lensing.edit_gas_nodes()
    yield from settle()
    assert editor.spaces.active.edit_tree == tree
    editor.ui_type = "TIMELINE"
    the_hole().bh_lensing.gas_nodes = the_hole().bh_lensing.gas_object = None
    bpy.data.batch_remove([tree, puff.modifiers[0].node_group, puff])
    shown.update(before)


def duplicate_and_delete():
    yield from ui.press("D", over_view(), shift=True)
    yield from ui.press("RET", over_view())
    yield from ui.until(lambda: "several" in messages(), "both holes are lensed")
    yield from ui.press("A", over_view())
    yield from ui.press("DEL", over_view())
    yield from ui.until(lambda: not bpy.data.node_groups, "the World is given back")
    yield from ui.press("Z", over_view(), ctrl=True)
    yield from ui.until(
        lambda: holes_in(scene()) and "several" in messages(), "undo brings both back"
    )


def tour():
    steps = (add_from_the_menu, read_the_panels, drag_key_and_undo, look_through_the_lens)
    for step in (*steps, put_in_own_gas, duplicate_and_delete):
        print("Tour:", step.__name__, flush=True)
        try:
            yield from step()
        except Exception:
            ui.save(ui.grab(), PICTURES / "failure.png")
            raise


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.show_tooltips = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.inputs.use_mouse_continuous = False  # it would move the real pointer
assert properties.CLASSES  # made by now, from the panels as they ship
for one in SUB_PANELS:
    open_by_pages(one)
bh_lensing.register()
ui.run(tour())
