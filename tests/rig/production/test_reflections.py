"""Rough mirrors and glass see the hole, and no light twice."""

import bpy
import numpy as np
import props
import pytest
import scenes

GAS = {"disk": "THIN", "disk_turbulence": 0}


def light(scene):
    return float(scenes.render(scene)[..., :3].mean())


def with_sun(scene):
    """A World that light sampling must find: a patch 3 degrees wide, well beside the hole."""
    tree = scene.world.node_tree
    nearness, patch = tree.nodes.new("ShaderNodeVectorMath"), tree.nodes.new("ShaderNodeMath")
    nearness.operation, patch.operation = "DISTANCE", "LESS_THAN"
    nearness.inputs[1].default_value, patch.inputs[1].default_value = (0.8, 0.6, 0), 0.03
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["Generated"], nearness.inputs[0])
    tree.links.new(nearness.outputs["Value"], patch.inputs[0])
    tree.links.new(patch.outputs[0], tree.nodes["Background"].inputs["Color"])
    scene.world.cycles.sampling_method, scene.world.cycles.sample_map_resolution = "MANUAL", 256


@pytest.mark.parametrize("lens_objects", [False, props.also(True)])
def test_metal_and_glass_keep_the_disk_as_they_roughen(scene, lens_objects):
    scenes.add(scene, lens_objects=lens_objects, **GAS)
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 32, 24, 8
    scene.cycles.sample_clamp_indirect = 0
    scenes.frame_hole(scene, 60, 20)
    direct = scenes.render(scene)[..., :3]

    material = props.principled(Metallic=1, Roughness=0.005)
    mirror = props.mirror_view(scene, material, 60, 20)
    for roughness in (0.005, 0.05, 0.2):
        props.set_inputs(material, Roughness=roughness)
        mirrored = scenes.render(scene)[:, ::-1, :3]
        assert mirrored.mean() == pytest.approx(direct.mean(), rel=0.08)
        if roughness < 0.1:
            assert np.abs(mirrored - direct).mean() < 0.2 * direct.mean()

    scenes.frame_hole(scene, 60, 20)
    props.set_inputs(material, Metallic=0, Transmission_Weight=1, IOR=1.0001, Roughness=0.005)
    assert mirror.visible_get()
    assert light(scene) == pytest.approx(direct.mean(), rel=0.05)


def test_a_sun_in_the_world_is_reflected_once_at_any_roughness(scene):
    """Bent by 0.1 radians, it is in one place for a bounce and in another for light sampling."""
    with_sun(scene)
    scenes.add(scene)
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.cycles.samples, scene.camera.data.angle = 32, 1.0
    material = props.principled(Metallic=1, Roughness=0.005)
    props.before_camera(scene, material, 0.3, 1)
    scenes.aim(scene.camera, (0, -40, 0), (-82, -97, 0))
    lights = []
    for roughness in (0.005, 0.1, 0.2, 0.28):
        props.set_inputs(material, Roughness=roughness)
        lights.append(light(scene))
    bpy.context.scene.objects["Black Hole"].hide_render = True
    props.set_inputs(material, Roughness=0.1)
    assert lights == pytest.approx([light(scene)] * 4, rel=0.12)


def test_a_glossy_neighbour_leaves_a_rough_surface_as_bright_and_as_clean(scene):
    scenes.flat_sky(scene, (0.05, 0.05, 0.05))
    scene.world.cycles.sampling_method, scene.world.cycles.sample_map_resolution = "MANUAL", 32
    scenes.add(scene, lens_objects=True, **GAS)
    props.mirror_view(scene, props.principled(Roughness=0.5), 40, 30)
    scene.cycles.samples, scene.camera.data.angle = 16, 0.05
    alone = scenes.render(scene)[..., :3].mean(axis=-1)
    scenes.ball((0, 0, 900), 1, props.principled(Roughness=0.1))
    beside = scenes.render(scene)[..., :3].mean(axis=-1)
    assert beside.mean() == pytest.approx(alone.mean(), rel=0.03)
    assert beside.std() < 1.5 * alone.std()
    assert scene.objects["Black Hole"].visible_shadow


@props.thorough
def test_a_glossy_neighbour_hides_nothing_behind_the_disk(scene):
    """The shade round the lamps is in the way of the search for objects."""
    scenes.pinpoint(scene)
    scene.render.resolution_x, scene.render.resolution_y = 64, 36
    scenes.frame_hole(scene, 40, 30)
    scenes.add(scene, lens_objects=True, disk_density=0.1, **GAS)
    for place in ((8, 4, -2), (0, 20, -12), (0, -5, 1)):
        scenes.ball(place, 1.5, scenes.glowing((0, 0, 50)))
    alone = scenes.render(scene)[..., 2] > 20
    scenes.ball((0, 0, 900), 1, props.principled(Roughness=0.1))
    assert alone.sum() > 100 and ((scenes.render(scene)[..., 2] > 20) != alone).sum() < 3


def test_eevee_reflects_the_hole_as_it_is_seen_from_the_camera(scene):
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.add(scene)
    props.mirror_view(scene, props.principled(Metallic=1, Roughness=0.05), 20)
    in_cycles = light(scene)
    scene.render.engine = "BLENDER_EEVEE"
    assert in_cycles < 0.75
    assert light(scene) == pytest.approx(in_cycles, abs=0.03)
