"""Which hole's mesh holds the shells, and when a render can use them."""

from bpy.types import Object

from ...expr import Scalar
from ..blender.drivers import VIEW_LAYER, Source
from ..blender.live import driven_group, formula, live_group
from ..live.visibility import holdout_source
from .geodesic_cache import mapped_hole
from .plan import Plan

FEWEST_BOUNCES = 4  # transparent ones, for a shell that the user has not asked for


def bearer_of(plan: Plan) -> Object | None:
    """With Lens Objects off too, a shell may do what the World cannot."""
    if asked := plan.carrier or mapped_hole(plan):
        return asked
    is_needed = plan.scenery.is_glossy or plan.scenery.needs_lens or plan.scenery.has_holdout
    return plan.lenses[0] if is_needed and plan.lenses else None


def can_show_shells(plan: Plan, hole: Object) -> Scalar:
    """What acts on a whole object would act on the shells, which cover the frame."""
    fewest = 0 if hole == plan.carrier else FEWEST_BOUNCES
    usable = formula(
        f"override < 0 and not is_catcher and bounces >= {fewest}",
        override=Source(VIEW_LAYER, "material_override.pass_index", -1),
        is_catcher=Source(hole, "is_shadow_catcher"),
        bounces=Source(None, "cycles.transparent_max_bounces", 8),
    )
    return live_group("Layer", usable, "GeometryNodeTree")


def held_out(plan: Plan, hole: Object, tree_type: str = "ShaderNodeTree") -> Scalar:
    """A holdout keeps its Transparent closures, but no portal."""
    return driven_group("Holdout", {"Held": holdout_source(plan.scene, hole)}, tree_type)["Held"]
