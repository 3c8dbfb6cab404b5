"""The user's own World, seen through the lens."""

import contextlib
import math

import bpy
import numpy as np
import pytest
import scenes
import worlds
from mathutils import Vector
from worlds import out, place

from bh_lensing import rig
from bh_lensing.rig.blender.animation_copy import keyed_curves
from bh_lensing.rig.blender.blocks import groups_in
from bh_lensing.rig.generate.world.sky_copy import copy_sky
from bh_lensing.rig.generate.world.wrapping import wrappers_in
from bh_lensing.rig.problems import find_problems
from bh_lensing.rig.sync import scene_data


@pytest.fixture
def scene():
    scene = scenes.fresh((16, 10))
    scenes.pinpoint(scene)
    return scene


def add(scene, mass=1e-9):
    """The polynomial is the quickest model to build, and all models share the World's copy."""
    return scenes.add(scene, model="POLYNOMIAL", mass=mass)


def add_faint(scene):
    """Exact, since the polynomial does not vanish with the mass."""
    return scenes.add(scene, mass=1e-7)


def unlensed(scene, hole):
    hole.hide_render = True
    picture = scenes.render(scene)
    hole.hide_render = False
    return picture


def assert_same(actual, expected, tolerance=2e-3):
    assert np.ptp(expected[..., :3]) > 0.01
    np.testing.assert_allclose(actual, expected, atol=tolerance * expected.max())


def assert_no_traces(capfd):
    printed = "".join(capfd.readouterr()).lower()
    assert "cycle" not in printed and "failed to add relation" not in printed


def keys(scene, hole):
    return [problem.key for problem in find_problems(scene, hole)]


@pytest.mark.parametrize("sky", worlds.ALL)
def test_a_sky_is_bent_and_is_otherwise_itself(scene, sky, capfd):
    tree = worlds.show(scene, sky)
    plain, names = scenes.render(scene), sorted(tree.nodes.keys())
    hole = add_faint(scene)
    assert_same(scenes.render(scene), plain)
    assert keys(scene, hole) == ["window"] * (sky is worlds.coordinates)

    # One pixel of the lensed picture shows what a camera sees along the bent ray.
    rig.configure(hole, {"mass": 1.0})
    lensed, heading = scenes.render(scene)[8, 13], scenes.render_pass(scene, "bh_sky")[8, 13]
    rig.remove_hole(hole)
    assert sorted(tree.nodes.keys()) == names
    np.testing.assert_array_equal(scenes.render(scene), plain)
    if sky is not worlds.coordinates:  # which turn with the camera
        scene.camera.data.lens = 1e6
        scenes.aim(scene.camera, (0, 0, 0), heading)
        along = scenes.render(scene)[5, 8]
        assert np.abs(along - plain[8, 13]).max() > 0.01
        np.testing.assert_allclose(lensed, along, atol=5e-3)
    assert_no_traces(capfd)


def test_each_engine_gets_its_own_output(scene):
    tree = worlds.show(scene, worlds.hdri)
    tree.nodes["World Output"].target = "CYCLES"
    place(tree, "OutputWorld", worlds.nested(tree), target="EEVEE")
    engines = ("CYCLES", "BLENDER_EEVEE")

    def both():
        for scene.render.engine in engines:
            yield scenes.render(scene)

    plain = list(both())
    hole = add(scene, 1.0)
    assert all(picture[5, 8, :3].max() == 0 for picture in both())
    rig.configure(hole, {"model": "NEWTONIAN", "mass": 1e-7})
    for picture, expected in zip(both(), plain, strict=True):
        assert_same(picture, expected, 0.02)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"sun_elevation": 0.06, "sun_rotation": 2.0, "sun_intensity": 0.5},
        {"sun_elevation": 2.0, "sun_rotation": -1.0, "air_density": 2.5, "altitude": 3000},
        {"sky_type": "SINGLE_SCATTERING", "aerosol_density": 4.0, "sun_size": 0.05},
    ],
)
def test_the_sun_is_cycles_own(scene, settings):
    sky = place(scene.world.node_tree, "TexSky", **settings)
    worlds.show(scene, lambda _: sky.outputs[0])
    up, round_ = sky.sun_elevation, sky.sun_rotation
    sun = Vector((math.sin(round_), math.cos(round_), 0)) * math.cos(up)
    sun.z = math.sin(up)
    scene.camera.data.lens = 36 / (2 * sky.sun_size)
    scenes.aim(scene.camera, (40, 0, 0), Vector((40, 0, 0)) + sun)
    plain = scenes.render(scene)
    add_faint(scene)
    assert plain.max() > 20 * plain[0, 0, :3].max()
    assert_same(scenes.render(scene), plain, 0.03)


def test_eevee_neither_gains_nor_loses_a_sun(scene):
    sky = place(scene.world.node_tree, "TexSky", sky_type="SINGLE_SCATTERING", sun_size=0.05)
    worlds.show(scene, lambda _: sky.outputs[0])
    scene.render.engine = "BLENDER_EEVEE"
    scenes.aim(scene.camera, (40, 0, 0), (40, 1, math.tan(sky.sun_elevation)))
    scene.camera.data.angle = 0.1
    plain = scenes.render(scene)
    scenes.add(scene, model="NEWTONIAN", mass=1e-7)
    assert_same(scenes.render(scene), plain, 0.02)


def _layered(tree):
    total = worlds.hdri(tree)
    for sky in (worlds.ramps, worlds.nested, worlds.daylight):
        total = out(tree, "AddShader", total, sky(tree))
    tree.nodes["Sky Texture"].sun_size = 0.6
    tree.nodes["Sky Texture"].sun_intensity = 0.01
    return total


def _dials(tree):
    """A number of each kind, and another value for it."""
    nodes, inner = tree.nodes, bpy.data.node_groups["Inner"].nodes
    return [
        (nodes["Mapping"].inputs["Rotation"], "default_value", (1.0, 0.0, 0.5)),
        (nodes["Background.001"].inputs["Strength"], "default_value", 0.5),
        (nodes["Color Ramp"].color_ramp.elements[1], "color", (0, 0, 4, 1)),
        (nodes["Sky Texture"], "sun_rotation", 0.0),
        (nodes["Sky Texture"], "sun_elevation", 0.45),
        (inner["Background"].inputs["Strength"], "default_value", 5.0),
    ]


def assert_follows(scene, hole, before):
    now = unlensed(scene, hole)
    assert np.abs(now - before).max() > 0.1
    assert_same(scenes.render(scene), now, 0.01)
    assert keys(scene, hole) == []
    return now


def test_edited_numbers_reach_the_lens_with_no_rebuild(scene):
    tree = worlds.show(scene, _layered)
    hole = add_faint(scene)
    built, picture = set(bpy.data.node_groups), scenes.render(scene)
    curve = tree.nodes["RGB Curves"].mapping
    for owner, name, value in _dials(tree):
        setattr(owner, name, value)
        picture = assert_follows(scene, hole, picture)
    curve.curves[3].points.new(0.8, 0.1)
    curve.update()
    tree.update_tag()
    assert_follows(scene, hole, picture)
    assert set(bpy.data.node_groups) == built


@pytest.mark.parametrize("then", ["render", "save"])
def test_an_edit_just_before_a_change_of_frame_reaches_the_lens(scene, then, tmp_path):
    scenes.add(scene, "bare")
    scene.render.filepath = str(tmp_path / "frame.png")
    scenes.frame_hole(scene)
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 0, 0, 1)
    scene.frame_set(2)
    if then == "save":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    with scenes.without_the_add_on() if then == "save" else contextlib.nullcontext():
        bpy.ops.render.render(write_still=True)  # `scenes.render` would set off an update
    red, green, _ = scenes.read(scene.render.filepath)[0, 0, :3]
    assert red > 0.5 > green


@pytest.mark.parametrize("when", ["before", "after", "in a strip"])
def test_keyed_numbers_reach_the_lens(scene, when, capfd):
    tree = worlds.show(scene, _layered)
    hole = add_faint(scene) if when == "after" else None
    for owner, name, value in _dials(tree):
        owner.keyframe_insert(name, frame=1)
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=9)
    if when == "in a strip":
        data = tree.animation_data
        data.nla_tracks.new().strips.new("Slow", 3, data.action).scale = 2
        data.action = None
    scene.frame_set(1)
    first = scenes.render(scene)
    scene.frame_set(8)
    later = scenes.render(scene)
    scene.frame_set(1)
    hole = hole or add_faint(scene)
    bpy.context.view_layer.update()
    with scenes.without_the_add_on():
        scene.frame_set(8)
        assert_same(scenes.render(scene), later, 0.01)
    assert_same(assert_follows(scene, hole, first), later, 0.01)
    assert_no_traces(capfd)


@pytest.mark.parametrize("when", ["before", "after"])
def test_driven_numbers_reach_the_lens(scene, when, capfd):
    tree = worlds.show(scene, worlds.hdri)
    hole = add_faint(scene) if when == "after" else None
    scene.camera.data.driver_add("clip_start").driver.expression = "frame / 10"
    driver = tree.nodes["Mapping"].inputs["Rotation"].driver_add("default_value", 2).driver
    target = driver.variables.new().targets[0]
    target.id_type = "CAMERA"
    target.id, target.data_path = scene.camera.data, "clip_start"
    driver.expression = "2 * var"
    first = scenes.render(scene)
    hole = hole or add_faint(scene)
    bpy.context.view_layer.update()
    with scenes.without_the_add_on():
        scene.frame_set(8)
        later = scenes.render(scene)
    assert_same(later, assert_follows(scene, hole, first))
    assert_no_traces(capfd)


def _add_after_ours(tree):
    total = out(tree, "AddShader", tree.nodes["Black Hole"].outputs[0], worlds.glow(tree))
    tree.links.new(total, tree.nodes["World Output"].inputs[0])


def _hide_ours_in_a_group(tree):
    def ours(group):
        wrapped = tree.nodes["Black Hole"].node_tree
        return out(group, "Group", worlds.hdri(group), node_tree=wrapped)

    group = out(tree, "Group", node_tree=worlds.shader_group("Mine", ours))
    tree.links.new(group, tree.nodes["Black Hole"].inputs[0])


REWIRINGS = (
    lambda tree: tree.links.new(worlds.hdri(tree), tree.nodes["Black Hole"].inputs[0]),
    lambda tree: setattr(tree.nodes["Environment Texture"], "projection", "MIRROR_BALL"),
    lambda tree: tree.links.new(worlds.stripes(tree), tree.nodes["World Output"].inputs[0]),
    _add_after_ours,
    _hide_ours_in_a_group,
    lambda _: bpy.data.node_groups["Mine"].nodes.remove(
        bpy.data.node_groups["Mine"].nodes["Mapping"]
    ),
)


def test_new_nodes_and_links_reach_the_lens_with_no_bake(scene):
    tree = worlds.show(scene, worlds.glow)
    hole = add_faint(scene)
    picture, ours = scenes.render(scene), tree.nodes["Black Hole"]
    location = ours.location.copy()
    for rewire in REWIRINGS:
        rewire(tree)
        assert keys(scene, hole) == ["world"]
        picture = assert_follows(scene, hole, picture)
        (copy,) = [one for one in bpy.data.node_groups if one.name.startswith("BH Own Sky")]
        assert not [one for one in groups_in(copy) if "World" in one.name]
        assert wrappers_in(scene.world) == [ours] and ours.location == location


def test_one_bake_lenses_what_was_put_after_our_node(scene):
    tree = worlds.show(scene, worlds.stripes)
    hole = add(scene, 1.0)
    _add_after_ours(tree)
    rig.bake(hole)
    assert keys(scene, hole) == []
    with scenes.without_the_add_on():
        once = scenes.render(scene)
    rig.remove_hole(hole)
    add(scene, 1.0)
    np.testing.assert_array_equal(once, scenes.render(scene))


def test_a_larger_sky_takes_no_more_updates_to_copy(scene):
    """An update takes time in proportion to the tree, so one for each edit would be quadratic."""
    updates, counts = [], []

    class Counter(bpy.types.ShaderNodeCustomGroup):
        bl_idname, bl_label = "ShaderNodeCounter", "Counter"

        def update(self):
            updates.append(None)

    bpy.utils.register_class(Counter)
    tree, empty = scene.world.node_tree, worlds.shader_group("Empty", lambda _: None)
    total = out(tree, "Counter", node_tree=empty)
    for layers in (2, 8):
        for _ in range(layers):
            total = out(tree, "AddShader", total, worlds.hdri(tree))
        surface = tree.links.new(total, tree.nodes["World Output"].inputs[0]).to_socket
        updates.clear()
        copy_sky(surface)
        counts.append(len(updates))
    scenes.fresh()
    bpy.utils.unregister_class(Counter)
    assert counts[0] == counts[1] > 0


def test_the_lensed_sun_follows_a_driver_and_a_moved_key(scene, capfd):
    tree = worlds.show(scene, _layered)
    sky = tree.nodes["Sky Texture"]
    sky.keyframe_insert("sun_rotation", frame=1)
    hole = add_faint(scene)
    picture = scenes.render(scene)
    (curve,) = keyed_curves(tree)
    curve.keyframe_points[0].co.y = 0.0
    sky.driver_add("sun_elevation").driver.expression = "0.45"
    assert_follows(scene, hole, picture)
    assert_no_traces(capfd)
    rig.remove_hole(hole)
    assert len(bpy.data.actions) == 1


def test_eevees_probe_is_borrowed_while_the_sky_has_no_sun(scene):
    def probe():
        bpy.context.view_layer.update()
        return scene.world.probe_resolution, scene.world.sun_threshold

    tree, scene.world.probe_resolution = scene.world.node_tree, "1024"
    hole = add(scene)
    assert probe() == ("128", 0)  # with no object to read it
    scenes.ball((0, 20, 0), 3)
    scene_data.sync(scene)
    assert probe() == ("512", 0)
    tree.links.new(worlds.hdri(tree), tree.nodes["Black Hole"].inputs[0])
    assert probe() == ("512", 10)
    rig.remove_hole(hole)
    assert probe() == ("1024", 10)
    hole = add(scene)
    scene.world.probe_resolution = "2048"
    rig.bake(hole)
    rig.remove_hole(hole)
    assert probe() == ("2048", 10)
    assert not scene.world.keys()


def test_an_unread_probe_is_given_back_too(scene):
    scene.world.probe_resolution = "1024"
    rig.remove_hole(add(scene))
    assert scene.world.probe_resolution == "1024" and not scene.world.keys()


def test_a_swapped_world_is_lensed_and_the_old_one_freed(scene):
    old = scene.world
    old.use_fake_user = True
    hole = add(scene, 1.0)
    scene.world = bpy.data.worlds.new("Other")
    picture = scenes.render(scene)
    assert picture[5, 8, 0] == 0 < picture[0, 0, 0]
    assert keys(scene, hole) == []
    assert sorted(old.node_tree.nodes.keys()) == ["Background", "World Output"]


def test_no_world_or_an_empty_one(scene):
    empty, scene.world = scene.world, None
    empty.node_tree.nodes.clear()
    for world in (None, empty):
        scene.world = world
        hole = add(scene, 1.0)
        assert keys(scene, hole) == []
        assert scenes.render(scene)[..., :3].max() == 0
        rig.remove_hole(hole)
        assert scene.world == world
        assert list(bpy.data.worlds) == [empty]
