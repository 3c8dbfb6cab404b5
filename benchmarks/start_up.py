"""CPU seconds before a frame's first sample, beside no hole and beside release 1.1.

python3 tools/run.py python benchmarks/start_up.py [bare] [ship] [everything]
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import bpy
from bpy.types import Material, Scene
from measuring import frame_cost, in_new_process, report, run_parts, start_up_scene

_CHECKOUT = Path(__file__).resolve().parents[1]
_LIMITS = {"bare": 1 / 2, "ship": 1 / 2, "everything": 1 / 6}  # of 1.1's time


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


def _measure(case: str) -> tuple[float, float]:
    """With no hole and with one, by the names that both releases have."""
    scene = start_up_scene()
    scene.render.resolution_percentage, scene.cycles.use_denoising = 1, False
    if case != "bare":
        (_add_ship_and_pane if case == "ship" else _add_everything)(scene)
    plain = frame_cost(scene, 1)
    bpy.ops.bh_lensing.add()
    if case == "everything":
        bpy.ops.bh_lensing.add_aovs()
        bpy.context.object["spin"] = 0.9
        bpy.context.object.update_tag()
    return plain, min(frame_cost(scene, 1) for _ in range(2))


def _seconds(case: str, package_folder: Path | str) -> list[float]:
    return in_new_process("start_up", f"_measure({case!r})", PYTHONPATH=str(package_folder))


def _compare(case: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(_CHECKOUT / "tests/formats/1.1.zip", folder)
        _, earlier = _seconds(case, folder)
    plain, now = _seconds(case, _CHECKOUT)
    for title, seconds in ("with no hole", plain), ("in 1.1", earlier), ("now", now):
        report(f"`{case}`, {title}", seconds)
    return report("Now, over 1.1", 100 * now / earlier, "%", 100 * _LIMITS[case])


if __name__ == "__main__":
    sys.exit(run_parts({case: partial(_compare, case) for case in _LIMITS}, __doc__))
