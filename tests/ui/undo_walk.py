"""A seeded random walk of edits, waits, undos and redos. `test_undo.py` runs it in a new process.

After each undo and redo, the user's data must be as it was at that step, and after each wait the
nodes must fit it. With no window, operators stand for the keys.
"""

import random
import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parents[2]))

import window as ui

import bh_lensing
from bh_lensing import rig
from bh_lensing.rig.blender.blocks import role_of
from bh_lensing.rig.model.holes import holes_in, is_hole
from bh_lensing.rig.problems import find_problems

SEED, LENGTH = map(int, sys.argv[sys.argv.index("--") + 1 :])
chance = random.Random(SEED)


def scene():
    return bpy.context.scene


def props():
    return [one for one in scene().objects if one.type == "MESH" and not is_hole(one)]


def principled(material):
    return material.node_tree.nodes["Principled BSDF"].inputs


def move_the_light():
    scene().objects["Light"].location.x += 1


def toggle_glass():
    weight = principled(bpy.data.materials["Material"])["Transmission Weight"]
    principled(bpy.data.materials["Material"])["Roughness"].default_value = 0
    weight.default_value = 1 - weight.default_value


def add_a_pane():
    bpy.ops.mesh.primitive_plane_add(location=(chance.uniform(-3, 3), 3, 0))
    material = bpy.data.materials.new("Pane")
    principled(material)["Alpha"].default_value = 0.5
    bpy.context.object.data.materials.append(material)


def delete_a_prop():
    bpy.data.batch_remove(props()[-1:])


def copy_or_delete_a_hole():
    first, *others = holes_in(scene())
    if others:
        bpy.data.objects.remove(others[0])
    else:
        scene().collection.objects.link(first.copy())


def swap_the_world():
    scene().world = bpy.data.worlds.new("Swapped")


def edit_the_world():
    tree = scene().world.node_tree
    texture = tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image = bpy.data.images.new("Sky", 4, 2)
    tree.links.new(texture.outputs[0], tree.nodes["Background"].inputs[0])


def rename_the_hole():
    holes_in(scene())[0].name = f"Hole {chance.randrange(1000)}"


EDITS = (
    move_the_light,
    toggle_glass,
    add_a_pane,
    delete_a_prop,
    copy_or_delete_a_hole,
    swap_the_world,
    edit_the_world,
    rename_the_hole,
)


def users_data():
    return (
        sorted((one.name, *one.location) for one in scene().objects if not role_of(one)),
        principled(bpy.data.materials["Material"])["Transmission Weight"].default_value,
        scene().world.name,
        sum(one.type == "TEX_ENVIRONMENT" for one in scene().world.node_tree.nodes),
    )


def fits():
    found = {one.key for one in find_problems(scene(), holes_in(scene())[0])}
    return not found & {"stale", "world", "failed"}


def wait():
    bpy.context.view_layer.update()
    yield from (0.3, 0.3)
    yield from ui.until(fits, "the nodes fit the scene")


def step_through_history(is_redo):
    if bpy.app.background:
        (bpy.ops.ed.redo if is_redo else bpy.ops.ed.undo)()
    else:
        yield from ui.press("Z", ui.middle(ui.region("WINDOW")), ctrl=True, shift=is_redo)
    assert bpy.context.preferences.edit.use_global_undo


def moves():
    """Each edit is first undone and redone by itself, after one that leaves our blocks alone."""
    for edit in EDITS[1:]:
        yield from (move_the_light, "wait", edit, "wait", "undo", "wait", "redo", "wait")
    for _ in range(LENGTH):
        yield chance.choice([chance.choice(EDITS), "wait", "undo", "redo"])


def walk():
    scene().render.engine = "CYCLES"
    bpy.data.materials["Material"].use_fake_user = True
    if not bpy.app.background:
        yield from ui.press("ESC", ui.middle(ui.region("WINDOW")))
        ui.area("PROPERTIES").spaces[0].context = "WORLD"
    rig.add_hole(scene(), {"sky": "WORLD", "disk": "NONE", "lens_objects": True})
    bpy.ops.ed.undo_push()
    history, place = [users_data()], 0
    for move in moves():
        print("Walk:", getattr(move, "__name__", move), flush=True)
        if move == "wait":
            yield from wait()
        elif callable(move):
            move()
            bpy.ops.ed.undo_push()
            place += 1
            history[place:] = [users_data()]
        elif 0 <= (next_place := place + (1 if move == "redo" else -1)) < len(history):
            yield from step_through_history(move == "redo")
            place = next_place
        assert users_data() == history[place]
    print("Walk: done", flush=True)


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.edit.undo_steps = 256
bh_lensing.register()
if bpy.app.background:
    list(walk())
else:
    ui.run(walk())
