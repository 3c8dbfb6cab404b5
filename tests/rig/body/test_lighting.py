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
    scenes.add(scene, "gargantua", sky="WORLD", lens_objects=False, bloom=False)
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.cycles.samples = 4
    return scene


def test_a_card_gets_the_light_that_a_camera_in_its_place_sees(lit):
    for elevation in (0, 12, 60):
        scenes.frame_hole(lit, 45, elevation, 64)
        position = np.array(lit.camera.location)
        cosine = scenes.pixel_views(lit) @ -position / 45
        pixel_area = (2 * math.tan(math.radians(32)) / 48) ** 2
        seen = (scenes.render(lit)[..., :3].mean(axis=-1) * cosine**4).sum() * pixel_area / math.pi
        card = card_at(position)
        assert brightness(lit) == pytest.approx(seen, rel=0.25)
        bpy.data.objects.remove(card)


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
