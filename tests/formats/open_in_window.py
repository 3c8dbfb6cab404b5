"""Opens an old file in Blender's window, edits it, and undoes that."""

import sys
from pathlib import Path

import bpy

TESTS = Path(__file__).parents[1]
sys.path[:0] = [str(TESTS.parent), str(TESTS / "ui")]

import window  # noqa: E402

import bh_lensing  # noqa: E402


def state():
    hole = bpy.data.objects["Black Hole"]
    trees = {tree.session_uid for tree in bpy.data.node_groups}
    return trees, hole["object_redshift"], bpy.data.objects["Cube"].location.x


def steps():
    bh_lensing.register()
    bpy.ops.wm.open_mainfile(filepath=sys.argv[-1], load_ui=False)
    opened = state()
    yield 1.5
    assert state() == opened and not bpy.data.is_dirty
    with bpy.context.temp_override(window=window.window()):
        bpy.data.objects["Cube"].location.x += 1
        bpy.ops.ed.undo_push(message="Move")
    yield 1.5
    moved = state()
    assert moved[:2] == opened[:2] and moved != opened
    for operator, expected in (bpy.ops.ed.undo, opened), (bpy.ops.ed.redo, moved):
        with bpy.context.temp_override(window=window.window()):
            operator()
        yield 1.0
        assert state() == expected


window.run(steps())
