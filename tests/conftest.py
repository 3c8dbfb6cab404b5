import os
import tempfile

# Both are read as Blender starts.
os.environ.setdefault("BLENDER_USER_RESOURCES", tempfile.mkdtemp(prefix="bh_lensing_profile_"))
os.environ.setdefault("EGL_PLATFORM", "surfaceless")
# With no GPU, Mesa spends minutes optimising shaders that then draw a few pixels.
os.environ.setdefault("GALLIVM_PERF", "nopt")

import pytest


@pytest.fixture
def scene():
    """An empty scene for Cycles, with the add-on registered, a black World and a camera."""
    import scenes

    return scenes.fresh()
