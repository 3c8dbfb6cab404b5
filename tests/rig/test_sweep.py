"""Random settings, cameras and switches, in search of NaN, negative light and a full stack."""

import itertools
import random
from pathlib import Path

import numpy as np
import pytest
import scenes
import stack
from props import also
from rigs import run_elsewhere
from sweeping import draw_camera, draw_value, glow, is_sound

from bh_lensing import rig
from bh_lensing.parameters import KEYABLE, SWITCHES
from bh_lensing.rig.sync import build

_VARIED = ("disk", "disk_colour", "jets", "sky", "observer", "lensing", "lens_objects", "quality")
CHOICES = {name: list(SWITCHES[name].choices or (False, True)) for name in _VARIED}
CHOICES["model"] = ["SCHWARZSCHILD", "KERR", "NEWTONIAN"]
FULLEST = {"disk": "VOLUME", "jets": True, "sky": "BOTH", "observer": "ORBIT", "lens_objects": True}


@pytest.fixture(autouse=True)
def unwatched(monkeypatch):
    """Or the add-on would take the glow for a part of the sky, and build the shaders anew."""
    monkeypatch.setattr(build, "follow_sky", lambda scene: None)


@pytest.mark.parametrize("fraction", [0.1, also(1)])
@pytest.mark.parametrize(
    ("count", "switches"),
    [
        (200, {"disk": "THIN", "model": "SCHWARZSCHILD", "observer": "FALL"}),
        (120, {"disk": "VOLUME", "quality": "DRAFT", "observer": "VELOCITY", "spin": 0}),
        (60, {"disk": "NONE", "sky": "BOTH", "observer": "ORBIT"}),
        (60, {"disk": "NONE", "jets": True, "model": "HYPERBOLA", "sky": "STARS"}),
        (40, {"disk": "THIN", "disk_colour": "RAMP", "lens_objects": True, "spin": 0}),
        (20, {"disk": "VOLUME", "jets": True, "model": "KERR", "observer": "FALL"}),
    ],
)
def test_random_settings_and_cameras(scene, count, switches, fraction):
    scenes.flat_sky(scene, (1, 1, 1))
    scenes.pinpoint(scene)
    scene.render.resolution_x, scene.render.resolution_y = 21, 15
    hole, rng = scenes.add(scene, **switches), random.Random(count + len(switches))
    failures = []
    for case in range(round(count * fraction)):
        values = {
            name: draw_value(one, rng) for name, one in KEYABLE.items() if name not in switches
        }
        if "spin" in values and rng.random() < 0.6:
            values["spin"] = 0.0
        rig.configure(hole, values | {"mass": 1.0, "disk_lighting": 0.0})
        draw_camera(scene.camera, rng)
        scene.frame_set(rng.choice([1, 20_000]))
        with glow(scene):
            if not is_sound(scenes.render(scene)):
                failures.append((case, tuple(scene.camera.location), values))
    assert not failures, f"{len(failures)} failed, first {failures[0]}"


def covering(choices, rng):
    """Combinations among which every pair of choices occurs."""
    options = [[(name, value) for value in values] for name, values in choices.items()]
    missing = {
        pair for two in itertools.combinations(options, 2) for pair in itertools.product(*two)
    }
    while missing:
        tries = [[rng.choice(values) for values in options] for _ in range(200)]
        best = max(tries, key=lambda one: len(missing & set(itertools.combinations(one, 2))))
        missing -= set(itertools.combinations(best, 2))
        yield dict(best)


def combinations():
    fullest = itertools.product(CHOICES["quality"], CHOICES["model"][:2])
    every = [
        *covering(CHOICES, random.Random(0)),
        *(FULLEST | {"quality": quality, "model": model} for quality, model in fullest),
    ]
    return [*every[:3], *map(also, every[3:])]


@pytest.mark.parametrize(
    "switches", combinations(), ids=lambda one: "-".join(map(str, one.values()))
)
def test_switches_render(scene, switches):
    scenes.compass_sky(scene)
    scene.render.resolution_x, scene.render.resolution_y = 16, 9
    scenes.add(scene, spin=0.9 * (switches["model"] == "KERR"), jet_brightness=1e-3, **switches)
    with glow(scene):
        picture, overflows = stack.render(scene)
    assert not overflows
    # With lensing off, the horizon and the gas are ordinary objects, in front of the glow.
    assert is_sound(picture if switches.get("lensing", True) else picture[:2, :4])
    # A moving camera sees the sky ahead brightened. In orbit at 40 M, that is at the frame's edge.
    speeds = {"FALL": (2 / 40) ** 0.5, "ORBIT": 38**-0.5 * np.sin(scene.camera.data.angle / 2)}
    doppler = 1 / (1 - speeds.get(switches["observer"], 0))
    assert (picture[..., :3].max() > 1.2 * doppler**4) == (switches["disk"] != "NONE")


@pytest.mark.slow
def test_four_holes_fit_the_stack(scene):
    for index in range(4):
        settings = {"mass": 0.3, "disk": "THIN", "sky": "STARS", "lens_objects": index == 2}
        rig.add_hole(scene, settings, (9 * index - 14, index, 0))
    scenes.ball((0, 900, 500), 1)  # or no object is looked for
    with glow(scene):
        picture = scenes.render(scene)
    assert is_sound(picture) and min(part.max() for part in np.split(picture[..., 0], 4, 1)) > 0.05


@pytest.mark.slow
def test_so_they_do_with_spin_clouds_and_jets():
    run_elsewhere(Path(__file__).with_name("crowded_stack.py"))
