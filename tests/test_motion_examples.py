"""The examples and the script of docs/motion.md."""

import math
import runpy
from pathlib import Path

import bpy
import pytest
import scenes
from pages import scripts_in

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.slow
def test_s2_keeps_its_apsides_and_advances():
    example = runpy.run_path(str(EXAMPLES / "s2.py"))
    scene, places = example["build"](), []
    for frame in 1, 121, 241:
        scene.frame_set(frame)
        places.append(scene.objects["S2"].matrix_world.translation / example["MASS"])
    first, nearest, again = places
    apsides = [24521 * (1 + side * 0.884649) for side in (1, -1, 1)]
    assert [one.length for one in places] == pytest.approx(apsides, rel=1e-4)
    advance = math.degrees(first.cross(again).length / first.length**2) * 60
    assert advance == pytest.approx(12.16, abs=0.03)
    assert first.z > 0 > nearest.z  # the apoapsis lies to the north


@pytest.mark.slow
def test_the_title_is_white_then_red_then_gone():
    scene = runpy.run_path(str(EXAMPLES / "title.py"))["build"]()
    hole = scene.objects["Black Hole"]
    hole["star_brightness"], hole["milky_way"], hole.bh_lensing.disk = 0.0, 0.0, "NONE"
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 160, 90, 1
    scene.cycles.use_denoising = scene.render.use_compositing = False
    scene.world.cycles.sampling_method = "NONE"
    light = []
    for frame in 1, 205, 240:
        scene.frame_set(frame)
        light.append(scenes.render(scene)[..., :3].max(axis=(0, 1)))
    white, red, gone = light
    assert white.min() > 1 and red[0] > max(0.5, 5 * red[1]) and gone.max() < 0.02


def test_the_page_s_script_runs(scene):
    scenes.add(scene, lensing=False)
    (code,) = scripts_in("motion.md")
    exec(code, {})
    scene.frame_set(250)
    assert bpy.context.object.matrix_world.translation.z > 1
