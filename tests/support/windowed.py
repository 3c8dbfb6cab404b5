"""Runs a script in Blender's real window, under Xvfb."""

import os
import shutil
import subprocess

import bpy
import pytest

needs_a_window = pytest.mark.skipif(
    not (bpy.app.binary_path and shutil.which("xvfb-run")), reason="needs an executable and Xvfb"
)


def run_in_a_window(script, folder, *arguments):
    """Returns what it prints. The screen's pixels are in `folder`."""
    screen = ["xvfb-run", "-a", "-s", f"-screen 0 1280x860x24 -nocursor -fbdir {folder}"]
    blender = [bpy.app.binary_path, "--factory-startup", "--enable-event-simulate"]
    blender += ["--window-geometry", "0", "0", "1280", "860", "--python-exit-code", "1"]
    variables = os.environ | {"XVFB_FOLDER": str(folder)}
    for name in ("EGL_PLATFORM", "WAYLAND_DISPLAY"):
        variables.pop(name, None)
    done = subprocess.run(
        [*screen, "timeout", "900", *blender, "--python", script, "--", *map(str, arguments)],
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    for alarm in ("Traceback", "Dependency cycle", "not found", "unknown operator"):
        assert alarm not in done.stdout
    return done.stdout
