"""Borrows those of Cycles' settings that the holes need."""

from bpy.types import Scene

from ..blender import stored
from ..blender.borrowing import borrow, borrow_defaults
from ..generate.plan import style_of
from ..model.holes import holes_in
from ..model.migrate import has_older_nodes

_MOST, _LEAST = "transparent_max_bounces", "min_transparent_bounces"
_FOR_SHELLS = 8  # the lens, the shade, the sheet and the catcher
_FOR_A_SURFACE = 4  # itself, a portal to it, and the walls of a neighbour's hull
_LIMIT = 1024
# Cycles would take 80 samples before it first asks whether a pixel is clean. It asks at every 16th.
_SAMPLING = {"adaptive_min_samples": 8}
# The denoiser takes stars and filaments for noise, and the threshold is one for lit surfaces.
_WITH_NO_OBJECTS = {"adaptive_threshold": 0.0625, "use_denoising": False}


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


def sync_sampling(scene: Scene, has_objects: bool) -> None:
    """The lensed picture is filtered in its shader, and needs few samples."""
    holes = holes_in(scene)
    is_lensed = bool(holes) and not has_older_nodes(scene)
    is_all_lensed = is_lensed and not has_objects and all(one.bh_lensing.lensing for one in holes)
    needed = dict.fromkeys(_SAMPLING, is_lensed) | dict.fromkeys(_WITH_NO_OBJECTS, is_all_lensed)
    borrow_defaults(scene.cycles, stored.SAMPLING, _SAMPLING | _WITH_NO_OBJECTS, needed)
