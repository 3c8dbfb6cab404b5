"""Borrows those of EEVEE's settings that its lens needs."""

import bpy
from bpy.types import Material, Scene

from ..analysis.material_flags import can_be_dithered
from ..blender import stored
from ..blender.blocks import role_of
from ..blender.borrowing import borrow
from ..generate.plan import lenses_objects
from ..model.holes import holes_in
from ..model.migrate import has_older_nodes

# Lensed objects count as indirect light.
_SCENE = {"use_raytracing": True, "ray_tracing_method": "SCREEN", "clamp_surface_indirect": 0.0}
# A thickness is in the scene's units, and none suits a hole of every size.
_TRACING = {"resolution_scale": "1", "screen_trace_quality": 1.0, "screen_trace_thickness": 2**-16}
# The lens would hide a blended surface.
_MATERIAL = {"surface_render_method": "DITHERED"}


def sync(scene: Scene, has_objects: bool) -> None:
    is_needed = has_objects and any(map(lenses_objects, holes_in(scene)))
    borrow(scene.eevee, stored.EEVEE, _SCENE, dict.fromkeys(_SCENE, is_needed))
    tracing = scene.eevee.ray_tracing_options
    borrow(tracing, stored.TRACING, _TRACING, dict.fromkeys(_TRACING, is_needed))


def sync_materials() -> None:
    """Scenes share them."""
    current = (one for one in bpy.data.scenes if not has_older_nodes(one))
    is_lensed = any(lenses_objects(hole) for one in current for hole in holes_in(one))
    for material in bpy.data.materials:
        is_blended = material.surface_render_method == "BLENDED" or stored.DITHERED in material
        if is_blended and material.is_editable and (own := _users_own(material)):
            is_needed = is_lensed and can_be_dithered(own)
            borrow(material, stored.DITHERED, _MATERIAL, dict.fromkeys(_MATERIAL, is_needed))


def _users_own(material: Material) -> Material | None:
    """A launched object's copy goes by its original."""
    return (material.get(stored.ORIGINAL) or None) if role_of(material) else material
