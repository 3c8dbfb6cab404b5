"""EEVEE's lens, against Cycles' picture of the same scene."""

import bpy
import numpy as np
import own_gas
import pytest
import scenes
import uniforms
from props import also, thorough

from bh_lensing import rig
from bh_lensing.rig.model.holes import holes_in
from bh_lensing.rig.problems import find_problems
from bh_lensing.rig.sync import scene_data

KB = 1024
RED, BLUE = (1, 0, 0), (0, 0.05, 0.3)
LENS = {"lens_objects": True, "bloom": False, "disk_lighting": 0, "sky": "WORLD"}
EVERYTHING = {"spin": 0.9, "jets": True, "sky": "STARS"}


@pytest.fixture
def small(scene):
    scene.render.resolution_x, scene.render.resolution_y = 192, 108
    scenes.pinpoint(scene)
    scenes.flat_sky(scene, BLUE)
    return scene


def moon(place, radius, scale=1):
    ball = scenes.ball(np.multiply(place, scale), radius * scale, scenes.glowing(RED))
    ball.data.shade_smooth()
    return ball


def blended(ball):
    """Its nodes add light to what is behind, which no dithering could."""
    material = ball.active_material
    tree, material.surface_render_method = material.node_tree, "BLENDED"
    clear, both = map(tree.nodes.new, ("ShaderNodeBsdfTransparent", "ShaderNodeAddShader"))
    clear.inputs["Color"].default_value = (0, 0, 0, 1)
    for index, shader in enumerate((tree.nodes["Emission"], clear)):
        tree.links.new(shader.outputs[0], both.inputs[index])
    tree.links.new(both.outputs[0], tree.nodes["Material Output"].inputs["Surface"])


def in_both(scene):
    scene.render.engine = "CYCLES"
    in_cycles = scenes.render(scene)
    scene.render.engine = "BLENDER_EEVEE"
    with scenes.without_the_add_on():
        return in_cycles, scenes.render(scene)


def is_red(picture):
    return (picture[..., 0] > 0.45) & (picture[..., 1] < 0.02)


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def lenses_in_view():
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    meshes = (one.object.data for one in instances if one.object.name == "BH EEVEE Lens")
    return [sum(face.area for face in mesh.polygons) for mesh in meshes]


@thorough
@pytest.mark.parametrize(("scale", "spin"), [(1, 0), (0.01, 0), (100, 0), (1, 0.9)])
def test_a_moon_has_both_its_images_and_the_shadow_hides_it(small, scale, spin):
    scenes.add(small, **LENS, mass=scale, spin=spin)
    moon((6, 20, -2), 3, scale)
    scenes.frame_hole(small, 40 * scale)
    small.camera.data.clip_end = max(100, 100 * scale)
    in_cycles, in_eevee = in_both(small)
    assert overlap(is_red(in_cycles), is_red(in_eevee)) > 0.85
    assert overlap(is_red(in_cycles)[:, :96], is_red(in_eevee)[:, :96]) > 0.7  # the second image
    assert overlap(*(one[..., :3].max(-1) < 0.01 for one in (in_cycles, in_eevee))) > 0.97


@thorough
def test_an_orthographic_camera_has_both_images(small):
    scenes.add(small, **LENS)
    moon((6, 20, -2), 3)
    small.camera.data.type, small.camera.data.ortho_scale = "ORTHO", 60
    assert overlap(*map(is_red, in_both(small))) > 0.85


@thorough
@pytest.mark.parametrize("spin", [0, 0.9])
def test_two_holes_lens_a_moon(small, spin):
    for place in (-6, 0, 0), (5, 2, 0):
        scenes.add(small, **LENS, mass=0.5, spin=spin).location = place
    moon((6, 20, -2), 3)
    assert overlap(*map(is_red, in_both(small))) > 0.85


@thorough
@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ("plane", {"size": 6, "rotation": (1.57, 0, 0)}),
        ("cube", {"size": 5, "rotation": (0.3, 0.4, 0.5)}),
        ("torus", {"major_radius": 4, "minor_radius": 1, "rotation": (1.2, 0, 0)}),
    ],
)
def test_a_ray_that_passes_behind_an_outline_meets_nothing(small, shape, settings):
    small.render.resolution_x, small.render.resolution_y = 384, 216
    scenes.add(small, **LENS)
    getattr(bpy.ops.mesh, f"primitive_{shape}_add")(location=(6, 20, -2), **settings)
    bpy.context.object.data.materials.append(scenes.glowing(RED))
    assert overlap(*map(is_red, in_both(small))) > 0.87


@thorough
def test_a_surface_goes_on_behind_what_hides_it(small):
    small.render.resolution_x, small.render.resolution_y = 960, 540
    scenes.add(small, **LENS)
    bpy.ops.mesh.primitive_monkey_add(size=6, location=(6, 20, -2))
    bpy.context.object.data.materials.append(scenes.glowing(RED))
    assert overlap(*map(is_red, in_both(small))) > 0.85


@thorough
def test_a_closed_room_shows_the_hole_and_no_sky(small):
    scenes.add(small, **LENS)
    bpy.ops.mesh.primitive_cube_add(size=120)
    bpy.context.object.data.materials.append(scenes.glowing((0, 1, 0)))
    moon((0, -25, 1.5), 1)
    in_cycles, in_eevee = in_both(small)
    assert overlap(*(one[..., 1] > 0.5 for one in (in_cycles, in_eevee))) > 0.97
    assert overlap(is_red(in_cycles), is_red(in_eevee)) > 0.85
    assert ((in_eevee[..., 2] > 0.2) & (in_eevee[..., 1] < 0.5)).mean() < 0.005


@thorough
def test_gas_and_a_moon_hide_each_other_on_transparent_film(small):
    scenes.add(small, **LENS, disk="THIN", quality="DRAFT")
    moon((7, -8, 0), 1.8)
    small.render.film_transparent = True
    in_cycles, in_eevee = in_both(small)
    assert overlap(is_red(in_cycles), is_red(in_eevee)) > 0.85
    assert np.abs(in_eevee - in_cycles)[..., :3].mean() < 0.15 * in_cycles[..., :3].mean()
    assert np.abs(in_eevee - in_cycles)[..., 3].mean() < 0.01 and in_eevee[-1, 0, 3] == 0


@thorough
@pytest.mark.parametrize("spin", [0, 0.9])
def test_beside_a_blended_material_the_hole_still_hides_what_is_behind_it(small, spin):
    """The control is Cycles' picture of the gas alone, as light and alpha."""
    scenes.add(small, **LENS, disk="THIN", quality="DRAFT", spin=spin)
    small.render.film_transparent = True
    alone = scenes.render(small)
    small.render.film_transparent, small.render.engine = False, "BLENDER_EEVEE"
    wall = scenes.ball((-40, 70, -8), 40, scenes.glowing((0, 1, 0)))
    ghost, near = moon((10, 30, 11), 8), moon((-2, -25, 3), 0.8)
    blended(ghost)
    picture = scenes.render(small)

    views, origin = scenes.pixel_views(small), small.camera.location

    def covers(ball, fraction):
        offset = np.subtract(ball.location, origin)
        return np.linalg.norm(np.cross(views, offset), axis=-1) < fraction * ball.dimensions.x / 2

    assert is_red(picture)[covers(near, 0.8)].all()
    is_open = ~(covers(wall, 1.05) | covers(ghost, 1.1) | covers(near, 1.2))
    behind = {(0, 1, 0): covers(wall, 0.95) & ~covers(near, 1.2), RED: covers(ghost, 0.9)}
    for colour, where in {**behind, BLUE: is_open}.items():
        expected = (alone[..., :3] + (1 - alone[..., 3:]) * colour)[where]
        assert (alone[where, 3] > 0.99).sum() > 30 and (alone[where, 3] < 0.01).sum() > 30
        assert np.abs(picture[where, :3] - expected).mean() < 0.1 * expected.mean()


@thorough
def test_beside_a_volume_the_shadow_still_hides_what_is_behind_it(small):
    scenes.add(small, **LENS)
    small.render.engine = "BLENDER_EEVEE"
    shadow = scenes.render(small)[..., :3].max(-1) < 0.01
    moon((0, 40, -4.5), 22)
    mist = moon((-9, -10, 4), 3).active_material.node_tree
    glow = mist.nodes["Emission"]
    glow.inputs["Color"].default_value, glow.inputs["Strength"].default_value = (0, 1, 0, 1), 0.2
    mist.links.clear()
    mist.links.new(glow.outputs[0], mist.nodes["Material Output"].inputs["Volume"])
    picture = scenes.render(small)
    assert shadow.sum() > 1000 and overlap(shadow, picture[..., :3].max(-1) < 0.01) > 0.97
    assert is_red(picture).sum() > shadow.sum() and (picture[..., 1] > 0.3).sum() > 200


@thorough
def test_a_material_that_is_blended_for_no_need_is_lensed(small):
    scenes.add(small, **LENS)
    moon((6, 20, -2), 3).active_material.surface_render_method = "BLENDED"
    assert overlap(*map(is_red, in_both(small))) > 0.85


def test_blending_is_borrowed_only_while_it_changes_nothing(scene):
    ball, hole = moon((6, 20, -2), 3), scenes.add(scene, **LENS)
    material, other = ball.active_material, moon((0, 9, 9), 1).active_material
    material.surface_render_method = other.surface_render_method = "BLENDED"
    scene_data.sync(scene)
    assert material.surface_render_method == "DITHERED"
    assert not scene_data.stored_features(scene).has_blended

    blended(ball)
    material.surface_render_method = "DITHERED"  # as it was, before its nodes were edited
    scene_data.sync(scene)
    assert material.surface_render_method == "BLENDED"
    assert scene_data.stored_features(scene).has_blended
    rig.remove_hole(hole)
    assert other.surface_render_method == "BLENDED" and not other.keys()


def test_the_lens_has_no_area_and_its_settings_are_given_back(scene):
    tracing = scene.eevee.ray_tracing_options
    before = scene.eevee.use_raytracing, tracing.resolution_scale, tracing.screen_trace_thickness
    hole = scenes.add(scene, **LENS)
    assert lenses_in_view() == [0] and not scene.eevee.use_raytracing  # with nothing to trace

    scene.render.engine = "BLENDER_EEVEE"
    blended(moon((6, 20, -2), 3))
    scene_data.sync(scene)
    (note,) = find_problems(scene, hole)
    assert "'Glow'" in note.message
    assert lenses_in_view() == [0] and scene.eevee.use_raytracing
    hole.bh_lensing.lens_objects = False
    after = scene.eevee.use_raytracing, tracing.resolution_scale, tracing.screen_trace_thickness
    assert after == before and lenses_in_view() == []
    assert "BH EEVEE Lens" not in (*bpy.data.objects.keys(), *bpy.data.materials.keys())


@pytest.mark.parametrize(
    "extras",
    [
        {"jets": True, "sky": "STARS"},
        also({"spin": 0.9, "sky": "STARS"}),
        pytest.param(EVERYTHING, marks=thorough),
    ],
)
def test_the_lens_binds_little(scene, monkeypatch, extras):
    uniforms.keep_loops(monkeypatch)
    moon((6, 20, -2), 3)
    scenes.add(scene, "gargantua", **LENS | extras, disk_clouds=0.5)
    block, samplers = uniforms.lens_bindings()
    print(block, samplers)
    assert 10 * KB < block < 32 * KB and samplers <= 16


@thorough
@pytest.mark.parametrize("preset", ["gargantua", "physical", "quasar", "m87"])
def test_so_does_a_preset_with_the_artists_gas_too(scene, monkeypatch, preset):
    uniforms.keep_loops(monkeypatch)
    moon((6, 20, -2), 3)
    hole = scenes.add(scene, preset, **LENS | EVERYTHING)
    hole.bh_lensing.gas_nodes = own_gas.ball_nodes((0, 0, 9), 3, 0.1)
    block, samplers = uniforms.lens_bindings()
    print(block, samplers)
    assert 10 * KB < block < 32 * KB and samplers <= 16


@thorough
def test_so_do_four_holes_with_all_their_gas(scene, monkeypatch):
    uniforms.keep_loops(monkeypatch)
    moon((6, 20, -2), 3)
    for index, preset in enumerate(("gargantua", "m87", "quasar", "dust_ring")):
        hole = scenes.add(scene, preset, **LENS | EVERYTHING | {"lens_objects": index == 3})
        hole.location = (50 * index, 5 * index, 0)
    for hole in holes_in(scene):
        hole.bh_lensing.gas_object = own_gas.ball_object(scene, 3, 0.01, voxels=8)
        hole.bh_lensing.gas_nodes = own_gas.ball_nodes((0, 0, 9), 3, 0.1)
    block, samplers = uniforms.lens_bindings()
    print(block, samplers)
    assert 10 * KB < block < 32 * KB and samplers <= 16
