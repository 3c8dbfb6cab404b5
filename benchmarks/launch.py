"""What a frame costs for a launched object, beside a Subdivision Surface with as many vertices.

python3 tools/run.py python benchmarks/launch.py
"""

import bpy
from bpy.types import Object, Scene
from measuring import benchmark_scene, cpu_seconds

from bh_lensing import presets, rig


def _grid(cuts: int) -> Object:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cuts, y_subdivisions=cuts, location=(12, 0, 2))
    return bpy.context.object


def _frame_cost(scene: Scene) -> float:
    frames = range(100, 50_000, 5000)
    return cpu_seconds(lambda: [scene.frame_set(frame) for frame in frames]) / len(frames)


def main() -> None:
    scene = benchmark_scene()
    rig.add_hole(scene, presets.load("bare") | {"mass": 1.0, "spin": 0.9, "lensing": False})
    control = _grid(79)
    control.modifiers.new("Wave", "WAVE")
    subdivision = control.modifiers.new("Subdivision", "SUBSURF")
    subdivision.levels = 2
    control.modifiers.new("Displace", "DISPLACE")  # or Blender leaves the subdividing to the GPU
    usual = _frame_cost(scene)
    bpy.data.objects.remove(control)
    print("| 100,000 vertices | A frame | Over Subdivision Surface |\n|---|---|---|")
    grid = _grid(316)
    for label, stretch in ("Rigid", 0.0), ("Stretched", 1.0):
        scene.frame_set(1)
        rig.launch(scene, [grid], speed=0.9, tilt=0.5, stretch=stretch)
        cost = _frame_cost(scene)
        print(f"| {label} | {cost:.3f} s | {cost / usual:.1f} |", flush=True)


if __name__ == "__main__":
    main()
