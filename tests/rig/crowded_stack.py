"""Fails if four spinning holes with clouds and jets overflow Cycles' stack in the lens.

Whole, they take many minutes to compile. So their loops are cut short, which leaves the
stack's depth as it is. Node groups are traced once in a process, so this needs one of its own.
"""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[2]), str(Path(__file__).parents[1] / "support")]

import scenes  # noqa: E402
import stack  # noqa: E402

from bh_lensing import rig  # noqa: E402
from bh_lensing.optics.geodesics.leapfrog import Leapfrog  # noqa: E402
from bh_lensing.optics.media.disk import clouds  # noqa: E402
from bh_lensing.rig.sync import scene_data  # noqa: E402

Leapfrog.leaps, clouds._STEPS = 3, 5

scene = scenes.fresh((8, 4))
settings = {"mass": 0.3, "spin": 0.9, "sky": "STARS", "disk_clouds": 0.5, "jets": True}
settings |= {"quality": "DRAFT", "disk_lighting": 0}
for index in range(4):
    rig.add_hole(scene, settings | {"lens_objects": index == 3}, (9 * index - 14, index, 0))
scenes.ball((0, 900, 500), 1)  # or no object is looked for
scene_data.sync(scene)
with scenes.without_the_add_on():  # the lens needs most, and each other host would take minutes
    for name, tree in stack.hosts(scene).items():
        if name != "BH Lens":
            tree.nodes.clear()
    assert "BH Lens" in stack.hosts(scene)
    assert not stack.render(scene)[1]
