"""Cost of a camera sample on the benchmark view, over that of the same scene with no hole.

python3 tools/run.py python benchmarks/speed.py [CASE ...]
"""

import argparse
import sys
from typing import Any, NamedTuple

from measuring import add_suzanne, benchmark_scene, sample_costs

from bh_lensing import rig


class Case(NamedTuple):
    target: float | None
    settings: dict[str, Any]
    triangles: int = 0


_SKY = {"disk": "NONE"}
_KERR = {"model": "KERR", "spin": 0.9}
_OSL = {"backend": "OSL"}
_OBJECTS = _SKY | {"lens_objects": True}
CASES = {
    "sky": Case(4.5, _SKY),
    "thin": Case(12, {"disk": "THIN"}),
    "volume": Case(35, {}),
    "volume-draft": Case(None, {"quality": "DRAFT"}),
    "volume-final": Case(None, {"quality": "FINAL"}),
    "volume-smooth": Case(None, {"disk_turbulence": 0}),
    "mesh": Case(30, _OBJECTS, 1000),
    "mesh-100k": Case(30, _OBJECTS, 100_000),
    "mesh-1m": Case(30, _OBJECTS, 1_000_000),
    "stars": Case(None, _SKY | {"sky": "STARS"}),
    "volume-stars": Case(35, {"sky": "STARS"}),
    "volume-stars-mesh": Case(None, {"sky": "STARS", "lens_objects": True}, 1000),
    "kerr-sky": Case(30, _KERR | _SKY),
    "kerr-volume": Case(120, _KERR),
    "kerr-volume-stars": Case(120, _KERR | {"sky": "STARS"}),
    "osl-kerr-sky": Case(10, _OSL | _KERR | _SKY),
    "osl-kerr-volume": Case(40, _OSL | _KERR),
}


def measure(case: Case, rounds: int) -> list[float]:
    """Seconds per sample, with no hole and with one."""
    scene = benchmark_scene()
    if case.triangles:
        add_suzanne(case.triangles)
    plain = scene.copy()
    plain.world = scene.world.copy()
    rig.add_hole(scene, {"mass": 1.0, "sky": "WORLD"} | case.settings)
    return sample_costs((plain, scene), rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", choices=CASES, metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--rounds", type=int, default=8, help="the fastest of them counts")
    arguments = parser.parse_args()
    missed = False
    print("| Case | Plain, ns | With the hole, ns | Cost | Target |\n|---|---|---|---|---|")
    for name in arguments.cases or CASES:
        (plain, lensed), target = measure(CASES[name], arguments.rounds), CASES[name].target
        missed |= target is not None and lensed / plain > target
        row = (
            name,
            f"{plain * 1e9:.0f}",
            f"{lensed * 1e9:.0f}",
            f"{lensed / plain:.1f}",
            target or "",
        )
        print("|", " | ".join(map(str, row)), "|", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
