"""The light paths' greatest errors, on the reference rays and on seeded random ones.

python3 tools/run.py python benchmarks/accuracy.py
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

import sightlines
from references import table, triples

RAYS = 20_000
GAS = (1.23, 100)  # from the least innermost stable orbit outwards


def report(title: str, path: Any, rays: tuple[Any, Any, Any], judged: tuple[Any, Any]) -> None:
    (truth, gain), seen = judged, sightlines.look(path, *rays)
    hits, true_hits = np.concatenate(seen[2:4]), np.concatenate(truth[2:4])
    horizon = np.resize(1 + np.sqrt(1 - rays[2] ** 2), len(hits))
    gas = (true_hits[:, 0] > np.maximum(GAS[0], 1.05 * horizon)) & (true_hits[:, 0] < GAS[1])
    errors = [
        sightlines.sky_error(seen.sky, truth, gain).max(),
        *np.nanmax(sightlines.hit_errors(hits[gas], true_hits[gas]), axis=0),
        sightlines.time_errors(seen.times, truth).T.ravel()[gas].max(),
    ]
    cells = [title, len(gain), np.count_nonzero(seen.escapes != truth.escapes)]
    print("|", " | ".join(map(str, cells + [f"{error:.0e}" for error in errors])), "|", flush=True)


def random_rays(spins: list[float], radii: list[float]) -> tuple[Any, Any, Any]:
    """Half look anywhere and half near the hole. A third of the cameras are on a pole or level."""
    random = np.random.default_rng(0)
    radius, anywhere = random.choice(radii, RAYS), np.arccos(random.uniform(-1, 1, (2, RAYS)))
    special = random.choice([0, np.pi / 2], RAYS)
    colatitude = np.where(random.random(RAYS) < 1 / 3, special, anywhere[0])
    near = np.arctan(random.uniform(0, 10, RAYS) / (radius - 2))
    alpha = np.where(random.random(RAYS) < 0.5, near, anywhere[1])
    origin, view = sightlines.aim(radius, colatitude, alpha, random.uniform(0, 7, RAYS))
    return origin, view, random.choice(spins, RAYS)


def main() -> None:
    print("| Rays | Count | Capture wrong | Sky | r | phi | g | Time |\n" + "|---" * 8 + "|")
    every = table("rays")
    for name, path, rows, spins, radii in [
        ("Schwarzschild", sightlines.SPHERICAL, every[every["spin"] == 0], [0], [3.1, 4, 40, 1000]),
        ("Kerr", sightlines.KERR, every, [-0.998, 0, 0.5, 0.9, 0.998], [4, 6, 40, 1000]),
    ]:
        rays = triples(rows), triples(rows, "d"), rows["spin"]
        report(f"{name}, reference", path, rays, sightlines.tabulated(rows))
        origin, view, spin = rays = random_rays(spins, radii)
        report(f"{name}, random", path, rays, sightlines.integrated(spin, origin, view))


if __name__ == "__main__":
    main()
