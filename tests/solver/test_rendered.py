"""Every light model through Cycles: the sky, the disk and objects, against the model's own law."""

import math

import bpy
import numpy as np
import pytest
from model_oracles import ORACLES
from references import angle_between

from bh_lensing import rig
from bh_lensing.cli import scenes
from bh_lensing.cli.frames import render_still
from bh_lensing.cli.viewpoint import Viewpoint
from bh_lensing.solver.models import light_model

SIDE, RADIUS = 6, 20
VIEW = Viewpoint(RADIUS, elevation=35, fov=50)


@pytest.fixture(scope="module")
def stage():
    """The World shows each direction as a colour, and a floor in the disk's plane each place."""
    scene = scenes.empty_scene()
    scenes.set_quality(scene, size=(SIDE, SIDE), samples=1)
    scene.cycles.filter_width = 0.01
    show_as_colour(scene.world.node_tree, "Generated", 0.5)
    bpy.ops.mesh.primitive_plane_add(size=60)
    floor = bpy.context.object
    floor.data.materials.append(bpy.data.materials.new("Places"))
    show_as_colour(floor.active_material.node_tree, "Object", 0.01)
    unshifted = {"sky_blueshift": 0, "object_redshift": 0}
    hole = rig.add_hole(scene, {"disk": "NONE", "sky": "WORLD"} | unshifted, (0, 0, 0))
    scenes.place_camera(scene, hole, VIEW)
    return scene, hole, floor


def show_as_colour(tree, coordinate, scale):
    source, shift, glow = (
        tree.nodes.new(f"ShaderNode{name}") for name in ("TexCoord", "VectorMath", "Emission")
    )
    shift.operation = "MULTIPLY_ADD"
    shift.inputs[1].default_value, shift.inputs[2].default_value = (scale,) * 3, (0.5,) * 3
    tree.links.new(source.outputs[coordinate], shift.inputs[0])
    tree.links.new(shift.outputs[0], glow.inputs[0])
    tree.links.new(glow.outputs[0], tree.get_output_node("ALL").inputs["Surface"])


def picture(scene, path):
    render_still(scene, path)
    return np.array(bpy.data.images.load(str(path)).pixels).reshape(-1, 4)[:, :3]


def pixel_rays(camera):
    """Each pixel's view angle, and the two axes of the plane that its ray stays in."""
    steps = (np.arange(SIDE) * 2 + 1 - SIDE) / SIDE * math.tan(math.radians(VIEW.fov / 2))
    right, up, outward = np.array(camera.matrix_world.to_3x3()).T
    for y in steps:
        for x in steps:
            yield math.atan(math.hypot(x, y)), outward, (x * right + y * up) / math.hypot(x, y)


def expected(name, camera):
    """The sky's direction and the first place in z = 0, with NaN where there is none."""
    skies, places, traced = [], [], {}
    for alpha, outward, across in pixel_rays(camera):
        key = round(alpha, 9)
        ray = traced[key] = traced.get(key) or ORACLES[name](RADIUS, alpha)
        sweep = math.nan if ray.sweep is None else ray.sweep
        skies.append(outward * math.cos(sweep) + across * math.sin(sweep))
        angle = math.atan2(outward[2], -across[2])
        inside = np.flatnonzero(np.hypot(*ray.points.T) < 2)
        x, y = ray.points[: inside[0] if inside.size else None].T
        radius = ray.radius_at(angle) if np.unwrap(np.arctan2(y, x))[-1] > angle else math.nan
        places.append(radius * (outward * math.cos(angle) + across * math.sin(angle)))
    return np.array(skies), np.array(places)


@pytest.mark.parametrize("name", ORACLES)
def test_sky_disk_and_objects_follow_the_model(stage, name, tmp_path):
    scene, hole, floor = stage
    skies, places = expected(name, scene.camera)
    escapes, radii = np.isfinite(skies[:, 0]), np.linalg.norm(places, axis=-1)

    floor.hide_render = True
    rig.configure(hole, {"model": name, "disk": "NONE", "lens_objects": False})
    seen = picture(scene, tmp_path / "sky.exr")
    assert (seen.any(axis=-1) == escapes).all()
    assert angle_between(seen[escapes] - 0.5, skies[escapes]).max() < 5e-3

    ring = {"disk": "THIN", "disk_inner": 6, "disk_outer": 12, "disk_turbulence": 0}
    rig.configure(hole, ring)
    veiled = np.abs(picture(scene, tmp_path / "disk.exr") - seen).max(axis=-1) > 0.01
    gas, clear = (radii > 6.5) & (radii < 11), radii > 12.2
    assert gas.any() and veiled[gas].all()
    assert clear.any() and not veiled[clear].any()

    floor.hide_render = False
    rig.configure(hole, {"disk": "NONE", "lens_objects": True})
    hits = (picture(scene, tmp_path / "floor.exr") - 0.5) * 100
    assert (hits[np.isnan(radii)] == -50).all()  # black, though the floor runs through the hole
    on_floor = radii < 29
    assert on_floor.sum() > 20
    assert (np.linalg.norm(hits - places, axis=-1) / radii)[on_floor].max() < 0.01


@pytest.mark.parametrize(
    "switches", [{"model": "POLYNOMIAL"}, {"integrator": "EULER", "step_size": 0.1}], ids=str
)
def test_a_fit_and_an_integrator_bring_their_errors_to_the_sky(stage, switches, tmp_path):
    scene, hole, floor = stage
    floor.hide_render = True
    rig.configure(
        hole, {"model": "SCHWARZSCHILD", "disk": "NONE", "lens_objects": False} | switches
    )
    seen = picture(scene, tmp_path / "sky.exr") - 0.5
    rig.configure(hole, {"integrator": "EXACT"})
    alpha, outward, across = map(np.array, zip(*pixel_rays(scene.camera), strict=True))
    sweep = light_model(switches).sweep(np.full_like(alpha, 1 / RADIUS), np.maximum(alpha, 0.3))
    skies = outward * np.cos(sweep)[:, None] + across * np.sin(sweep)[:, None]
    exact, _ = expected("SCHWARZSCHILD", scene.camera)
    assert angle_between(seen, skies)[alpha > 0.3].max() < 0.01
    assert angle_between(seen, exact)[alpha > 0.3].max() > 0.1
