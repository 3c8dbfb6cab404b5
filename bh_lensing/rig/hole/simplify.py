"""Simplify's texture limits, with which Cycles resamples every image, our tables too."""

from collections.abc import Iterator

from bpy.types import Scene

from ...expr import Scalar, constant
from ...expr.functions import maximum
from ...optics.spacetime import Spacetime
from ..blender.drivers import Source
from .inputs import driven_group

# Of `scene.cycles`: the limit and the resolution, for the viewport and for renders.
_SETTINGS = (
    ("texture_limit", "texture_resolution"),
    ("texture_limit_render", "texture_resolution_render"),
)


def longest_side(spacetime: Spacetime) -> int:
    return max((max(table.shape[:2]) for table in spacetime.tables().values()), default=0)


def shrinking(scene: Scene, side: int) -> Iterator[tuple[str, str | float]]:
    """Each setting that would shrink an image so many pixels long, and its harmless value."""
    for limit, resolution in _SETTINGS if scene.render.use_simplify and side else ():
        if getattr(scene.cycles, limit) != "OFF" and int(getattr(scene.cycles, limit)) < side:
            yield limit, "OFF"
        if getattr(scene.cycles, resolution) < 1:
            yield resolution, 1.0


def is_shrunk(side: int) -> Scalar:
    """The same, as a live value. A shader cannot tell the viewport from a render."""
    sources = {name: Source(None, f"cycles.{name}", 0) for name, _ in _SETTINGS}
    sources |= {name: Source(None, f"cycles.{name}", 1) for _, name in _SETTINGS}
    sources |= {name: Source(None, f"render.{name}") for name in ("use_simplify", "engine")}
    live, shrunk = driven_group("Simplify", sources), constant(0)
    for limit, resolution in _SETTINGS:
        # A driver reads the limit's place in its menu: 0 is none, 1 is 128, 2 is 256.
        is_low = (live[limit] > 0.5) * (64 * constant(2) ** live[limit] < side - 0.5)
        shrunk = maximum(shrunk, maximum(is_low, live[resolution] < 1))
    return shrunk * live["use_simplify"] * (live["engine"] > 1.5)  # EEVEE and Workbench come first
