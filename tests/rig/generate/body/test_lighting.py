"""The disk's light on the scene, against the light in the lensed picture."""

import math

import bpy
import numpy as np
import pytest
import scenes
from light_meter import light_on_cards, mean_light_in_the_picture, place

from bh_lensing.rig.model.ramp import ramp_node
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
    scenes.add(scene, "gargantua", sky="WORLD", lens_objects=False, bloom=False)
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.cycles.samples = 4
    return scene


def unlit_sky(scene, preset, **settings):
    return scenes.add(scene, preset, sky="WORLD", lens_objects=False, bloom=False, **settings)


@pytest.mark.parametrize(
    ("preset", "settings", "places"),
    [
        ("gargantua", {}, [(40, 0)]),
        ("m87", {}, [(40, -20)]),
        ("dust_ring", {}, [(14, 20)]),
        ("quasar", {}, [(40, 4), (40, 86)]),
        ("physical", {"spin": 0.998}, [(40, 0), (14, -25)]),
        ("binary", {"spin": -0.998}, [(40, 3.5)]),
        ("gargantua", {"spin": -0.998}, [(40, 12)]),
    ],
    ids=["gargantua", "m87", "dust_ring", "quasar", "fastest", "binary", "backwards"],
)
def test_a_card_gets_the_light_that_a_camera_in_its_place_sees(scene, preset, settings, places):
    unlit_sky(scene, preset, **settings)
    positions = [place(*where) for where in places]
    # Edge on, one orbit of a quasar can be a fifth brighter than its mean.
    span = {"times": 12, "orbits": 14} if preset == "quasar" else {"times": 6}
    seen = [mean_light_in_the_picture(scene, one, **span).mean() for one in positions]
    assert light_on_cards(scene, positions).mean(axis=1) == pytest.approx(seen, rel=0.15)


def test_a_thousand_more_objects_and_a_later_frame_change_no_light(scene):
    unlit_sky(scene, "gargantua", disk="THIN")
    positions = [place(40, 3), place(30, 50)]
    alone = light_on_cards(scene, positions)
    mesh = scenes.ball((0, 500, 0), 1).data
    for spot in np.random.default_rng(0).uniform((20, 20, -60), (90, 90, -20), (1000, 3)):
        thing = bpy.data.objects.new("Ball", mesh)
        thing.location = spot * (1, -1, 1)
        scene.collection.objects.link(thing)
    scene.frame_set(80)
    assert alone.min() > 0
    assert light_on_cards(scene, positions) == pytest.approx(alone, rel=0.02)


def test_a_linked_hole_that_was_saved_alone_gives_the_same_light(scene, tmp_path):
    unlit_sky(scene, "physical")
    path = str(tmp_path / "hole.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    local = light_on_cards(scene, [place(40, 20)])

    scene = scenes.fresh()
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.objects = ["Black Hole"]
    scene.collection.objects.link(wanted.objects[0])
    assert local.min() > 0
    assert light_on_cards(scene, [place(40, 20)]) == pytest.approx(local, rel=0.02)


def test_the_light_follows_a_third_hole_that_is_moved_in_the_way(scene):
    plain = {"disk": "THIN", "disk_turbulence": 0, "quality": "DRAFT"}
    unlit_sky(scene, "gargantua", **plain)
    unlit_sky(scene, "bare").location = (0, 200, 0)
    third = unlit_sky(scene, "gargantua", disk_outer=10, disk_brightness=0, **plain)
    card, lights = place(60, 20), []
    for third.location in (300, 0, 0), card / 2:
        lights.append(light_on_cards(scene, [card]).mean())
    assert lights[1] > 2 * lights[0]
    assert lights[1] == pytest.approx(
        mean_light_in_the_picture(scene, card, 1, 96).mean(), rel=0.15
    )


def test_the_light_follows_edits_to_the_ramp(scene):
    hole = unlit_sky(scene, "dust_ring", disk="THIN")
    stops = ramp_node(hole).color_ramp.elements
    for stop in stops:
        stop.color = (0, 0, 1, 1)
    stops.new(0.9).color = stops.new(0.5).color = (0, 1, 0, 1)
    bpy.context.view_layer.update()
    seen = mean_light_in_the_picture(scene, place(40, 50), times=2)
    lit = light_on_cards(scene, [place(40, 50)])[0]
    assert lit / lit.sum() == pytest.approx(seen / seen.sum(), abs=0.05)


def test_eevee_gives_the_light_of_cycles_and_follows_keys(scene):
    hole = unlit_sky(scene, "quasar", mass=0.5)
    for frame, hole["disk_temperature"], hole["disk_brightness"] in (1, 2e4, 25), (9, 4e3, 100):
        for name in "disk_temperature", "disk_brightness":
            hole.keyframe_insert(f'["{name}"]', frame=frame)
    scene.frame_set(9)
    positions, lights = [place(30, 1), place(30, -25), place(30, 65)], []
    for scene.render.engine in "CYCLES", "BLENDER_EEVEE":
        lights.append(light_on_cards(scene, positions))
    assert lights[0].min() > 0
    assert lights[1] == pytest.approx(lights[0], rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["physical", "gargantua"])
def test_eevee_gives_the_light_of_cycles_over_the_disk_in_a_saved_file(scene, preset, tmp_path):
    unlit_sky(scene, preset)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lit.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lit.blend"))
    scene, lights = bpy.context.scene, []
    positions = [place(9, 15), place(10, 60), place(14, 20), place(14, -28), place(14, 85)]
    for scene.render.engine in "CYCLES", "BLENDER_EEVEE":
        lights.append(light_on_cards(scene, positions))
    assert lights[0].min() > 0
    assert lights[1].mean(axis=1) == pytest.approx(lights[0].mean(axis=1), rel=0.2)
    # The first is just over the hottest clouds, where EEVEE has too little blue: see physics.md.
    assert lights[1][1:] == pytest.approx(lights[0][1:], rel=0.2)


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
    assert scene.cycles.volume_biased == (disk == "VOLUME")
    assert not find_problems(scene, hole)
    assert lensed > 0.01 and scenes.render(scene)[..., :3].mean() == pytest.approx(lensed, rel=0.06)
