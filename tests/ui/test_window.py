"""The add-on in a real window. BH_SCREENSHOTS=docs/images also renews the manual's pictures."""

import os
import shutil
import subprocess
from pathlib import Path

import bpy
import pytest

pytestmark = pytest.mark.skipif(
    not (bpy.app.binary_path and shutil.which("xvfb-run")), reason="needs an executable and Xvfb"
)


def test_a_new_users_first_minutes(tmp_path):
    screen = ["xvfb-run", "-a", "-s", f"-screen 0 1280x860x24 -nocursor -fbdir {tmp_path}"]
    blender = [bpy.app.binary_path, "--factory-startup", "--enable-event-simulate"]
    blender += ["--window-geometry", "0", "0", "1280", "860", "--python-exit-code", "1"]
    tour = ["--python", Path(__file__).with_name("window_tour.py"), "--", tmp_path]
    variables = os.environ | {"XVFB_FOLDER": str(tmp_path)}
    for name in ("EGL_PLATFORM", "WAYLAND_DISPLAY"):
        variables.pop(name, None)
    done = subprocess.run(
        [*screen, "timeout", "900", *blender, *tour],
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    for alarm in ("Traceback", "Dependency cycle", "not found", "unknown operator"):
        assert alarm not in done.stdout
    if folder := os.environ.get("BH_SCREENSHOTS"):
        for picture in (*tmp_path.glob("panel*.png"), tmp_path / "viewport.jpg"):
            shutil.copy(picture, folder)
