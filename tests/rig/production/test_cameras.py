"""Stereoscopy, orthographic cameras and panoramas."""

import math
import tempfile
from pathlib import Path

import bpy
import numpy as np
import props
import pytest
import scenes

from bh_lensing.expr.blender import emission, node
from bh_lensing.expr.nodes import TreeWriter
from bh_lensing.rig.blender.groups import library
from bh_lensing.rig.live.cameras import live_view


def both_eyes(scene):
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "eye.exr"))
        bpy.ops.render.render(write_still=True)
        return [scenes.read(Path(folder, f"eye_{side}.exr")) for side in "LR"]


def test_each_eye_sees_what_a_camera_in_its_place_does(scene):
    scenes.add(scene, lens_objects=True)
    props.moon()
    scenes.pinpoint(scene)
    scene.render.resolution_x, scene.render.resolution_y = 64, 36
    camera, stereo = scene.camera, scene.camera.data.stereo
    stereo.convergence_mode, stereo.pivot = "PARALLEL", "LEFT"
    for apart, clip_start in ((0.3, 0.1), (0.065, 0.01), (3, 1e-3)):
        stereo.interocular_distance, camera.data.clip_start = apart, clip_start
        scene.render.use_multiview, expected = False, []
        for camera.location.x in (apart, 0):
            expected.insert(0, scenes.render(scene))
        scene.render.use_multiview = True
        for seen, alone in zip(both_eyes(scene), expected, strict=True):
            assert np.abs(seen - alone).sum() < 0.03 * alone[..., 0].sum()


def test_the_lens_holds_a_wide_anamorphic_aperture(scene):
    scenes.flat_sky(scene, (0, 1, 0))
    scenes.add(scene, lens_objects=True)
    props.moon()
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 64, 36, 8
    shadow = scenes.render(scene)[..., :3].max(axis=-1) < 1e-4
    focus, scene.camera.data.clip_start = scene.camera.data.dof, 1e-3
    focus.use_dof, focus.focus_distance = True, 40
    focus.aperture_fstop, focus.aperture_ratio = 0.5, 0.2
    assert shadow.sum() > 100 and scenes.render(scene)[shadow, 0].max() < 0.1


@pytest.mark.parametrize("lens_objects", [False, True])
def test_an_orthographic_shadow_has_the_critical_radius(scene, lens_objects):
    scenes.flat_sky(scene, (1, 1, 1))
    hole = scenes.add(scene, lens_objects=lens_objects, mass=0.5)
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 40, 64, 4
    camera = scene.camera.data
    camera.type, camera.ortho_scale, camera.shift_y, hole.location.x = "ORTHO", 16, 0.125, 1
    scenes.frame_hole(scene, 10, 0)
    dark = 1 - scenes.render(scene)[..., 0]
    assert math.sqrt(dark.sum() / math.pi) / 4 == pytest.approx(0.5 * math.sqrt(27), rel=0.005)
    centre = [(dark * place).sum() / dark.sum() for place in np.indices(dark.shape)]
    assert centre == pytest.approx([31.5 - 8, 19.5 + 4], abs=0.1)
    if lens_objects:  # what lies right behind becomes a ring, and what is behind the camera hides
        scenes.ball((1, 10, 0), 1, scenes.glowing((9, 0, 0)))
        scenes.ball((1, -14, 0), 3, scenes.glowing((0, 0, 9)))
        picture = scenes.render(scene)
        rows, columns = np.nonzero(picture[..., 0] > 5)
        radii = np.hypot(rows - centre[0], columns - centre[1]) / 4
        assert len(radii) > 50 and radii.min() > 3.5 and picture[..., 2].max() < 1.01


LENSES = [
    {"type": "PERSP", "sensor_fit": "VERTICAL"},
    {"panorama_type": "EQUIRECTANGULAR", "longitude_min": -0.2, "longitude_max": 0.2},
    {"panorama_type": "FISHEYE_EQUIDISTANT", "fisheye_fov": 2.0},
    {"panorama_type": "FISHEYE_EQUISOLID", "fisheye_lens": 14},
    {"panorama_type": "MIRRORBALL"},
    {"panorama_type": "FISHEYE_LENS_POLYNOMIAL"},
    {"panorama_type": "EQUIANGULAR_CUBEMAP_FACE"},
    {"panorama_type": "CENTRAL_CYLINDRICAL"},
]


def test_a_pixel_has_its_true_size_in_every_kind_of_camera(scene):
    """Against the directions that Cycles gives two pixels in the middle."""
    scenes.pinpoint(scene)
    scene.render.resolution_x, scene.render.resolution_y = 64, 47
    size = live_view().pixel_angle
    direction = node("ShaderNodeTexCoord").vector("Generated")
    scene.world.node_tree.nodes.clear()
    output = node("ShaderNodeOutputWorld", {0: emission(direction * size)})
    TreeWriter(scene.world.node_tree, library({})).write([output.expr])
    for lens in LENSES:
        for name, value in ({"type": "PANO", "sensor_fit": "AUTO"} | lens).items():
            setattr(scene.camera.data, name, value)
        left, right = scenes.render(scene)[23, 31:33, :3]
        told = np.linalg.norm(left)
        assert told == pytest.approx(np.linalg.norm(left - right) / told, rel=0.02), lens
