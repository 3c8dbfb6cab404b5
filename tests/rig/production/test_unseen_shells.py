"""The shells take nothing from the user's bounces, lines, exports, materials or console."""

import bpy
import numpy as np
import props
import pytest
import rigs
import scenes

from bh_lensing import rig
from bh_lensing.rig.sync import watcher

HOLE = {"model": "NEWTONIAN", "table_size": 48, "lens_objects": True}


def test_nested_cut_outs_are_as_clear_as_with_no_hole(scene):
    """Four spheres take all of Blender's eight bounces."""
    scenes.flat_sky(scene, (1, 1, 1))
    scene.camera.data.angle, scene.cycles.samples = 0.02, 8
    scenes.aim(scene.camera, (20, -40, 0), (20, 0, 0))
    for radius in 1, 2, 3, 4:
        scenes.ball((20, -20, 0), radius, props.shaded_by("ShaderNodeBsdfTransparent"))
    plain, own = scenes.render(scene)[..., :3], scene.cycles.transparent_max_bounces
    hole = scenes.add(scene, **HOLE, sky="WORLD", sky_blueshift=0)
    assert plain.min() > 0.99 and scenes.render(scene)[..., :3] == pytest.approx(plain, abs=0.01)
    rig.remove_hole(hole)
    assert (scene.cycles.transparent_max_bounces, scene.cycles.min_transparent_bounces) == (own, 0)
    assert not [key for key in scene.keys() if key.startswith("bh_lensing_")]  # noqa: SIM118


def test_a_redshifted_card_adds_no_speckle(scene):
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.pinpoint(scene)
    scenes.add(scene, **HOLE, sky="WORLD", sky_blueshift=0, object_redshift=1)
    expected = scenes.render(scene)
    props.before_camera(scene, props.principled(Alpha=0), 30, 40)
    assert np.mean(np.abs(scenes.render(scene) - expected).max(axis=-1) > 0.03) < 0.01


@pytest.mark.skipif(not bpy.app.build_options.freestyle, reason="Blender has no Freestyle")
@pytest.mark.parametrize("is_blurred", [False, True])
def test_freestyle_outlines_a_prop_and_nothing_of_ours(scene, is_blurred):
    scenes.flat_sky(scene, (0, 0, 1))
    scene.render.resolution_x, scene.render.resolution_y = 64, 36
    scene.render.use_freestyle, scene.render.use_motion_blur = True, is_blurred
    lines = scene.view_layers[0].freestyle_settings.linesets.new("Lines")
    lines.linestyle.color, lines.linestyle.thickness = (1, 0, 0), 2
    props.before_camera(scene, props.principled(Alpha=0.5, Base_Color=(0, 0, 0, 1)), 8, 2, 2)
    expected = scenes.render(scene)[..., 0] > 0.5
    scenes.add(scene, **HOLE, sky="WORLD")
    picture = scenes.render(scene)
    assert expected.sum() > 40 and ((picture[..., 0] > 0.5) != expected).sum() < 5
    assert picture[18, 32, 2] < 0.1  # the shadow, through the prop


def test_an_export_holds_no_area_of_ours(scene, tmp_path):
    scenes.add(scene, lens_objects=True, spin=0.5, disk="THIN", disk_lighting=0)
    props.before_camera(scene, props.principled(Alpha=0.5, Roughness=0.2), 20, 2)
    scene.view_layers[0].use_pass_z = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "synced.blend"), copy=True)
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "set.obj"), export_eval_mode="DAG_EVAL_RENDER")
    scenes.fresh()
    bpy.ops.wm.obj_import(filepath=str(tmp_path / "set.obj"))
    area = sum(face.area for mesh in bpy.data.meshes for face in mesh.polygons)
    assert area == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize("output", ["Transparent Depth", "Ray Length"])
def test_the_panel_names_and_corrects_a_material_that_reads_the_ray(scene, output):
    material = scenes.glowing(props.RED)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    links.new(nodes.new("ShaderNodeLightPath").outputs[output], nodes["Emission"].inputs[1])
    props.before_camera(scene, material, 10, 30)
    expected = scenes.render(scene)
    hole = scenes.add(scene, **HOLE)
    rigs.assert_unlike(scenes.render(scene), expected)
    assert rigs.keys(scene, hole) == ["light path"]
    bpy.ops.bh_lensing.mend(problem="light path")
    assert rigs.keys(scene, hole) == []
    assert scenes.render(scene) == pytest.approx(expected, rel=0.03, abs=1e-4)


def test_the_panel_names_what_finds_or_reads_the_shells(scene, capfd):
    hole = scenes.add(scene, **HOLE)
    material = props.principled(Alpha=0.5, Roughness=0.2)
    pane, nodes = props.before_camera(scene, material, 20, 5), material.node_tree.nodes
    occlusion = nodes.new("ShaderNodeAmbientOcclusion")
    material.node_tree.links.new(occlusion.outputs[0], nodes["Principled BSDF"].inputs[0])
    scenes.render(scene)
    assert rigs.keys(scene, hole) == ["occlusion"]
    occlusion.only_local = True
    assert rigs.keys(scene, hole) == []

    tree = bpy.data.node_groups.new("Reader", "GeometryNodeTree")
    tree.nodes.new("GeometryNodeObjectInfo").inputs[0].default_value = hole
    pane.modifiers.new("Reader", "NODES").node_group = tree
    assert rigs.keys(scene, hole) == ["cycle"]
    watcher.sync_now()
    capfd.readouterr()
    scenes.render(scene)
    assert "Dependency cycle" not in "".join(capfd.readouterr())


def test_biased_volumes_are_borrowed_for_unlensed_haze(scene):
    hole = rigs.quick(scene, disk="VOLUME", disk_lighting=0, lensing=False)
    assert scene.cycles.volume_biased
    hole.bh_lensing.disk = "NONE"
    assert not scene.cycles.volume_biased


def test_a_shot_renders_with_a_quiet_console(scene, capfd):
    scene.collection.objects.link(bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "SUN")))
    scenes.add(scene, **HOLE)
    bpy.ops.bh_lensing.add_shot(shot="ORBIT")
    scenes.render(scene)
    props.moon()
    scenes.render(scene)
    assert "Failed to add relation" not in "".join(capfd.readouterr())
