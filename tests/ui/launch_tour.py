"""Launches an object, drags its speed, deletes it and undoes all that, in Blender's window."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parents[2]))

import window as ui

import bh_lensing
from bh_lensing import rig
from bh_lensing.ui import launch, sections

PICTURES = Path(sys.argv[sys.argv.index("--") + 1])


def objects():
    return ui.window().scene.objects


def place():
    return objects()["Cube"].matrix_world.translation.copy()


def pause():
    ui.area().tag_redraw()
    yield from (0.2, 0.2, 0.2)


def tour():
    scene, view = ui.window().scene, ui.middle(ui.region("WINDOW"))
    cube = objects()["Cube"]
    cube.location, cube.scale = (4, 0, 0.5), (0.2,) * 3
    rig.add_hole(scene, {"mass": 0.25, "disk_outer": 8, "disk_speed": 120, "lensing": False})
    start = place()
    bpy.ops.ed.undo_push()
    bpy.ops.bh_lensing.launch("EXEC_DEFAULT", True, speed=0.87, tilt=0.3, stretch=1)
    scene.frame_set(30)
    yield from ui.press("N", view)
    yield from pause()
    ui.region("UI").active_panel_category = "Black Hole"
    yield from pause()
    ui.save(ui.grab(ui.area()), PICTURES / "launch.png")

    flown = place()
    yield from ui.drag((yield from ui.find("speed")), 20)
    yield from pause()
    dragged = place()
    assert (dragged - flown).length > 0.01 and (flown - start).length > 1

    yield from ui.press("DEL", view)
    yield from ui.until(lambda: "Cube Path" not in objects(), "the path goes with its object")
    yield from ui.press("Z", view, ctrl=True)
    yield from pause()
    assert (place() - dragged).length < 1e-4 and "Cube Path" in objects()
    for _ in range(2):
        yield from ui.press("Z", view, ctrl=True)
        yield from pause()
    assert place() == start and "Cube Path" not in objects()
    yield from ui.press("Z", view, ctrl=True, shift=True)
    yield from pause()
    ui.window().scene.frame_set(30)
    assert (place() - flown).length < 1e-4


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.show_tooltips = False
bpy.context.preferences.inputs.use_mouse_continuous = False  # it would move the real pointer
launch.BH_LENSING_PT_launch.bl_options = set()  # Python cannot unfold a panel
launch.BH_LENSING_PT_launch.bl_order = 0
sections.BH_LENSING_PT_disk.bl_options = {"DEFAULT_CLOSED"}
bh_lensing.register()
ui.run(tour())
