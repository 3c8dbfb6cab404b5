"""What is shipped installs and renders, away from the checkout and in a clean profile."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest

CHECKOUT = Path(__file__).parents[1]
BLENDER = bpy.app.binary_path
SOURCES = {path.relative_to(CHECKOUT).as_posix() for path in CHECKOUT.glob("bh_lensing/**/*.py")}
RENDER = ["render", "--size", "32x18", "--samples", "1", "--set", "disk=THIN"]

in_wheel = pytest.mark.skipif(bool(BLENDER), reason="needs the bpy wheel and its pip")
in_blender = pytest.mark.skipif(not BLENDER, reason="needs a Blender executable")

INSTALL_AND_RENDER = """
import sys, sysconfig, bpy, numpy
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
sys.path.remove(sysconfig.get_path("platlib"))  # Blender's Python has NumPy, but no SciPy
scene = bpy.context.scene
bpy.data.objects.remove(scene.objects["Cube"])
bpy.ops.bh_lensing.add()
scene.world.cycles.sampling_method = "NONE"  # its map costs far more than so few pixels
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
scene.render.resolution_x, scene.render.resolution_y = 32, 18
scene.render.filepath = sys.argv[2]
bpy.ops.render.render(write_still=True)
print("SciPy:", sys.modules["scipy"].__file__)
import bl_ext.user_default.bh_lensing.cli.render_job
print("tqdm:", sys.modules["tqdm"].__file__)
"""


def run(folder, *command, profile="profile", **variables):
    (folder / profile).mkdir(exist_ok=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"BLENDER_USER_RESOURCES": str(folder / profile), **variables}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done


def pixels(path):
    return np.array(bpy.data.images.load(str(path)).pixels).reshape(18, 32, 4)[..., :3]


def shows_a_disk(path):
    picture = pixels(path)
    return picture[:, 8:24].max() > 0.6 and np.median(picture[-2:]) < 0.2


def build_zip(folder, platform):
    script = CHECKOUT / "tools/build_extension.py"
    run(folder, sys.executable, script, "--platform", platform, "--out", "zips")
    (archive,) = folder.glob("zips/*.zip")
    return archive


def test_the_package_and_the_extension_have_one_version():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    manifest = tomllib.loads((CHECKOUT / "blender_manifest.toml").read_text())
    assert project["version"] == manifest["version"]


@in_wheel
@pytest.mark.parametrize(
    ("platform", "tag"),
    [("windows-x64", "win_amd64"), ("macos-arm64", "arm64"), ("no-wheels", None)],
)
def test_a_zip_passes_blenders_validation(tmp_path, platform, tag):
    with zipfile.ZipFile(build_zip(tmp_path, platform)) as archive:
        names = archive.namelist()
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    assert {f"bh_lensing/{name}" for name in names if name.endswith((".py", ".pyc"))} == SOURCES
    wheels = [f"./{name}" for name in names if name.endswith(".whl")]
    assert wheels == manifest.get("wheels", [])
    wanted = [rf"\./wheels/scipy-.*{tag}\.whl", r"\./wheels/tqdm-.*any\.whl"] if tag else []
    assert len(wheels) == len(wanted) and all(map(re.fullmatch, wanted, sorted(wheels)))


@in_wheel
@pytest.mark.skipif(sys.platform != "linux", reason="installs the zip for Linux")
def test_the_linux_zip_installs_and_renders_with_its_own_scipy(tmp_path):
    archive, picture = build_zip(tmp_path, "linux-x64"), tmp_path / "a.png"
    done = run(tmp_path, sys.executable, "-c", INSTALL_AND_RENDER, archive, picture)
    assert f"SciPy: {tmp_path / 'profile'}" in done.stdout
    assert f"tqdm: {tmp_path / 'profile'}" in done.stdout
    assert shows_a_disk(picture)


@in_wheel
def test_a_built_wheel_installs_and_renders(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(CHECKOUT / "bh_lensing", source / "bh_lensing")
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    run(tmp_path, sys.executable, "-m", "pip", "wheel", "--no-deps", source)
    (wheel,) = tmp_path.glob("*.whl")
    run(tmp_path, sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, wheel)
    assert {path.relative_to(site).as_posix() for path in site.rglob("*.py")} == SOURCES
    run(tmp_path, site / "bin/bh-lensing", *RENDER, PYTHONPATH=str(site))
    assert shows_a_disk(tmp_path / "black_hole.png")


@in_blender
def test_blender_installs_renders_and_hands_the_shot_to_a_farm(tmp_path):
    stage = shutil.copytree(CHECKOUT / "bh_lensing", tmp_path / "stage")
    shutil.copy(CHECKOUT / "blender_manifest.toml", stage)
    extension = BLENDER, "-c", "extension"
    run(tmp_path, *extension, "build", "--source-dir", stage, "--output-filepath", "a.zip")
    run(tmp_path, *extension, "install-file", "--repo", "user_default", "--enable", "a.zip")

    shot = "--set", "disk_speed=500", "--frames", "1-2", "--save-blend", "shot.blend"
    done = run(tmp_path, BLENDER, "-c", "bh_lensing", *RENDER, *shot, "-o", "here/####.png")
    assert done.stdout.split() == ["shot.blend", "here/0001.png", "here/0002.png"]
    run(tmp_path, BLENDER, "--disable-autoexec", "-b", "shot.blend", "-a", profile="farm")
    here, farm = (
        [pixels(path) for path in sorted(tmp_path.glob(f"{folder}/*.png"))]
        for folder in ("here", "frames")
    )
    assert shows_a_disk(tmp_path / "here/0001.png")
    assert np.abs(here[0] - here[1]).max() > 0.05
    assert np.array(farm) == pytest.approx(np.array(here), abs=0.005)
