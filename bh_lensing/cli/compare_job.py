"""Carries out `bh-lensing compare`: measures and renders each model."""

import math
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import bpy
import numpy as np

from .. import rig
from ..files import check_outputs, whole_file
from ..optics.spacetime import spacetime_of
from ..solver.models import Schwarzschild
from ..solver.tables import bake
from . import scenes
from .compare_plots import Cases, contact_sheet, plot_deflection, plot_paths
from .console import interruptible, print_names, quiet_blender
from .frames import render_still
from .progress import progress_bar
from .viewpoint import Viewpoint

_HEADINGS = "Model", "Shadow error", "Median error", "Worst error", "Bake (s)", "Render cost"
_LOOK = {"sky": "WORLD", "sky_blueshift": 0, "disk": "THIN", "disk_outer": 11, "disk_brightness": 2}
_PLAIN_SAMPLES = 4  # times as many, since a plain sky is too quick to time otherwise


def compare(
    cases: Cases,
    folder: Path,
    distance: float,
    size: tuple[int, int],
    samples: int,
    overwrite: bool,
) -> None:
    names = "models.md", "paths.png", "deflection.png", "models.png"
    table, paths, deflection, sheet = outputs = [folder / name for name in names]
    check_outputs(outputs, (), overwrite)
    view = Viewpoint(distance, elevation=10, fov=2 * math.degrees(math.atan(16 / distance)))
    rows, pictures = [_HEADINGS, ("---", *["---:"] * 5)], {}
    bake(Schwarzschild(), 24)  # or the first model would pay for importing SciPy
    with (
        tempfile.TemporaryDirectory() as scratch,
        quiet_blender(),
        interruptible(),
        progress_bar(len(cases), "models") as bar,
    ):
        plain = _stage(None, view, size)
        baseline = _sample_time(plain, samples * _PLAIN_SAMPLES, Path(scratch, "plain.png"))
        for index, (label, settings) in enumerate(cases.items()):
            pictures[label] = Path(scratch, f"{index}.png")
            seconds = _bake_time(settings)
            cost = _sample_time(_stage(settings, view, size), samples, pictures[label])
            ratio = f"{cost / baseline:.1f}" if min(cost, baseline) > 0 else "too quick to time"
            rows.append((label, *_errors(settings, distance), seconds, ratio))
            bar.update()
        contact_sheet(pictures, sheet)
    plot_paths(cases, distance, paths)
    plot_deflection(cases, deflection)
    text = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    with whole_file(table) as partial:
        partial.write_text(text, "utf-8")
    print(text)
    print_names(*outputs)


def _errors(settings: Mapping[str, object], distance: float) -> tuple[str, ...]:
    if settings.get("spin"):
        return ("exact",) * 3
    error = spacetime_of(settings).error(distance)
    shadow, median, worst = map(math.degrees, (error.shadow, error.median, error.worst))
    return f"{shadow:+z.3f}°", f"{median:.3f}°", f"{worst:.3f}°"


def _bake_time(settings: Mapping[str, object]) -> str:
    if settings.get("spin"):
        return "no tables"
    bake.cache_clear()
    start = time.process_time()
    spacetime_of(settings).tables()
    return f"{time.process_time() - start:.2f}"


def _sample_time(scene: bpy.types.Scene, samples: int, picture: Path) -> float:
    """CPU seconds for one more sample in every pixel, so that start-up cancels."""
    seconds = {}
    for count in (1, 1, samples):  # the first render also loads what later ones find ready
        scene.cycles.samples, start = count, time.process_time()
        render_still(scene, picture)
        seconds[count] = time.process_time() - start
    return (seconds[samples] - seconds[1]) / (samples - 1)


def _stage(
    settings: Mapping[str, object] | None, view: Viewpoint, size: tuple[int, int]
) -> bpy.types.Scene:
    """A thin disk under a chequered sky, or with no settings the sky alone."""
    scene = scenes.empty_scene()
    scenes.set_quality(scene, size=size)
    scene.cycles.use_adaptive_sampling = False
    scenes.use_panorama(scene, _chequers())
    if settings is None:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
    else:
        look = _LOOK if spacetime_of(settings).has_paths else _LOOK | {"disk": "NONE"}
        scenes.place_camera(scene, rig.add_hole(scene, {**look, **settings}, (0, 0, 0)), view)
    return scene


def _chequers() -> bpy.types.Image:
    """Squares of 10 degrees, blue above the disk's plane and green below."""
    rows, columns = np.mgrid[:360, :720]
    hue = np.where(rows[..., None] >= 180, (0.2, 0.4, 1.0), (0.2, 0.7, 0.4))
    pixels = np.ones((360, 720, 4), np.float32)
    pixels[..., :3] = hue * np.where((rows // 20 + columns // 20) % 2, 0.25, 0.04)[..., None]
    image = bpy.data.images.new("Chequers", 720, 360, float_buffer=True)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    return image
