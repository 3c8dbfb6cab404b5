"""Borrows Cycles' sampling. The lensed picture is filtered in its shader, and needs few samples."""

from bpy.types import Scene

from ..blender import stored
from ..blender.borrowing import borrow_defaults
from ..generate.gas.sources import has_own_gas
from ..model.holes import holes_in

# Cycles would take 80 samples before it first asks whether a pixel is clean. It asks at every 16th.
_ALWAYS = {"adaptive_min_samples": 8}
# The denoiser takes stars and filaments for noise, and the threshold is one for lit surfaces.
_WITH_NO_OBJECTS = {"adaptive_threshold": 0.0625, "use_denoising": False}
_WITH_NO_NOISE = {"samples": 8}


def sync(scene: Scene, has_objects: bool) -> None:
    holes = holes_in(scene)
    is_ours = bool(holes)
    is_bare = is_ours and not has_objects and all(one.bh_lensing.lensing for one in holes)
    is_sharp = is_bare and not (_is_blurred(scene) or any(map(has_own_gas, holes)))
    needed = dict.fromkeys(_ALWAYS, is_ours) | dict.fromkeys(_WITH_NO_OBJECTS, is_bare)
    needed |= dict.fromkeys(_WITH_NO_NOISE, is_sharp)
    ours = _ALWAYS | _WITH_NO_OBJECTS | _WITH_NO_NOISE
    borrow_defaults(scene.cycles, stored.SAMPLING, ours, needed)


def _is_blurred(scene: Scene) -> bool:
    cameras = (one for one in scene.objects if one.type == "CAMERA")
    return scene.render.use_motion_blur or any(one.data.dof.use_dof for one in cameras)
