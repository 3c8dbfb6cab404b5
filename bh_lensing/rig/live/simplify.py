"""Simplify's texture limits, with which Cycles resamples every image, our tables too."""

from collections.abc import Iterator

from bpy.types import Scene

from ...expr import Scalar
from ...optics.spacetime import Spacetime
from ..blender.drivers import Source
from ..blender.live import formula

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
    """The same, as a value for a `live_group`. A shader cannot tell the viewport from a render."""
    sources = {
        "is_on": Source(None, "render.use_simplify"),
        "engine": Source(None, "render.engine"),
    }
    harms = []
    for index, (limit, resolution) in enumerate(_SETTINGS):
        sources[f"limit{index}"] = Source(None, f"cycles.{limit}")
        sources[f"fraction{index}"] = Source(None, f"cycles.{resolution}", 1)
        # A driver reads the limit's place in its menu: 0 is none, 1 is 128, 2 is 256.
        harms += [
            f"limit{index} > 0 and 64 * pow(2, limit{index}) < {side}",
            f"fraction{index} < 1",
        ]
    is_cycles = "engine > 1"  # EEVEE and Workbench come first
    return formula(f"is_on != 0 and {is_cycles} and ({' or '.join(harms)})", **sources)
