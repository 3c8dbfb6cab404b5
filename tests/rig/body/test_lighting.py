"""The disk's light on the scene, against the light in the lensed picture."""

import math

import bpy
import numpy as np
import pytest
import scenes

from bh_lensing.rig.problems import find_problems


def card_at(position, facing=(0, 0, 0)):
    """A white card, with the camera just in front of it."""
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_plane_add(size=0.5)
    card = bpy.context.object
    scenes.aim(card, position, facing)
    towards = np.subtract(facing, position)
    scenes.aim(scene.camera, position + towards / np.linalg.norm(towards), position)
    scene.camera.data.angle = math.radians(5)
    return card


def brightness(scene):
    return float(scenes.render(scene)[..., :3].mean()) / 0.8


@pytest.fixture
def lit(scene):
    card_at((0, 0, 500))  # or the first card would cost a second build
    scenes.add(scene, "gargantua", sky="WORLD", lens_objects=False, bloom=False)
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.cycles.samples = 4
    return scene


def light_in_the_picture(scene, position):
    """Over pi, on a card there that faces the hole. The view is wide, and holds all the gas."""
    scenes.aim(scene.camera, position)
    scene.camera.rotation_euler.rotate_axis("Z", 0.5)  # or rows of pixels would lie along the disk
    scene.camera.data.angle = math.radians(64)
    bpy.context.view_layer.update()
    cosine = scenes.pixel_views(scene) @ -position / np.linalg.norm(position)
    pixel_area = (2 * math.tan(math.radians(32)) / scene.render.resolution_x) ** 2
    return (scenes.render(scene)[..., :3].mean(axis=-1) * cosine**4).sum() * pixel_area / math.pi


def place(distance, elevation, azimuth=0):
    up, around = np.radians([elevation, azimuth])
    level = np.cos(up)
    return distance * np.array([level * np.sin(around), -level * np.cos(around), np.sin(up)])


@pytest.mark.parametrize(
    ("preset", "elevations"),
    [("gargantua", (0, 12, 60)), ("m87", (-20,)), ("quasar", (50,))],
)
def test_a_card_gets_the_light_that_a_camera_in_its_place_sees(scene, preset, elevations):
    """The lamps give the mean round the axis, about which the pattern varies most edge on."""
    cards = [card_at(place(45, elevation)) for elevation in elevations]
    matte = bpy.data.materials.new("Matte")
    matte.node_tree.nodes["Principled BSDF"].inputs["Specular IOR Level"].default_value = 0
    for card in cards:
        card.data.materials.append(matte)
    scenes.add(scene, preset, sky="WORLD", lens_objects=False, bloom=False)
    scene.render.resolution_x = scene.render.resolution_y = 96
    scenes.pinpoint(scene)
    scene.render.use_persistent_data = True
    scene.view_layers[0].use_pass_z = True  # which spares each frame the path map
    for card, elevation in zip(cards, elevations, strict=True):
        scenes.aim(scene.camera, place(44, elevation), card.location)
        scene.camera.data.angle = math.radians(5)
        lit = brightness(scene)
        azimuths = (10, 130, 250) if abs(elevation) < 15 else (10,)
        seen = [light_in_the_picture(scene, place(45, elevation, one)) for one in azimuths]
        assert lit == pytest.approx(np.mean(seen), rel=0.15)


def test_a_ball_is_clean_at_eight_samples(scene):
    ball = scenes.ball((0, 0, 0), 0.3)
    ball.data.shade_smooth()
    scenes.add(scene, "gargantua", sky="WORLD", lens_objects=False, bloom=False)
    scene.cycles.samples, scene.render.use_persistent_data = 8, True
    scene.render.resolution_x = scene.render.resolution_y = 24
    for distance, elevation, most in (40, 6.5, 0.12), (40, 60, 0.12), (14, 15, 0.3):
        ball.location = place(distance, elevation)
        scenes.aim(scene.camera, place(distance - 2, elevation), ball.location)
        scene.camera.data.angle = 0.2
        frames = []
        for scene.cycles.seed in 0, 1:
            frames.append(scenes.render(scene)[..., :3].mean(axis=-1))
        assert np.std(frames[0] - frames[1]) / math.sqrt(2) < most * np.mean(frames)


def test_the_lamps_heed_what_is_set_on_the_hole(scene):
    card = card_at((60, 0, 9))
    hole = scenes.add(scene, disk="THIN", model="NEWTONIAN", table_size=48)
    scene.render.resolution_x = scene.render.resolution_y = 8
    usual = brightness(scene)
    scene.view_layers[0].lightgroups.add(name="Gas")
    hole.lightgroup = "Gas"
    assert scenes.render_pass(scene, "Combined_Gas").mean() / 0.8 == pytest.approx(usual) != 0

    hole.light_linking.receiver_collection = receivers = bpy.data.collections.new("Lit")
    receivers.objects.link(card)
    assert brightness(scene) == pytest.approx(usual, rel=0.05)
    receivers.collection_objects[0].light_linking.link_state = "EXCLUDE"
    assert brightness(scene) == 0
    hole.light_linking.receiver_collection = None

    hole.visible_diffuse = hole.visible_glossy = False
    assert brightness(scene) == 0
    hole.visible_diffuse = hole.visible_glossy = hole.hide_render = True
    assert brightness(scene) == 0
    hole.hide_render = False

    bpy.ops.mesh.primitive_plane_add(size=8, location=(57, 0, 9), rotation=(0, math.pi / 2, 0))
    hole.light_linking.blocker_collection = blockers = bpy.data.collections.new("Blockers")
    blockers.objects.link(bpy.context.object)
    blockers.collection_objects[0].light_linking.link_state = "EXCLUDE"
    assert brightness(scene) == pytest.approx(usual, rel=0.05)


def test_light_comes_from_the_disk_and_casts_shadows(lit):
    card = card_at((60, 0, 3))
    facing = brightness(lit)
    bpy.ops.mesh.primitive_plane_add(size=8, location=(57, 0, 3), rotation=(0, math.pi / 2, 0))
    assert facing > 0.005 and brightness(lit) < facing / 100
    bpy.data.batch_remove([card, bpy.context.object])
    card_at((60, 0, 3), facing=(99, 0, 3))
    assert brightness(lit) == 0


@pytest.mark.parametrize(("kind", "facing_z"), [("Metallic", 0), ("Transmission Weight", 16)])
def test_mirrors_and_glass_do_not_see_the_light_twice(lit, kind, facing_z):
    material = bpy.data.materials.new("Mirror")
    surface = material.node_tree.nodes["Principled BSDF"].inputs
    surface[kind].default_value, surface["Roughness"].default_value = 1, 0
    surface["Base Color"].default_value = (1, 1, 1, 1)
    card_at((0, -40, 8), (0, -5 * facing_z, facing_z)).data.materials.append(material)
    lit.camera.data.angle = math.radians(25)
    mirrored = scenes.render(lit)
    lit.objects["Black Hole"]["disk_lighting"] = 0.0
    lit.objects["Black Hole"].update_tag()
    assert mirrored.max() > 2
    assert scenes.render(lit)[..., :3].mean() == pytest.approx(mirrored[..., :3].mean(), rel=0.01)


@pytest.mark.parametrize("disk", ["THIN", "VOLUME"])
def test_with_lensing_off_the_camera_sees_the_same_gas_unbent(scene, disk):
    """Face on and far out, bending hardly matters."""
    far = {"disk_inner": 300, "disk_outer": 900, "disk_density": 1, "disk_haze": 0.5}
    hole = scenes.add(scene, disk=disk, disk_turbulence=0, **far)
    scenes.frame_hole(scene, 3000, 70, 40)
    scene.camera.data.clip_end, scene.cycles.samples = 1e4, 8
    lensed = scenes.render(scene)[..., :3].mean()
    hole.bh_lensing.lensing = False
    slow = [problem for problem in find_problems(scene, hole) if problem.key == "unbiased"]
    assert len(slow) == (disk == "VOLUME")
    for problem in slow:
        problem.mend()
    assert not find_problems(scene, hole)
    assert lensed > 0.01 and scenes.render(scene)[..., :3].mean() == pytest.approx(lensed, rel=0.06)
