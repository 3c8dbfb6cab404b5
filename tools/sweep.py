"""Renders random small shots, and reports those that are NaN, infinite or wrongly black.

python3 tools/run.py python tools/sweep.py [--seed 0] [--part 1/2]

Each combination of the switches that shape the shaders is built once, with a random World, render
settings and other switches. Each of its shots has a random preset's values, a third of them drawn
anew, and a random camera. A shot compiles the shaders, so the smaller ones get most of the shots.
"""

import argparse
import copy
import itertools
import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene
from scipy.ndimage import minimum_filter

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/support"))

import scenes
import stack
import sweeping
import worlds

from bh_lensing import presets, rig
from bh_lensing.expr import Kind, constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.expr.functions import asin, dot, maximum, minimum
from bh_lensing.optics.appearance import Haze
from bh_lensing.optics.geodesics.analytic import follow
from bh_lensing.optics.geodesics.bounds import Crossings
from bh_lensing.optics.hole import Style, fixed_hole
from bh_lensing.optics.sky.tint import sky_tint
from bh_lensing.parameters import KEYABLE, SWITCHES, defaults
from bh_lensing.rig.blender import stored
from bh_lensing.rig.generate.plan import style_of
from bh_lensing.rig.sync import build

_SKIES = (None, worlds.hdri, worlds.daylight, worlds.procedural, worlds.nested)
_CAMERAS = ("PERSP",) * 4 + ("ORTHO", "PANO")
_PANORAMAS = ("EQUIRECTANGULAR", "FISHEYE_EQUISOLID", "FISHEYE_EQUIDISTANT")
_AMBIENT = 0.2  # added to each World, so that no part of its sky is black
_DIMMEST = 0.05  # a sky's tint below which black is no fault
_SHOTS = {"NONE": (672, 70), "THIN": (45, 12), "VOLUME": (5, 2)}  # without jets, and with


class Shot(NamedTuple):
    values: dict[str, float]
    camera: str
    origin: tuple[float, ...]
    views: np.ndarray
    picture: np.ndarray
    overflows: bool
    dice: random.Random  # as they were before it, so that it can be taken again


def _choices(name: str) -> list[Any]:
    return list(SWITCHES[name].choices or (False, True))


def combinations() -> Iterator[dict[str, Any]]:
    """With lensing off, the observer and Lens Objects mean nothing."""
    gas = {name: _choices(name) for name in ("disk", "jets", "sky")}
    bent = {name: _choices(name) for name in ("observer", "lens_objects")} | {"spin": [0.0, None]}
    for choices in (gas | bent | {"lensing": [True]}, gas | {"lensing": [False]}):
        for values in itertools.product(*choices.values()):
            yield dict(zip(choices, values, strict=True))


def shots_of(switches: dict[str, Any]) -> int:
    if not switches["lensing"] or switches["spin"] is None:
        return 1
    if switches["lens_objects"]:
        return 8 if switches["disk"] == "NONE" else 1
    return _SHOTS[switches["disk"]][switches["jets"]]


def draw_switches(switches: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    drawn = {name: rng.choice(_choices(name)) for name in ("disk_colour", "radiometry")}
    drawn["quality"] = rng.choices(_choices("quality"), (4, 5, 1))[0]
    if switches.get("spin", 0) is None:
        drawn |= {"spin": 0.5, "model": rng.choice(["SCHWARZSCHILD", "KERR"])}
    else:
        spherical = [name for name in _choices("model") if name != "KERR"]
        drawn |= {"spin": 0.0, "model": rng.choice(["SCHWARZSCHILD", rng.choice(spherical)])}
    return switches | drawn


def draw_values(spins: bool, rng: random.Random) -> dict[str, float]:
    preset = defaults() | presets.load(rng.choice(list(presets.BUILT_IN)))
    values = {
        name: sweeping.draw_value(one, rng) if rng.random() < 1 / 3 else preset[name]
        for name, one in KEYABLE.items()
    }
    spin = rng.choice([-0.998, 1e-3, 0.9, 0.998, rng.uniform(-0.998, 0.998)])
    return values | {"mass": 1.0, "spin": spin * spins, "sky_foreground": rng.choice([0, 0, 0.3])}


def draw_scene(rng: random.Random) -> tuple[Scene, Object]:
    scene = scenes.fresh((rng.choice([12, 21]), rng.choice([9, 14])), rng.choice([1, 1, 2]))
    scenes.pinpoint(scene)
    scenes.flat_sky(scene, (_AMBIENT,) * 3)
    if sky := rng.choice(_SKIES):
        ambient = scene.world.node_tree.nodes["Background"].outputs[0]
        worlds.show(scene, lambda tree: worlds.out(tree, "AddShader", sky(tree), ambient))
    scenes.ball((6, 20, 0), 3, scenes.glowing((1, 1, 1)))
    scene.render.use_motion_blur, scene.render.use_simplify = (rng.random() < 0.2 for _ in "ab")
    scene.cycles.texture_limit_render = rng.choice(["OFF", "256", "1024"])
    scene.view_layers[0].use_pass_z = rng.random() < 0.3
    return scene, rig.add_hole(scene, {"model": "POLYNOMIAL", "bloom": False})


def draw_view(scene: Scene, rng: random.Random) -> None:
    camera = scene.camera.data
    sweeping.draw_camera(scene.camera, rng)
    camera.type, camera.panorama_type = rng.choice(_CAMERAS), rng.choice(_PANORAMAS)
    camera.ortho_scale, camera.fisheye_fov = rng.uniform(10, 80), rng.uniform(0.5, 6)
    camera.clip_start, camera.clip_end = rng.choice([0.01, 0.1]), rng.choice([100, 1e5])
    scene.cycles.seed = rng.randrange(1000)
    scene.frame_set(rng.choice([1, 77, 20_000]))


def open_sky(style: Style, shots: list[Shot]) -> np.ndarray:
    """In NumPy: which rays reach a sky that is not shifted to black, and pass clear of the gas."""
    unknowns = {name: variable(name) for name in KEYABLE}
    origin, view = variable("origin", Kind.VECTOR), variable("view", Kind.VECTOR)
    hole = fixed_hole(style, unknowns)
    leg, settings = follow(hole, origin, view), hole.settings
    is_open = leg.escapes * (dot(sky_tint(hole, leg.shift), (1, 1, 1)) > _DIMMEST)
    if style.disk != "NONE":
        circle, span = leg.path.circle, leg.path.within(maximum(settings.disk_outer, 1e-3))
        half_width = asin(minimum(Haze.TOP * settings.disk_thickness / circle.tilt, 1))
        is_open *= (
            1
            - Crossings.over(circle.first_crossing, half_width, *span)
            .segment(leg.geodesic(constant(0)), 0)
            .is_met
        )
    given = {one: [[[shot.values[name]]] for shot in shots] for name, one in unknowns.items()}
    given |= {origin: [[[shot.origin]] for shot in shots], view: [shot.views for shot in shots]}
    # A pixel at the edge of the shadow or the gas may fall either way.
    return minimum_filter(evaluate(is_open, given, style.spacetime.tables()) > 0.5, (1, 3, 3))


def take_shot(scene: Scene, hole: Object, spins: bool, rng: random.Random) -> Shot:
    dice = copy.copy(rng)
    values, camera = draw_values(spins, rng), scene.camera
    rig.configure(hole, values)
    # The Launched observer reads this, and not the keyed velocity.
    camera[stored.VELOCITY] = [float(values[f"velocity_{axis}"]) for axis in "xyz"]
    draw_view(scene, rng)
    picture, overflows = stack.render(scene)
    kind = camera.data.panorama_type if camera.data.type == "PANO" else camera.data.type
    views = scenes.pixel_views(scene)
    origin = tuple(camera.location)
    return Shot(values, kind, origin, views, picture[..., :3], bool(overflows), dice)


def retake(scene: Scene, hole: Object, spins: bool, shot: Shot) -> Shot:
    """With a Depth pass, a sample of a dim object is black by chance. A fault stays black."""
    few, scene.cycles.samples = scene.cycles.samples, 16
    with sweeping.glow(scene):
        again = take_shot(scene, hole, spins, shot.dice)
    scene.cycles.samples = few
    return again


def faults_of(shot: Shot, is_lensed: bool, is_open: np.ndarray | None) -> Iterator[str]:
    if shot.overflows:
        yield "full stack"
    if not np.isfinite(shot.picture).all():
        yield "not finite"
    # With lensing off the horizon is an ordinary black object. So are a fisheye's corners.
    if is_lensed and "FISHEYE" not in shot.camera and not sweeping.is_sound(shot.picture):
        yield "lost or negative"
    if is_open is not None and (shot.picture[is_open].max(axis=-1) < 2 * sweeping.GLOW).any():
        yield "black"


def try_switches(
    scene: Scene, hole: Object, switches: dict[str, Any], rng: random.Random
) -> Counter[str]:
    settings = draw_switches(switches, rng)
    print(settings, flush=True)
    rig.configure(hole, settings)
    with sweeping.glow(scene):
        shots = [
            take_shot(scene, hole, bool(settings["spin"]), rng) for _ in range(shots_of(switches))
        ]
    style, tally = style_of(hole), Counter(shots=len(shots))
    style = replace(style, spacetime=style.spacetime.at_spin(settings["spin"]))
    has_sky = settings["lensing"] and settings["sky"] != "STARS"
    for shot, is_open in zip(shots, open_sky(style, shots), strict=True):
        is_judged = has_sky and shot.camera == "PERSP"
        tally["against NumPy"] += is_judged
        judge = partial(
            faults_of, is_lensed=settings["lensing"], is_open=is_open if is_judged else None
        )
        faults = list(judge(shot))
        if faults == ["black"]:
            tally["retaken"] += 1
            faults = list(judge(retake(scene, hole, bool(settings["spin"]), shot)))
        for fault in faults:
            tally[fault] += 1
            print(f"  {fault}: {shot.camera} at {shot.origin}, {shot.values}", flush=True)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--part", default="1/1", help="the n-th of so many parts")
    arguments = parser.parse_args()
    part, parts = map(int, arguments.part.split("/"))
    build.follow_sky = lambda scene: None  # or the glow would be taken for a part of the sky
    total, batches = Counter[str](), list(itertools.batched(combinations(), 6, strict=False))
    for number in range(part - 1, len(batches), parts):
        rng = random.Random(f"{arguments.seed} {number}")
        scene, hole = draw_scene(rng)
        for switches in batches[number]:
            total += try_switches(scene, hole, switches, rng)
        print(f"After part {number + 1}/{len(batches)}: {dict(total)}", flush=True)
    return int(bool(total.keys() - {"shots", "against NumPy", "retaken"}))


if __name__ == "__main__":
    sys.exit(main())
