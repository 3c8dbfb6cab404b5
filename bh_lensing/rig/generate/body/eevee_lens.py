"""The geometry of EEVEE's lens: one folded triangle, which its material spreads across any view.

It has no area but in EEVEE, so neither a click nor the solid viewport finds it. It is an instance
of an object of its own, so that it has its own visibility and a render in Cycles never meets it.
"""

from bpy.types import Object

from ....expr import Scalar
from ....expr.blender import Given, node
from ....expr.functions import maximum, vector
from ....optics.hole import Hole
from ....optics.integrators.overlay import Overlay
from ....optics.integrators.screen_space import ScreenSpace
from ...blender.drivers import Source
from ...blender.holders import holder
from ...blender.live import formula, live_group
from ...blender.shapes import (
    IN_VIEWPORT,
    POSITION,
    Geometry,
    either,
    moved,
    only_if,
    painted,
    with_attribute,
)
from ...live.cameras import of_camera
from ...live.features import live_features
from ..hosts import held_out
from ..plan import Plan
from ..shaders import eevee_lens as shader
from . import materials

_TREE = "GeometryNodeTree"
_ASKEW = (0.31, 0.57, 0.23)  # in M. No view is centred on it, so it tells perspective from none


def eevee_lens(plan: Plan, hole: Object, live: Hole) -> Geometry:
    lens, overlay = (
        materials.screen_lens(plan, title, shader.surface(plan, kind), shader.displacement(plan))
        for title, kind in (("EEVEE Lens", ScreenSpace), ("EEVEE Overlay", Overlay))
    )
    lens.use_raytrace_refraction, overlay.surface_render_method = True, "BLENDED"
    is_wanted, can_bend = _uses()
    triangle = node("GeometryNodeMeshCircle", {"Vertices": 3}, fill_type="NGON").opaque()
    anchor = node("FunctionNodeInputVector", vector=_ASKEW).vector()
    folded = moved(with_attribute(triangle, shader.CORNER, POSITION), anchor)
    thing = holder("EEVEE Lens", either(can_bend, painted(folded, lens), painted(folded, overlay)))
    thing.visible_shadow = thing.visible_raycast = False
    thing.hide_probe_volume = thing.hide_probe_sphere = thing.hide_probe_plane = True

    instance = node("GeometryNodeObjectInfo", {0: Given(thing), "As Instance": 1})
    size = {"Geometry": instance.opaque("Geometry"), "Scale": vector(1, 1, 1) * live.settings.mass}
    is_shown = is_wanted * live.frame.present * (1 - held_out(plan, hole, _TREE))
    return only_if(is_shown, node("GeometryNodeTransform", size).opaque())


def _uses() -> tuple[Scalar, Scalar]:
    """Whether there is a lens, and whether it may be opaque and bend objects.

    Material Preview is EEVEE's in any engine and has its own World, so a viewport has a lens.
    """
    settings = (
        formula("engine == 0", engine=Source(None, "render.engine")),
        of_camera("clear_film"),
        formula(
            "tracing != 0 and method != 0",
            tracing=Source(None, "eevee.use_raytracing"),
            method=Source(None, "eevee.ray_tracing_method"),
        ),
    )
    in_eevee, is_clear, can_trace = live_group("EEVEE Settings", settings, _TREE)
    features = live_features(_TREE)
    has_objects = features.has_objects
    is_wanted = maximum(IN_VIEWPORT, in_eevee * maximum(has_objects, is_clear))
    return is_wanted, maximum(can_trace, 1 - has_objects) * (1 - features.has_blended)
