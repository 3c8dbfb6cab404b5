"""Borrows those of Cycles' settings that the holes need."""

from bpy.types import Scene

from ..blender import stored
from ..blender.borrowing import borrow
from ..generate.plan import style_of
from ..model.holes import holes_in

_MOST, _LEAST = "transparent_max_bounces", "min_transparent_bounces"
_FOR_SHELLS = 8  # the lens, the shade, the sheet and the catcher
_FOR_A_SURFACE = 4  # itself, a portal to it, and the walls of a neighbour's hull
_LIMIT = 1024


def sync(scene: Scene) -> None:
    holes = holes_in(scene)
    # Our shells and portals count as transparent bounces. The user keeps as many as they had, and
    # no ray is ended by chance for a portal's tint.
    own = scene.get(stored.CYCLES, {}).get(_MOST, scene.cycles.transparent_max_bounces)
    ours = dict.fromkeys((_MOST, _LEAST), min(own * _FOR_A_SURFACE + _FOR_SHELLS, _LIMIT))
    needed = dict.fromkeys(ours, any(hole.bh_lensing.lensing for hole in holes))
    # Unbiased, Cycles can spend a minute mapping the density of unlensed gas before each frame.
    unlensed = (hole for hole in holes if not hole.bh_lensing.lensing)
    needed["volume_biased"] = any(style_of(hole).has_volume for hole in unlensed)
    borrow(scene.cycles, stored.CYCLES, ours | {"volume_biased": True}, needed)
