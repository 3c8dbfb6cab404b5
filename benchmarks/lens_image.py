"""Times `bh-lensing lens-image` beside a bare resampling of the same panorama.

Each case is the whole command in a process of its own, from start-up to the written file. The
yardstick is `scipy.ndimage.map_coordinates` (order 1) on the three channels, with the pixels and
a map already in memory. Times are CPU times, and the least of some repeats.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy.ndimage import map_coordinates

MOST_RATIO = 3.0
MOST_GIGABYTES = 1.5
CASES = {
    "Schwarzschild, JPEG": ("jpg", []),
    "Kerr, JPEG": ("jpg", ["--spin", "0.9"]),
    "Schwarzschild, PNG": ("png", []),
    "Schwarzschild, half EXR": ("exr", []),
}


def write_panoramas(folder: Path, width: int) -> None:
    """Blender's forest, enlarged and given a photograph's grain."""
    import bpy

    bpy.utils.expose_bundled_modules()
    import OpenImageIO as oiio

    worlds = bpy.utils.system_resource("DATAFILES", path="studiolights/world")
    frame = oiio.ROI(0, width, 0, width // 2, 0, 1, 0, 3)
    picture = oiio.ImageBufAlgo.resample(oiio.ImageBuf(f"{worlds}/forest.exr"), roi=frame)
    oiio.ImageBufAlgo.noise(picture, "gaussian", 0, 0.004)
    for suffix, kind in ("jpg", "uint8"), ("png", "uint8"), ("exr", "half"):
        picture.specmod().attribute("compression", "zip" if suffix == "exr" else "")
        picture.write(str(folder / f"in.{suffix}"), kind)


def yardstick(width: int) -> float:
    height = width // 2
    channels = np.random.default_rng(0).random((3, height, width), np.float32)
    # An almost unbent map is the kindest to the cache, and so the hardest yardstick to meet.
    places = np.indices((height, width), np.float32) * np.float32(0.99) + np.float32(0.3)
    start = time.process_time()
    for channel in channels:
        map_coordinates(channel, places, order=1)
    return time.process_time() - start


def command(folder: Path, suffix: str, options: list[str]) -> tuple[float, float]:
    """CPU seconds, and peak memory in GB."""
    files = [str(folder / f"{name}.{suffix}") for name in ("in", "out")]
    words = [sys.executable, "-m", "bh_lensing", "lens-image", *files, "--distance", "12", *options]
    words.append("--overwrite")
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, cwd=Path(__file__).parents[1])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(words)} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=6000)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    width, repeats = arguments.width, range(arguments.repeats)
    # A child starts with its parent's peak memory, so the parent holds no picture.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as helper:
        helper.submit(write_panoramas, Path(name), width).result()
        bare = min(helper.submit(yardstick, width).result() for _ in repeats)
        print(f"{width} x {width // 2}: map_coordinates takes {bare:.2f} s")
        print(f"Targets at 6000 x 3000: {MOST_RATIO:g} times that, and {MOST_GIGABYTES:g} GB")
        for case, (suffix, options) in CASES.items():
            seconds, memory = min(command(Path(name), suffix, options) for _ in repeats)
            print(f"{case:26}{seconds:6.2f} s{seconds / bare:6.2f} times{memory:6.2f} GB")


if __name__ == "__main__":
    main()
