"""Builds the zips that Blender installs, and has Blender's own tool validate them."""

import argparse
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[1]
_MANIFEST = "blender_manifest.toml"
_BLENDER_PYTHON = "3.13"
# Blender brings NumPy, so SciPy has to accept the NumPy of every Blender we serve.
_REQUIREMENTS = "scipy==1.18.*", "tqdm==4.*"
_NO_WHEELS = "no-wheels"
_WHEEL_TAGS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "windows-arm64": ("win_arm64",),
    "macos-arm64": ("macosx_12_0_arm64",),
}


def build(platform: str, out: Path) -> Path:
    manifest = (_CHECKOUT / _MANIFEST).read_text("utf-8")
    archive = out / "{id}-{version}-{0}.zip".format(platform, **tomllib.loads(manifest))
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        # Blender wants the package's __init__.py beside the manifest.
        stage = Path(folder) / "bh_lensing"
        shutil.copytree(_CHECKOUT / "bh_lensing", stage)
        shutil.copy(_CHECKOUT / "LICENSE", stage)
        if platform != _NO_WHEELS:
            wheels = [f"./wheels/{one.name}" for one in _download(platform, stage / "wheels")]
            manifest = f'platforms = ["{platform}"]\nwheels = {json.dumps(wheels)}\n{manifest}'
        (stage / _MANIFEST).write_text(manifest, "utf-8")
        _extension_tool("build", "--source-dir", stage, "--output-filepath", archive)
    _extension_tool("validate", archive)
    return archive


def _download(platform: str, folder: Path) -> list[Path]:
    options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--dest={folder}"]
    target = [f"--python-version={_BLENDER_PYTHON}"]
    target += [f"--platform={tag}" for tag in _WHEEL_TAGS[platform]]
    subprocess.run(
        [sys.executable, "-m", "pip", "download", *options, *target, *_REQUIREMENTS], check=True
    )
    return sorted(folder.glob("*.whl"))


def _extension_tool(*arguments: str | Path) -> None:
    """Runs what `blender -c extension` runs."""
    import bpy

    script = Path(bpy.utils.system_resource("SCRIPTS"), "addons_core/bl_pkg/cli/blender_ext.py")
    subprocess.run([sys.executable, script, *arguments], check=True)


def main() -> None:
    platforms = [*_WHEEL_TAGS, _NO_WHEELS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--platform",
        action="append",
        choices=platforms,
        help=f"may be repeated (default: all). {_NO_WHEELS} uses the system's SciPy and tqdm",
    )
    parser.add_argument("--out", type=Path, default=Path("dist"), help="(default: dist)")
    arguments = parser.parse_args()
    if importlib.util.find_spec("bpy") is None:
        # run.py starts this script again, in an environment that has bpy.
        launcher = [sys.executable, _CHECKOUT / "tools/run.py", "build"]
        sys.exit(subprocess.call([*launcher, *sys.argv[1:]]))
    try:
        for platform in arguments.platform or platforms:
            print(build(platform, arguments.out.resolve()))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The zip was not built: {error}")


if __name__ == "__main__":
    main()
