"""One press undoes one edit of the user's, whatever the watcher has done since."""

from pathlib import Path

import bpy
import props
import pytest
import rigs
import scenes
from windowed import needs_a_window, run_in_a_window

WALK = Path(__file__).with_name("undo_walk.py")


@needs_a_window
@props.thorough
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_random_walk_in_the_window(seed, tmp_path):
    assert "Walk: done" in run_in_a_window(WALK, tmp_path, seed, 40)


@needs_a_window
def test_a_save_builds_nothing_under_a_render(tmp_path):
    run_in_a_window(WALK.with_name("save_while_rendering.py"), tmp_path, tmp_path)


@props.thorough
def test_a_random_walk_in_a_script():
    assert "Walk: done" in rigs.run_elsewhere(WALK, "1", "40")


def test_undo_leaves_no_freed_object_in_our_lists(scene, tmp_path):
    scenes.add(scene, lens_objects=True, model="NEWTONIAN", table_size=48)
    bpy.ops.ed.undo_push()
    props.before_camera(scene, props.principled(Alpha=0), 20, 5)
    bpy.ops.ed.undo_push()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "synced.blend"), copy=True)
    assert sum(len(one.objects) for one in bpy.data.collections) == 1
    bpy.ops.ed.undo()
    assert sum(len(one.objects) for one in bpy.data.collections) == 0
    assert bpy.context.preferences.edit.use_global_undo
    bpy.ops.ed.redo()
    assert "Plane" in bpy.context.scene.objects
