"""Saves pictures from a copy of the package that has the toys in it."""

import sys
from pathlib import Path

folder = Path(sys.argv[-1])
sys.path[:0] = [str(folder), str(Path(__file__).parents[2] / "support")]

import bpy  # noqa: E402
import numpy as np  # noqa: E402
import scenes  # noqa: E402

from bh_lensing import rig  # noqa: E402

scene, pictures = scenes.fresh(), {}
scenes.pinpoint(scene)
scenes.flat_sky(scene, (1, 0, 0))
hole = scenes.add(scene, quality="DRAFT")
pictures["tables"] = scenes.render(scene)
if bpy.app.build_options.cycles_osl:
    rig.configure(hole, {"backend": "OSL"})
    pictures["osl"] = scenes.render(scene)
    rig.configure(hole, {"backend": "NODES"})
speck = scenes.add(scene, mass=0.001)
speck.location = (400, 0, 0)
pictures["leapfrog"] = scenes.render(scene)
rig.remove_hole(speck)

scenes.compass_sky(scene)
for name, model, spin in ("toy", "BACKSPIN", 0.9), ("same", "KERR", -0.9), ("other", "KERR", 0.9):
    rig.configure(hole, {"model": model, "spin": spin})
    pictures[name] = scenes.render(scene)
np.savez(folder / "pictures.npz", views=scenes.pixel_views(scene), **pictures)
