"""The lamps' light on a card that faces the hole, over what the picture from there sums to.

python3 tools/run.py python benchmarks/lighting.py [--sums FILE] [--unvisited] [PRESET ...]
"""

import argparse
import json
import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

import scenes
from light_meter import light_in_the_picture, light_on, matte_card, place

PRESETS = ("gargantua", "dust_ring", "physical", "m87", "quasar", "binary")
SPINS = {"own": {}, "0.998": {"spin": 0.998}, "-0.998": {"spin": -0.998}}
ELEVATIONS = {40: (0, 0.7, -2, 3.5, -6.5, 12, -30, 60, -86), 14: (9, -15, 25, -45, 70)}
TARGET = 0.15
_GOLDEN_ANGLE = 137.5


def stations(preset: str, spin: str) -> list[tuple[float, float, float, int]]:
    """Distance, elevation, azimuth and frame. No two share the last two."""
    # A binary's holes are themselves about 14 M from its centre.
    distances = (40,) if preset == "binary" else ELEVATIONS
    heights = [(distance, up) for distance in distances for up in ELEVATIONS[distance]]
    first = list(SPINS).index(spin) * len(heights)
    return [(*one, at * _GOLDEN_ANGLE % 360, 1 + 7 * at) for at, one in enumerate(heights, first)]


def ratios(preset: str, spin: str, sums: dict[str, float], is_visited: bool) -> list[float]:
    """It adds what is missing to `sums`."""
    scene = scenes.fresh()
    scene.render.threads_mode, scene.render.threads = "FIXED", 1
    keys = {f"{preset} {spin} {one}": one for one in stations(preset, spin)}
    settings = {"sky": "WORLD", "lens_objects": False, "bloom": False} | SPINS[spin]
    card = matte_card() if sums.keys() >= keys.keys() else None
    scenes.add(scene, preset, **settings)
    for key, (*where, frame) in keys.items():
        if key not in sums:
            scene.frame_set(frame)
            sums[key] = float(light_in_the_picture(scene, place(*where)).mean())

    card, found = card or matte_card(), []
    bpy.ops.render.render()  # which lets the add-on see the card
    with scenes.without_the_add_on():
        scene.world = None  # it gives a matte card no light, and is slow to compile
        if not is_visited:
            card.name = "Unknown"
        for key, (*where, frame) in keys.items():
            scene.frame_set(frame)
            found.append(float(light_on(card, scene, place(*where)).mean()) / sums[key])
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("presets", nargs="*", choices=PRESETS, metavar="PRESET")
    parser.add_argument("--spins", nargs="+", choices=SPINS, default=SPINS)
    parser.add_argument("--sums", type=Path, help="keeps the pictures' sums for the next run")
    parser.add_argument("--unvisited", action="store_true", help="the card gets no station")
    options = parser.parse_args()
    sums = json.loads(options.sums.read_text()) if options.sums and options.sums.exists() else {}
    worst = 0.0
    for preset in options.presets or PRESETS:
        for spin in options.spins:
            found = ratios(preset, spin, sums, not options.unvisited)
            if options.sums:
                options.sums.write_text(json.dumps(sums))
            distances = np.array([one[0] for one in stations(preset, spin)])
            for distance in dict.fromkeys(distances):
                row = np.array(found)[distances == distance]
                each = " ".join(f"{one:.2f}" for one in row)
                print(
                    f"{preset:10}{spin:7}{distance} M  {row.min():.2f} to {row.max():.2f}  ({each})"
                )
            sys.stdout.flush()
            worst = max(worst, *(abs(one - 1) for one in found))
    print(f"At worst {worst:.0%} out. The target is {TARGET:.0%}")
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
