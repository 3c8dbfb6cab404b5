"""View layers, collections and Visibility settings."""

import bpy
import light_meter
import numpy as np
import props
import pytest
import rigs
import scenes
from mathutils import Matrix


@pytest.fixture
def scene(scene):
    scenes.compass_sky(scene)
    scenes.pinpoint(scene)
    return scene


def in_collection(scene, hole, name='Deep "Space"'):
    outer, inner = bpy.data.collections.new("Outer"), bpy.data.collections.new(name)
    scene.collection.children.link(outer)
    outer.children.link(inner)
    inner.objects.link(hole)
    scene.collection.objects.unlink(hole)
    return scene.view_layers[0].layer_collection.children["Outer"]


@pytest.mark.parametrize("lens_objects", [props.also(False), True])
def test_what_hides_any_object_hides_the_hole(scene, lens_objects):
    props.moon()
    plain = scenes.render(scene)
    hole = scenes.add(scene, lens_objects=lens_objects)
    outer = in_collection(scene, hole)
    scenes.render(scene)
    hole.name = 'A "hole"] + 1'
    lensed = scenes.render(scene)
    rigs.assert_unlike(lensed, plain)
    settings = [
        (outer, "exclude", True),
        (outer.collection, "hide_render", True),
        (outer.children[0], "indirect_only", True),
        (hole, "visible_camera", False),
    ]
    with scenes.without_the_add_on():
        for owner, name, value in settings:
            setattr(owner, name, value)
            rigs.assert_alike(scenes.render(scene), plain)
            setattr(owner, name, not value)
        hole.name = "Renamed"
        rigs.assert_alike(scenes.render(scene), lensed)


def test_ray_visibility_takes_the_hole_out_of_a_mirror_and_outlasts_a_bake(scene):
    props.mirror_view(scene, props.principled(Metallic=1, Roughness=0))
    plain = scenes.render(scene)
    hole = scenes.add(scene)
    rigs.assert_unlike(scenes.render(scene), plain)
    hole.visible_glossy = False
    for hole.bh_lensing.lens_objects in (False, True):
        assert np.abs(scenes.render(scene) - plain).max() < 0.02


def test_material_override_leaves_the_hole_to_the_world(scene):
    hole = scenes.add(scene, disk="THIN", disk_lighting=0)
    props.moon()
    scene.view_layers[0].material_override = scenes.glowing((0, 1, 0))
    expected = scenes.render(scene)
    hole.bh_lensing.lens_objects = True
    rigs.assert_alike(scenes.render(scene), expected)
    assert rigs.keys(scene, hole) == ["override"]
    scene.view_layers[0].material_override, hole.is_shadow_catcher = None, True
    assert scenes.render(scene)[..., 3].min() == 1
    assert rigs.keys(scene, hole) == ["catcher"]


def test_the_world_draws_the_hole_wherever_the_shells_are_left_out(scene):
    hole = scenes.add(scene, disk="THIN", disk_lighting=0, lens_objects=True)
    expected = scenes.render(scene)
    scenes.ball((0, -500, 0), 1)  # behind the camera, but it brings the lens
    rigs.assert_alike(scenes.render(scene), expected)
    for owner, switch in (scene.view_layers[0], "use_solid"), (hole.modifiers[0], "show_render"):
        setattr(owner, switch, False)
        with scenes.without_the_add_on():
            rigs.assert_alike(scenes.render(scene), expected)
        setattr(owner, switch, True)


def test_a_holdout_cuts_out_the_gas_and_the_shadow_and_nothing_else(scene):
    hole = scenes.add(scene, disk="THIN", disk_density=1000, disk_turbulence=0, disk_lighting=0)
    scenes.ball((0, -25, 2.8), 1, scenes.glowing(props.RED))
    hole["disk_brightness"] = 0.0
    scene.cycles.samples = 16
    dark = scenes.render(scene)
    hole["disk_brightness"] = 4.0
    in_collection(scene, hole).children[0].holdout = True
    held = scenes.render(scene)
    assert np.abs(held - dark)[..., :3].mean() < 2e-3
    is_black = dark[..., :3].max(axis=-1) == 0
    assert is_black.sum() > 30 and held[is_black, 3].max() < 1e-3
    assert held[9, 16] == pytest.approx((*props.RED, 1)) and held[0, 0, 3] == 1


@pytest.mark.parametrize("source", ["excluded", props.also("unlinked")])
def test_a_hole_in_a_collection_instance(scene, source):
    props.moon()
    hole = scenes.add(scene, lens_objects=source == "excluded", disk="THIN", disk_lighting=0)
    hole.location, hole.rotation_euler.x = (2, 0, 1), 0.3
    expected = scenes.render(scene)

    outer = in_collection(scene, hole)
    bpy.ops.object.empty_add(location=(5, 1, 0), rotation=(0, 0.5, 1))
    empty, kit = bpy.context.object, outer.collection
    empty.instance_type, empty.instance_collection, empty.scale = "COLLECTION", kit, (2, 2, 2)
    kit.instance_offset = (1, 2, 3)
    assert "instances" in rigs.keys(scene, hole)
    placing = empty.matrix_world @ Matrix.Translation(-kit.instance_offset)
    hole.matrix_world = placing.inverted() @ hole.matrix_world
    if source == "excluded":
        outer.exclude = True
    else:
        scene.collection.children.unlink(kit)
    assert np.abs(scenes.render(scene) - expected).mean() < 2e-3
    assert rigs.keys(scene, hole) == []

    bpy.data.objects.remove(empty)
    assert scenes.render(scene)[..., 1].max() < 1


def test_a_mirrored_or_instanced_hole_lights_as_it_does_in_place(scene, capfd):
    card = light_meter.matte_card()
    hole = scenes.add(scene, disk="THIN", disk_speed=0, doppler_beaming=0)

    def light(scale=1):
        return light_meter.light_on(card, scene, light_meter.place(30 * scale, 35)).mean()

    expected = light()
    hole.scale.x = -1
    assert expected > 1e-3 and light() == pytest.approx(expected, rel=0.08)
    hole.scale.x = 1
    outer = in_collection(scene, hole)
    bpy.ops.object.empty_add()
    empty, outer.exclude = bpy.context.object, True
    empty.instance_type, empty.instance_collection = "COLLECTION", outer.collection
    empty.scale, hole.bh_lensing.lens_objects = (2, 2, 2), False
    assert light(2) == pytest.approx(expected, rel=0.03)
    hole.bh_lensing.lens_objects = True
    scenes.render(scene)
    assert "Dependency cycle" not in "".join(capfd.readouterr())


def test_a_hidden_object_prints_no_traces(scene, capfd):
    props.moon()
    props.moon().hide_render = True
    scenes.add(scene, disk="THIN", lens_objects=True)
    scenes.render(scene)
    assert "Failed to add relation" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("lens_objects", [False, props.also(True)])
def test_a_world_override_is_lensed_as_the_scenes_own_world_is(scene, lens_objects):
    scenes.compass_sky(scene)
    other = scene.world.copy()
    hole = scenes.add(scene, disk="THIN", sky="BOTH", lens_objects=lens_objects)
    expected = scenes.render(scene)
    scene.world = bpy.data.worlds.new("Grey")
    layer = scene.view_layers[0]
    layer.world_override, layer.use_pass_environment = other, True
    assert np.abs(scenes.render(scene) - expected).mean() < 2e-3
    assert rigs.keys(scene, hole) == ["world override"]
