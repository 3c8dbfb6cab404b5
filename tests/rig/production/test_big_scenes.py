"""Many transmissive objects, instances, linked holes and other cameras, each against a control."""

from functools import partial

import bpy
import numpy as np
import props
import pytest
import rigs
import scenes

from bh_lensing.rig.sync import watcher


def fresh():
    scene = scenes.fresh((64, 36))
    scenes.pinpoint(scene)
    return scene


@pytest.fixture
def scene():
    return fresh()


def moon_in(picture):
    return picture[..., 0] > 0.5


def assert_both_images(scene, control, render=scenes.render):
    """The one beside the moon, and the thin one across the shadow from it."""
    seen = moon_in(render(scene))
    middle = seen.shape[1] // 2
    for half in np.s_[:, :middle], np.s_[:, middle:]:
        assert control[half].any()
        assert (seen & control)[half].sum() > 0.85 * (seen | control)[half].sum()


def control_for(scene):
    hole = scenes.add(scene, lens_objects=True)
    props.moon()
    return hole, moon_in(scenes.render(scene))


def card(scene, size=28):
    return props.before_camera(scene, props.principled(Alpha=0), 20, size)


def kit_of(scene, *things):
    """Moves them to a collection that an empty instances where they were."""
    kit = bpy.data.collections.new("Kit")
    for thing in things:
        thing.users_collection[0].objects.unlink(thing)
        kit.objects.link(thing)
    empty = bpy.data.objects.new("Set", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", kit
    scene.collection.objects.link(empty)
    return empty


@pytest.mark.parametrize("as_instances", [False, True])
def test_a_thousand_panes_in_the_way_and_larger_ones_out_of_frame(scene, as_instances):
    _, control = control_for(scene)
    nodes, chance = rigs.built(), np.random.default_rng(0)
    pane = card(scene, 1)
    pane.parent, pane.location = None, (0, 0, 0)
    first = kit_of(scene, pane) if as_instances else pane
    for index in range(1000):
        other, is_large = first.copy(), index < 20
        other.location = chance.uniform((-9, -28, -4), (9, -10, 8)) + (200 * is_large, 0, 0)  # noqa: RUF005
        other.rotation_euler, other.scale = chance.uniform(0, 6, 3), [60 if is_large else 0.9] * 3
        scene.collection.objects.link(other)
    bpy.data.objects.remove(first)
    assert_both_images(scene, control)
    assert rigs.built() == nodes


def test_a_swarm_of_panes_far_smaller_than_a_hulls_padding(scene):
    _, control = control_for(scene)
    first, chance = card(scene, 0.02), np.random.default_rng(0)
    for _ in range(1000):
        other = first.copy()
        other.location = chance.uniform((-0.5, -0.5, -7), (1.5, 0.5, -5))
        scene.collection.objects.link(other)
    assert_both_images(scene, control)


def test_one_instance_that_holds_a_pane_and_the_moon(scene):
    _, control = control_for(scene)
    moon = bpy.context.object
    kit_of(scene, moon, card(scene))
    assert_both_images(scene, control)


def test_one_instance_that_holds_a_pane_and_the_hole(scene, capfd):
    hole, control = control_for(scene)
    kit_of(scene, hole, card(scene))
    assert_both_images(scene, control)
    assert "Dependency cycle" not in "".join(capfd.readouterr())


def test_a_card_and_a_second_hole_far_away(scene):
    hole, _ = control_for(scene)
    twin = hole.copy()
    twin.location, twin["mass"] = (400, 0, 0), 0.001
    scene.collection.objects.link(twin)
    control = moon_in(scenes.render(scene))
    card(scene)
    assert_both_images(scene, control)


@pytest.mark.parametrize("as_instance", [False, True])
def test_a_card_and_a_linked_hole_that_was_saved_with_no_mesh(scene, as_instance, tmp_path, capfd):
    hole, control = control_for(scene)
    bpy.data.objects.remove(bpy.context.object)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hole.blend"), copy=True)

    scene = fresh()
    props.moon()
    with bpy.data.libraries.load(str(tmp_path / "hole.blend"), link=True) as (_, wanted):
        wanted.objects = ["Black Hole"]
    (hole,) = wanted.objects
    scene.collection.objects.link(hole)
    if as_instance:
        empty = kit_of(scene, hole)
        empty.location = empty.instance_collection.instance_offset = (1, 2, 3)
    card(scene)
    assert_both_images(scene, control)
    assert rigs.keys(scene, hole) == ["linked"]
    assert "Failed to add relation" not in "".join(capfd.readouterr())
    with scenes.without_the_add_on():
        assert_both_images(scene, control)


def _as_a_view(camera, folder, scene):
    camera.name, scene.camera.name = "Eye_L", "Eye_R"
    scene.render.use_multiview, scene.render.views_format = True, "MULTIVIEW"
    scene.render.filepath = str(folder / "frame.exr")
    bpy.ops.render.render(write_still=True)
    return scenes.read(folder / "frame_L.exr")


def _in_a_strip(camera, _folder, scene):
    edit = bpy.data.scenes.new("Edit")
    edit.render.resolution_x, edit.render.resolution_y = 64, 36
    edit.sequence_editor_create().strips.new_scene("Shot", scene, 1, 1).scene_camera = camera
    edit.sequencer_colorspace_settings.name = "Linear Rec.709"
    return scenes.render(edit)


@pytest.mark.parametrize("render_through", [_as_a_view, _in_a_strip])
def test_a_camera_that_is_not_the_active_one(scene, render_through, tmp_path):
    _, control = control_for(scene)
    camera, scene.camera = scene.camera, scene.camera.copy()
    scene.collection.objects.link(scene.camera)
    scenes.aim(scene.camera, (90, 30, 20))
    assert_both_images(scene, control, partial(render_through, camera, tmp_path))


def test_spin_dragged_from_0_is_read_from_the_path_map(scene):
    hole, vertices = scenes.add(scene), []

    def count(_scene, depsgraph):
        if depsgraph.mode == "RENDER":
            vertices.append(len(hole.evaluated_get(depsgraph).data.vertices))

    bpy.app.handlers.frame_change_post.append(count)
    with scenes.without_the_add_on():
        for hole["spin"] in 0.0, 0.5:
            scenes.render(scene)
    bpy.app.handlers.frame_change_post.remove(count)
    assert vertices[0] == 0 and vertices[-1] > 10_000


def test_a_second_sync_changes_nothing(scene):
    """Or each would set off the next, and Rendered shading would never finish."""
    hole = scenes.add(scene, lens_objects=True, disk="THIN", quality="DRAFT")
    kit_of(scene, hole, card(scene))
    scene.copy().view_layers[0].update()
    watcher.sync_now()
    bpy.context.view_layer.update()
    updates = []
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: updates.append(None))
    watcher.sync_now()
    bpy.context.view_layer.update()
    assert not updates


def test_a_far_pane_under_an_approximate_law(scene):
    scene.render.resolution_x, scene.render.resolution_y = 192, 108  # its second image is thinner
    scenes.add(scene, lens_objects=True, model="NEWTONIAN")
    props.moon()
    control = moon_in(scenes.render(scene))
    card(scene)
    assert_both_images(scene, control)
