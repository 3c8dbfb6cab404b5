"""What the tests of the rig share."""

import subprocess
import sys

import bpy
import numpy as np
import scenes

from bh_lensing.rig.problems import find_problems

_KINDS = ("objects", "meshes", "lights", "materials", "node_groups", "images", "texts", "worlds")


def quick(scene, **settings):
    """The hole that is quickest to build. Its lens has one size, whatever the mass."""
    return scenes.add(scene, **{"model": "POLYNOMIAL"} | settings)


def weighty(scene, **settings):
    """The quickest whose mass counts."""
    return scenes.add(scene, model="NEWTONIAN", table_size=48, **settings)


def keys(scene, hole):
    bpy.context.view_layer.update()
    return [problem.key for problem in find_problems(scene, hole)]


def contents():
    """The names of all in the file that a hole adds to."""
    names = {(kind, block.name) for kind in _KINDS for block in getattr(bpy.data, kind)}
    names |= {(one.name, node.name) for one in bpy.data.worlds for node in one.node_tree.nodes}
    return names - {("images", "Render Result"), ("images", "Viewer Node")}


def built():
    return {block.session_uid for block in (*bpy.data.node_groups, *bpy.data.images)}


def assert_alike(picture, other, tolerance=1e-3):
    np.testing.assert_allclose(picture, other, atol=tolerance)


def assert_unlike(picture, other):
    assert np.abs(picture - other).max() > 0.1


def select(*things):
    bpy.context.view_layer.update()
    for thing in bpy.context.view_layer.objects:
        thing.select_set(thing in things)
    bpy.context.view_layer.objects.active = things[0]


def run_elsewhere(script, *arguments):
    """In a new process of this Blender, with no add-on and scripts off. Returns what it prints."""
    flags = ["-b", "--factory-startup", "-Y", "--python-exit-code", "1", "--python"]
    program = [bpy.app.binary_path, *flags] if bpy.app.binary_path else [sys.executable]
    command = [*program, script, "--", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout
