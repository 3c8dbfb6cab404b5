"""Saves a shot with the add-on as it was at a format version, and renders it.

  python3 tools/run.py python tools/format_sample.py VERSION FOLDER [--code CHECKOUT]

It writes sample.blend and sample.exr. With no --code, an earlier version's code comes from git.
The shot uses public names only, so that every version can build it.
"""

import argparse
import io
import re
import subprocess
import sys
import tarfile
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[1]
_DECLARED_IN = "bh_lensing/rig/blocks.py"


def _version_in(source: bytes) -> int:
    return int(re.findall(rb"^FORMAT_VERSION = (\d+)", source, re.MULTILINE)[0])


def code_of(version: int, folder: Path, checkout: Path = _CHECKOUT) -> Path:
    """The checkout if it writes that version, or else the last commit that did, unpacked."""

    def git(*arguments: str) -> bytes:
        return subprocess.check_output(["git", "-C", checkout, *arguments])

    if _version_in((checkout / _DECLARED_IN).read_bytes()) == version:
        return checkout
    changes = git("log", "--format=%P", "-G^FORMAT_VERSION", "--", _DECLARED_IN).decode().split()
    for before in changes:
        source = git("ls-tree", before, _DECLARED_IN) and git("show", f"{before}:{_DECLARED_IN}")
        if source and _version_in(source) == version:
            with tarfile.open(fileobj=io.BytesIO(git("archive", before, "bh_lensing"))) as archive:
                archive.extractall(folder / "code", filter="data")
            return folder / "code"
    sys.exit(f"Git's history has no format version {version}: give its checkout as --code")


def _save_sample(folder: Path) -> None:
    import bpy

    import bh_lensing

    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bh_lensing.register()
    scene, cube = bpy.context.scene, bpy.data.objects["Cube"]
    cube.location, cube.scale = (-3, 3.5, -2), (0.5, 0.5, 0.5)
    sky = scene.world.node_tree
    sky.links.new(sky.nodes.new("ShaderNodeTexNoise").outputs[1], sky.nodes["Background"].inputs[0])

    bpy.ops.bh_lensing.add(preset="bare")
    hole = bpy.context.object
    switches = hole.bh_lensing
    switches.quality, switches.disk_colour = "DRAFT", "RAMP"
    switches.lens_objects, switches.disk = True, "THIN"
    for frame, spin in ((1, 0.0), (9, 0.8)):
        hole["spin"] = spin
        hole.keyframe_insert('["spin"]', frame=frame)
    scene.frame_set(5)

    render, formats = scene.render, scene.render.image_settings
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 32, 18
    scene.cycles.samples, scene.cycles.use_denoising = 2, False
    scene.world.cycles.sampling_method = "NONE"
    formats.file_format, formats.color_depth, render.filepath = "OPEN_EXR", "32", "//sample.exr"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "sample.blend"))
    bpy.ops.render.render(write_still=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--code", type=Path)
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 if "--" in sys.argv else 1 :])
    options.folder.mkdir(parents=True, exist_ok=True)
    code = options.code or code_of(options.version, options.folder)
    if _version_in((code / _DECLARED_IN).read_bytes()) != options.version:
        sys.exit(f"{code} does not write format version {options.version}")
    sys.path.insert(0, str(code))
    _save_sample(options.folder.resolve())


if __name__ == "__main__":
    main()
