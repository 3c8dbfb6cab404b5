"""The shaders that draw the lensed picture: the World's, and those of the hole's own shells."""

from .exits import SINK_RADIUS, catcher_radius, exits_of
from .shells import (
    HULL_ATTRIBUTE,
    OFFSET_ATTRIBUTE,
    cached_surface,
    catcher_surface,
    lens_surface,
    matte_surface,
    shade_surface,
    sheet_surface,
    sink_surface,
)
from .world import world_group

__all__ = [
    "HULL_ATTRIBUTE",
    "OFFSET_ATTRIBUTE",
    "SINK_RADIUS",
    "cached_surface",
    "catcher_radius",
    "catcher_surface",
    "exits_of",
    "lens_surface",
    "matte_surface",
    "shade_surface",
    "sheet_surface",
    "sink_surface",
    "world_group",
]
