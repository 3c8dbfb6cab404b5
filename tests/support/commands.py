"""Running `bh-lensing render` as a user would, and measuring what it wrote."""

import math
from pathlib import Path

import bpy
import numpy as np
import pytest

from bh_lensing import presets, rig
from bh_lensing.cli import scenes
from bh_lensing.cli.main import main
from bh_lensing.cli.viewpoint import Viewpoint


def save_shot(path):
    """A bare hole under a white sky, whose mass is keyed to grow."""
    scene, hole = scenes.preset_scene(presets.load("bare"), Viewpoint(distance=20))
    white = bpy.data.images.new("White", 4, 4)
    white.pixels = [1.0] * 64
    white.pack()
    scenes.use_panorama(scene, white)
    rig.bake(hole)
    scenes.set_quality(scene, size=(32, 32), samples=1)
    scene.frame_end, scene.render.fps = 3, 12
    for frame, mass in ((1, 0.5), (3, 1.5)):
        hole["mass"] = mass
        hole.keyframe_insert('["mass"]', frame=frame)
    scenes.save_scene(path)
    return path


def render(*arguments):
    return main(["render", *map(str, arguments)])


def pixels(path):
    image = bpy.data.images.load(str(Path(path).absolute()))
    return np.array(image.pixels).reshape(*image.size[::-1], 4)[..., :3]


def shadow_area(path):
    return (pixels(path).max(axis=-1) < 0.1).sum()


def expected_area(mass):
    """Synge's angle, in the 32 pixels and 55 degrees of `shot`."""
    u = mass / 20
    angle = math.asin(27**0.5 * u * (1 - 2 * u) ** 0.5)
    area = math.pi * (16 * math.tan(angle) / math.tan(math.radians(27.5))) ** 2
    return pytest.approx(area, rel=0.05, abs=6)


def listing(folder="."):
    """All but the records of frames."""
    return sorted({path.name for path in Path(folder).iterdir()} - {".bh_lensing"})


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def refusal(capfd, *arguments):
    """What a render says as it refuses, having touched no file."""
    before = contents()
    capfd.readouterr()
    assert render(*arguments) == 2
    assert contents() == before
    return capfd.readouterr().err.splitlines()[-1]
