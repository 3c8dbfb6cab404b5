"""The sidebar's panels again, in the Properties editor's Object tab, for a selected hole."""

from ..rig.model.holes import is_hole
from . import binary, footage, gas, hole, rays, real_units, sections

_SUFFIX = "_in_properties"


def _twin(panel: type) -> type:
    """No subclass, since Blender mistakes one for the registered class that it comes from."""
    name = panel.__name__ + _SUFFIX
    place = {"bl_space_type": "PROPERTIES", "bl_region_type": "WINDOW", "bl_context": "object"}
    members = {**vars(panel), **place, "bl_idname": name, "bl_category": ""}
    if hasattr(panel, "bl_parent_id"):
        members["bl_parent_id"] = panel.bl_parent_id + _SUFFIX
    else:
        members["poll"] = classmethod(lambda _cls, context: is_hole(context.object))
    return type(name, panel.__bases__, members)


CLASSES = tuple(
    map(
        _twin,
        (
            *hole.CLASSES,
            *real_units.CLASSES,
            *binary.CLASSES,
            *sections.CLASSES,
            *gas.CLASSES,
            *rays.CLASSES,
            footage.BH_LENSING_PT_bloom,
        ),
    )
)
