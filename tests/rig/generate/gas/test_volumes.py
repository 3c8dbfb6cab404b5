"""Volumes as users bring them. What was baked is read back through a World that shows a slice."""

import bpy
import numpy as np
import own_gas
import pytest
import rigs
import scenes
from own_gas import ball_voxels, place, volume_object, write_vdb

from bh_lensing import rig
from bh_lensing.rig.problems import find_problems

UNSHIFTED = {"doppler_beaming": 0, "doppler_colour": 0, "gravitational_redshift": 0}
FAR = 3000.0  # from the hole, where light is straight


@pytest.fixture
def hole(scene):
    scene.frame_end = 5
    scenes.flat_sky(scene, (1, 1, 1))
    settings = UNSHIFTED | {"doppler_opacity": 0, "gas_brightness": 0, "quality": "DRAFT"}
    hole = scenes.add(scene, **settings)
    hole.location.z = -FAR
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 9, 3, 8
    scene.camera.data.lens = 36 * 50 / 9  # a pixel to a unit, at the origin
    scenes.aim(scene.camera, (0, -50, 0))
    return hole


def depths(scene):
    """The optical depth along each pixel of the middle row, from x = -4 to 4."""
    return -np.log(scenes.render(scene)[1, :, 1])


def slab(density):
    """4 x 2 x 4 units, about the origin."""
    return np.full((16, 8, 16), density, np.float32)


def message(scene, hole):
    bpy.context.view_layer.update()
    (problem,) = find_problems(scene, hole)
    return problem.message


def test_a_file_follows_its_objects_transform_and_is_drawn_once(scene, hole, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    write_vdb(tmp_path / "smoke.vdb", 0.25, half=True, Density=slab(0.5))
    hole.bh_lensing.gas_object = thing = volume_object(scene, "//smoke.vdb")
    assert depths(scene)[::4] == pytest.approx([0, 1, 0], abs=0.03)
    thing.parent = bpy.data.objects.new("Parent", None)
    thing.parent.location.x, thing.scale, thing.rotation_euler.z = 4, (1.2,) * 3, np.pi / 2
    scenes.pinpoint(scene)
    assert rigs.keys(scene, hole) == []
    assert depths(scene)[::4] == pytest.approx([0, 0, 2], abs=0.1)


def test_a_sequence_plays_with_no_add_on_and_no_files(scene, hole, tmp_path):
    write_vdb(tmp_path / "s_01.vdb", 0.25, (-24, -4, -8), density=slab(0.5))
    write_vdb(tmp_path / "s_02.vdb", 0.25, density=slab(0))
    write_vdb(tmp_path / "s_04.vdb", 0.5, (4, -4, -8), density=slab(0.5))
    timing = {"is_sequence": True, "frame_duration": 4, "frame_start": 2}
    hole.bh_lensing.gas_object = volume_object(scene, tmp_path / "s_01.vdb", **timing)
    assert "no file that can be read on 1 of" in message(scene, hole)
    scene.frame_end = 6
    assert "gas stale" in rigs.keys(scene, hole)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    for file in tmp_path.glob("*.vdb"):
        file.unlink()
    with scenes.without_the_add_on():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"), use_scripts=False)
        for frame, expected in ((2, [1, 0, 0]), (3, [0, 0, 0]), (5, [0, 0, 2])):
            bpy.context.scene.frame_set(frame)
            assert depths(bpy.context.scene)[::4] == pytest.approx(expected, abs=0.06)


def test_geometry_nodes_are_baked_on_each_frame_once_they_read_the_time(scene, hole):
    hole.bh_lensing.gas_object = thing = own_gas.ball_object(scene, 3.0, 0.1, voxels=24)
    assert rigs.keys(scene, hole) == []
    tree = thing.modifiers[0].node_group
    frame = place(tree, "GeometryNodeInputSceneTime").outputs["Frame"]
    tenth = place(tree, "ShaderNodeMath", frame, 0.1, operation="MULTIPLY")
    tree.links.new(tenth.outputs[0], tree.nodes["Math.001"].inputs[1])
    assert rigs.keys(scene, hole) == ["gas stale"]
    scene.frame_set(3)
    bpy.ops.bh_lensing.bake()
    assert scene.frame_current == 3 and len(bpy.data.scenes) == 1
    assert depths(scene)[4] == pytest.approx(0.3 * 6, rel=0.06)
    tenth.location.x, thing.name = 500, "Renamed"
    scene.frame_set(4)
    assert rigs.keys(scene, hole) == []
    tenth.inputs[1].default_value = 0.2
    assert rigs.keys(scene, hole) == ["gas stale"]


@pytest.mark.parametrize("scale", [1.0, 1e-4], ids=["kelvin", "a simulation's units"])
def test_temperature_colours_it(scene, hole, tmp_path, scale):
    heat = np.repeat(np.float32([2856, 6504]), 32)[:, None, None] * np.ones((64, 8, 16), "f")
    path = write_vdb(tmp_path / "fire.vdb", 0.25, soot=heat * 0 + 9, flame=heat * scale)
    rig.configure(hole, {"gas_brightness": 1, "gas_temperature": 6504 if scale < 1 else 900})
    hole.bh_lensing.gas_density_grid, hole.bh_lensing.gas_temperature_grid = "soot", "flame"
    hole.bh_lensing.gas_object = volume_object(scene, path)
    cool, hot = scenes.render(scene)[1, ::8, :3]
    assert cool == pytest.approx([1.845, 0.826, 0.233], abs=0.03)  # CIE's illuminant A
    assert hot == pytest.approx([1, 1, 1], abs=0.05)


def two_specks(apart):
    array = np.zeros((apart, 1, 1), np.float32)
    array[[0, -1]] = 1
    return array


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "is missing: there is no"),
        (b"not a volume", "cannot be read"),
        ({"smoke": ball_voxels(4)}, "has no grid 'density', only 'smoke'"),
        ({"density": np.ones((4, 4, 4, 3), "f")}, "not floats"),
        ({"density": -ball_voxels(4)}, "holds no gas"),
        ({"density": two_specks(3000)}, "voxels .* 2048 on a side"),
    ],
    ids=["missing", "corrupt", "other grids", "vectors", "negative", "too long"],
)
def test_a_file_that_cannot_be_drawn_is_refused(scene, tmp_path, content, words):
    path, hole = tmp_path / "smoke.vdb", rigs.quick(scene)
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif content:
        write_vdb(path, **content)
    assert_refused(scene, hole, volume_object(scene, path), words)


def test_too_many_voxels_are_refused(scene):
    thing = own_gas.ball_object(scene, 1.0, 1.0, voxels=4)
    tree = thing.modifiers[0].node_group
    grid = place(tree, "GeometryNodeCubeGridTopology", None, None, 288, 256, 256).outputs[0]
    stored = place(tree, "GeometryNodeStoreNamedGrid", None, "density", grid)
    tree.links.new(stored.outputs[0], tree.nodes["Group Output"].inputs[0])
    assert_refused(scene, rigs.quick(scene), thing, "288 x 256 x 256 .* limit is 16,777,216")


def assert_refused(scene, hole, thing, words):
    before = rigs.contents()
    hole.bh_lensing.gas_object = thing
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.bh_lensing.bake()
    assert "gas refused" in rigs.keys(scene, hole)
    assert rigs.contents() == before and len(bpy.data.scenes) == 1
    assert not thing.hide_render and not thing.keys()


@pytest.mark.parametrize("how", ["cleared", "removed", "deleted"])
def test_the_object_is_given_back(scene, how):
    thing = own_gas.ball_object(scene, 1.0, 1.0, voxels=4)
    thing.visible_shadow = False
    hole = rigs.weighty(scene)
    hole.bh_lensing.gas_object = thing
    assert thing.hide_render and not thing.visible_camera and "BH Voxels" in bpy.data.images
    if how == "cleared":
        hole.bh_lensing.gas_object = None
    elif how == "removed":
        rig.remove_hole(hole)
    else:
        rigs.select(hole)
        bpy.ops.object.delete()
        bpy.context.view_layer.update()
    assert (thing.hide_render, thing.visible_camera, thing.visible_shadow) == (False, True, False)
    assert not thing.keys() and "BH Voxels" not in bpy.data.images


def test_an_edit_to_a_modifiers_texture_asks_for_a_bake(scene, hole, tmp_path):
    write_vdb(tmp_path / "slab.vdb", 0.25, density=slab(0.5))
    thing = volume_object(scene, tmp_path / "slab.vdb")
    texture = bpy.data.textures.new("Lumps", "CLOUDS")
    thing.modifiers.new("Displace", "VOLUME_DISPLACE").texture = texture
    hole.bh_lensing.gas_object = thing
    texture.name = "Renamed"
    assert rigs.keys(scene, hole) == []
    texture.noise_scale = 2
    assert rigs.keys(scene, hole) == ["gas stale"]
