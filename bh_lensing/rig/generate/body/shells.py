"""The geometry of the lens and the other shells, which follow the camera with no script.

Every shell is built. Cycles compiles the materials of only those that are there on a frame.
"""

from typing import NamedTuple

from bpy.types import Object

from ....expr import Scalar, constant
from ....expr.blender import node, transparent
from ....expr.functions import distance, length, maximum, vector
from ....optics.hole import Hole
from ....optics.integrators.exits import Exits
from ....optics.lights.probes import ball_radius
from ....optics.media.gas import disk_radii
from ...analysis.scene_features import may_have_shade
from ...blender.holders import gauge_of, geometry_of, holder
from ...blender.live import live_group
from ...blender.shapes import (
    IN_VIEWPORT,
    POSITION,
    Geometry,
    either,
    joined,
    moved,
    only_if,
    painted,
    sphere,
    with_attribute,
)
from ...live.cameras import of_camera
from ...live.clock import shutter_length
from ...live.features import SceneFeatures, live_features
from ...live.passes import Passes, live_passes
from .. import geodesic_cache, shaders
from ..hosts import can_show_shells, held_out, may_have_sheet, needs_lens
from ..plan import Plan
from . import materials
from .folding import anchored, drawable, in_object, scale_for
from .lens_shape import ACTIVE_CAMERA, active_lens
from .portal_hulls import room_for
from .scene_lists import other_lenses, transmissive_boxes
from .sheet import turning_sheet

_TREE = "GeometryNodeTree"
_FARTHEST = 4e17  # Cycles traces no ray that starts much further out
_PLACED = node("GeometryNodeObjectInfo", {0: ACTIVE_CAMERA})
_CLIP_END = node("GeometryNodeCameraInfo", {0: ACTIVE_CAMERA}).scalar("Clip End")
_EYE = _PLACED.vector("Location")


class _Showing(NamedTuple):
    """On this frame, in this depsgraph."""

    is_shown: Scalar
    is_held_out: Scalar
    is_cached: Scalar
    scale: Scalar  # of the instance that they are drawn as


def shells(plan: Plan, hole: Object, live: Hole) -> Geometry:
    """A lens just beyond the camera's near clip, a far sphere, and a sink at the hole's centre."""
    features, passes, is_carrier = live_features(_TREE), live_passes(_TREE), hole == plan.carrier
    shutter, is_film_clear = live_group("Film", (shutter_length(), of_camera("clear_film")), _TREE)
    exits, frame = shaders.exits_of(plan, hole), live.frame
    room = room_for(transmissive_boxes(), features, frame, _EYE, _CLIP_END, shutter > 0)
    others = only_if(features.has_other_cameras, other_lenses(frame.centre, room.radius))
    shape = in_object(joined(active_lens(frame.centre, room.radius), others))

    showing = _showing(plan, hole, live, features, passes)
    has_lens = constant(1) if is_carrier else needs_lens(shutter, passes)
    lenses = _lenses(plan, hole, live, shape, exits, has_lens, showing)
    # With Lens Objects off, transparent film drops the whole hole, as it does any World.
    parts = [
        lenses if is_carrier else only_if((1 - is_film_clear) * (1 - features.has_fog), lenses)
    ]

    far = moved(sphere(shaders.catcher_radius(frame, _EYE), 3), _EYE + POSITION)
    catcher = materials.shell(plan, "Catcher", shaders.catcher_surface(plan, hole, exits))
    catches = maximum(features.is_glossy, features.has_objects * is_carrier)
    parts.append(only_if(catches, painted(in_object(anchored(far, _EYE)), catcher)))
    if is_carrier:
        hulls = with_attribute(in_object(room.hulls), shaders.HULL_ATTRIBUTE, vector(1, 1, 1))
        parts.append(only_if(features.hull_walls, painted(hulls, catcher)))

    sink = materials.shell(plan, "Sink", shaders.sink_surface(exits))
    ball = painted(sphere(live.settings.mass * shaders.SINK_RADIUS, 2), sink, True)
    # A camera that falls right to the centre would find it in the way.
    parts.append(only_if(has_lens * (distance(_EYE, frame.centre) > 0.1 * frame.unit), ball))

    if may_have_shade(plan.objects):
        shade = materials.shell(plan, "Shade", shaders.shade_surface(plan))
        parts.append(only_if(features.has_shade, painted(_round_lamps(live), shade)))
    if may_have_sheet(plan):
        sheet = materials.shell(plan, "Sheet", shaders.sheet_surface(exits))
        parts.append(only_if(passes.of_depth, painted(turning_sheet(live), sheet)))

    matte = painted(shape, materials.shell(plan, "Matte", shaders.matte_surface(plan, hole)))
    every = either(showing.is_held_out, matte, joined(*parts))
    return only_if(showing.is_shown, drawable(every, showing.scale))


def lens_gauge(plan: Plan, hole: Object, live: Hole) -> Object:
    """Tells shaders whether a lens is round a final render's camera, and if it reads the cache."""
    features = live_features(_TREE)
    showing = _showing(plan, hole, live, features, live_passes(_TREE))
    is_up = showing.is_shown * (1 - showing.is_held_out) * (1 - IN_VIEWPORT)
    is_up *= (1 - features.has_proxy) * (1 - features.has_other_cameras)
    return gauge_of("Lens Gauge", vector(is_up, is_up * showing.is_cached, 0))


def _showing(
    plan: Plan, hole: Object, live: Hole, features: SceneFeatures[Scalar], passes: Passes
) -> _Showing:
    catcher_radius = shaders.catcher_radius(live.frame, _EYE)
    scale = scale_for(catcher_radius * live.settings.mass / live.frame.unit)
    is_shown = length(_PLACED.vector("Scale")) > 0  # there is a camera
    is_shown *= (catcher_radius < _FARTHEST) * live.frame.present * can_show_shells(plan, hole)
    if not (hole == plan.carrier and hole.bh_lensing.lens_viewport):
        is_shown *= 1 - IN_VIEWPORT

    is_cached = constant(0)
    if hole == geodesic_cache.cached_hole(plan):
        is_cached = geodesic_cache.is_of_use(live, _EYE) * (1 - features.has_other_cameras)
        is_cached *= 1 - (scale > 1)  # the cache is too large to be scaled up
    if hole != plan.carrier:  # a lens that is only for speed goes where a pass could tell
        is_cached *= (1 - passes.of_data) * (1 - passes.of_light)
    return _Showing(is_shown, held_out(plan, hole, _TREE), is_cached, scale)


def _lenses(
    plan: Plan,
    hole: Object,
    live: Hole,
    shape: Geometry,
    exits: Exits,
    has_lens: Scalar,
    showing: _Showing,
) -> Geometry:
    """The one that reads the geodesic cache where it can, and else the one that solves each ray."""
    solving = materials.shell(plan, "Lens", *shaders.lens_surface(plan, hole, exits))
    lens = only_if(has_lens, painted(shape, solving))
    if hole != geodesic_cache.cached_hole(plan):
        return lens
    reading = materials.shell(plan, "Lens from Cache", *shaders.cached_surface(plan, hole, exits))
    chart = geodesic_cache.mesh(live, _EYE, geodesic_cache.corner_count(plan, hole))
    is_read = showing.is_cached * showing.is_shown * (1 - showing.is_held_out)
    # On an object of its own, it is not worked out again for each step of the shutter.
    held = holder("Geodesic Cache", only_if(is_read, chart))
    chart = painted(geometry_of(held), materials.shell(plan, "Cache", transparent()))
    return either(showing.is_cached, joined(painted(shape, reading), chart), lens)


def _round_lamps(live: Hole) -> Geometry:
    _, outer = disk_radii(live.settings, live.orbits)
    brim = {"Vertices": constant(32), "Radius": 1.02 * outer, "Depth": constant(0.02)}
    ball = sphere(1.03 * ball_radius(live), 3)
    whole = joined(ball, node("GeometryNodeMeshCylinder", brim).opaque())
    return moved(whole, POSITION * live.settings.mass)
