"""The artist's own gas in rendered pixels, against the reference integration and closed forms."""

import bpy
import geodesics
import numpy as np
import own_gas
import pytest
import scenes
import stack
from mathutils import Euler, Matrix, Vector
from props import thorough

from bh_lensing import rig
from bh_lensing.optics.hole import QUALITIES

UNSHIFTED = dict.fromkeys(
    ("doppler_beaming", "doppler_colour", "doppler_opacity", "gravitational_redshift"), 0.0
)
LUMINANCE = (0.2126, 0.7152, 0.0722)
CENTRE, RADIUS = np.array([5.0, 9.0, 3.0]), 0.9


def add(scene, **settings):
    return scenes.add(scene, **{"quality": "DRAFT"} | UNSHIFTED | settings)


def columns(scene, spin, centre, radius):
    """Each pixel's affine length inside a ball, by the reference's steps."""
    views = scenes.pixel_views(scene)
    up, across = np.gradient(views, axis=(0, 1))
    quarters = [views + (up * y + across * x) / 8 for y, x in ((-3, 1), (1, 3), (3, -1), (-1, -3))]
    rays = np.reshape(quarters, (-1, 3))
    origin = np.broadcast_to(scene.camera.location, rays.shape)
    lengths = geodesics.length_inside(spin, origin, rays, centre, radius)
    return lengths.reshape(4, *views.shape[:2]).mean(0)


def middles(picture):
    """Of the image on each side of the hole, in pixels."""
    rows, across = np.indices(picture.shape)
    sides = (picture * side for side in (across >= across.mean(), across < across.mean()))
    return np.array([[np.average(one, weights=side) for one in (rows, across)] for side in sides])


@pytest.fixture
def framed(scene):
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 80, 48, 4
    scenes.frame_hole(scene, field=36)
    return scene


@pytest.mark.parametrize("spin", [0, 0.9])
def test_a_balls_first_and_second_images_are_where_the_reference_puts_them(framed, spin):
    framed.cycles.samples = 32  # the second image covers few pixels, and at 4 its flux is ±30%
    hole = add(framed, spin=spin, disk_outer=13.0)
    expected = 0.01 * columns(framed, spin, CENTRE, RADIUS)

    def assert_images_match():
        seen = scenes.render(framed)[..., :3] @ LUMINANCE
        np.testing.assert_allclose(middles(seen), middles(expected), atol=0.5)
        for half in (np.s_[:, :40], np.s_[:, 40:]):
            assert seen[half].sum() == pytest.approx(expected[half].sum(), rel=0.12)

    hole.bh_lensing.gas_nodes = own_gas.ball_nodes(CENTRE, RADIUS, 0.01)
    assert_images_match()
    hole.bh_lensing.gas_nodes = None
    hole.bh_lensing.gas_object = own_gas.ball_object(framed, RADIUS, 0.01)
    hole.bh_lensing.gas_object.location = CENTRE
    assert_images_match()


@thorough
def test_eevee_puts_them_there_too(framed):
    framed.render.engine, framed.eevee.taa_render_samples = "BLENDER_EEVEE", 4
    hole = add(framed, disk_outer=13.0)
    hole.bh_lensing.gas_nodes = own_gas.ball_nodes(CENTRE, RADIUS, 0.005)
    hole.bh_lensing.gas_object = own_gas.ball_object(framed, RADIUS, 0.005, CENTRE)
    expected = 0.01 * columns(framed, 0, CENTRE, RADIUS)
    seen = scenes.render(framed)[..., :3] @ LUMINANCE
    np.testing.assert_allclose(middles(seen), middles(expected), atol=0.5)
    assert seen.sum() == pytest.approx(expected.sum(), rel=0.2)


def one_ray(scene, target, position=(0, -60, 0)):
    """A camera whose few pixels all look at one point. Their samples still differ in jitter."""
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 4, 4, 32
    scene.camera.data.lens = 5000
    scenes.aim(scene.camera, position, target)


def colour(scene):
    return scenes.render(scene)[..., :3].mean((0, 1))


def test_density_is_optical_depth_per_m_in_the_holes_own_frame(scene):
    scenes.flat_sky(scene, (0, 1, 0))
    hole = add(scene, mass=0.5, disk_outer=40.0)
    hole.matrix_world = Matrix.LocRotScale((3, 1, 2), Euler((0.3, 0.9, 2.0)), (4, 4, 4))
    hole.bh_lensing.gas_nodes = own_gas.ball_nodes((30, 0, 0), 5.0, 0.1, (2, 0, 0))
    target, position = (hole.matrix_world @ Vector((15, -back, 0)) for back in (0, 10))
    one_ray(scene, target, position)
    left = np.exp(-np.sqrt(1 - 2 / 30))  # over the affine length, with Doppler Opacity at 0
    assert colour(scene) == pytest.approx([2 * (1 - left), left, 0], abs=0.02)
    hole["disk_outer"] = 24.0
    hole.update_tag()
    assert colour(scene) == pytest.approx([0, 1, 0], abs=1e-4)


def test_time_is_the_holes_when_the_light_left(scene):
    tree = own_gas.ball_nodes((30, 0, 0), 3.0, 50.0)
    tree.links.new(tree.nodes["Group Input"].outputs[1], tree.nodes["Group Output"].inputs[1])
    hole = add(scene, disk_outer=34.0, disk_time=100.0, disk_speed=24.0)
    hole.bh_lensing.gas_nodes = tree
    scene.frame_set(48)
    one_ray(scene, (30, 0, 0), (60, 0, 0.01))
    # Light from the hole itself is on time, and this starts 33 M nearer to the camera.
    lead = 33 + 2 * np.log(33 / 2 - 1)
    assert colour(scene)[0] == pytest.approx(148 + lead, abs=2.5)


def test_it_is_shifted_as_gas_in_orbit_and_at_rest_on_the_axis(scene):
    hole = scenes.add(scene, quality="DRAFT")
    hole.bh_lensing.gas_object = thing = own_gas.ball_object(scene, 0.2, 100.0, voxels=8)
    for spin, where in ((0.9, (9, 0, 0)), (0.0, (-9, 0, 0)), (0.0, (0, 0, 9))):
        hole["spin"], thing.location = spin, where
        hole.update_tag()
        one_ray(scene, where, np.add(where, (0, -1.5, 0.2)))
        view = scenes.pixel_views(scene)[2, 2]
        rays = geodesics.trace(spin, np.array(scene.camera.location), view)
        at_rest = rays.blueshift * np.sqrt(1 - 2 / 9)
        shift = at_rest if where[2] else geodesics.gas_shift(spin, 9.0, rays)
        assert colour(scene) @ LUMINANCE == pytest.approx(shift[0] ** 4, rel=0.03)


def test_it_hides_the_disk_and_the_disk_hides_it(scene):
    smooth = {"disk_density": 100.0, "disk_haze": 0.0, "disk_turbulence": 0.0}
    one_ray(scene, (10, 0, 0), (10, 0, 8))
    hole = add(scene, disk="THIN", disk_saturation=0.0, **smooth)
    bare = colour(scene)
    hole.bh_lensing.gas_nodes = tree = own_gas.ball_nodes((10, 0, 2), 1.8, 20.0, (0, 0, 9))
    assert bare.min() > 0.5
    assert colour(scene) == pytest.approx([0, 0, 9], abs=0.01)
    tree.nodes["Centre"].inputs[1].default_value = (10, 0, -2)  # with no Bake
    assert colour(scene) == pytest.approx(bare, rel=1e-3)


@thorough
def test_clouds_hide_it_above_their_mid_plane(scene):
    dense = {"disk_density": 500.0, "disk_thickness": 0.2, "disk_turbulence": 0.0}
    one_ray(scene, (10, 0, 0), (10, 0, 12))
    hole = add(scene, disk="VOLUME", disk_clouds=1.0, disk_brightness=0.0, **dense)
    hole.bh_lensing.gas_object = thing = own_gas.ball_object(scene, 0.2, 100.0, voxels=8)
    for height, seen in ((6.0, 1), (0.25, 0)):
        thing.location = (10, 0, height)
        assert colour(scene) @ LUMINANCE == pytest.approx(seen, abs=0.02)


def test_an_object_inside_it_hides_only_what_is_behind(scene):
    one_ray(scene, (30, 0, 0), (30, -12, 0))
    hole = add(scene, lens_objects=True)
    hole.bh_lensing.gas_object = own_gas.ball_object(scene, 4.0, 0.2, (30, 0, 0))
    scenes.ball((30, 0, 0), 1.0, scenes.glowing((0, 0, 0)))
    assert colour(scene) @ LUMINANCE == pytest.approx(1 - np.exp(-0.6), abs=0.02)


@pytest.mark.parametrize("case", ["OSL", pytest.param("a second hole", marks=thorough)])
def test_it_is_drawn_whatever_else_is_chosen(scene, case):
    if case == "OSL" and not bpy.app.build_options.cycles_osl:
        pytest.skip("Blender has no OSL")
    one_ray(scene, (30, 0, 0), (30, -12, 0))
    if case == "a second hole":
        rig.add_hole(
            scene, {"disk": "NONE", "mass": 1e-4, "quality": "DRAFT", "sky": "WORLD"}, (40, -12, 0)
        )
    hole = add(scene, backend="OSL" if case == "OSL" else "NODES")
    hole.bh_lensing.gas_object = own_gas.ball_object(scene, 4.0, 0.1, (30, 0, 0))
    assert colour(scene) @ LUMINANCE == pytest.approx(1 - np.exp(-0.8), abs=0.03)


@thorough
def test_the_artists_nodes_have_room_on_the_stack(scene, monkeypatch):
    # Each step uses the stack as the last did, and forty would take long to compile.
    monkeypatch.setitem(QUALITIES, "DRAFT", QUALITIES["DRAFT"]._replace(march_samples=3))
    one_ray(scene, (0, 0, 0))
    hole = add(scene, spin=0.9, disk="VOLUME", jets=True, sky="STARS")
    hole.bh_lensing.gas_nodes = own_gas.heavy_nodes(66)
    assert not stack.render(scene)[1]
