"""What Add makes of the start-up scene."""

import math

import bpy
import pytest
import scenes
from mathutils import Vector
from rigs import keys, quick

from bh_lensing import rig
from bh_lensing.errors import UserError
from bh_lensing.rig.editing import shots
from bh_lensing.rig.model.holes import holes_in

QUICK = {"model": "POLYNOMIAL"}


@pytest.fixture
def startup():
    scenes.fresh()
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    return bpy.context.scene


def elevation(camera, thing):
    bpy.context.view_layer.update()
    offset = camera.matrix_world.translation - thing.matrix_world.translation
    return 90 - math.degrees(offset.angle(thing.matrix_world.col[2].xyz))


def test_the_operator_tilts_the_disk_only_when_asked(startup):
    bpy.ops.bh_lensing.add(preset="bare", align="CAMERA")
    assert elevation(startup.camera, bpy.context.object) == pytest.approx(8, abs=0.01)
    bpy.ops.bh_lensing.remove()
    bpy.ops.bh_lensing.add(preset="bare")
    assert bpy.context.object.rotation_euler[:] == (0, 0, 0)


@pytest.mark.parametrize(("place", "expected"), [((1, 2, 33), 8), ((9, -20, -20), -8)])
def test_the_camera_stays_on_its_side_of_the_disk(scene, place, expected):
    scenes.aim(scene.camera, place)
    hole = rig.add_hole(scene, QUICK, (1, 2, 3), align="CAMERA")
    assert elevation(scene.camera, hole) == pytest.approx(expected, abs=0.01)
    with pytest.raises(UserError, match="WORLD, CAMERA"):
        rig.add_hole(scene, QUICK, align="VIEW")
    assert holes_in(scene) == [hole]


def test_a_pair_orbits_in_the_tilted_plane(startup):
    first = rig.add_hole(startup, QUICK | {"companion": {}, "disk_speed": 900}, align="CAMERA")
    for frame in 1, 20:
        startup.frame_set(frame)
        axis = first.matrix_world.col[2].xyz
        assert elevation(startup.camera, first.parent) == pytest.approx(8, abs=0.01)
        assert axis.dot(first.matrix_world.translation) == pytest.approx(0, abs=1e-5)
        assert axis.angle(Vector((0, 0, 1))) > 0.2
    startup.frame_end = 24
    startup.frame_set(1)
    camera = shots.add_shot(startup, first, "orbit")
    assert elevation(camera, first.parent) == pytest.approx(5, abs=0.01)


def test_the_cube_is_hidden_until_the_hole_goes(startup):
    cube, materials = startup.objects["Cube"], set(bpy.data.materials)
    hole = rig.add_hole(startup, QUICK)
    assert cube.hide_render and cube.hide_viewport and "enclosed Cube" not in keys(startup, hole)
    rig.remove_hole(hole)
    assert not (cube.hide_render or cube.hide_viewport or cube.keys())
    assert set(bpy.data.materials) == materials

    rig.add_hole(startup, QUICK, (0.9, 0, 0))
    assert not cube.hide_render


def surface(cube):
    return cube.active_material.node_tree.nodes["Principled BSDF"]


EDITS = {
    "moved": lambda cube: setattr(cube, "location", (0.1, 0, 0)),
    "reshaped": lambda cube: setattr(cube.data.vertices[0], "co", (2, 1, 1)),
    "modified": lambda cube: cube.modifiers.new("Bevel", "BEVEL"),
    "painted": lambda cube: setattr(surface(cube).inputs["Metallic"], "default_value", 1),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_cube_that_was_worked_on_is_only_named(startup, edit):
    cube = startup.objects["Cube"]
    EDITS[edit](cube)
    hole = rig.add_hole(startup, QUICK)
    assert not cube.hide_render and "enclosed Cube" in keys(startup, hole)


def test_a_ring_round_the_hole_does_not_enclose_it(scene):
    hole = quick(scene)
    bpy.ops.mesh.primitive_torus_add(major_radius=9, minor_radius=2)
    scenes.ball((0, 1, 0), 5).name = "Shell"
    assert keys(scene, hole) == ["enclosed Shell"]
