"""What the first F12 costs, from Blender's start-up scene, beside the same scene with no hole.

python3 tools/run.py python benchmarks/first_frame.py [PART ...] [--percent 100]
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Material, Scene
from measuring import frame_cost, report
from numpy.typing import NDArray

import bh_lensing
from bh_lensing import rig
from bh_lensing.rig.live.passes import AOVS

_LUMINANCE = (0.2126, 0.7152, 0.0722)
_ROUND_THE_SHADOW = (0.5, 0.68, 0.2, 0.82)  # its right half, in fractions of the frame
_OF_STARS = (0.0, 0.25, 0.75, 1.0)
_ON_THE_RING, _FEW_STARS = (0.53, 0.65, 0.42, 0.66), (0.0, 0.15, 0.8, 1.0)
_TILE = 8  # pixels. The eye takes anything finer for grain
_CREEP = 1e-4  # radians, a quarter of a pixel


def start_up_scene() -> Scene:
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bh_lensing.register()
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    scene = bpy.context.scene
    scene.render.engine, scene.render.use_compositing = "CYCLES", False
    return scene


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


def _principled(**inputs: float) -> Material:
    material = bpy.data.materials.new("Principled")
    for name, value in inputs.items():
        material.node_tree.nodes["Principled BSDF"].inputs[name.title()].default_value = value
    return material


def _add_ship_and_pane(scene: Scene) -> None:
    bpy.ops.mesh.primitive_monkey_add(size=0.8, location=(-2, 2, 0))
    bpy.context.object.data.materials.append(_principled())
    bpy.ops.mesh.primitive_plane_add(size=1, location=(4, -4, 3))
    bpy.context.object.data.materials.append(_principled(roughness=0, **{"transmission weight": 1}))


def _add_everything(scene: Scene) -> None:
    _add_ship_and_pane(scene)
    tree = scene.world.node_tree
    fog = tree.nodes.new("ShaderNodeVolumeScatter")
    fog.inputs["Density"].default_value = 0.01
    tree.links.new(fog.outputs[0], tree.nodes["World Output"].inputs["Volume"])
    scene.render.use_motion_blur = True
    for name, kind in AOVS.items():
        aov = scene.view_layers[0].aovs.add()
        aov.name, aov.type = name, kind


def start_up(_percent: int) -> bool:
    cases = (
        ("Start of a frame", lambda _: None, 0.0),
        ("With a ship and a pane", _add_ship_and_pane, 0.0),
        ("With glass, fog, blur, AOVs and spin", _add_everything, 0.9),
    )
    for title, furnish, spin in cases:
        scene = start_up_scene()
        scene.render.resolution_percentage, scene.cycles.use_denoising = 1, False
        furnish(scene)
        report(f"{title}, with no hole", frame_cost(scene, 1))
        bpy.ops.bh_lensing.add(align="CAMERA")
        rig.configure(bpy.context.object, {"spin": spin})
        report("With one", min(frame_cost(scene, 1) for _ in range(2)))
    return True


def main() -> int:
    parts = {"samples": samples, "grain": grain, "flicker": flicker, "start-up": start_up}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--percent", type=int, default=100, help="of 1920 x 1080")
    arguments = parser.parse_args()
    print("| What | Measured | Limit |\n|---|---|---|")
    return sum(not parts[name](arguments.percent) for name in arguments.parts or parts)


if __name__ == "__main__":
    sys.exit(main())
