"""What a pixel and the first frame cost in EEVEE. Times are the CPU's, so they suit Mesa.

python3 tools/run.py python benchmarks/eevee.py [pixels] [first]
"""

import sys

import bpy
from bpy.types import Scene
from measuring import add_planet, benchmark_scene, cpu_seconds, in_new_process, report, run_parts

from bh_lensing import presets, rig

_WIDTH, _MORE_SAMPLES = 320, 4


def _scene(has_hole: bool, has_planet: bool = False, spin: float = 0.0) -> Scene:
    scene = benchmark_scene(_WIDTH)
    scene.render.engine, scene.eevee.taa_render_samples = "BLENDER_EEVEE", 1
    if has_planet:
        add_planet()
    if has_hole:
        rig.add_hole(scene, presets.load("gargantua") | {"mass": 1.0, "bloom": False, "spin": spin})
    return scene


def _pixel(scene: Scene) -> float:
    """Microseconds, from two counts of samples, so that no start-up is in it."""
    scene.world.probe_resolution = scene.eevee.gi_cubemap_resolution = "128"
    scene.eevee.use_shadows = False
    few = min(cpu_seconds(bpy.ops.render.render) for _ in range(3))
    scene.eevee.taa_render_samples += _MORE_SAMPLES
    count = _MORE_SAMPLES * scene.render.resolution_x * scene.render.resolution_y
    return (min(cpu_seconds(bpy.ops.render.render) for _ in range(2)) - few) / count * 1e6


def pixels() -> bool:
    met = True
    for where, has_planet in ("the World", False), ("the lens, with a planet", True):
        still, spinning = (_pixel(_scene(True, has_planet, spin)) for spin in (0.0, 0.9))
        report(f"A pixel of {where}", still, "µs")
        met &= report("With spin, over that", spinning / still, "times", 1.5)
    return met


def _first_frame(contents: str) -> float:
    scene = _scene(contents == "hole")
    if contents == "mesh":
        scene.collection.objects.link(bpy.data.objects.new("Mesh", bpy.data.meshes.new("Mesh")))
    return cpu_seconds(bpy.ops.render.render)


def first() -> bool:
    """Each in a new process, which has no compiled shaders to start from."""

    def measure(contents: str) -> float:
        call = f"_first_frame({contents!r})"
        return in_new_process("eevee", call, MESA_SHADER_CACHE_DISABLE="true")

    rounds = [[measure(one) for one in ("nothing", "mesh", "hole")] for _ in range(2)]
    plain, mesh, hole = map(min, *rounds)
    report("The first frame, with no hole", plain, "s")
    report("With a mesh of no vertices, over that", mesh / plain, "times")
    return report("With `gargantua`, over that", hole / plain, "times", 2)


def main() -> int:
    parts = {"pixels": pixels, "first": first}
    return run_parts(parts, __doc__)


if __name__ == "__main__":
    sys.exit(main())
