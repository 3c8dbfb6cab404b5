"""What users wait for besides samples, and how time and memory grow.

python3 tools/run.py python benchmarks/waiting.py [editing] [frames] [growth]
"""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
from measuring import (
    add_planet,
    benchmark_scene,
    cpu_seconds,
    frame_cost,
    in_new_process,
    report,
    run_parts,
)

from bh_lensing import presets, rig
from bh_lensing.solver import tables
from bh_lensing.solver.models import Schwarzschild

_SWITCHES = (
    ("disk", "THIN"),
    ("disk", "VOLUME"),
    ("quality", "FINAL"),
    ("sky", "BOTH"),
    ("observer", "ORBIT"),
    ("lens_objects", False),
    ("lens_objects", True),
    ("jets", True),
    ("model", "NEWTONIAN"),
    ("model", "KERR"),
    ("backend", "OSL"),
)


def _add(scene: Any, preset: str = presets.DEFAULT, **changes: Any) -> Any:
    return rig.add_hole(scene, presets.load(preset) | {"mass": 1.0} | changes)


def _saved_megabytes() -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shot.blend")
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=True)
        return path.stat().st_size / 1e6


def editing() -> bool:
    scene = benchmark_scene()
    met = report("Add, the first time", cpu_seconds(bpy.ops.bh_lensing.add), limit=3)
    tables.bake.cache_clear()
    met &= report("Bake the tables", cpu_seconds(lambda: tables.bake(Schwarzschild())), limit=1)
    packed = sum(one.packed_file.size for one in bpy.data.images if one.name.startswith("BH"))
    met &= report("Tables in the file", packed / 1e6, "MB", 10)
    met &= report("The file, compressed as Blender saves it", _saved_megabytes(), "MB", 6)
    switches = scene.objects["Black Hole"].bh_lensing
    for name, value in _SWITCHES:
        spent = cpu_seconds(lambda: setattr(switches, name, value))  # noqa: B023
        met &= report(f"Switch `{name}` to {value}", spent, limit=2)
    return met


def _start_up(preset: str | None, has_planet: bool = False, **changes: Any) -> float:
    """A frame of a few pixels is all scene sync, cache, shader compile and importance map."""
    scene = benchmark_scene(16)
    if has_planet:
        add_planet()
    if preset:
        _add(scene, preset, bloom=False, **changes)
    return min(frame_cost(scene, 1) for _ in range(2))


def frames() -> bool:
    plain, met = _start_up(None), True
    report("Start of a frame, with no hole", plain)
    for preset in ("gargantua", "physical"):
        met &= report(f"`{preset}`, over that", _start_up(preset) / plain, "times", 2.5)
        report(f"`{preset}` with a planet", _start_up(preset, True) / plain, "times")
    report("`physical` in OSL", _start_up("physical", backend="OSL") / plain, "times")
    return met


def _render(width: int, count: int) -> tuple[float, int]:
    scene = benchmark_scene(width)
    _add(scene, bloom=False, lens_objects=False)
    scene.cycles.samples, scene.frame_end = 2, count
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/"
        spent = cpu_seconds(lambda: bpy.ops.render.render(animation=True))
    # Not `getrusage`, whose peak starts at that of the parent process.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return spent, int(peak[0])


def growth() -> bool:
    def measure(width: int, count: int) -> list[float]:
        return in_new_process("waiting", f"_render({width}, {count})")

    met = True
    for what, usual, tenfold in (("pixels", (480, 1), (1518, 1)), ("frames", (96, 3), (96, 30))):
        for name, small, large in zip(
            ("Time", "Memory"), measure(*usual), measure(*tenfold), strict=True
        ):
            met &= report(f"{name} for ten times the {what}", large / small, "times", 11)
    return met


def main() -> int:
    parts = {
        "editing": editing,
        "frames": frames,
        "growth": growth,
    }
    return run_parts(parts, __doc__)


if __name__ == "__main__":
    sys.exit(main())
