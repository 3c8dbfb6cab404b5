"""Which object holds the shells, and when a render can use them."""

from bpy.types import Object

from ...expr import Scalar
from ...expr.functions import maximum
from ..blender.drivers import VIEW_LAYER, Source
from ..blender.live import any_of, driven_group, formula, live_group
from ..live.features import is_unsynced
from ..live.inputs import placing_instancers
from ..live.passes import Passes
from ..live.visibility import holdout_sources
from ..model.holes import is_local
from ..model.migrate import keeps_its_shells
from .plan import Plan, bearer_of

_FEWEST_BOUNCES = 4  # transparent ones, for a shell that the user has not asked for


def needs_proxy(holes: list[Object]) -> bool:
    """A linked hole's nodes cannot read this scene's objects. An instanced one's would read the
    instance that it is in. While a scene has a proxy, no hole shows shells of its own.
    """
    bearer = bearer_of(holes)
    if bearer is None or any(map(keeps_its_shells, holes)):
        return False
    return not all(map(is_local, holes)) or bool(placing_instancers(bearer))


def can_show_shells(plan: Plan, hole: Object) -> Scalar:
    """What acts on a whole object would act on the shells, which cover the frame."""
    fewest = 0 if hole == plan.carrier else _FEWEST_BOUNCES
    usable = formula(
        f"engine > 1 and override < 0 and not is_catcher and bounces >= {fewest} and solid",
        engine=Source(None, "render.engine"),  # EEVEE and Workbench come first
        override=Source(VIEW_LAYER, "material_override.pass_index", -1),
        solid=Source(VIEW_LAYER, "use_solid", 1),
        is_catcher=Source(hole, "is_shadow_catcher"),
        bounces=Source(None, "cycles.transparent_max_bounces", 8),
    )
    return live_group("Layer", usable, "GeometryNodeTree")


def needs_lens(shutter: Scalar, passes: Passes) -> Scalar:
    """Even if it bends no object: a World has no motion, and an override has no hole."""
    return shutter + passes.has_other_world > 0


def lens_draws(plan: Plan) -> Scalar:
    """Or else the lens that solves each ray is left clear, and the World draws the picture."""
    features, passes, view = plan.features, plan.passes, plan.view
    is_needed = needs_lens(view.shutter.length, passes)
    if plan.carrier is None:
        return is_needed
    of_scene = features.has_objects + features.shows_a_sun + features.has_other_cameras
    of_film = passes.of_data + passes.of_light + view.clear_film + (1 - view.is_pinhole)
    return is_needed + of_scene + of_film + is_unsynced() > 0


def shells_take_all(plan: Plan) -> Scalar:
    """Then no ray comes to the World unbent, and Cycles need not compile the picture there."""
    return plan.lens.is_up * maximum(plan.lens.is_cached, lens_draws(plan)) * (1 - is_unsynced())


def may_have_sheet(plan: Plan) -> bool:
    """The disk's mid-plane as a mesh, for the passes that ask where the gas is."""
    carrier = plan.carrier
    return carrier is not None and len(plan.lenses) == 1 and carrier.bh_lensing.disk != "NONE"


def held_out(plan: Plan, hole: Object, tree_type: str = "ShaderNodeTree") -> Scalar:
    """A holdout keeps its Transparent closures, but no portal."""
    is_held = any_of(holdout_sources(plan.scene, hole))
    return driven_group("Holdout", {"Held": is_held}, tree_type)["Held"]
