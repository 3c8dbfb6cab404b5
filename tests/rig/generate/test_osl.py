"""Choosing the OSL back end, falling back from it, and exporting its source."""

import bpy
import numpy as np
import pytest
import scenes

import bh_lensing
from bh_lensing import rig
from bh_lensing.cli.devices import use_device
from bh_lensing.cli.preflight import check_scene
from bh_lensing.errors import UserError
from bh_lensing.expr.osl import shader
from bh_lensing.rig.blender import scripts
from bh_lensing.rig.generate import osl
from bh_lensing.rig.model.ramp import ramp_node
from bh_lensing.rig.problems import find_problems

needs_osl = scenes.needs_osl


@pytest.fixture(autouse=True)
def marked_scripts(monkeypatch):
    """Makes the sky half as bright in OSL as in nodes, to tell which of them drew a picture."""

    def marked(*args):
        made = shader(*args)
        return made._replace(source=made.source.replace("    escapes = ", "    escapes = 0.5 * "))

    monkeypatch.setattr(scripts, "shader", marked)


def telltale(scene, **settings):
    scenes.flat_sky(scene, (1, 1, 1))
    return scenes.add(scene, backend="OSL", **settings)


def drawn_by(scene):
    pixels = scenes.render(scene)[..., 0]
    assert pixels.min() < 0.01, "there is no shadow"
    return {0.5: "OSL", 1.0: "NODES"}[round(float(pixels[-1, 0]), 2)]


def problem(scene, hole, key):
    return next((one for one in find_problems(scene, hole) if one.key == key), None)


@needs_osl
@pytest.mark.parametrize("before", [False, True])
def test_choosing_it_turns_osl_on_and_leaving_puts_that_back(scene, before):
    scene.cycles.shading_system = before
    hole = scenes.add(scene)
    for leave in (lambda: rig.configure(hole, {"backend": "NODES"}), lambda: rig.remove_hole(hole)):
        hole.bh_lensing.backend = "OSL"
        assert scene.cycles.shading_system and bpy.data.texts
        assert problem(scene, hole, "osl") is None
        leave()
        assert scene.cycles.shading_system == before
        assert not bpy.data.texts and "bh_lensing_shading_system" not in scene
    assert not [key for key in scene.keys() if "bh_" in key]  # noqa: SIM118


@needs_osl
@pytest.mark.parametrize(
    ("owner", "name", "value", "words"),
    [
        ("cycles", "shading_system", False, "is off"),
        ("cycles", "device", "GPU", "needs the CPU"),
        ("render", "engine", "BLENDER_EEVEE", "Only Cycles"),
    ],
)
def test_nodes_stand_in_where_it_cannot_run(scene, owner, name, value, words):
    hole = telltale(scene)
    setattr(getattr(scene, owner), name, value)
    assert drawn_by(scene) == "NODES"
    line = problem(scene, hole, "osl")
    assert words in line.message
    line.mend()
    assert drawn_by(scene) == "OSL"


@needs_osl
def test_it_is_left_off_for_a_gpu(scene, tmp_path):
    scene.cycles.device = "GPU"
    hole = telltale(scene)
    assert not scene.cycles.shading_system
    for device in ("CPU", "GPU"):
        scene.cycles.device = device
        bpy.context.view_layer.update()
        assert scene.cycles.shading_system == (device == "CPU")
    use_device(scene, "CPU")
    assert scene.cycles.shading_system
    scene.cycles.device = "GPU"
    scene.frame_set(2)  # which takes the edit in, so that no update reports it
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "farm.blend"), copy=True)
    assert not scene.cycles.shading_system
    assert problem(scene, hole, "stale") is None


@needs_osl
def test_objects_that_optix_would_lose_are_a_fault(scene, monkeypatch):
    """The user's own scripts may have asked for OSL."""
    hole = scenes.add(scene, lens_objects=True, model="NEWTONIAN", table_size=48)
    scene.cycles.shading_system = True
    assert problem(scene, hole, "optix") is None
    scene.cycles.device = "GPU"
    assert not osl.gpu_is_optix() and not problem(scene, hole, "optix").spoils
    monkeypatch.setattr(osl, "gpu_is_optix", lambda: True)
    with pytest.raises(UserError, match="OptiX finds no lensed objects"):
        check_scene(scene, [1])
    problem(scene, hole, "optix").mend()
    assert not scene.cycles.shading_system and problem(scene, hole, "optix") is None


@needs_osl
def test_nodes_that_osl_slows_get_a_line(scene):
    hole = scenes.add(scene, disk="NONE")
    assert problem(scene, hole, "slow nodes") is None
    scene.cycles.shading_system = True
    problem(scene, hole, "slow nodes").mend()
    assert not scene.cycles.shading_system
    hole.bh_lensing.backend = "OSL"
    assert scene.cycles.shading_system and problem(scene, hole, "slow nodes") is None


def test_a_build_without_osl_gets_nodes_and_a_line(scene, monkeypatch):
    monkeypatch.setattr(osl, "has_osl", lambda: False)
    hole = telltale(scene)
    assert not scene.cycles.shading_system
    assert drawn_by(scene) == "NODES"
    assert "has no OSL" in problem(scene, hole, "osl").message


@needs_osl
@pytest.mark.parametrize(
    ("settings", "words"), [({"model": "NEWTONIAN"}, "exact"), ({"integrator": "RK4"}, "exact")]
)
def test_other_light_models_get_nodes_and_a_line(scene, settings, words):
    hole = telltale(scene, **settings)
    assert drawn_by(scene) == "NODES"
    assert words in problem(scene, hole, "osl").message


@needs_osl
def test_a_packed_image_gets_nodes_and_a_line(scene):
    hole = telltale(scene, disk="THIN")
    image = bpy.data.images.new("White", 4, 4)
    image.pixels = np.ones(64)
    image.pack()
    hole.bh_lensing.disk_image = image
    assert not scene.cycles.shading_system
    assert drawn_by(scene) == "NODES"
    assert "packed" in problem(scene, hole, "osl").message


@needs_osl
def test_an_edited_ramp_asks_for_a_bake(scene):
    scenes.frame_hole(scene, elevation=30)
    red = ((0.0, (1.0, 0.0, 0.0)),)
    hole = scenes.add(scene, backend="OSL", disk="THIN", disk_colour="RAMP", ramp=red)
    assert problem(scene, hole, "stale") is None
    ramp_node(hole).color_ramp.elements[0].color = (0, 1, 0, 1)
    problem(scene, hole, "stale").mend()
    assert problem(scene, hole, "stale") is None
    red, green, _ = scenes.render(scene)[..., :3].mean(axis=(0, 1))
    assert scene.cycles.shading_system and green > 0.02 > red


@needs_osl
def test_it_can_be_chosen_under_eevee_for_cycles_to_use_later(scene):
    scene.render.engine = "BLENDER_EEVEE"
    telltale(scene)
    scene.render.engine = "CYCLES"
    assert drawn_by(scene) == "OSL"


@needs_osl
def test_a_saved_file_renders_its_keys_with_no_add_on(scene, tmp_path):
    hole = telltale(scene)
    for frame, spin in ((1, 0.0), (9, 0.9)):
        hole["spin"] = spin
        hole.keyframe_insert('["spin"]', frame=frame)
    scene.frame_set(9)
    before = scenes.render(scene)
    scene.frame_set(1)
    assert not np.array_equal(scenes.render(scene), before)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bh_lensing.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"), use_scripts=False)
    scene = bpy.context.scene
    assert drawn_by(scene) == "OSL"
    scene.frame_set(9)
    np.testing.assert_allclose(scenes.render(scene), before, atol=1e-5)


@needs_osl
def test_a_failed_compile_leaves_the_nodes_as_they_were(scene, monkeypatch):
    scenes.compass_sky(scene)
    hole = scenes.add(scene)
    before, groups = scenes.render(scene), len(bpy.data.node_groups)
    monkeypatch.setattr(scripts, "shader", lambda *_: ("not a shader", (), ()))
    with pytest.raises(UserError, match="could not compile"):
        rig.configure(hole, {"backend": "OSL"})
    assert hole.bh_lensing.backend == "NODES" and not scene.cycles.shading_system
    assert len(bpy.data.node_groups) == groups and not bpy.data.texts
    np.testing.assert_array_equal(scenes.render(scene), before)


def test_the_panel_says_how_several_holes_are_approximated(scene):
    hole = scenes.add(scene)
    scenes.add(scene).location = (20, 0, 0)
    assert "added up" in problem(scene, hole, "several").message
    hole.bh_lensing.model = "BENT_RAY"
    assert "one after another" in problem(scene, hole, "several").message


@needs_osl
def test_the_exported_shader_works_by_itself(scene, tmp_path):
    scenes.frame_hole(scene, elevation=30)
    hole = scenes.add(scene, backend="OSL", disk="THIN", model="KERR", spin=0.7, disk_outer=14.0)
    scene.frame_set(50)
    wanted = scenes.render(scene)
    bpy.ops.bh_lensing.export_osl(filepath=str(tmp_path / "hole.osl"))
    source = (tmp_path / "hole.osl").read_text()
    assert "float disk_outer = 14.0" in source and "void Sheet(" in source
    assert max(map(len, source.splitlines())) <= 100

    rig.remove_hole(hole)
    scene.cycles.shading_system = True
    tree = scene.world.node_tree
    script = tree.nodes.new("ShaderNodeScript")
    script.script = bpy.data.texts.load(str(tmp_path / "hole.osl"))
    view = tree.nodes.new("ShaderNodeTexCoord").outputs["Generated"]
    tree.links.new(view, script.inputs["view"])
    tree.links.new(script.outputs["light"], tree.nodes["Background"].inputs["Color"])
    assert wanted[..., :3].mean() > 0.02
    assert np.abs(scenes.render(scene) - wanted).mean() < 1e-3 * wanted.mean()


@pytest.mark.parametrize(
    ("settings", "name", "words"),
    [
        ({}, "no folder/hole.osl", "Cannot save"),
        ({}, "", "Choose a file"),
        ({"lensing": False}, "hole.osl", "Lensing is off"),
        ({"model": "NEWTONIAN"}, "hole.osl", "exact"),
    ],
)
def test_export_refuses_by_name(scene, tmp_path, settings, name, words):
    scenes.add(scene, **settings)
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.bh_lensing.export_osl(filepath=name and str(tmp_path / name))
    assert not list(tmp_path.iterdir())
