"""Render settings and Worlds that could spoil the frame with no word of why."""

import bpy
import numpy as np
import own_gas
import pytest
import scenes
import stack
import worlds
from rigs import assert_alike, keys, quick

from bh_lensing import rig


def test_simplify_leaves_the_exact_sky_as_it_is(scene):
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    hole = scenes.add(scene)
    scenes.aim(scene.camera, (0, -4, 0), (4, -4, 0))
    whole, cycles, scene.render.use_simplify = scenes.render(scene), scene.cycles, True
    for settings in ("512", 1), ("128", 1), ("OFF", 0.1):
        cycles.texture_limit_render, cycles.texture_resolution_render = settings
        assert keys(scene, hole) == []
        assert_alike(scenes.render(scene), whole)


def test_the_panel_warns_only_of_limits_that_shrink_an_approximate_table(scene):
    hole = scenes.add(scene, model="NEWTONIAN", table_size=200)
    scene.render.use_simplify = True
    for name, harmless, harmful in (
        ("texture_limit", "256", "128"),
        ("texture_limit_render", "4096", "128"),
        ("texture_resolution", 1, 0.5),
        ("texture_resolution_render", 1, 0.1),
    ):
        setattr(scene.cycles, name, harmful)
        assert keys(scene, hole) == ["simplify"]
        setattr(scene.cycles, name, harmless)
        assert keys(scene, hole) == []


def test_a_cached_sky_is_not_black_behind_a_spinning_disk(scene, tmp_path):
    sky = bpy.data.images.new("Sky", 256, 128, float_buffer=True)
    sky.pixels.foreach_set(np.full(256 * 128 * 4, 0.5, np.float32))
    sky.filepath_raw, sky.file_format = str(tmp_path / "sky.exr"), "OPEN_EXR"
    sky.save()
    tree = scene.world.node_tree
    reader = tree.nodes.new("ShaderNodeTexEnvironment")
    reader.image = bpy.data.images.load(sky.filepath_raw)
    tree.links.new(reader.outputs[0], tree.nodes["Background"].inputs[0])
    hole = scenes.add(scene, spin=0.9, disk="VOLUME")
    assert scene.render.use_texture_cache

    bpy.ops.render.generate_texture_cache()
    assert list(tmp_path.rglob("*.tx")) and keys(scene, hole) == ["texture cache"]
    assert scenes.render(scene)[-1, 0, :3] == pytest.approx(0.5, rel=0.01)
    assert keys(scene, hole) == []
    rig.remove_hole(hole)
    assert scene.render.use_texture_cache


def test_a_cached_image_in_the_artists_gas_is_not_black(scene, tmp_path):
    image = bpy.data.images.new("Paint", 64, 64)
    image.generated_color, image.filepath_raw = (1, 1, 1, 1), str(tmp_path / "paint.png")
    image.save()
    tree = own_gas.ball_nodes((8, 0, 0), 4.0, 1.0)
    reader = tree.nodes.new("ShaderNodeTexImage")
    reader.image = bpy.data.images.load(image.filepath_raw)
    tree.links.new(tree.nodes["Group Input"].outputs["Position"], reader.inputs[0])
    tree.links.new(reader.outputs[0], tree.nodes["Group Output"].inputs["Color"])
    scenes.add(scene, spin=0.9, quality="DRAFT").bh_lensing.gas_nodes = tree
    scenes.solve_each_ray(scene)
    uncached = scenes.render(scene)[..., :3]
    scene.render.use_auto_generate_texture_cache = True
    assert uncached.any() and scenes.render(scene)[..., :3] == pytest.approx(uncached, abs=1e-4)


def test_a_spare_texture_node_in_a_group_is_no_missing_image(scene):
    worlds.show(scene, worlds.nested)
    inner = bpy.data.node_groups["Inner"]
    spare = inner.nodes.new("ShaderNodeTexEnvironment")
    hole = scenes.add(scene)
    assert "image" not in keys(scene, hole)
    inner.links.new(spare.outputs[0], inner.nodes["Group Output"].inputs[0])
    assert "image" in keys(scene, hole)


def test_a_world_of_forty_noises_is_lensed_with_spin(scene):
    tree = scene.world.node_tree
    place, colour = tree.nodes.new("ShaderNodeTexCoord").outputs[0], None
    for index in range(40):
        moved, noise, mixed = (
            tree.nodes.new(f"ShaderNode{name}") for name in ("Mapping", "TexNoise", "MixRGB")
        )
        moved.inputs["Location"].default_value = index, 0, 0
        tree.links.new(place, moved.inputs[0])
        tree.links.new(moved.outputs[0], noise.inputs[0])
        tree.links.new(noise.outputs["Color"], mixed.inputs[2])
        tree.links.new(colour or noise.outputs[0], mixed.inputs[1])
        colour = mixed.outputs[0]
    tree.links.new(colour, tree.nodes["Background"].inputs[0])
    hole = scenes.add(scene, spin=0.9, disk="VOLUME", sky="BOTH")
    picture, overflows = stack.render(scene)
    assert keys(scene, hole) == overflows == [] and picture[-1, :, :3].min() > 0.2


@pytest.mark.parametrize(("vectors", "expected"), [(15, []), (30, ["stack"])])
def test_the_panel_names_a_world_that_holds_too_much_at_once(scene, vectors, expected):
    tree = scene.world.node_tree
    tree.links.new(worlds.greedy(tree, vectors), tree.nodes["World Output"].inputs[0])
    assert keys(scene, quick(scene)) == expected
