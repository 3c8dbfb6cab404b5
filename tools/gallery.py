"""Renders the docs' pictures: the README's, a still of each preset, the planet and a fly-by.

python3 tools/run.py python tools/gallery.py [NAME ...] [--scale 0.5] [--out FOLDER]
"""

import argparse
import runpy
import tempfile
from pathlib import Path
from typing import Any

from bh_lensing import presets
from bh_lensing.cli import frames, scenes
from bh_lensing.cli.view import View
from bh_lensing.rig.hole.shots import add_shot

_CHECKOUT = Path(__file__).resolve().parents[1]
_STILL, _SAMPLES = (640, 360), 16
_VIEWS = {
    "gargantua": View(distance=44, elevation=6.5, roll=-6),
    "physical": View(distance=36, elevation=9),
    "m87": View(distance=36, elevation=68, roll=-80),
    "quasar": View(distance=80, elevation=16, roll=32),
    "dust_ring": View(distance=48, elevation=14, roll=10),
    "binary": View(distance=66, elevation=11, azimuth=62, fov=42),
    "bare": View(distance=30, elevation=-4, azimuth=-32, fov=80),
}


def _preset_scene(name: str, view: View, **changes: Any) -> tuple[Any, Any]:
    return scenes.preset_scene(presets.load(name) | {"lens_objects": False} | changes, view)


def _size(scene: Any, size: tuple[int, int], scale: float, samples: int = _SAMPLES) -> None:
    width, height = (2 * round(side * scale / 2) for side in size)
    scenes.set_quality(scene, size=(width, height), samples=samples)
    scene.render.image_settings.quality = 90


def still(name: str, scale: float, folder: Path) -> None:
    stars = {"sky": "STARS", "star_brightness": 3, "milky_way": 4} if name == "bare" else {}
    scene, _ = _preset_scene(name, _VIEWS[name], **stars)
    _size(scene, _STILL, scale)
    frames.render_still(scene, folder / f"preset-{name}.jpg")


def cover(scale: float, folder: Path) -> None:
    scene, _ = _preset_scene("gargantua", View(distance=34, elevation=5.5, roll=-9, fov=68))
    _size(scene, (1440, 640), scale, 32)
    frames.render_still(scene, folder / "cover.jpg")


def planet(scale: float, folder: Path) -> None:
    scene = runpy.run_path(str(_CHECKOUT / "examples/planet.py"))["build"]()
    _size(scene, _STILL, scale)
    scene.frame_set(118)
    frames.render_still(scene, folder / "planet.jpg")


def fly_by(scale: float, folder: Path) -> None:
    scene, hole = _preset_scene("gargantua", View())
    scene.frame_end, scene.render.fps = 48, 16
    add_shot(scene, hole, "FLY_BY")
    _size(scene, (320, 180), scale, 4)
    with tempfile.TemporaryDirectory() as scratch:
        images = {frame: Path(scratch, f"{frame}.png") for frame in range(1, scene.frame_end + 1)}
        frames.render_frames(scene, images)
        frames.encode_video(scene, list(images.values()), folder / "fly-by.mp4")


def main() -> None:
    others = {"cover": cover, "planet": planet, "fly-by": fly_by}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=[*_VIEWS, *others])
    parser.add_argument("--scale", type=float, default=1.0, help="of each picture's size")
    parser.add_argument("--out", type=Path, default=_CHECKOUT / "docs/images")
    arguments = parser.parse_args()
    for name in arguments.names or [*presets.BUILT_IN, *others]:
        if name in others:
            others[name](arguments.scale, arguments.out.resolve())
        else:
            still(name, arguments.scale, arguments.out.resolve())


if __name__ == "__main__":
    main()
