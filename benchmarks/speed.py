"""Cost of a camera sample on the benchmark view, over that of the same scene with no hole.

python3 tools/run.py python benchmarks/speed.py [CASE ...]
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from measuring import add_planet, add_suzanne, benchmark_scene, sample_costs
from numpy.typing import NDArray

from bh_lensing import rig


class Case(NamedTuple):
    target: float | None
    settings: dict[str, Any]
    behind: Callable[[], None] | None = None  # adds an object, which is then lensed


_SKY = {"disk": "NONE"}
_STARS = {"sky": "STARS"}
_CLOUDS = _STARS | {"disk_clouds": 1.0}
_KERR = {"model": "KERR", "spin": 0.9}
_OSL = {"backend": "OSL"}
CASES = {
    "sky": Case(3.5, _SKY),
    "kerr-sky": Case(7, _KERR | _SKY),
    "volume-stars": Case(20, _STARS),
    "kerr-volume-stars": Case(22, _KERR | _STARS),
    "volume-stars-planet": Case(25, _STARS, add_planet),
    "kerr-volume-stars-planet": Case(27, _KERR | _STARS, add_planet),
    "clouds-stars-planet": Case(45, _CLOUDS, add_planet),
    "kerr-clouds-stars-planet": Case(45, _KERR | _CLOUDS, add_planet),
    "stars": Case(None, _SKY | _STARS),
    "wormhole-stars": Case(None, _STARS | {"model": "WORMHOLE"}),
    "neutron-star": Case(None, _SKY | _STARS | {"surface": True}),
    "thin": Case(12, {"disk": "THIN"}),
    "volume": Case(35, {}),
    "kerr-volume": Case(120, _KERR),
    "volume-draft": Case(None, {"quality": "DRAFT"}),
    "volume-final": Case(None, {"quality": "FINAL"}),
    "clouds": Case(None, {"disk_clouds": 1.0}),
    "mesh": Case(30, _SKY, partial(add_suzanne, 1000)),
    "mesh-100k": Case(30, _SKY, partial(add_suzanne, 100_000)),
    "mesh-1m": Case(30, _SKY, partial(add_suzanne, 1_000_000)),
    "binary": Case(None, _STARS | {"disk": "THIN", "companion": {"mass": 0.7}}),
    "binary-clouds": Case(None, _CLOUDS | {"companion": {"mass": 0.7}}),
    "osl-kerr-sky": Case(10, _OSL | _KERR | _SKY),
    "osl-kerr-volume": Case(40, _OSL | _KERR),
}


def measure(case: Case, rounds: int) -> NDArray[np.float64]:
    """Seconds per sample in each round, with no hole and with one."""
    scene = benchmark_scene()
    if case.behind:
        case.behind()
    # The gas then has as much detail as in a frame that is 1,920 pixels wide.
    scene.cycles.filter_width = 0.1
    plain = scene.copy()
    plain.world = scene.world.copy()
    usual = {"mass": 1.0, "sky": "WORLD", "lens_objects": bool(case.behind)}
    rig.add_hole(scene, usual | case.settings)
    return sample_costs((plain, scene), rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", choices=CASES, metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--rounds", type=int, default=8, help="the fastest of them counts")
    arguments = parser.parse_args()
    missed = False
    print("| Case | Plain, ns | With the hole, ns | Cost | Median | Target |\n" + "|---" * 6 + "|")
    for name in arguments.cases or CASES:
        times, target = measure(CASES[name], arguments.rounds), CASES[name].target
        plain, lensed = times.min(axis=0)
        missed |= target is not None and lensed / plain > target
        row = (
            name,
            f"{plain * 1e9:.0f}",
            f"{lensed * 1e9:.0f}",
            f"{lensed / plain:.1f}",
            f"{np.median(times[:, 1] / times[:, 0]):.1f}",
            target or "",
        )
        print("|", " | ".join(map(str, row)), "|", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
