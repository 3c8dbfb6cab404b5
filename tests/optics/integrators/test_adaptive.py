"""What the OSL back end draws: against the reference, and against the nodes."""

import sys
from dataclasses import replace

import bpy
import geodesics
import numpy as np
import pytest
import scenes
from marching import CLOCK, assert_hits_match, hits
from references import angle_between, rays, triples
from shaders import shade

from bh_lensing import rig
from bh_lensing.expr import constant, group
from bh_lensing.optics.hole import QUALITIES, Style, fixed_hole
from bh_lensing.optics.integrators import adaptive
from bh_lensing.optics.integrators.ray import Ray
from bh_lensing.optics.spacetime import Kerr, Spherical

pytestmark = scenes.needs_osl


def by_both(scene):
    """RGB from OSL, and from the nodes that stand in for it."""
    assert scene.cycles.shading_system
    scenes.unfiltered(scene)  # as OSL is
    scripted = scenes.render(scene)[..., :3]
    scene.cycles.shading_system = False
    nodes = scenes.render(scene)[..., :3]
    scene.cycles.shading_system = True
    assert not np.array_equal(scripted, nodes), "one back end drew both"
    return scripted, nodes


def difference(a, b):
    return np.abs(a - b).mean() / b.mean()


@pytest.mark.parametrize("spin", [0.0, 0.5, 0.9, -0.7, 0.998])
def test_every_reference_ray(spin):
    holes = (fixed_hole(Style(Kerr() if spin != 0 else Spherical()), {"spin": spin}),)

    def program(origin, view):
        marched = adaptive.march(holes, CLOCK, Ray(origin, view, constant(0.5)))
        found = group("Hits", scripted=True)(hits)(holes, origin, view)
        return marched.sky, marched.escapes, *found

    rows = rays(spin)
    sky, escapes, *found = shade(program, [triples(rows), triples(rows, "d")], osl=True)
    np.testing.assert_array_equal(escapes, 1 - rows["captured"])
    errors = angle_between(sky, triples(rows, "sky_")) / np.maximum(1, rows["sky_gain"])
    assert errors[escapes > 0].max() < 5e-5
    assert_hits_match(found, rows, spin)


@pytest.mark.parametrize(
    ("settings", "distance"),
    [
        ({}, 10),
        ({"spin": -0.9, "observer": "ORBIT"}, 8),
        ({"observer": "FALL", "sky_blueshift": 1.0}, 1.5),
    ],
    ids=["hovering", "orbiting", "inside"],
)
def test_both_draw_the_same_sky(scene, settings, distance):
    scenes.compass_sky(scene)
    scenes.frame_hole(scene, distance, 20, 140)
    hole = scenes.add(scene, backend="OSL", **settings)
    hole.rotation_euler, hole.location = (0.4, 0.2, 1.0), (0.1, 0.2, -0.1)
    scripted, nodes = by_both(scene)
    assert 0.01 < (nodes.sum(axis=-1) == 0).mean() < 0.95
    assert difference(scripted, nodes) < 1e-3


def test_both_draw_the_same_stars(scene):
    scenes.add(scene, backend="OSL", sky="STARS", milky_way=0.0)
    scene.render.resolution_x, scene.render.resolution_y = 160, 90
    scripted, nodes = by_both(scene)
    assert nodes.max() > 10 * nodes.mean()
    assert difference(scripted, nodes) < 0.01


def test_both_draw_the_same_thin_disk_with_its_light_delay(scene):
    scenes.frame_hole(scene, elevation=20)
    scenes.add(scene, backend="OSL", disk="THIN", model="KERR", spin=0.9, disk_colour="RAMP")
    scene.frame_set(300)
    assert difference(*by_both(scene)) < 0.01


def test_both_draw_the_same_volume_and_jets(scene):
    scenes.frame_hole(scene, elevation=12)
    gas = {"disk_haze": 0.3, "jets": True, "jet_brightness": 5.0}
    scenes.add(scene, backend="OSL", disk="VOLUME", **gas)
    scene.cycles.samples = 32
    scripted, nodes = by_both(scene)
    assert difference(scripted, nodes) < 0.05
    assert nodes[-3:].mean() > 0, "only a jet reaches so high"
    assert difference(scripted[-3:], nodes[-3:]) < 0.1


@pytest.mark.parametrize("haze", [0.1, 1.0])
def test_both_draw_stirred_haze_equally_bright(scene, haze):
    scenes.frame_hole(scene, elevation=12)
    gas = {"disk_haze": haze, "disk_density": 10.0, "disk_dust": 0.65, "disk_turbulence": 1.0}
    scenes.add(scene, backend="OSL", disk="VOLUME", **gas)
    scene.cycles.samples = 16
    scripted, nodes = by_both(scene)
    assert nodes.mean() == pytest.approx(scripted.mean(), rel=0.03)


def test_haze_round_the_camera_is_as_bright_at_every_quality():
    eye, angles = constant((0, -12, 0.3)), np.linspace(0, 6, 32).repeat(16)
    views = np.stack([np.cos(angles), np.sin(angles), 0.3 * np.sin(5 * angles)], -1)
    views /= np.linalg.norm(views, axis=-1, keepdims=True)
    jitters = (np.arange(len(views)) % 16 + 0.5) / 16

    def light(quality):
        style = Style(disk="VOLUME", quality=QUALITIES[quality])
        holes = (fixed_hole(style, {"disk_thickness": 0.15, "disk_haze": 1.0}),)

        def program(view, jitter):
            return [adaptive.march(holes, CLOCK, Ray(eye, view, jitter)).light]

        return shade(program, [views, jitters], osl=True)[0].reshape(-1, 16, 3).mean(axis=1)

    assert 0 < difference(light("PREVIEW"), light("FINAL")) < 0.03


@pytest.mark.parametrize(("spins", "several"), [(False, False), (True, False), (True, True)])
def test_extreme_settings_and_cameras_give_finite_light(spins, several):
    random, count = np.random.default_rng(1), 600

    def unit_vectors():
        # Rounding puts many on an axis or in the plane.
        made = np.round(random.normal(size=(count, 3)) * 0.8) + random.choice([0, 1e-3], (count, 3))
        made[~made.any(axis=1)] = (0, 0, 1)
        return made / np.linalg.norm(made, axis=-1, keepdims=True)

    def one_of(*choices):
        return np.stack([random.choice(one, count) for one in choices], -1)

    def program(origin, view, shape, matter):
        names = ("spin", "disk_outer", "disk_thickness", "disk_density", "disk_inner", "jet_width")
        parts = (shape.x * spins, shape.y, shape.z, matter.x, matter.y, matter.z)
        style = Style(Kerr() if spins else Spherical(), disk="VOLUME", jets=True, observer="FALL")
        holes = [fixed_hole(style, dict(zip(names, parts, strict=True)))]
        if several:
            other = fixed_hole(Style())
            holes.append(replace(other, frame=replace(other.frame, centre=constant((3, 0, 0)))))
        marched = adaptive.march(tuple(holes), CLOCK, Ray(origin, view, constant(0.5)))
        # Cycles would write NaN as 0, and a comparison with NaN is false.
        results = (marched.light, marched.transmittance, marched.sky + 2)
        return [(one > -1e-20) * (one < 1e30) for one in results] + [marched.light]

    origins = unit_vectors() * one_of([0, 0.5, 1.9, 2, 2.001, 3, 6, 15, 1e3, 1e6])
    shapes = one_of([-0.998, 0, 0.998], [0, 4, 18, 1e4], [0, 0.03, 0.5])
    matters = one_of([0, 3, 1e3], [0, 1, 30], [0.01, 0.4])
    *sound, light = shade(program, [origins, unit_vectors(), shapes, matters], osl=True)
    assert all(one.all() for one in sound)
    assert (light > 0).mean() > 0.1


def test_both_lens_objects_alike_in_front_of_and_behind_the_disk(scene):
    scene.render.resolution_x, scene.render.resolution_y = 96, 54
    scenes.compass_sky(scene)
    scenes.add(scene, backend="OSL", disk="THIN", lens_objects=True, disk_density=0.5)
    scenes.ball((3, 24, -1), 2.5, scenes.glowing((0, 0, 100)))
    scenes.ball((-8, -8, 0), 1.5, scenes.glowing((0, 100, 0)))
    scripted, nodes = by_both(scene)
    for channel in (1, 2):
        found, wanted = (one[..., channel] - one[..., 0] > 20 for one in (scripted, nodes))
        assert wanted.sum() > 20 and (found != wanted).sum() <= 2
    assert difference(scripted, nodes) < 0.03


@pytest.mark.parametrize("several", [False, True])
def test_rays_meet_a_plane_where_an_independent_integration_says(scene, several):
    """The plane's colour is its position."""
    scenes.pinpoint(scene)
    scenes.frame_hole(scene, 25, 15, 60)
    scene.render.resolution_x, scene.render.resolution_y = 48, 36
    hole = scenes.add(scene, model="KERR", spin=0.9)
    if several:
        scenes.add(scene, mass=1e-7).location = (50, 50, 50)
    rig.configure(hole, {"backend": "OSL", "lens_objects": True})
    material = scenes.glowing((1, 1, 1))
    tree = material.node_tree
    shifted = tree.nodes.new("ShaderNodeVectorMath")
    shifted.inputs[1].default_value = (200, 200, 200)
    tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"], shifted.inputs[0])
    tree.links.new(shifted.outputs[0], tree.nodes["Emission"].inputs["Color"])
    bpy.ops.mesh.primitive_plane_add(size=380)
    bpy.context.object.data.materials.append(material)

    x, y, _ = scenes.render(scene)[..., :3].reshape(-1, 3).T - 200
    views = scenes.pixel_views(scene).reshape(-1, 3)
    truth = geodesics.trace(0.9, np.array(scene.camera.location), views, crossings=1)
    radius, azimuth = truth.radius[0], truth.azimuth[0]
    met = (radius > 2) & (radius < 100)
    assert met.mean() > 0.5
    assert (np.abs(x + 1j * y - radius * np.exp(1j * azimuth)) / radius)[met].max() < 0.005


def test_each_of_several_holes_has_its_own_disk(scene):
    """Far apart, each looks as it does alone."""
    scenes.frame_hole(scene, elevation=20)
    gas = {"disk": "VOLUME", "model": "KERR", "spin": 0.6, "disk_haze": 0.5, "quality": "DRAFT"}
    first = scenes.add(scene, backend="OSL", **gas)
    scene.cycles.samples = 16
    alone = scenes.render(scene)[..., :3]
    first.location = (3e4, 0, 0)
    first["disk_temperature"] = 20000.0
    first["disk_outer"] = 9.0
    scenes.add(scene, **gas)
    assert difference(scenes.render(scene)[..., :3], alone) < 0.04


def test_a_disk_image_on_file_is_read_as_the_nodes_read_it(scene, tmp_path):
    name = "l'été.png" if sys.platform == "win32" else 'l\'été"); error("x.png'
    path = tmp_path / name
    made = bpy.data.images.new("Pattern", 8, 8, alpha=True)
    made.pixels = np.random.default_rng(0).uniform(0.3, 1, 8 * 8 * 4)
    made.save(filepath=str(tmp_path / "pattern.png"))
    (tmp_path / "pattern.png").rename(path)
    scenes.frame_hole(scene, elevation=60)
    hole = scenes.add(scene, backend="OSL", disk="THIN")
    hole.bh_lensing.disk_image = bpy.data.images.load(str(path))
    assert difference(*by_both(scene)) < 0.02
