"""Several holes in nodes, against the OSL back end's steps and against one hole's reference."""

from dataclasses import replace
from functools import cache

import bpy
import numpy as np
import pytest
import rigs
import scenes
from marching import CLOCK
from observer_laws import falling_shadow
from references import angle_between, rays, triples
from sightlines import ORIGIN, VIEW

from bh_lensing import rig
from bh_lensing.expr import Kind, constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.optics.hole import QUALITIES, Style, fixed_hole
from bh_lensing.optics.integrators import adaptive
from bh_lensing.optics.integrators.analytic import Analytic, sky_of
from bh_lensing.optics.integrators.ray import Ray
from bh_lensing.optics.spacetime import Kerr

CAMERA = np.array([0.0, -40.0, 4.0])
# Each hole's centre, mass and spin.
GROUPS = {
    "equal": [(3, 0, 0, 1, 0), (-3, 0, 0, 1, 0)],
    "merging": [(1.5, 0, 0, 1, 0), (-1.5, 0, 0, 1, 0)],
    "apart": [(8, 0, 0, 1, 0), (-8, 0, 0, 1, 0)],
    "one behind": [(2, -8, 0, 0.5, 0), (-2, 8, 0, 1, 0)],
    "spinning": [(4, 0, 0, 1, 0.9), (-4, 2, 0, 0.8, -0.6)],
    "three": [(5, 0, 0, 1, 0), (-3, 4, 2, 0.6, 0), (-2, -5, -3, 0.3, 0.7)],
}
PARTS = [(variable("centre", Kind.VECTOR), variable("mass"), variable("spin")) for _ in range(3)]


def holes(count, quality="PREVIEW"):
    made = []
    for centre, mass, spin in PARTS[:count]:
        hole = fixed_hole(Style(Kerr(), quality=QUALITIES[quality]), {"mass": mass, "spin": spin})
        made.append(replace(hole, frame=replace(hole.frame, centre=centre, present=mass > 0)))
    return tuple(made)


def run(program, groups, origin, view):
    """For each group of holes and each ray."""
    values = np.array(groups, float)[:, :, None]
    given = {ORIGIN: origin + 0 * view, VIEW: view}
    for (centre, mass, spin), own in zip(PARTS, values.swapaxes(0, 1), strict=False):
        given |= {centre: own[..., :3], mass: own[..., 3], spin: own[..., 4]}
    return evaluate(program, given)


def leapt(groups, origin, view, quality="PREVIEW"):
    return run(sky_of(holes(len(groups[0]), quality), ORIGIN, VIEW)[:2], groups, origin, view)


def views(columns=64, rows=40):
    """Left and right are mirror images."""
    x, z = np.meshgrid(np.linspace(-0.42, 0.42, columns), np.linspace(-0.34, 0.14, rows))
    views = np.stack([x, 1 + 0 * x, z], -1).reshape(-1, 3)
    return views / np.linalg.norm(views, axis=-1, keepdims=True)


def groups_of(count):
    return [group for group in GROUPS.values() if len(group) == count]


@cache
def marched(count):
    program = adaptive.march(holes(count), CLOCK, Ray(ORIGIN, VIEW, constant(0.5)))
    return run(program[:2], groups_of(count), CAMERA, views())


@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize("count", [2, 3])
def test_shadows_and_sky_are_those_of_osl(count, quality):
    sky, escapes = leapt(groups_of(count), CAMERA, views(), quality)
    true_sky, truly_escapes = marched(count)
    area = (1 - truly_escapes).sum(axis=1)
    assert area.min() > 300
    assert (1 - escapes).sum(axis=1) == pytest.approx(area, rel=0.05)
    assert ((escapes != truly_escapes).sum(axis=1) < 0.1 * area).all(), "the shadows' places"
    errors = np.where(escapes * truly_escapes > 0, angle_between(sky, true_sky), np.nan)
    assert np.nanmedian(errors, axis=1).max() < 0.1 * QUALITIES[quality].leap ** 2


@pytest.mark.parametrize("spin", [0.0, 0.9])
def test_a_hole_beside_an_absent_one_matches_the_reference(spin):
    rows = rays(spin)
    group = [(9, 2, 1, 0, 0.5), (0, 0, 0, 1, spin)]
    (sky,), (escapes,) = leapt([group], triples(rows), triples(rows, "d"))
    clear = (rows["captured"] == 0) & (rows["sky_gain"] < 30)
    assert clear.sum() > 40 and escapes[clear].all()
    errors = angle_between(sky, triples(rows, "sky_")) / np.maximum(1, rows["sky_gain"])
    assert errors[clear].max() < 0.02


@pytest.mark.parametrize(("radius", "tolerance"), [(6, 0.025), (2.2, 0.025), (1.5, 0.05)])
def test_a_falling_cameras_shadow_has_its_size(radius, tolerance):
    first, second = holes(2)
    program = sky_of((first.restyled(observer="FALL"), second), ORIGIN, VIEW)[:2]
    alpha, group = np.linspace(0, 1.5, 500), [(0, 0, 0, 1, 0), (50, 0, 0, 0, 0)]
    view = np.stack([np.sin(alpha), np.cos(alpha), 0 * alpha], -1)
    _, (escapes,) = run(program, [group], np.array([0, -radius, 0]), view)
    assert alpha[escapes.argmax()] == pytest.approx(falling_shadow(radius), rel=tolerance)


def test_no_hole_comes_first():
    group = GROUPS["three"]
    sky, escapes = leapt([group, group[::-1]], CAMERA, views())
    assert (escapes[0] != escapes[1]).sum() <= 1
    assert np.percentile(angle_between(*sky)[escapes.all(axis=0)], 99) < 1e-3


def test_equal_holes_cast_mirrored_shadows():
    _, (escapes,) = leapt([GROUPS["equal"]], CAMERA, views())
    picture = escapes.reshape(40, 64)
    assert (picture != picture[:, ::-1]).sum() <= 2


def test_nothing_jumps_as_the_nearer_hole_changes():
    turns = np.linspace(-0.03, 0.03, 6)
    places = [(3 * np.cos(turn), 3 * np.sin(turn)) for turn in turns]
    sky, escapes = leapt([[(x, y, 0, 1, 0), (-x, -y, 0, 1, 0)] for x, y in places], CAMERA, views())
    steps = np.median(angle_between(sky[1:], sky[:-1])[:, escapes.all(axis=0)], axis=1)
    assert steps[2] == pytest.approx(steps[[0, 4]].mean(), rel=0.1)
    assert np.abs(np.diff(escapes.sum(axis=1))).max() < 0.01 * (1 - escapes[0]).sum()


def test_stars_are_drawn_by_the_skys_true_slopes():
    """What is left of a star's round image is the product of these slopes' inverse and the true."""
    traced = Analytic().trace(holes(2), CLOCK, Ray(ORIGIN, VIEW, constant(0.5), for_stars=True))
    middle = views(24, 16)
    right = np.cross(middle, (0, 0, 1))
    right *= 3e-4 / np.linalg.norm(right, axis=-1, keepdims=True)
    beam = np.concatenate([middle, middle + right, middle + np.cross(middle, right)])
    groups = [GROUPS["equal"], GROUPS["spinning"]]
    results = run((traced.sky, traced.escapes, *traced.slopes), groups, CAMERA, beam)
    (sky, *beside), escapes, first, second = (np.split(one, 3, axis=1) for one in results)
    true = np.stack([(one - sky) / 3e-4 for one in beside], -1)
    lit = np.all(escapes, axis=0) & (np.linalg.norm(true, axis=(2, 3)) < 20)
    slopes = np.stack([first[0], second[0]], -1)
    axes = np.linalg.svd(np.linalg.pinv(slopes[lit]) @ true[lit], compute_uv=False)
    assert lit.sum() > 200 and np.percentile(np.abs(np.log(axes)), 90) < 0.2


@scenes.needs_osl
def test_both_back_ends_draw_the_same_disks_and_objects(scene):
    scene.render.resolution_x, scene.render.resolution_y = 64, 36
    scenes.frame_hole(scene, elevation=20)
    scenes.pinpoint(scene)
    gas = {"disk": "THIN", "disk_outer": 8.0, "disk_inner": 4.0, "disk_turbulence": 0.0}
    first = scenes.add(scene, disk_temperature=3000.0, **gas)
    second = scenes.add(scene, mass=0.7, disk_temperature=12000.0, **gas)
    first.location, second.location, second.rotation_euler = (5, 0, 0), (-6, 3, 0), (0.5, 0.3, 0)
    scenes.ball((0, 22, -5), 5, scenes.glowing((0, 1, 0)))
    rig.configure(first, {"backend": "OSL", "lens_objects": True})
    scripted = scenes.render(scene)[..., :3]
    scene.cycles.shading_system = False
    nodes = scenes.render(scene)[..., :3]
    assert not np.array_equal(scripted, nodes), "one back end drew both"

    def parts(picture):
        """The ball, the cool disk and the hot one."""
        return picture.argmax(axis=-1) + 3 * (picture.max(axis=-1) < 0.01)

    for part in range(3):
        where, truly = parts(nodes) == part, parts(scripted) == part
        assert truly.sum() > 100 and (where != truly).sum() < 0.15 * truly.sum()
        assert nodes[where].sum() == pytest.approx(scripted[truly].sum(), rel=0.08)


def difference(picture, control):
    return np.abs(picture - control)[..., :3].mean() / control[..., :3].mean()


def add_speck(scene):
    scenes.add(scene, mass=0.001).location = (400, 0, 0)


@pytest.mark.parametrize("spin", [0.0, pytest.param(0.9, marks=pytest.mark.slow)])
def test_a_faint_far_hole_leaves_the_clouds_and_jets_of_the_first_as_they_were(scene, spin):
    scene.render.resolution_x, scene.render.resolution_y = 48, 27
    scene.cycles.samples = 4  # the clouds are finer than these pixels
    scenes.add(scene, "gargantua", jets=True, spin=spin, lens_objects=False, bloom=False)
    alone = scenes.render(scene)
    add_speck(scene)
    assert alone[-2:, 22:26, :3].min() > 0, "a jet reaches the top"
    assert difference(scenes.render(scene), alone) < 0.08


@pytest.mark.slow
def test_a_faint_far_hole_leaves_the_artists_gas_as_it_was(scene):
    hole = scenes.add(scene, quality="DRAFT")
    rigs.select(hole)
    bpy.ops.bh_lensing.new_gas_nodes()
    alone = scenes.render(scene)
    add_speck(scene)
    assert alone[..., :3].max() > 0.1 and difference(scenes.render(scene), alone) < 0.08


@scenes.needs_osl
def test_both_back_ends_draw_the_same_haze_and_jets_round_a_close_pair(scene):
    scene.cycles.samples = 8
    scenes.frame_hole(scene, 60, 12)
    gas = {"disk": "VOLUME", "disk_outer": 11.0, "disk_haze": 0.5, "disk_turbulence": 0.0}
    gas |= {"jets": True, "jet_brightness": 8.0, "jet_length": 25.0}
    first, second = scenes.add(scene, **gas), scenes.add(scene, mass=0.7, **gas)
    first.location, second.location, second.rotation_euler = (5, -11, 0), (-6, 13, 0), (0.4, 0.3, 0)
    rig.configure(first, {"backend": "OSL"})
    scripted = scenes.render(scene)
    scene.cycles.shading_system = False
    assert 0 < difference(scenes.render(scene), scripted) < 0.1
