"""The hole as an object like any other."""

import math

import bpy
import numpy as np
import pytest
import scenes
from mathutils import Euler, Matrix
from rigs import assert_alike, assert_unlike, built, contents, keys, quick, select, weighty

import bh_lensing
from bh_lensing import rig
from bh_lensing.errors import UserError
from bh_lensing.rig.generate.body import modifier
from bh_lensing.rig.generate.world import wrapping
from bh_lensing.rig.model.holes import holes_in, settings_of


@pytest.fixture
def scene():
    scene = scenes.fresh((24, 14))
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    return scene


@pytest.mark.parametrize("engine", ["CYCLES", "BLENDER_EEVEE"])
def test_add_and_render_in_the_factory_scene(scene, engine):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    scene, before = bpy.context.scene, contents()
    scene.render.engine, scene.render.compositor_device = engine, "CPU"
    scene.render.resolution_x, scene.render.resolution_y = 48, 27
    scene.cycles.samples = scene.eevee.taa_render_samples = 1
    scene.cycles.use_denoising = False
    bpy.ops.bh_lensing.add()
    hole = bpy.context.object
    assert hole.select_get()
    assert hole.bh_lensing.sky == "STARS"
    assert keys(scene, hole) == []
    assert sum(image.packed_file.size for image in bpy.data.images if image.packed_file) < 10e6

    picture = scenes.render(scene)[..., :3]
    lit = picture[..., 0] > 0.2
    assert np.isfinite(picture).all()
    assert 0.03 < lit.mean() < 0.7
    assert picture[lit][:, 0].mean() > picture[lit][:, 2].mean()
    assert np.ptp(picture[0]) > 0
    bpy.ops.bh_lensing.remove()
    assert contents() == before


def test_it_is_moved_turned_scaled_parented_and_renamed(scene, capfd):
    hole = weighty(scene, disk="THIN", quality="DRAFT", disk_turbulence=0, disk_dust=0)
    picture, nodes = scenes.render(scene), built()
    assert picture.max() > 1
    hole.rotation_euler.x = 0.5
    assert_unlike(scenes.render(scene), picture)
    hole.rotation_euler.x = 0

    # With its camera, it can be taken anywhere. The sky stays behind, so that is made flat.
    scene.world.node_tree.nodes["Mapping"].inputs["Scale"].default_value = (0, 0, 0)
    picture = scenes.render(scene)
    carrier = bpy.data.objects.new("Carrier", None)
    scene.collection.objects.link(carrier)
    hole.parent, scene.camera.parent = carrier, hole
    carrier.matrix_world = Matrix.LocRotScale((30, -7, 12), Euler((1, 2, 3)), (3, 3, 3))
    hole.location, hole.scale = (1, 2, 3), (0.1, 0.1, 0.1)
    for hole.name in ('a "b" \\ \'c\' ["mass"]', "Trou noir é", "黑洞 🕳"):
        assert_alike(scenes.render(scene), picture, 0.02)
        assert keys(scene, hole) == []
    assert built() == nodes
    bpy.ops.bh_lensing.bake()
    assert_alike(scenes.render(scene), picture, 0.02)

    depsgraph = bpy.context.evaluated_depsgraph_get()
    assert max(one.co.length for one in hole.evaluated_get(depsgraph).data.vertices) == (
        pytest.approx(18, rel=0.01)
    )
    assert "Dependency cycle" not in "".join(capfd.readouterr())


def test_keyed_and_driven_values_and_camera_moves_rebuild_nothing(scene):
    hole = weighty(scene, mass=2.0)
    heavy, nodes = scenes.render(scene), built()
    hole.keyframe_insert('["mass"]', frame=9)
    hole["mass"] = 1.0
    hole.keyframe_insert('["mass"]', frame=1)
    light = scenes.render(scene)
    assert_unlike(light, heavy)
    scene.frame_set(9)
    assert_alike(scenes.render(scene), heavy)

    hole.animation_data_clear()
    hole.driver_add('["mass"]').driver.expression = "frame / 9"
    assert_alike(scenes.render(scene), light)
    scenes.frame_hole(scene, distance=10)
    assert_unlike(scenes.render(scene), light)
    assert built() == nodes


@pytest.mark.parametrize("beyond", [-5.0, 7.0, math.inf, math.nan])
def test_a_value_past_its_limits_is_held_at_one_and_does_no_lasting_harm(scene, beyond):
    hole = weighty(scene, disk="THIN", quality="DRAFT", disk_dust=0.5)

    def with_dust(value):
        hole["disk_dust"] = value
        hole.update_tag()
        return scenes.render(scene)

    usual, limit = with_dust(0.5), with_dust(float(beyond > 1))
    assert_unlike(usual, limit)
    assert_alike(with_dust(beyond), limit)
    assert_alike(with_dust(0.5), usual)


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_is_a_hole_of_its_own(scene, linked):
    plain = scenes.render(scene)
    hole = quick(scene, disk_colour="RAMP")
    alone = scenes.render(scene)
    select(hole)
    bpy.ops.object.duplicate(linked=linked)
    twin = bpy.context.object
    twin.location.x = 12
    assert_unlike(scenes.render(scene), alone)
    assert keys(scene, hole) == ["several"]
    assert twin.bh_lensing.disk_ramp != hole.bh_lensing.disk_ramp

    bpy.data.objects.remove(hole)
    twin.location.x = 0
    assert_alike(scenes.render(scene), alone)
    rig.remove_hole(twin)
    assert_alike(scenes.render(scene), plain, 0)


def test_a_fifth_hole_is_refused_or_named(scene):
    hole = quick(scene)
    for _ in range(4):
        scene.collection.objects.link(hole.copy())
    assert "failed" in keys(scene, hole)
    with pytest.raises(RuntimeError, match="at most 4"):
        bpy.ops.bh_lensing.add(preset="bare")


DELETIONS = {
    "operator": lambda _: bpy.ops.object.delete(),
    "data": lambda hole: bpy.data.objects.remove(hole),
}


@pytest.mark.parametrize("delete", DELETIONS.values(), ids=DELETIONS)
@pytest.mark.parametrize("add_on", [True, False])
def test_deleting_it_gives_the_world_back(scene, delete, add_on):
    plain, before = scenes.render(scene), contents()
    hole = quick(scene, sky="BOTH")
    select(hole)
    assert_unlike(scenes.render(scene), plain)
    if add_on:
        delete(hole)
    else:
        with scenes.without_the_add_on():
            delete(hole)
            assert_alike(scenes.render(scene), plain, 0)
    assert_alike(scenes.render(scene), plain, 0)
    assert contents() == before


def test_enable_disable_enable(scene):
    def ours():
        handlers = [one for one in vars(bpy.app.handlers.__class__) if one.endswith("_post")]
        functions = [one for name in handlers for one in getattr(bpy.app.handlers, name)]
        types = [name for name in dir(bpy.types) if name.startswith("BH_LENSING")]
        return len(types), sum(one.__module__.startswith("bh_lensing") for one in functions)

    hole = quick(scene, quality="FINAL")
    settings, picture, enabled = settings_of(hole), scenes.render(scene), ours()
    for _ in range(2):
        with scenes.without_the_add_on():
            bh_lensing.unregister()
            assert ours() == (0, 0) != enabled
            assert_alike(scenes.render(scene), picture, 0)
        bh_lensing.register()
        assert ours() == enabled
    assert settings_of(hole) == settings
    assert keys(scene, hole) == []


def test_undo_and_redo(scene):
    plain, before = scenes.render(scene), contents()
    bpy.ops.ed.undo_push()
    bpy.ops.bh_lensing.add("EXEC_DEFAULT", True, preset="bare")
    lensed = scenes.render(bpy.context.scene)
    bpy.ops.bh_lensing.remove("EXEC_DEFAULT", True)
    for step, expected in (("undo", lensed), ("undo", plain), ("redo", lensed), ("undo", plain)):
        getattr(bpy.ops.ed, step)()
        assert_alike(scenes.render(bpy.context.scene), expected, 0)
    assert contents() == before


def _wrapper(scene):
    return wrapping.wrappers_in(scene.world)[0]


def _table():
    return next(image for image in bpy.data.images if image.packed_file)


def _paint_table():
    _table().pixels.foreach_set(np.zeros(len(_table().pixels), np.float32))


def _path():
    shaders = (tree for tree in bpy.data.node_groups if tree.type == "SHADER")
    return max(shaders, key=lambda tree: len(tree.nodes))


def _change_a_number():
    for node in _path().nodes:
        if node.type == "MATH":
            node.operation = "SINE"


# With whether the panel can tell.
HARMS = (
    (lambda scene, _: scene.world.node_tree.nodes.remove(_wrapper(scene)), True),
    (lambda scene, _: setattr(_wrapper(scene), "mute", True), True),
    (lambda scene, _: bpy.data.node_groups.remove(_wrapper(scene).node_tree), True),
    (lambda scene, _: _wrapper(scene).node_tree.nodes.clear(), True),
    (lambda *_: bpy.data.node_groups.remove(_path()), True),
    (lambda *_: _path().links.clear(), True),
    (lambda *_: bpy.data.batch_remove(list(bpy.data.node_groups)), True),
    (lambda *_: bpy.data.images.remove(_table()), True),
    (lambda *_: _table().scale(4, 4), True),
    (lambda *_: _paint_table(), True),
    (lambda *_: (_paint_table(), _table().pack()), False),
    (lambda *_: _change_a_number(), False),
    (lambda *_: bpy.data.batch_remove(list(bpy.data.materials)), False),
    (lambda _, hole: hole.modifiers.clear(), True),
    (lambda _, hole: hole.pop("mass"), True),
)


def test_bake_mends_any_harm(scene):
    hole = quick(scene)
    picture, whole = scenes.render(scene), contents()
    for index, (harm, is_seen) in enumerate(HARMS):
        harm(scene, hole)
        assert keys(scene, hole) or not is_seen, index
        bpy.ops.bh_lensing.bake()
        assert np.array_equal(scenes.render(scene), picture), index
        assert keys(scene, hole) == [], index
        assert len(contents()) == len(whole), index


def test_purging_takes_nothing_that_is_needed(scene):
    hole = weighty(scene, disk="THIN", quality="DRAFT", disk_colour="RAMP")
    picture, whole = scenes.render(scene), contents()
    bpy.data.orphans_purge(do_recursive=True)
    assert contents() == whole
    assert keys(scene, hole) == []
    assert_alike(scenes.render(scene), picture, 0)


STAGES = (
    "rig.generate.shaders.world_group",
    "rig.generate.body.modifier.body_tree",
    "rig.generate.body.modifier.attach",
    "rig.generate.osl.sync",
)


@pytest.mark.parametrize("stage", STAGES)
def test_a_failure_half_way_leaves_nothing_half_built(scene, stage, monkeypatch):
    def fail_once():
        def fail(*_):
            monkeypatch.undo()
            raise MemoryError

        monkeypatch.setattr(f"bh_lensing.{stage}", fail)
        return pytest.raises(MemoryError)

    before = contents()
    with fail_once():
        quick(scene)
    assert contents() == before

    hole = quick(scene)
    picture, settings = scenes.render(scene), settings_of(hole)
    for edit in (lambda: rig.configure(hole, {"sky": "STARS", "mass": 3}), lambda: rig.bake(hole)):
        with fail_once():
            edit()
        assert settings_of(hole) == settings
        assert keys(scene, hole) == []
        assert modifier.modifier_of(hole).node_group
        assert_alike(scenes.render(scene), picture, 0)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mass": 0}, "mass must be"),
        ({"mass": -1}, "mass must be"),
        ({"spin": float("nan")}, "spin must be"),
        ({"disk": "THICK"}, "disk is one of"),
        ({"spinn": 0.1}, "did you mean 'spin'"),
    ],
)
def test_bad_settings_add_nothing(scene, settings, cause):
    before = contents()
    with pytest.raises(UserError, match=cause):
        quick(scene, **settings)
    assert contents() == before


def test_operators_say_why_they_cannot_run(scene):
    with pytest.raises(RuntimeError, match="no preset 'nope'"):
        bpy.ops.bh_lensing.add(preset="nope")
    for operator in (bpy.ops.bh_lensing.bake, bpy.ops.bh_lensing.remove):
        with pytest.raises(RuntimeError, match="no Black Hole"):
            operator()
    for function in (rig.bake, rig.remove_hole, lambda thing: rig.configure(thing, {})):
        with pytest.raises(UserError, match="not a Black Hole"):
            function(scene.camera)
    assert not holes_in(scene)


def test_a_rebuild_leaves_the_users_copies_of_our_blocks(scene):
    hole = quick(scene)
    horizon, group = bpy.data.materials["BH Horizon"], _path()
    copies = [horizon.copy(), horizon.copy(), horizon.copy(), group.copy()]
    copies[0].name, copies[1].name = "Mine", "BH Horizon, but red"
    names = [(copy.rna_type.identifier, copy.name) for copy in copies]
    rig.bake(hole)
    rig.remove_hole(hole)
    assert [(copy.rna_type.identifier, copy.name) for copy in copies] == names
    assert "BH Horizon" not in bpy.data.materials
