"""Saves each built-in preset with an earlier release, then opens it, bakes it and compares.

python3 tools/run.py python tools/old_presets.py [FORMAT]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

_TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.insert(0, str(_TESTS / "support"))

import scenes  # noqa: E402

from bh_lensing import rig  # noqa: E402
from bh_lensing.rig.model.holes import holes_in  # noqa: E402
from bh_lensing.rig.problems import find_problems  # noqa: E402

_PRESETS = ("gargantua", "physical", "m87", "quasar", "dust_ring", "binary", "bare")
_SAVE = """
import sys, bpy, scenes, bh_lensing
assert ".zip" in bh_lensing.__file__
scene = scenes.fresh((48, 27), 16)
scenes.compass_sky(scene)
scenes.add(scene, sys.argv[1])
scenes.frame_hole(scene, 60, 12)
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[2])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", nargs="?", default="1")
    paths = _TESTS / f"formats/{parser.parse_args().format}.zip", _TESTS / "support"
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    rows = [
        "| Preset | Light after Bake | Mean change of a pixel | Problems |",
        "|---|---|---|---|",
    ]
    with tempfile.TemporaryDirectory() as folder:
        for preset in _PRESETS:
            path = str(Path(folder, f"{preset}.blend"))
            command = [sys.executable, "-c", _SAVE, preset, path]
            subprocess.run(command, env=variables, cwd=folder, check=True)
            scenes.fresh()
            bpy.ops.wm.open_mainfile(filepath=path)
            scene = bpy.context.scene
            before, hole = scenes.render(scene)[..., :3], holes_in(scene)[0]
            rig.bake(hole)
            after, problems = scenes.render(scene)[..., :3], find_problems(scene, hole)
            gain, change = (
                after.mean() / before.mean(),
                np.abs(after - before).mean() / before.mean(),
            )
            keys = ", ".join(one.key for one in problems) or "None"
            rows.append(f"| `{preset}` | {gain:.3f} | {change:.1%} | {keys} |")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
