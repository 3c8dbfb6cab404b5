"""The benchmark view, and the clock that the benchmarks share."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

import bh_lensing

_SECONDS_TO_SPAN = 0.4  # between the two sample counts
_TAKES = 4  # in a round


def benchmark_scene(width: int = 160) -> Any:
    """A camera 40 M out and 6.5 degrees up, 55 degrees wide, under an Environment Texture."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bh_lensing.register()
    scene, up = bpy.context.scene, math.radians(6.5)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    position = (0, -40 * math.cos(up), 40 * math.sin(up))
    bpy.ops.object.camera_add(location=position, rotation=(math.pi / 2 - up, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.angle = math.radians(55)

    image = bpy.data.images.new("Sky", 512, 256, float_buffer=True)
    image.pixels.foreach_set(np.random.default_rng(0).random(512 * 256 * 4, np.float32))
    image.pack()
    scene.world = bpy.data.worlds.new("World")
    tree = scene.world.node_tree
    texture = tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image = image
    tree.links.new(texture.outputs[0], tree.nodes["Background"].inputs["Color"])
    return scene


def start_up_scene() -> Any:
    """Blender's own, without its cube, in Cycles."""
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bh_lensing.register()
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    scene = bpy.context.scene
    scene.render.engine, scene.render.use_compositing = "CYCLES", False
    return scene


def add_planet() -> None:
    bpy.ops.mesh.primitive_uv_sphere_add(radius=3, location=(6, 20, 0))


def add_suzanne(triangles: int) -> None:
    """Behind the hole, with about that many triangles."""
    bpy.ops.mesh.primitive_monkey_add(size=8, location=(1, 20, -1))
    bpy.ops.object.mode_set(mode="EDIT")
    if cuts := round(math.sqrt(triangles / 968)) - 1:
        bpy.ops.mesh.subdivide(number_cuts=cuts)
    bpy.ops.object.mode_set(mode="OBJECT")


def report(what: str, value: float, unit: str = "s", limit: float | None = None) -> bool:
    print(f"| {what} | {value:.2f} {unit} | {f'{limit:g} {unit}' if limit else ''} |", flush=True)
    return limit is None or value <= limit


def run_parts(parts: Mapping[str, Callable[[], bool]], description: str | None) -> int:
    """Those that the command line names, or all. Returns how many missed a limit."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", choices=parts)
    chosen = parser.parse_args().parts or parts
    print("| What | Measured | Limit |\n|---|---|---|")
    return sum(not parts[name]() for name in chosen)


def in_new_process(script: str, call: str, **variables: str) -> Any:
    """What a call of one of a benchmark's functions returns, with these environment variables."""
    code = f"import json, {script}; print('Result', json.dumps({script}.{call}))"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=Path(__file__).parent, env=os.environ | variables
    )
    return json.loads(printed.split(b"Result ")[1].splitlines()[0])


def cpu_seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def frame_cost(scene: Any, samples: int) -> float:
    scene.cycles.samples = samples
    return cpu_seconds(lambda: bpy.ops.render.render(scene=scene.name))


def _seconds_per_pass(scene: Any) -> float:
    """From Cycles' report of its first sample to that of its last, so that no start-up is in it."""
    reached: dict[int, float] = {}

    def note(status: str, *_: object) -> None:
        for count in re.findall(r"Sample ([1-9]\d*)/", status):
            reached.setdefault(int(count), time.process_time())

    bpy.app.handlers.render_stats.append(note)
    bpy.ops.render.render(scene=scene.name)
    bpy.app.handlers.render_stats.remove(note)
    first, last = min(reached), max(reached)
    return (reached[last] - reached[first]) / (last - first)


def sample_costs(scenes: Sequence[Any], rounds: int) -> NDArray[np.float64]:
    """CPU seconds per camera sample, by round and scene: the fastest of a few short renders.

    The scenes take turns, so that a slow spell of the machine falls on them all.
    """
    for scene in scenes:
        # These two only shorten the wait between the timings.
        scene.render.use_persistent_data = True
        scene.world.cycles.sampling_method = "MANUAL"
        scene.world.cycles.sample_map_resolution = 64
        scene.cycles.samples = 3
        scene.cycles.samples += round(_SECONDS_TO_SPAN / _seconds_per_pass(scene))
    times = [
        [min(_seconds_per_pass(scene) for _ in range(_TAKES)) for scene in scenes]
        for _ in range(rounds)
    ]
    pixels = [scene.render.resolution_x * scene.render.resolution_y for scene in scenes]
    return np.array(times) / pixels
