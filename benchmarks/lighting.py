"""The lamps' light on a card that faces the hole, over what the picture from there sums to.

python3 tools/run.py python benchmarks/lighting.py [--sums FILE] [--eevee] [--cost] [CASE ...]
"""

import argparse
import json
import sys
import time
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

import scenes
from light_meter import light_on_cards, mean_light_in_the_picture, place

CASES = {
    "gargantua": ("gargantua", {}),
    "gargantua_spin": ("gargantua", {"spin": 0.9}),
    "dust_ring": ("dust_ring", {}),
    "physical": ("physical", {}),
    "m87": ("m87", {}),
    "quasar": ("quasar", {}),
    "binary": ("binary", {}),
}
PLACES = ((40, 0), (40, 6.5), (40, -25), (40, 65), (70, 14), (14, 20))  # distance and elevation
TARGET, TARGET_IN_EEVEE = 0.15, 0.2


def scene_of(case: str) -> bpy.types.Scene:
    scene, (preset, settings) = scenes.fresh(), CASES[case]
    scenes.add(scene, preset, sky="WORLD", lens_objects=False, bloom=False, **settings)
    return scene


def over_the_picture(case: str, sums: dict[str, float]) -> np.ndarray:
    """It adds what is missing to `sums`."""
    scene, keys = scene_of(case), [f"{case} {one}" for one in PLACES]
    for key, where in zip(keys, PLACES, strict=True):
        if key not in sums:
            sums[key] = float(mean_light_in_the_picture(scene, place(*where)).mean())
    lit = light_on_cards(scene, [place(*one) for one in PLACES]).mean(axis=1)
    return lit / [sums[key] for key in keys]


def eevee_over_cycles(case: str) -> np.ndarray:
    """In the channel that is furthest out."""
    scene, lit = scene_of(case), []
    for scene.render.engine in "BLENDER_EEVEE", "CYCLES":
        lit.append(light_on_cards(scene, [place(*one) for one in PLACES]))
    # EEVEE's channels share an exponent, so one that is far fainter than another has few bits.
    errors = (lit[0] - lit[1]) / np.maximum(lit[1], 0.04 * lit[1].max(axis=1, keepdims=True))
    return 1 + np.array([max(one, key=abs) for one in errors])


def seconds_a_frame(case: str) -> list[float]:
    """CPU time that the light adds to a tiny frame: with no object, and with one."""
    scene, added = scene_of(case), []
    hole = scene.objects["Black Hole"]
    for _ in range(2):
        times = []
        for hole["disk_lighting"] in 1.0, 1.0, 0.0:  # the first lets the add-on see the scene
            hole.update_tag()
            bpy.context.view_layer.update()
            start = time.process_time()
            bpy.ops.render.render()
            times.append(time.process_time() - start)
        added.append(times[1] - times[2])
        scenes.ball((0, 0, 500), 1)
    return added


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", choices=CASES, metavar="CASE")
    parser.add_argument("--sums", type=Path, help="keeps the pictures' sums for the next run")
    parser.add_argument("--eevee", action="store_true", help="EEVEE's light over Cycles'")
    parser.add_argument("--cost", action="store_true", help="the time that it adds to a frame")
    options = parser.parse_args()
    cases = options.cases or CASES
    if options.cost:
        for case in cases:
            print(
                "{:18}{:.2f} s with no object, {:.2f} s with one".format(
                    case, *seconds_a_frame(case)
                )
            )
        return 0
    sums = json.loads(options.sums.read_text()) if options.sums and options.sums.exists() else {}
    worst, target = 0.0, TARGET_IN_EEVEE if options.eevee else TARGET
    print(f"{'M, degrees':18}", *(f"{distance:3},{up:4}" for distance, up in PLACES))
    for case in cases:
        found = eevee_over_cycles(case) if options.eevee else over_the_picture(case, sums)
        if options.sums:
            options.sums.write_text(json.dumps(sums))
        print(f"{case:18}", *(f"{one:8.2f}" for one in found), flush=True)
        worst = max(worst, np.abs(found - 1).max())
    print(f"At worst {worst:.0%} out. The target is {target:.0%}")
    return int(worst > target)


if __name__ == "__main__":
    sys.exit(main())
