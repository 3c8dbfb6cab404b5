"""How a frame's start-up and an edit grow with the number of transmissive objects.

python3 tools/run.py python benchmarks/big_scenes.py [COUNT ...]
"""

import sys

import bpy
import numpy as np
from bpy.types import Object, Scene
from measuring import benchmark_scene, cpu_seconds, frame_cost

from bh_lensing import presets, rig
from bh_lensing.rig.sync import watcher


def _scatter_panes(scene: Scene, count: int) -> Object:
    """Round the hole, with a material for every ten. Returns the last."""
    bpy.ops.mesh.primitive_plane_add(size=0.5)
    pane, chance = bpy.context.object, np.random.default_rng(0)
    for index in range(count):
        if index:
            pane = pane.copy()
            scene.collection.objects.link(pane)
        if index % 10 == 0:
            material = bpy.data.materials.new("Pane")
            material.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0.5
            pane.data = pane.data.copy()
            pane.data.materials.clear()
            pane.data.materials.append(material)
        pane.location, pane.rotation_euler = chance.uniform(-30, 30, 3), chance.uniform(0, 6, 3)
    return pane


def _costs(count: int) -> tuple[float, float, float]:
    scene = benchmark_scene(16)
    scene.world.cycles.sampling_method = "NONE"
    pane = _scatter_panes(scene, count)
    without_a_hole = frame_cost(scene, 1)
    rig.add_hole(scene, presets.load("bare") | {"mass": 1.0, "lens_objects": True})
    start_up = min(frame_cost(scene, 1) for _ in range(2))
    scene.collection.objects.link(pane.copy())
    bpy.context.view_layer.update()
    return without_a_hole, start_up, cpu_seconds(watcher.sync_now)


def main() -> None:
    print("| Panes | Start-up with no hole | With a hole | The sync after an edit |")
    print("|---|---|---|---|")
    for count in map(int, sys.argv[1:] or (100, 1000, 10_000)):
        print(
            f"| {count:,} |", " | ".join(f"{one:.2f} s" for one in _costs(count)), "|", flush=True
        )


if __name__ == "__main__":
    main()
