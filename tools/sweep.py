"""Renders random small shots, and reports those that are NaN, infinite or wrongly black.

python3 tools/run.py python tools/sweep.py [--seed 0] [--part 1/2] [--cameras 33]

Each combination of the switches that shape the shaders is built once, over a random preset, with
random values, other switches, World and render settings. It is then seen from random cameras.
"""

import argparse
import itertools
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object, Scene
from scipy.ndimage import minimum_filter

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/support"))

import scenes
import stack
import sweeping
import worlds

from bh_lensing import presets, rig
from bh_lensing.expr import Kind, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.expr.functions import asin, dot, maximum, minimum
from bh_lensing.optics.appearance import Haze
from bh_lensing.optics.hole import fixed_hole
from bh_lensing.optics.sampled.leg import follow
from bh_lensing.optics.sampled.sightline import Windows
from bh_lensing.optics.sky.tint import sky_tint
from bh_lensing.parameters import KEYABLE, SWITCHES
from bh_lensing.rig.hole import build
from bh_lensing.rig.hole.holes import settings_of
from bh_lensing.rig.hole.plan import style_of

_SKIES = (None, worlds.hdri, worlds.daylight, worlds.procedural, worlds.nested)
_CAMERAS = ("PERSP",) * 4 + ("ORTHO", "PANO")
_PANORAMAS = ("EQUIRECTANGULAR", "FISHEYE_EQUISOLID", "FISHEYE_EQUIDISTANT")
_AMBIENT = 0.2  # added to each World, so that no part of its sky is black
_DIMMEST = 0.05  # a sky's tint below which black is no fault


def _choices(name: str) -> list[Any]:
    return list(SWITCHES[name].choices or (False, True))


def combinations() -> Iterator[dict[str, Any]]:
    """With lensing off, the observer and Lens Objects mean nothing."""
    gas = {name: _choices(name) for name in ("disk", "jets", "sky")}
    bent = {name: _choices(name) for name in ("observer", "lens_objects")} | {"spin": [0.0, None]}
    for choices in (gas | bent | {"lensing": [True]}, gas | {"lensing": [False]}):
        for values in itertools.product(*choices.values()):
            yield dict(zip(choices, values, strict=True))


def draw_settings(switches: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    settings = presets.load(rng.choice(list(presets.BUILT_IN)))
    settings.pop("companion", None)
    for name in rng.sample(list(KEYABLE), 14):
        settings[name] = sweeping.draw_value(KEYABLE[name], rng)
    for name in ("disk_colour", "radiometry", "quality"):
        settings[name] = rng.choice(_choices(name))
    settings |= {"spin": 0.0, "lens_objects": False} | switches
    settings |= {"mass": 1.0, "bloom": False}
    if settings.get("spin") is None:
        settings["spin"] = rng.choice([-0.998, 1e-3, 0.9, 0.998, rng.uniform(-0.998, 0.998)])
        settings["model"] = rng.choice(["SCHWARZSCHILD", "KERR"])
    else:
        settings["model"] = rng.choice(["SCHWARZSCHILD", rng.choice(_choices("model"))])
    return settings


def draw_scene(rng: random.Random) -> Scene:
    scene = scenes.fresh((rng.choice([12, 21]), rng.choice([9, 14])), rng.choice([1, 1, 2]))
    scenes.pinpoint(scene)
    tree = scene.world.node_tree
    scenes.flat_sky(scene, (_AMBIENT,) * 3)
    if sky := rng.choice(_SKIES):
        ambient = tree.nodes["Background"].outputs[0]
        worlds.show(scene, lambda tree: worlds.out(tree, "AddShader", sky(tree), ambient))
    camera, render = scene.camera.data, scene.render
    camera.type, camera.panorama_type = rng.choice(_CAMERAS), rng.choice(_PANORAMAS)
    camera.angle, camera.ortho_scale = rng.choice([0.05, 0.5, 1.0, 1.0, 2.5]), 40
    camera.clip_start, camera.clip_end = rng.choice([0.01, 0.1]), rng.choice([100, 1e5])
    render.use_motion_blur, render.use_simplify = rng.random() < 0.15, rng.random() < 0.15
    scene.cycles.texture_limit_render = rng.choice(["OFF", "1024", "4096"])
    scene.view_layers[0].use_pass_z = rng.random() < 0.3
    scene.cycles.seed, scene.cycles.volume_biased = rng.randrange(1000), True
    scene.frame_set(rng.choice([1, 77, 20_000]))
    render.use_persistent_data = True  # so that the shaders are compiled once for all cameras
    return scene


def open_sky(hole: Object, origins: np.ndarray, views: np.ndarray) -> np.ndarray:
    """In NumPy: which rays reach a sky that is not shifted to black, and pass clear of the gas."""
    settings, style = settings_of(hole), style_of(hole)
    spacetime = style.spacetime.at_spin(settings["spin"])
    values = {name: settings[name] for name in KEYABLE}
    fixed = fixed_hole(style, values).restyled(spacetime=spacetime)
    origin, view = variable("origin", Kind.VECTOR), variable("view", Kind.VECTOR)
    leg = follow(fixed, origin, view)
    is_open = leg.escapes * (dot(sky_tint(fixed, leg.photon.shift), (1, 1, 1)) > _DIMMEST)
    if style.disk != "NONE":
        circle, span = leg.path.circle, leg.path.within(maximum(fixed.settings.disk_outer, 1e-3))
        half_width = asin(minimum(Haze.TOP * fixed.settings.disk_thickness / circle.tilt, 1))
        is_open *= 1 - Windows.over(circle.first_crossing, half_width, *span).nth(0).met
    return evaluate(is_open, {origin: origins, view: views}, spacetime.tables()) > 0.5


def try_scene(switches: dict[str, Any], rng: random.Random, cameras: int) -> Counter[str]:
    scene, settings = draw_scene(rng), draw_settings(switches, rng)
    if settings["lens_objects"] and settings["lensing"]:
        scenes.ball((6, 20, 0), 3, scenes.glowing((1, 1, 1)))
    hole, camera = rig.add_hole(scene, settings), scene.camera
    sweeping.add_glow(scene)
    shots, tally = [], Counter(shots=cameras)
    for _ in range(cameras):
        sweeping.draw_place(camera, rng)
        picture, overflows = stack.render(scene)
        tally["full stack"] += bool(overflows)
        shots.append((picture, np.array(camera.location), scenes.pixel_views(scene)))
    pictures, origins, views = map(np.array, zip(*shots, strict=True))

    faults = {"NaN or infinite": ~np.isfinite(pictures).all(axis=-1)}
    is_framed = camera.data.type != "PANO" or camera.data.panorama_type == "EQUIRECTANGULAR"
    if settings["lensing"] and is_framed:  # otherwise the horizon, or a fisheye's corner, is black
        faults["lost or negative"] = pictures[..., :3].min(axis=-1) < 0.99 * sweeping.GLOW
    if settings["lensing"] and settings["sky"] != "STARS" and camera.data.type == "PERSP":
        is_open = open_sky(hole, np.broadcast_to(origins[:, None, None], views.shape), views)
        is_open = minimum_filter(np.broadcast_to(is_open, views.shape[:-1]), (1, 3, 3))
        faults["black"] = is_open & (pictures[..., :3].max(axis=-1) < 3.1 * sweeping.GLOW)
        tally["judged against NumPy"] += cameras
    for fault, pixels in faults.items():
        for origin, wrong in zip(origins, pixels, strict=True):
            if wrong.any():
                tally[fault] += 1
                print(f"  {fault}: {wrong.sum()} pixels, {camera.data.type} at {origin.round(4)}")
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--part", default="1/1", help="the n-th of so many equal parts")
    parser.add_argument("--cameras", type=int, default=33, help="for each scene")
    arguments = parser.parse_args()
    part, parts = map(int, arguments.part.split("/"))
    build.follow_sky = lambda scene: None  # or the glow would be taken for a part of the sky
    total = Counter[str]()
    for number, switches in list(enumerate(combinations()))[part - 1 :: parts]:
        print(f"Scene {number + 1}: {switches}", flush=True)
        rng = random.Random(f"{arguments.seed} {number}")
        total += try_scene(switches, rng, arguments.cameras)
    print(dict(total))
    return int(bool(total.keys() - {"shots", "judged against NumPy"}))


if __name__ == "__main__":
    sys.exit(main())
