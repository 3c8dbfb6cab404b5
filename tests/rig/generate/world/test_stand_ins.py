"""A stand-in World goes with the hole only if the user has not worked on it."""

import bpy
import pytest
import worlds
from rigs import quick

from bh_lensing import rig
from bh_lensing.rig.blender.animation_copy import keyed_curves
from bh_lensing.rig.blender.blocks import building, new_tree
from bh_lensing.rig.generate.world import wrapping


def fraction(scene):
    """The scene's World, keyed, and used by a scene that has no hole."""
    world = bpy.data.scenes.new("Other").world = scene.world
    strength = world.node_tree.nodes["Background"].inputs[1]
    for frame, value in ((1, 1.0), (9, 3.0)):
        strength.default_value = value
        strength.keyframe_insert("default_value", frame=frame)
    return world


def wrap(scene):
    """As a build does, with a group that is quicker to make."""
    with building():
        world, group = wrapping.world_to_wrap(scene), new_tree("World", role=wrapping.WRAPPER)
        for side in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Sky", in_out=side, socket_type="NodeSocketShader")
        wrapping.wrap(scene, world, dict.fromkeys(wrapping.outputs_of(world), group))
    return world


def background(world):
    return world.node_tree.nodes["Background"]


WORK = {
    "loose node": lambda world: worlds.noise(world.node_tree),
    "aov": lambda world: worlds.place(world.node_tree, "OutputAOV"),
    "mist": lambda world: setattr(world.mist_settings, "depth", 3),
    "visibility": lambda world: setattr(world.cycles_visibility, "diffuse", False),
    "sampling": lambda world: setattr(world.cycles, "max_bounces", 3),
    "light group": lambda world: setattr(world, "lightgroup", "Sky"),
    "property": lambda world: world.__setitem__("note", {"for": [1, 2]}),
    "name": lambda world: setattr(world, "name", "Night (lensed)"),
    "fake user": lambda world: setattr(world, "use_fake_user", True),
    "label": lambda world: setattr(background(world), "label", "Mine"),
    "layout": lambda world: setattr(background(world), "location", (50, 70)),
    "colour": lambda world: setattr(background(world).inputs[0], "default_value", (1, 0, 0, 1)),
    "key": lambda world: background(world).inputs[1].keyframe_insert("default_value", frame=4),
    "driver": lambda world: world.mist_settings.driver_add("start"),
}


@pytest.mark.parametrize("is_space", [False, True])
def test_any_work_keeps_it(scene, is_space):
    original = None if is_space else fraction(scene)
    if not is_space:  # the other scene must have other holes
        marker = bpy.data.objects.new("Hole", None)
        marker["bh_lensing_version"] = 2
    for name, work in {"none": None, **WORK}.items():
        scene.world = original
        with building():  # which holds the watcher back
            if original:
                scene.collection.objects.link(marker)
            world = wrap(scene)
            assert world != original
            scene.frame_set(scene.frame_current % 8 + 1)
            if work:
                work(world)
            if original:
                scene.collection.objects.unlink(marker)
            wrapping.release(scene)
        assert (scene.world == original) == (work is None), name
        if work:
            assert not wrapping.wrappers_in(world)
            assert not [key for key in dict(world) if key.startswith("bh_")]


def test_it_has_its_own_keys(scene):
    original = fraction(scene)
    hole = quick(scene)
    rig.remove_hole(hole)
    assert scene.world == original and len(bpy.data.actions) == 1

    quick(scene)
    assert len(keyed_curves(scene.world.node_tree)) == 1
    scene.world.node_tree.nodes.remove(background(scene.world))
    assert len(keyed_curves(original.node_tree)) == 1


@pytest.mark.parametrize(
    "edit",
    [lambda one: setattr(one, "name", "My flicker"), lambda one: one.slots.new("OBJECT", "Ship")],
)
def test_its_action_stays_once_it_is_worked_on(scene, edit):
    fraction(scene)
    hole = quick(scene)
    edit(scene.world.node_tree.animation_data.action)
    rig.remove_hole(hole)
    assert [(one.users, list(one.keys())) for one in bpy.data.actions] == [(1, [])] * 2


def test_remove_says_that_it_stays(scene, capfd):
    scene.world = None
    quick(scene)
    scene.world.mist_settings.depth = 3
    bpy.ops.bh_lensing.remove()
    assert "You have worked on the World 'Space'" in capfd.readouterr().out
