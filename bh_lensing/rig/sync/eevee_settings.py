"""Borrows those of EEVEE's settings that its lens needs."""

from bpy.types import Scene

from ..blender import stored
from ..blender.borrowing import borrow
from ..generate.body.eevee_lens import has_eevee_lens
from ..model.holes import holes_in

# Lensed objects count as indirect light.
_SCENE = {"use_raytracing": True, "ray_tracing_method": "SCREEN", "clamp_surface_indirect": 0.0}
# A thickness is in the scene's units, and none suits a hole of every size.
_TRACING = {"resolution_scale": "1", "screen_trace_quality": 1.0, "screen_trace_thickness": 2**-16}


def sync(scene: Scene, has_objects: bool) -> None:
    is_needed = has_objects and has_eevee_lens(holes_in(scene))
    borrow(scene.eevee, stored.EEVEE, _SCENE, dict.fromkeys(_SCENE, is_needed))
    tracing = scene.eevee.ray_tracing_options
    borrow(tracing, stored.TRACING, _TRACING, dict.fromkeys(_TRACING, is_needed))
