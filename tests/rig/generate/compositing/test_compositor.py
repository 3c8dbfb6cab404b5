"""Footage and bloom join the user's compositor, and leave it as they found it."""

import bpy
import compositing
import numpy as np
import pytest
import scenes

from bh_lensing import rig
from bh_lensing.rig.generate.compositing import bloom, compositor
from bh_lensing.rig.generate.compositing.footage import checks, wiring
from bh_lensing.rig.sync import build

PLATE = np.full((18, 32, 3), 0.25)
OPS = bpy.ops.bh_lensing


def test_the_users_nodes_still_run_and_are_put_back(scene):
    reader, exposure, _ = compositing.users_tree(
        scene, "CompositorNodeImage", "CompositorNodeExposure"
    )
    reader.image, exposure.inputs["Exposure"].default_value = compositing.image(PLATE), 1
    before = compositing.state(scene)
    hole = scenes.add(scene, bloom=True)
    OPS.lens_footage()
    joined = compositing.state(scene)
    OPS.lens_footage()
    OPS.bloom()
    assert compositing.state(scene)[0] == joined[0]
    assert compositor.source_of(bloom.bloom_node(scene).inputs[0]).node == wiring.footage_node(
        scene
    )
    bloom.bloom_node(scene).mute = True
    picture = scenes.render(scene)[..., 0]
    assert (picture[0, 0], picture[9, 16]) == pytest.approx((0.5, 0))
    rig.remove_hole(hole)
    assert compositing.state(scene) == before


@pytest.mark.parametrize(
    ("order", "nodes"),
    [(-1, None), (1, ("CompositorNodeRLayers", "CompositorNodeExposure")), (1, ())],
)
def test_removal_in_either_order_leaves_no_trace(scene, order, nodes):
    if nodes is not None:
        compositing.users_tree(scene, *nodes)
    before = compositing.state(scene)
    steps = [lambda: compositing.lens(scene, PLATE, disk=True), OPS.bloom]
    for step in steps[::order]:
        step()
    OPS.save_st_map()
    OPS.remove_footage()
    assert bloom.bloom_node(scene).inputs[0].is_linked
    OPS.bloom(enable=False)
    assert compositing.state(scene) == before
    assert not [image for image in bpy.data.images if image.name.startswith("BH")]


def test_what_the_user_adds_to_our_tree_stays(scene):
    OPS.bloom()
    glare = bloom.bloom_node(scene)
    tree, final = glare.id_data, compositor.final_socket(scene)
    compositor.insert(tree.nodes.new("CompositorNodeInvert"), [final])
    OPS.bloom(enable=False)
    assert [link.from_node.type for link in compositor.upstream(final)] == ["INVERT", "R_LAYERS"]


def test_a_render_that_is_laid_over_footage_is_not_lensed_again(scene):
    reader, over, _ = compositing.users_tree(
        scene, "CompositorNodeImage", "CompositorNodeAlphaOver"
    )
    reader.image, tree = compositing.image(PLATE), reader.id_data
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs[0], over.inputs[1])
    scenes.add(scene)
    OPS.lens_footage()
    assert compositor.source_of(over.inputs[0]).node == wiring.footage_node(scene)
    assert checks.concerns(scene) == []


def test_a_render_layer_is_lensed_as_the_world_would_be(scene):
    scene.render.resolution_x, scene.render.resolution_y = 64, 48
    scenes.compass_sky(scene)
    scenes.frame_hole(scene, distance=100)
    scenes.pinpoint(scene)
    hole = scenes.add(scene)
    expected = scenes.render(scene)
    OPS.lens_footage()
    assert "lensed twice" in checks.concerns(scene)[0]
    OPS.unlens_render()
    assert checks.concerns(scene) == []
    on_plate = np.hypot(*(np.indices((48, 64)) - np.array([23.5, 31.5])[:, None, None])) > 8
    assert np.abs(scenes.render(scene) - expected)[on_plate].max() < 0.004
    OPS.remove_footage()
    assert hole.bh_lensing.lensing and np.array_equal(scenes.render(scene), expected)


def test_the_cameras_background_is_the_plate(scene):
    scene.camera.data.background_images.new().image = compositing.image(PLATE)
    OPS.lens_footage()
    assert scenes.render(scene)[0, 0, 0] == pytest.approx(0.25)


def test_the_holes_model_reaches_the_footage(scene):
    hole = scenes.add(scene)
    compositing.lens(scene, PLATE)
    exact = compositing.output(scene, "Shadow")[..., 0].sum()
    hole.bh_lensing.model = "NEWTONIAN"
    assert scenes.render(scene)[..., 0].sum() / exact == pytest.approx(np.e**2 / 27, abs=0.08)


def test_a_hidden_hole_bends_nothing_and_a_deleted_one_takes_its_nodes(scene):
    before, hole = compositing.state(scene), scenes.add(scene)
    compositing.lens(scene, PLATE)
    hole.hide_render = True
    assert np.allclose(scenes.render(scene)[..., :3], PLATE)
    bpy.data.objects.remove(hole)
    bpy.context.view_layer.update()
    assert compositing.state(scene) == before


def test_footage_in_the_frame_needs_no_camera_and_outlives_a_hole(scene):
    bpy.data.objects.remove(scene.camera)
    compositing.lens(scene, PLATE, {"Distance": 30})
    rig.remove_hole(scenes.add(scene))
    picture = scenes.render(scene)[..., 0]
    assert (picture[0, 0], picture[9, 16]) == pytest.approx((0.25, 0))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"filepath": "missing.png"}, "Cannot open"),
        ({"filepath": __file__}, "no picture or movie"),
        ({"image": "Nothing"}, "no image or movie clip"),
        ({"placement": "HOLE"}, "no Black Hole"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(scene, arguments, cause):
    before = compositing.state(scene), len(bpy.data.images)
    with pytest.raises(RuntimeError, match=cause):
        OPS.lens_footage(**arguments)
    assert (compositing.state(scene), len(bpy.data.images)) == before


def test_an_orthographic_camera_is_refused(scene):
    scenes.add(scene)
    scene.camera.data.type = "ORTHO"
    with pytest.raises(RuntimeError, match="perspective or an equirectangular"):
        OPS.lens_footage()
    assert wiring.footage_node(scene) is None


def test_a_linked_compositor_is_never_edited(scene, tmp_path):
    tree = compositing.users_tree(scene, "CompositorNodeRLayers")[0].id_data
    tree.nodes[0].scene = None
    bpy.data.libraries.write(str(tmp_path / "look.blend"), {tree})
    with bpy.data.libraries.load(str(tmp_path / "look.blend"), link=True) as (_, wanted):
        wanted.node_groups = ["Mine"]
    tree.user_remap(linked := wanted.node_groups[0])
    before = compositing.state(scene)
    hole = scenes.add(scene, bloom=True)
    if hasattr(scene, "compositor_effects"):
        source = compositor.source_of(bloom.bloom_node(scene).inputs[0])
        assert (source.node.type, source.id_data) == ("GROUP_INPUT", compositor.trees_of(scene)[1])
    else:
        with pytest.raises(RuntimeError, match="linked"):
            OPS.bloom()
    assert len(linked.nodes) == 2
    rig.remove_hole(hole)
    assert compositing.state(scene) == before


def test_a_plate_alone_renders_no_scene(scene):
    OPS.bloom()
    compositing.lens(scene, PLATE)
    assert "R_LAYERS" not in {node.type for node in compositor.trees_of(scene)[0].nodes}


def test_a_copy_of_the_scene_with_no_hole_leaves_the_shared_tree_alone(scene):
    scenes.add(scene, bloom=True)
    compositing.lens(scene, PLATE)
    before, copy = compositing.state(scene), scene.copy()
    copy.collection.objects.unlink(scene.objects["Black Hole"])
    build.build_scene(copy)
    assert compositing.state(scene) == before
    assert "Another scene" in checks.concerns(copy)[0]


def test_a_deleted_group_is_named_and_mended(scene):
    node = compositing.lens(scene, PLATE)
    bpy.data.node_groups.remove(node.node_tree)
    assert "refresh" in checks.concerns(scene)[0]
    OPS.lens_footage()
    assert checks.concerns(scene) == []
    assert scenes.render(scene)[0, 0, 0] == pytest.approx(0.25)


@pytest.mark.parametrize("has_own", [False, True])
def test_bloom_alone_does_not_need_a_gpu(scene, has_own):
    scene.render.compositor_device = "GPU"
    if has_own:
        scene.compositing_node_group = bpy.data.node_groups.new("Mine", "CompositorNodeTree")
        scene.compositing_node_group.nodes.new("NodeGroupOutput")
    bpy.ops.bh_lensing.bloom(enable=True)
    assert scene.render.compositor_device == ("GPU" if has_own else "CPU")
    bpy.ops.bh_lensing.bloom(enable=False)
    assert scene.render.compositor_device == "GPU"
    assert not [key for key in dict(scene) if key.startswith("bh_lensing_compositor")]


@pytest.mark.parametrize("is_renamed", [True, False])
def test_our_tree_stays_once_it_is_renamed_or_has_a_property(scene, is_renamed):
    OPS.bloom()
    (tree,) = compositor.trees_of(scene)
    if is_renamed:
        tree.name += " graded"
    else:
        tree["shot"] = 12
    OPS.bloom(enable=False)
    assert compositor.trees_of(scene) == [tree]
