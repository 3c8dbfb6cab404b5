"""The benchmark view, and the clock that the benchmarks share."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np

import bh_lensing

_SECONDS_TO_SPAN = 0.5  # between the two sample counts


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


def add_planet() -> None:
    bpy.ops.mesh.primitive_uv_sphere_add(radius=3, location=(6, 20, 0))


def add_suzanne(triangles: int) -> None:
    """Behind the hole, with about that many triangles."""
    bpy.ops.mesh.primitive_monkey_add(size=8, location=(1, 20, -1))
    bpy.ops.object.mode_set(mode="EDIT")
    if cuts := round(math.sqrt(triangles / 968)) - 1:
        bpy.ops.mesh.subdivide(number_cuts=cuts)
    bpy.ops.object.mode_set(mode="OBJECT")


def cpu_seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def frame_cost(scene: Any, samples: int) -> float:
    scene.cycles.samples = samples
    return cpu_seconds(lambda: bpy.ops.render.render(scene=scene.name))


def _samples_to_span(scene: Any) -> int:
    """A count that takes measurably longer than one sample."""
    frame_cost(scene, 1)
    few, many = frame_cost(scene, 1), 3
    while frame_cost(scene, many) < few + max(_SECONDS_TO_SPAN, few):
        many *= 2
    return many


def sample_costs(scenes: Sequence[Any], rounds: int) -> list[float]:
    """CPU seconds per camera sample: the slope between two counts, so that start-up cancels.

    The scenes take turns, so that a slow spell of the machine falls on them all.
    """
    for scene in scenes:
        # A small importance map leaves less start-up to cancel, and less of its noise.
        scene.world.cycles.sampling_method = "MANUAL"
        scene.world.cycles.sample_map_resolution = 64
    counts = [_samples_to_span(scene) for scene in scenes]
    turns = list(zip(scenes, counts, strict=True))
    times = [[(frame_cost(s, 1), frame_cost(s, many)) for s, many in turns] for _ in range(rounds)]
    return [
        (longer - few) / ((many - 1) * scene.render.resolution_x * scene.render.resolution_y)
        for (scene, many), (few, longer) in zip(turns, np.min(times, axis=0), strict=True)
    ]
