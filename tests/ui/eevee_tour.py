"""EEVEE's viewport, from views that are not the camera's. `test_eevee_window.py` runs this."""

import math
import os
import sys
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parents[2]))

import window as ui

import bh_lensing
from bh_lensing import presets, rig

PICTURES = Path(sys.argv[sys.argv.index("--") + 1])
MOON, PEBBLE = Vector((-4, 0.5, 0)), Vector((2, -2, -1))


def space():
    return ui.area().spaces.active


def on_screen(point):
    box = ui.region("WINDOW")
    x, y = location_3d_to_region_2d(box, space().region_3d, point)
    return box.x + round(x), box.y + round(y)


def red_ball(name, place, radius):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius, location=place)
    ball, material = bpy.context.object, bpy.data.materials.new(name)
    surface = material.node_tree.nodes["Principled BSDF"].inputs
    surface["Base Color"].default_value = (0, 0, 0, 1)
    surface["Emission Color"].default_value = (1, 0, 0, 1)
    surface["Emission Strength"].default_value = 1
    ball.name = name
    ball.data.materials.append(material)


def set_up():
    """The view looks along -X, at a moon that is right behind the shadow."""
    scene = ui.window().scene
    scene.view_settings.view_transform = "Standard"
    scene.render.preview_pixel_size = os.environ.get("BH_PIXEL_SIZE", "4")
    scene.eevee.taa_samples, scene.eevee.gi_cubemap_resolution = 1, "128"
    scene.world.probe_resolution = "128"
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0, 0.1, 0.5, 1)
    looks = {"mass": 0.2, "sky": "WORLD", "lens_objects": True, "bloom": False}
    rig.add_hole(scene, presets.load("bare") | looks)
    red_ball("Moon", MOON, 0.45)
    red_ball("Pebble", PEBBLE, 0.2)
    bpy.ops.object.select_all(action="DESELECT")
    view = space().region_3d
    view.view_location, view.view_distance = (0, 0, 0), 9
    view.view_rotation = Euler((math.radians(88), 0, math.pi / 2)).to_quaternion()
    yield 0.5


def shows_both_images():
    picture, (x, y) = ui.grab(), on_screen(Vector((0, 0, 0)))
    row, (moon_x, moon_y) = picture[y - 60 : y + 60], on_screen(MOON)
    is_red = (row[..., 0] > 0.6) & (row[..., 1] < 0.2)
    is_hidden = np.median(picture[moon_y - 8 : moon_y + 8, moon_x - 8 : moon_x + 8]) < 0.05
    return is_hidden and min(is_red[:, x - 300 : x].sum(), is_red[:, x : x + 300].sum()) > 200


def look():
    for shading, projection in ("MATERIAL", "PERSP"), ("RENDERED", "ORTHO"), ("RENDERED", "PERSP"):
        space().shading.type = "SOLID"
        yield from ui.until(lambda: not shows_both_images(), "the lens has gone")
        space().shading.type, space().region_3d.view_perspective = shading, projection
        yield from ui.until(shows_both_images, f"{shading} shows two images in {projection}")
        yield 1
        ui.save(ui.grab(), PICTURES / f"{shading}-{projection}.png")


def click():
    def selected():
        return [one.name for one in ui.window().view_layer.objects.selected]

    for point, names in (PEBBLE, ["Pebble"]), (Vector((0, -2.5, 1.5)), []):
        yield from ui.press("LEFTMOUSE", on_screen(point))
        yield from ui.until(lambda: selected() == names, f"a click selects {names}")  # noqa: B023


def drag():
    """Mesa writes out each shader. EEVEE may compile a variant of its own film at any time."""
    hole, written = bpy.data.objects["Black Hole"], Path(os.environ["MESA_SHADER_DUMP_PATH"])
    counts = []
    for mass in 0.21, 0.23, 0.26:
        before = ui.grab(ui.region("WINDOW"))
        hole["mass"] = mass
        hole.update_tag()
        ui.area().tag_redraw()

        def is_redrawn(before=before):
            return np.abs(ui.grab(ui.region("WINDOW")) - before).max(-1).sum() > 500

        yield from ui.until(is_redrawn, "the shadow grows")
        yield 1
        counts.append(sum(b"void eevee_surf_" in one.read_bytes() for one in written.iterdir()))
    assert 0 < counts[0] == counts[-1], counts


def tour():
    for step in set_up, look, click, drag:
        print("Tour:", step.__name__, flush=True)
        try:
            yield from step()
        except Exception:
            ui.save(ui.grab(), PICTURES / "failure.png")
            raise


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bh_lensing.register()
ui.run(tour())
