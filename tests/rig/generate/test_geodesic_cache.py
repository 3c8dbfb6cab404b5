"""The lens that reads the path map, against the shaders that solve each ray."""

import bpy
import numpy as np
import pytest
import scenes

from bh_lensing import rig
from bh_lensing.rig.generate import geodesic_cache


@pytest.fixture
def scene(scene):
    scene.render.resolution_x, scene.render.resolution_y = 64, 36
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    return scene


@pytest.mark.parametrize("lens_objects", [False, True])
def test_the_map_draws_what_the_closed_form_does(scene, monkeypatch, lens_objects):
    settings = {"spin": 0.9, "disk": "THIN", "observer": "ORBIT", "lens_objects": lens_objects}
    # The finest filaments are far thinner than a pixel, so one ray says nothing of them.
    hole = scenes.add(scene, mass=0.8, disk_lighting=0, disk_pattern_scale=0.1, **settings)
    hole.location, hole.rotation_euler, hole.scale = (1, 2, -1), (0.3, 0.2, 2), (1.5, 1.5, 1.5)
    scenes.ball((6, 20, 0), 3, scenes.glowing((0, 3, 0)))
    mapped = scenes.render(scene)
    monkeypatch.setattr(geodesic_cache.layout, "DISTANCES", (0, 0))
    rig.bake(hole)
    exact = scenes.render(scene)
    assert 0 < np.abs(mapped - exact).mean() < 0.01 * exact[..., :3].mean()
    assert np.quantile(np.abs(mapped - exact), 0.5) < 2e-4


def test_the_maps_corners_find_what_the_paths_own_do(scene, monkeypatch):
    scene.render.resolution_x, scene.render.resolution_y = 160, 90
    for place, radius in ((6, 20, 0), 3), ((-1, -5, 1), 1), ((1, -35, 3), 0.4):
        scenes.ball(place, radius, scenes.glowing((0, 3, 0)))
    hole = scenes.add(scene, mass=0.8, spin=0.9, lens_objects=True)
    hole.location, hole.rotation_euler, hole.scale = (1, 2, -1), (0.3, 0.2, 2), (1.5, 1.5, 1.5)
    assert any("bh_corners" in one.name for one in _sockets_of_raycasts())
    mapped = scenes.render(scene)[..., 1] > 2
    monkeypatch.setattr(geodesic_cache, "_MOST_CORNERS", 0)
    rig.bake(hole)
    solved = scenes.render(scene)[..., 1] > 2
    assert (mapped != solved).sum() < 0.01 * solved.sum()


def _sockets_of_raycasts():
    trees = [*bpy.data.node_groups, *(one.node_tree for one in bpy.data.materials)]
    casts = (one for tree in trees for one in tree.nodes if one.bl_idname == "ShaderNodeRaycast")
    return [socket for one in casts for socket in one.outputs]


def test_a_keyed_spin_and_a_moving_camera_need_no_bake(scene):
    hole = scenes.add(scene, lens_objects=True, spin=0.9)
    for spin, distance in [(0, 30), (-0.6, 12), (0.9, 3.5)]:
        hole["spin"] = float(spin)
        hole.update_tag()
        scenes.frame_hole(scene, distance, 20, 120)
        with_lens = scenes.render(scene)
        hole.modifiers[0].show_render = False
        assert np.abs(scenes.render(scene) - with_lens)[..., :3].mean() < 2e-3
        hole.modifiers[0].show_render = True


@pytest.mark.parametrize("kind", ["mesh", "instance", "ninth", "set"])
def test_an_object_that_is_added_with_no_add_on_is_lensed(scene, kind):
    """With no object in the scene, the lens leaves its chords out."""
    scenes.add(scene, lens_objects=True)
    with scenes.without_the_add_on():
        for _ in range(8 if kind == "ninth" else 2):
            bpy.ops.object.empty_add()
        ball = scenes.ball((0, 25, -2.8), 2, scenes.glowing((0, 0, 9)))
        if kind in ("instance", "set"):
            scene.collection.objects.unlink(ball)
        if kind == "instance":
            empty = scene.objects["Empty"]
            empty.instance_type, empty.instance_collection = (
                "COLLECTION",
                bpy.data.collections.new("A"),
            )
            empty.instance_collection.objects.link(ball)
        if kind == "set":
            scene.background_set = bpy.data.scenes.new("Set")
            scene.background_set.collection.objects.link(ball)
        seen = scenes.render(scene)[..., 2] > 5
    assert seen.sum() > 40 and not seen[16:20, 30:34].any()
