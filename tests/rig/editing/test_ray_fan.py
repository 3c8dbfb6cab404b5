"""The fan of light rays that Draw Rays makes."""

import math

import bpy
import numpy as np
import pytest
import scenes as shots
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix
from model_oracles import ORACLES
from references import rays, triples, wrapped

from bh_lensing import rig
from bh_lensing.cli import scenes
from bh_lensing.cli.viewpoint import Viewpoint
from bh_lensing.optics.spacetime.kerr.fan import trace_kerr_fan
from bh_lensing.rig.editing.ray_fan import fans_of
from bh_lensing.solver.fan import Fan, aim_fan, trace_fan
from bh_lensing.solver.models import Schwarzschild

SPINS = 0.9, -0.7


@pytest.fixture
def hole():
    scene, hole = scenes.preset_scene({"disk": "NONE", "sky": "WORLD"}, Viewpoint(20, elevation=0))
    scene.view_layers[0].objects.active = hole
    return hole


def drawn(**options):
    """Each ray's points in the scene, and whether it is coloured as one that escapes."""
    before = set(bpy.data.objects)
    assert bpy.ops.bh_lensing.ray_fan(**options) == {"FINISHED"}
    (fan,) = set(bpy.data.objects) - before
    bpy.context.view_layer.update()
    return [
        (
            np.array([fan.matrix_world @ point.co.xyz for point in spline.points]),
            fan.data.materials[spline.material_index].name == "Escaping Ray",
        )
        for spline in fan.data.splines
    ]


@pytest.mark.parametrize("model", ["SCHWARZSCHILD", "NEWTONIAN"])
def test_rays_follow_the_holes_model_wherever_it_is(hole, model):
    scene = bpy.context.scene
    rig.configure(hole, {"model": model, "mass": 0.5})
    hole.matrix_world = (
        Matrix.Translation((5, 6, 7)) @ Matrix.Rotation(1, 4, "Y") @ Matrix.Scale(6, 4)
    )
    scenes.place_camera(scene, hole, Viewpoint(20, elevation=25))
    to_camera = np.array(scene.camera.matrix_world.inverted())

    fan = drawn(count=3, spread=0.8)
    assert [escapes for _, escapes in fan] == [True, False, True]
    x, y, z = (fan[2][0] @ to_camera[:3, :3].T + to_camera[:3, 3]).T / 3
    assert np.abs([x[0], z[0], *y]).max() < 1e-3
    angle = np.unwrap(np.arctan2(x, z + 20))
    assert np.hypot(x, z + 20) == pytest.approx(ORACLES[model](20, 0.4).radius_at(angle), rel=2e-3)


def test_a_fan_starts_at_the_cursor_and_tilts(hole):
    bpy.context.scene.cursor.location = 12, 0, 0  # where its X axis points away from the hole
    for tilt, flat_axis in ((0, 2), (math.pi / 2, 1)):
        points, _ = drawn(source="CURSOR", count=2, spread=1.5, tilt=tilt)[0]
        assert points[0] == pytest.approx([12, 0, 0], abs=1e-4)
        assert (np.ptp(points, axis=0) < 1e-3).tolist() == [axis == flat_axis for axis in range(3)]


@pytest.mark.parametrize(("spin", "escapes"), [(0.9, [True, False]), (-0.9, [False, True])])
def test_spin_spares_the_light_that_turns_with_the_hole(hole, spin, escapes):
    """From -Y, the gas on the left approaches, and the shadow is flattened there."""
    rig.configure(hole, {"spin": spin})
    assert [one for _, one in drawn(count=2, spread=0.45)] == escapes


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda hole: rig.configure(hole, {"model": "POLYNOMIAL"}), "no paths"),
        (lambda hole: hole.__setitem__("mass", 0.0), "mass and scale"),
        (lambda hole: hole.__setitem__("mass", 15.0), "from 2 M"),
        (lambda hole: bpy.data.objects.remove(bpy.context.scene.camera), "no camera"),
    ],
)
def test_a_refusal_leaves_nothing(hole, spoil, cause):
    spoil(hole)
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.bh_lensing.ray_fan()
    assert not bpy.data.curves


def lines_of(fan):
    """The vertices that the viewport shows, in the scene."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    geometry = fan.evaluated_get(depsgraph).evaluated_geometry()
    points = [fan.matrix_world @ one.co for one in geometry.mesh.vertices] if geometry.mesh else []
    return np.array(points)


def test_rays_grow_at_one_speed_and_follow_the_mass(hole, capfd):
    scene, hole["mass"] = bpy.context.scene, 1.0
    scene.cursor.location, scene.frame_end = (0, -100, 0), 101
    bpy.ops.bh_lensing.ray_fan(source="CURSOR", count=3, spread=1.0, thickness=0.01, grow=True)
    (fan,) = fans_of(hole)
    scene.frame_set(1)
    assert not lines_of(fan).size
    fronts = []
    for frame in 11, 21:
        scene.frame_set(frame)
        from_source = lines_of(fan) - (0, -100, 0)
        reach, is_middle = np.linalg.norm(from_source, axis=1), np.abs(from_source[:, 0]) < 0.1
        assert reach[is_middle].max() == pytest.approx(reach[~is_middle].max(), rel=1e-3)
        fronts.append(reach.max())
    assert fronts[1] == pytest.approx(2 * fronts[0], rel=1e-3)
    before = lines_of(fan)
    rig.configure(hole, {"mass": 3.0})
    hole.location.z = 5
    assert lines_of(fan) == pytest.approx(before * 3 + (0, 0, 5), abs=1e-3)
    assert "Dependency cycle" not in "".join(capfd.readouterr())


@pytest.mark.parametrize(
    "engine", ["CYCLES", pytest.param("BLENDER_EEVEE", marks=pytest.mark.slow)]
)
def test_rendered_rays_lie_unbent_over_the_disk(scene, engine):
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = engine, 96, 54
    shots.pinpoint(scene)
    shots.frame_hole(scene, elevation=40)
    hole = shots.add(scene, disk="THIN", disk_density=100, lens_objects=True)
    scene.cursor.location = -15, 0, -1  # under the disk
    bpy.ops.bh_lensing.ray_fan(source="CURSOR", count=3, spread=1.4, thickness=0.9, render=True)
    with shots.without_the_add_on():
        red, green, _ = np.moveaxis(shots.render(scene)[..., :3], -1, 0)
    (fan,) = fans_of(hole)
    assert ((red > 0.9) & (green < 0.01)).sum() > 20  # the middle ray is captured
    for spline in fan.data.splines[0], fan.data.splines[2]:
        points = (fan.matrix_world @ one.co.xyz for one in list(spline.points)[40::20])
        seen = np.array([world_to_camera_view(scene, scene.camera, one).xy for one in points])
        x, y = (seen[np.abs(seen - 0.5).max(axis=1) < 0.49] * (96, 54)).astype(int).T
        assert len(x) > 4 and (green[y, x] > 0.5).all() and (red[y, x] < 0.01).all()
    assert (red > 0.1).mean() > 0.3


def test_a_fan_outlives_its_hole(scene):
    hole = shots.add(scene, lensing=False, mass=1.0)
    shots.frame_hole(scene)
    bpy.ops.bh_lensing.ray_fan(count=3)
    (fan,) = fans_of(hole)
    rig.remove_hole(hole)
    scene.frame_set(2)
    assert fan.matrix_world.to_scale()[:] == pytest.approx((1, 1, 1))


def test_kerr_rays_without_spin_are_schwarzschilds():
    fan = aim_fan(np.array([3.0, -14, 5]), np.array([1.0, 0, 1]), 25, 2 * np.pi)
    for kerr, exact in zip(trace_kerr_fan(0, fan), trace_fan(Schwarzschild(), fan), strict=True):
        assert kerr.escapes == exact.escapes
        assert kerr.points[[0, -1]] == pytest.approx(exact.points[[0, -1]], abs=0.03)


@pytest.mark.parametrize("spin", SPINS)
def test_kerr_rays_cross_the_plane_where_the_reference_does(spin):
    rows = rays(spin)
    rows = rows[(rows["r1"] > 3) & (rows["r1"] < 20) & (np.abs(rows["z"]) > 1)][:12]
    assert len(rows) == 12
    for row in rows:
        origin, view = triples(row), triples(row, "d")
        aimed = aim_fan(origin, view, 1, 0)
        alpha = np.arccos(-view @ aimed.outward)
        (ray,) = trace_kerr_fan(spin, Fan(*aimed[:3], np.array([alpha])))
        first = np.flatnonzero(np.diff(np.sign(ray.points[:, 2])))[0]
        above, below = ray.points[first : first + 2]
        x, y, _ = above + (below - above) * above[2] / (above[2] - below[2])
        assert ray.escapes != row["captured"]
        assert np.hypot(x, y) == pytest.approx(row["r1"], rel=5e-3)
        assert abs(wrapped(np.arctan2(y, x) - row["phi1"])) < 5e-3
