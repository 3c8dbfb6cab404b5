"""Light passes, light groups, AOVs, and the gas's depth and motion."""

import math

import bpy
import geodesics
import numpy as np
import props
import pytest
import scenes

from bh_lensing import rig
from bh_lensing.rig.problems import find_problems

GAS = {"disk": "THIN", "disk_lighting": 0, "lens_objects": True}


@pytest.fixture
def scene(scene):
    scene.render.resolution_x, scene.render.resolution_y = 48, 32
    scenes.frame_hole(scene, 40, 25)
    scenes.pinpoint(scene)
    return scene


@pytest.mark.parametrize(("sky", "spin"), [("STARS", 0), props.also("BOTH", 0.9)])
def test_the_sky_and_the_gas_each_have_their_pass_and_light_group(scene, sky, spin):
    scenes.compass_sky(scene)
    hole = scenes.add(scene, sky=sky, spin=spin, star_brightness=30, disk_density=1, **GAS)
    plain = scenes.render(scene)[..., :3]
    layer = scene.view_layers[0]
    layer.lightgroups.add(name="sky"), layer.lightgroups.add(name="disk")
    scene.world.lightgroup, hole.lightgroup = "sky", "disk"
    layer.use_pass_emit = layer.use_pass_environment = True
    passes = scenes.render_passes(scene)
    alike = {"rtol": 2e-3, "atol": 1e-4}
    np.testing.assert_allclose(passes["Combined"], plain, **alike)
    np.testing.assert_allclose(passes["Emission"] + passes["Environment"], plain, **alike)
    np.testing.assert_allclose(passes["Combined_sky"], passes["Environment"], **alike)
    np.testing.assert_allclose(passes["Combined_disk"], passes["Emission"], **alike)
    rig.configure(hole, {"disk_brightness": 0})
    np.testing.assert_allclose(scenes.render(scene)[..., :3], passes["Environment"], **alike)
    assert min(passes["Environment"].mean(), passes["Emission"].mean()) > 1e-3


@pytest.mark.parametrize("lens_objects", [False, props.also(True)])
def test_aovs_of_the_gas_and_the_shadow(scene, lens_objects):
    hole = scenes.add(scene, **GAS | {"lens_objects": lens_objects, "disk": "VOLUME"})
    scenes.ball((0, -900, 500), 1)  # or the World would draw one picture, and the lens the other
    on_black = scenes.render(scene)[..., :3]
    scenes.flat_sky(scene, (1, 1, 1))
    bpy.context.view_layer.objects.active = hole
    bpy.ops.bh_lensing.add_aovs()
    passes = scenes.render_passes(scene)
    np.testing.assert_allclose(passes["bh_gas"], on_black, rtol=2e-3, atol=1e-4)

    origin, views = np.array(scene.camera.location), scenes.pixel_views(scene).reshape(-1, 3)
    impact = np.linalg.norm(np.cross(origin, views), axis=1) / math.sqrt(1 - 2 / 40)
    assert (passes["bh_shadow"].ravel() == (impact < math.sqrt(27))).mean() > 0.998
    depth, met = first_crossing(origin, views)
    assert passes["bh_gas_depth"].ravel()[met] == pytest.approx(
        np.linalg.norm(depth - origin, axis=1), rel=0.005
    )
    assert passes["bh_gas_depth"][-1, 0] == 0


def test_the_gas_pass_has_the_filtered_ring_and_leaves_the_picture_as_it_was(scene):
    scenes.frame_hole(scene, 40, 80, 20)
    scene.cycles.filter_width = 1.5
    scenes.add(scene, spin=0.9, disk_inner=10, **GAS)
    scenes.ball((0, 900, 500), 1)
    plain = scenes.render(scene)[..., :3]
    bpy.ops.bh_lensing.add_aovs()
    passes = scenes.render_passes(scene)
    assert (plain[..., 0] > 1e-3).sum() > 100  # a ring that is spread over several pixels
    for name in "Combined", "bh_gas":
        np.testing.assert_allclose(passes[name][..., :3], plain, rtol=2e-3, atol=1e-4)


@pytest.mark.parametrize("spin", [0, props.also(0.9)])
def test_an_object_hides_the_gas_behind_it_from_the_aovs(scene, spin):
    ball = scenes.ball(np.array(scene.camera.location) / 2 + (3, 0, 0), 2)
    ball.data.materials.clear()
    ball.data.materials.append(props.shaded_by("ShaderNodeEmission", Color=(0, 0, 0, 1)))
    scenes.add(scene, spin=spin, **GAS)
    bpy.ops.bh_lensing.add_aovs()
    passes = scenes.render_passes(scene)
    ball.hide_render = True
    behind = scenes.render_passes(scene)

    is_black = passes["Combined"][..., :3].sum(axis=-1) == 0
    covered = is_black & (behind["Combined"][..., 0] > 0.01)
    assert covered.sum() > 20
    for name in ("bh_gas", "bh_gas_depth"):
        assert (behind[name][covered, 0] > 0).mean() > 0.9
        assert (passes[name][covered, 0] == 0).mean() > 0.9
    assert passes["bh_gas"].sum() == pytest.approx(passes["Combined"][..., :3].sum(), rel=0.03)


@pytest.mark.parametrize("through", ["glass", props.also("a mirror")])
def test_a_depth_pass_changes_nothing_that_is_seen_after_a_bounce(scene, through):
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.add(scene, disk_density=100, **GAS)
    if through == "glass":
        props.before_camera(scene, props.principled(Transmission_Weight=1, Roughness=0), 0.5, 2)
    else:
        props.mirror_view(scene, props.principled(Metallic=1, Roughness=0))
    plain = scenes.render(scene)[..., :3].mean()
    scene.view_layers[0].use_pass_mist = True
    assert scenes.render(scene)[..., :3].mean() == pytest.approx(plain, rel=2e-3)


def test_the_panel_names_the_passes_that_glass_spoils(scene):
    hole = scenes.add(scene, sky="STARS", **GAS)
    scene.view_layers[0].aovs.add().name, hole.lightgroup = "bh_gas", "disk"
    lost = {"glass AOVs", "glass groups"}
    props.before_camera(scene, props.principled(Alpha=0), 0.5, 2)
    assert not lost & {one.key for one in find_problems(scene, hole)}
    props.before_camera(scene, props.principled(Transmission_Weight=1, Roughness=0), 0.6, 2)
    assert lost <= {one.key for one in find_problems(scene, hole)}


def first_crossing(origin, views):
    """Where the rays that cross the disk well within its edges do, and which they are."""
    true = geodesics.trace(0.0, origin, views, crossings=1)
    radius, azimuth = true.radius[0], true.azimuth[0]
    met = (radius > 7) & (radius < 13)
    assert met.sum() > 100
    return (radius * np.stack([np.cos(azimuth), np.sin(azimuth), 0 * radius])).T[met], met


def test_dense_gas_has_its_own_depth_and_motion(scene):
    scenes.add(scene, disk_density=100, disk_turbulence=0, **GAS)
    props.moon((0, 0, 50)).location.z = 0
    before = scenes.render(scene)[..., 2] > 25
    layer = scene.view_layers[0]
    layer.use_pass_z = layer.use_pass_vector = True
    passes = scenes.render_passes(scene)
    assert before.sum() > 10 and ((passes["Combined"][..., 2] > 25) != before).sum() < 2

    points, met = first_crossing(
        np.array(scene.camera.location), scenes.pixel_views(scene).reshape(-1, 3)
    )
    to_camera = np.array(scene.camera.matrix_world.inverted())

    def seen(points):
        local = points @ to_camera[:3, :3].T + to_camera[:3, 3]
        return local[:, :2] / -local[:, 2:] * (48 * scene.camera.data.lens / 36), -local[:, 2]

    turn = np.linalg.norm(points, axis=1) ** -1.5 * 12 / 24  # in one frame
    earlier = (points[:, 0] + 1j * points[:, 1]) * np.exp(-1j * turn)
    moved = seen(np.stack([earlier.real, earlier.imag, points[:, 2]], 1))[0] - seen(points)[0]
    assert passes["Depth"].ravel()[met] == pytest.approx(seen(points)[1], rel=0.005)
    assert passes["Vector"].reshape(-1, 3)[met, :2] == pytest.approx(
        moved, abs=0.03 * abs(moved).max()
    )


@pytest.mark.parametrize("with_light_passes", [False, True])
def test_gas_that_hides_most_of_the_sky_always_has_a_depth(scene, with_light_passes):
    """The sky behind it must lose nothing for that."""
    scenes.flat_sky(scene, (0, 0, 1))
    gas = {"disk_density": 0.7, "disk_turbulence": 0, "disk_brightness": 0, "sky": "BOTH"}
    scenes.add(scene, star_brightness=0, milky_way=0, **GAS | gas)
    plain, layer = scenes.render(scene)[..., 2], scene.view_layers[0]
    layer.use_pass_z, layer.use_pass_environment = True, with_light_passes
    passes = scenes.render_passes(scene)
    hidden, depth = (plain > 0.01) & (plain < 0.48), passes["Depth"][..., 0]
    assert hidden.sum() > 100 and ((depth[hidden] > 20) & (depth[hidden] < 60)).all()
    assert (depth[plain > 0.55] > 1e6).all()
    assert passes["Combined"][..., 2] == pytest.approx(plain, abs=1e-3)


@props.thorough
def test_eevee_writes_the_aovs_of_two_spinning_holes_as_cycles_does(scene):
    for place in (-9, 0, 0), (9, 2, 0):
        hole = scenes.add(scene, **GAS | {"lens_objects": False}, mass=0.5, spin=0.9)
        hole.location = place
    bpy.context.view_layer.objects.active = hole
    bpy.ops.bh_lensing.add_aovs()
    in_cycles = scenes.render_passes(scene)
    scene.render.engine = "BLENDER_EEVEE"
    in_eevee = scenes.render_passes(scene)
    for name in "bh_gas", "bh_shadow", "bh_gas_depth":
        assert np.abs(in_eevee[name] - in_cycles[name]).mean() < 0.1 * in_cycles[name].mean(), name
