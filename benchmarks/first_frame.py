"""What the first F12 costs, from Blender's start-up scene, beside the same scene with no hole.

python3 tools/run.py python benchmarks/first_frame.py [samples] [grain] [flicker] [--percent 100]
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Scene
from measuring import report, start_up_scene
from numpy.typing import NDArray

from bh_lensing import rig

_LUMINANCE = (0.2126, 0.7152, 0.0722)
_ROUND_THE_SHADOW = (0.5, 0.68, 0.2, 0.82)  # its right half, in fractions of the frame
_OF_STARS = (0.0, 0.25, 0.75, 1.0)
_ON_THE_RING, _FEW_STARS = (0.53, 0.65, 0.42, 0.66), (0.0, 0.15, 0.8, 1.0)
_TILE = 8  # pixels. The eye takes anything finer for grain
_CREEP = 1e-4  # radians, a quarter of a pixel


def _seconds_of_samples(scene: Scene) -> float:
    """From Cycles' first report of a sample to its last, with neither start-up nor denoising."""
    times = []

    def note(status: str, *_: object) -> None:
        if re.search(r"Sample \d+/", status):
            times.append(time.process_time())

    scene.cycles.use_denoising = False
    bpy.app.handlers.render_stats.append(note)
    bpy.ops.render.render()
    bpy.app.handlers.render_stats.remove(note)
    return times[-1] - times[0]


def _luminance(scene: Scene, border: tuple[float, ...]) -> NDArray[np.float32]:
    render = scene.render
    render.use_border = render.use_crop_to_border = True
    render.border_min_x, render.border_max_x, render.border_min_y, render.border_max_y = border
    render.image_settings.file_format = "OPEN_EXR"
    with tempfile.TemporaryDirectory() as folder:
        render.filepath = str(Path(folder, "frame.exr"))
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(render.filepath)
        pixels = np.array(image.pixels, np.float32).reshape(*image.size[:][::-1], 4)
    return pixels[..., :3] @ np.float32(_LUMINANCE)


def _converge(scene: Scene) -> None:
    scene.cycles.use_adaptive_sampling, scene.cycles.samples, scene.cycles.seed = False, 48, 1


def _grain(quick: NDArray[np.float32], converged: NDArray[np.float32]) -> float:
    first, second = (np.sqrt(one / (1 + one)) for one in (quick, converged))
    lit = second > 0.1
    return float(np.sqrt(np.mean((first - second)[lit] ** 2)) / second[lit].mean())


def samples(percent: int) -> bool:
    scene = start_up_scene()
    scene.render.resolution_percentage = percent
    plain = _seconds_of_samples(scene)
    report("The samples, with no hole", plain)
    scene.cycles.use_denoising = True
    bpy.ops.bh_lensing.add(align="CAMERA")
    return report("With one, over that", _seconds_of_samples(scene) / plain, "times", 10)


def grain(percent: int) -> bool:
    scene = start_up_scene()
    scene.render.resolution_percentage = percent
    bpy.ops.bh_lensing.add(align="CAMERA")
    gas, stars = _luminance(scene, _ROUND_THE_SHADOW), _luminance(scene, _OF_STARS)
    _converge(scene)
    met = report("Grain", 100 * _grain(gas, _luminance(scene, _ROUND_THE_SHADOW)), "%", 4)
    error = abs(stars.sum() / _luminance(scene, _OF_STARS).sum() - 1)
    return met & report("Error of the stars' light", 100 * error, "%", 5)


def flicker(percent: int) -> bool:
    """The gas and the camera creep, so that true changes are even. Each frame has its own seed."""
    scene = start_up_scene()
    scene.render.resolution_percentage, scene.cycles.use_animated_seed = percent, True
    bpy.ops.bh_lensing.add(align="CAMERA")
    hole = bpy.context.object
    rig.configure(hole, {"disk_speed": hole["disk_speed"] / 20})
    for title, border in ("round the shadow", _ON_THE_RING), ("among the stars", _FEW_STARS):
        frames = []
        for frame in range(1, 7):
            scene.frame_set(frame)
            scene.camera.rotation_euler.z += _CREEP
            frames.append(_tiles(_luminance(scene, border)))
        seen = np.sqrt(np.divide(frames, np.add(1, frames)))
        jumps = np.abs(seen[1:-1] - (seen[:-2] + seen[2:]) / 2)
        report(f"Flicker {title}, RMS", 255 * float(np.sqrt(np.mean(jumps**2))), "of 255")
        report("At worst", 255 * float(jumps.max()), "of 255")
    return True


def _tiles(picture: NDArray[np.float32]) -> NDArray[np.float32]:
    rows, columns = (side // _TILE for side in picture.shape)
    whole = picture[: rows * _TILE, : columns * _TILE]
    return whole.reshape(rows, _TILE, columns, _TILE).mean(axis=(1, 3))


def main() -> int:
    parts = {"samples": samples, "grain": grain, "flicker": flicker}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--percent", type=int, default=100, help="of 1920 x 1080")
    arguments = parser.parse_args()
    print("| What | Measured | Limit |\n|---|---|---|")
    return sum(not parts[name](arguments.percent) for name in arguments.parts or parts)


if __name__ == "__main__":
    sys.exit(main())
