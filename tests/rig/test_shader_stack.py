"""Each host leaves room on Cycles' stack for the user's World. A full stack renders black."""

import bpy
import props
import pytest
import scenes
import stack
import worlds

from bh_lensing.rig.blender.stored import FEATURES
from bh_lensing.rig.live.features import SceneFeatures

ROOM = 66  # floats: the first multiple of 3 from 64
FULLEST = {"disk": "VOLUME", "jets": True, "sky": "BOTH", "observer": "ORBIT", "lens_objects": True}
FULLEST |= {"jet_structure": 1.0}


@pytest.fixture
def scene(scene):
    scene.render.resolution_x, scene.render.resolution_y = 4, 4
    scenes.compass_sky(scene)
    scenes.ball((0, 20, 0), 3)  # or no object is looked for
    return scene


@pytest.mark.parametrize("observer", ["ORBIT", "FALL"])
@pytest.mark.parametrize("spin", [0, 0.9])
def test_the_largest_shaders_leave_room(scene, spin, observer):
    scenes.add(scene, spin=spin, **FULLEST | {"observer": observer})
    assert len(stack.hosts(scene)) >= 3
    assert not stack.overflows(scene, ROOM)


@pytest.mark.parametrize("clouds", [0.0, pytest.param(0.5, marks=pytest.mark.slow)])
def test_the_shortcuts_that_jets_forgo_leave_room(scene, clouds):
    scenes.add(scene, spin=0.9, disk_clouds=clouds, **FULLEST | {"jets": False})
    assert not stack.overflows(scene, ROOM)


@pytest.mark.slow
@pytest.mark.parametrize(("spin", "jets"), [(0, False), (0, True), (0.9, False), (0.9, True)])
def test_the_widest_world_fits_beside_a_far_pane_and_both_forms_of_gas(scene, spin, jets):
    """Ballast would overstate it: a World's values are off the stack before the clouds are on."""
    worlds.show(scene, lambda tree: worlds.greedy(tree, 20))
    props.before_camera(scene, props.principled(Alpha=0), 20, 30)
    more = {"disk_clouds": 0.5, "object_redshift": 1, "sky_foreground": 0.1, "jets": jets}
    scenes.add(scene, spin=spin, **FULLEST | more)
    with stack.picture_in_world():
        assert not stack.render(scene)[1]
    assert SceneFeatures(*scene[FEATURES]).hull_walls


@pytest.mark.slow
@pytest.mark.parametrize("observer", ["ORBIT", "FALL"])
def test_every_pass_fits_under_motion_blur(scene, observer):
    props.before_camera(scene, props.principled(Alpha=0), 20, 30)
    scenes.add(scene, spin=0.9, disk_clouds=0.5, **FULLEST | {"observer": observer})
    bpy.ops.bh_lensing.add_aovs()
    scene.render.use_motion_blur = scene.view_layers[0].use_pass_z = True
    assert not stack.render(scene)[1]


def test_two_spinning_holes_leave_room(scene):
    for index in range(2):
        scene.cursor.location = (9 * index, 9 * index, 0)
        scenes.add(scene, spin=0.9, sky="STARS", disk="VOLUME")
    assert not stack.overflows(scene, ROOM)


def test_the_ballast_fills_the_stack_of_each_host(scene):
    scenes.add(scene, lens_objects=True, disk="THIN")
    assert len(stack.overflows(scene, 225)) == len(("World", "Lens", "Catcher"))


def test_the_ballast_takes_what_it_is_said_to(scene):
    assert stack.FLOATS - 21 <= stack.free_floats(scene, scene.world.node_tree) < stack.FLOATS
