import os
import tempfile
from pathlib import Path

# Both are read as Blender starts.
os.environ.setdefault("BLENDER_USER_RESOURCES", tempfile.mkdtemp(prefix="bh_lensing_profile_"))
if "PYTEST_XDIST_WORKER" in os.environ:  # each saves presets and installs add-ons
    os.environ["BLENDER_USER_RESOURCES"] = tempfile.mkdtemp(
        dir=os.environ["BLENDER_USER_RESOURCES"]
    )
os.environ.setdefault("EGL_PLATFORM", "surfaceless")
# With no GPU, Mesa spends minutes optimising shaders that then draw a few pixels.
os.environ.setdefault("GALLIVM_PERF", "nopt")

import pytest


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    from quick import is_quick

    for item in filter(is_quick, items):
        item.add_marker("quick")
    listed = set(Path(__file__).with_name("slow.txt").read_text("utf-8").splitlines())
    for item in items:
        if item.nodeid in listed:
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if not item.get_closest_marker("quick"):
        return (yield)
    import bpy

    renders = []
    note = bpy.app.handlers.persistent(lambda *_: renders.append(None))
    bpy.app.handlers.render_init.append(note)
    try:
        result = yield
    finally:
        bpy.app.handlers.render_init.remove(note)
    assert not renders, "This test renders, but tests/support/quick.py took it for a quick one"
    return result


@pytest.fixture
def scene():
    """An empty scene for Cycles, with the add-on registered, a black World and a camera."""
    import scenes

    return scenes.fresh()
