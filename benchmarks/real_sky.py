"""The cost of a sample under the real stars, over that under random ones. The target is 1.25.

python3 tools/run.py python benchmarks/real_sky.py
"""

import math
import sys

import numpy as np
from measuring import benchmark_scene, sample_costs

from bh_lensing import rig

TARGET = 1.25
CASES = {"No disk": {"disk": "NONE"}, "Volume disk": {}}
# The part of the Milky Way that the random sky has along +Y: the band costs more than the stars.
_AIM = {"sky_right_ascension": math.radians(254.1), "sky_declination": math.radians(2.9)}


def main() -> int:
    ratios = []
    for name, settings in CASES.items():
        random = benchmark_scene()
        real = random.copy()
        real.world = random.world.copy()
        for scene, field in (random, "RANDOM"), (real, "REAL"):
            rig.add_hole(
                scene, {"mass": 1.0, "sky": "STARS", "star_field": field} | _AIM | settings
            )
        times = np.min(sample_costs((random, real), 4), axis=0) * 1e9
        ratios.append(times[1] / times[0])
        print(f"{name}: {times[0]:.0f} ns random, {times[1]:.0f} ns real, {ratios[-1]:.2f} times")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
