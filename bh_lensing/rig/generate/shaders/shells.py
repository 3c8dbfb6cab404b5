"""The shaders of the hole's shells: the lens round the camera, the catcher, the portal hulls."""

from dataclasses import replace
from functools import partial

from bpy.types import Object

from ....expr import Expr, Light, Scalar, Vector, constant
from ....expr.blender import (
    both,
    choose_per_frame,
    choose_shader,
    emission,
    node,
    portal,
    transparent,
)
from ....expr.functions import distance, dot, length, maximum, mix, normalize
from ....expr.textures import raycast, white_noise
from ....optics.geodesics.cache.path import cached_path
from ....optics.integrators.analytic import Analytic
from ....optics.integrators.backdrop import RELAY_GAIN, SINKWARDS
from ....optics.integrators.exits import Exits
from ....optics.integrators.measures import clearness
from ....optics.integrators.objects import FarClip, Probe
from ....optics.integrators.picture import Shot, lens_picture, onward_picture
from ....optics.integrators.ray import Ray
from ...live.cameras import FLAT_DISTANCE, camera_position, from_camera
from ...live.features import is_roomy
from .. import geodesic_cache
from ..hosts import held_out, lens_draws, may_have_sheet
from ..plan import Plan
from .aovs import aov_outputs, measures_gas
from .drawing import drawn, of_variants, shot_of
from .exits import has_fixed_eye
from .rays import (
    FROM_CAMERA,
    IS_SHADOW,
    PAST_A_PORTAL,
    POINT,
    STRAIGHT_FROM_CAMERA,
    TRAVELLED,
    fraction_to_gas,
    fraction_to_sky,
    from_afar,
    jitter,
    looks_through,
    place_in_pixel,
    sees_gas,
)

OFFSET_ATTRIBUTE = "bh_offset"  # on the lens: from the camera, in the scene's frame
HULL_ATTRIBUTE = "bh_hull"  # 1 on a portal hull

_HERE, _VIEW = POINT.vector("Position"), -POINT.vector("Incoming")
_LEAVING = POINT.scalar("Backfacing")
_UNCLIPPED = 1e30
_LENS_WALLS = 2  # of another camera's
_SHEET_CROSSINGS = 3
_SHADE_WALLS = 6  # a line crosses its ball twice, and its brim up to four times


def lens_surface(plan: Plan, hole: Object, exits: Exits) -> tuple[Light, list[Expr]]:
    """The lens's closure and AOVs."""
    ray, seen = _at_lens(plan, hole, exits.beyond)
    draw = partial(lens_picture, ray=ray, exits=exits, is_measured=measures_gas(plan))
    own, is_there = plan.live[hole], lens_draws(plan) * (1 - plan.lens.is_cached)
    picture = drawn(plan, seen, draw, transparent(), own)
    return _only_if(is_there, picture), aov_outputs(plan, ray, seen, is_there, own, exits)


def cached_surface(plan: Plan, hole: Object, exits: Exits) -> tuple[Light, list[Expr]]:
    """The same from the geodesic cache."""
    (ray, seen), own = _at_lens(plan, hole, exits.beyond), plan.live[hole]
    read = partial(geodesic_cache.read, geodesic_cache.corner_count(plan, hole))
    integrator, is_there = Analytic(partial(cached_path, read)), geodesic_cache.may_be_read(plan)
    shot = replace(shot_of(plan, plan.variants()[-1][1], own), integrator=integrator)
    picture = choose_shader(seen, lens_picture(shot, ray, exits, measures_gas(plan)), transparent())
    aovs = aov_outputs(plan, ray, seen, is_there, own, exits, integrator)
    return _only_if(is_there, picture), aovs


def catcher_surface(plan: Plan, hole: Object, exits: Exits) -> Light:
    """The far sphere bends what has gone straight since a mirror, glass or a cut-out.

    The portal hulls have this shader too, and lens the rays that leave them, objects and all.
    """
    is_glossy, is_ray = plan.features.is_glossy, 1 - IS_SHADOW
    has_hulls = (plan.features.hull_walls > 0) * (hole == plan.carrier)
    is_hull = node("ShaderNodeAttribute", attribute_name=HULL_ATTRIBUTE).scalar("Factor")
    leaves_hull = looks_through(plan) * PAST_A_PORTAL * _LEAVING

    def unless_hull(fraction: Scalar) -> Scalar:
        return choose_per_frame(has_hulls, mix(fraction, leaves_hull, is_hull), fraction)

    of_sky = unless_hull(mix(fraction_to_sky(plan), PAST_A_PORTAL, FROM_CAMERA))
    of_gas = unless_hull(mix(fraction_to_gas(plan), PAST_A_PORTAL, FROM_CAMERA) * is_ray)
    seen = choose_per_frame(is_glossy, of_gas > 0, unless_hull(sees_gas(plan) * PAST_A_PORTAL))
    sent = replace(exits, fraction=choose_per_frame(is_glossy, of_sky / of_gas, constant(1)))

    def draw(shot: Shot) -> Light:
        plain = onward_picture(shot, _from_last_bounce(plan), sent)
        if hole != plan.carrier:
            return plain
        searching = onward_picture(shot, _searching_ray(plan, hole, is_hull), sent)
        return choose_per_frame(has_hulls, searching, plain)

    unseen = choose_per_frame(is_glossy, emission((0.0, 0.0, 0.0)), transparent())
    picture = drawn(plan, seen, draw, unseen, plan.live[hole])
    # A bounce that sees no gas still makes up for the shadow rays that are stopped beside it.
    is_bounce = is_ray * (1 - (of_gas > 0))
    straight_on = portal(of_sky * is_bounce, _HERE + _VIEW * (exits.beyond / 10), _VIEW)
    blended = both(choose_shader(of_gas, picture, straight_on), _clear(1 - of_sky))
    is_there = plan.features.has_objects * (hole == plan.carrier)
    return choose_per_frame(is_glossy, blended, _only_if(is_there, picture))


def _searching_ray(plan: Plan, hole: Object, is_hull: Scalar) -> Ray:
    """From a hull. At the far sphere it is clipped at once, and so meets nothing."""
    far_clip = _far_clip(plan)
    probe = Probe(_just_ahead(plan, hole), constant(1), constant(1), _spare_chords(plan))._replace(
        far_clip=far_clip._replace(depth=far_clip.depth * is_hull),
        has_launched=plan.features.has_launched,
    )
    ray, far_off = _from_last_bounce(plan), FLAT_DISTANCE * plan.live[hole].frame.unit
    pivot = mix(distance(ray.origin, camera_position()), far_off, plan.view.is_flat)
    return ray._replace(probe=probe, pivot=pivot * is_hull)


def shade_surface(plan: Plan) -> Light:
    """It hugs the disk's lamps, and keeps their light from the lobes that see the gas itself."""
    return choose_shader(
        IS_SHADOW * (1 - _LEAVING), _clear(1 - fraction_to_gas(plan)), transparent()
    )


def _clear(fraction: Scalar) -> Light:
    return node("ShaderNodeBsdfTransparent", {"Color": fraction}).light()


def matte_surface(plan: Plan, hole: Object) -> Light:
    """The lens of a holdout: as clear as the gas and the shadow are. It bends no object."""
    own = plan.live[hole]
    ray, seen = _at_lens(plan, hole, None)
    to_hole = dot(own.frame.centre - _HERE, _VIEW)
    is_hidden = raycast(_just_ahead(plan, hole), _VIEW, to_hole).found
    left = of_variants(plan.variants(), lambda holes: clearness(shot_of(plan, holes, own), ray))
    return _only_if(held_out(plan, hole), _clear(mix(1, left, seen * (1 - is_hidden))))


def _only_if(is_there: Scalar, surface: Light) -> Light:
    """Cycles unrolls every material that the modifier names, whether a face has it or not."""
    return choose_per_frame(is_there, surface, transparent())


def _at_lens(plan: Plan, hole: Object, beyond: Scalar | None) -> tuple[Ray, Scalar]:
    """The ray, and whether the lens takes it: with Lens Objects off, only if it meets none.

    With no `beyond`, objects are left to the caller.
    """
    offset = node("ShaderNodeAttribute", attribute_name=OFFSET_ATTRIBUTE).vector("Vector")
    is_flat, features = plan.view.is_flat, plan.features
    # This follows the ray's own start, for either eye, and under depth of field and motion blur.
    eye = _HERE - _VIEW * dot(offset, _VIEW)
    is_fixed = has_fixed_eye(plan, hole)
    eye = mix(eye, plan.view.camera, is_fixed)
    origin = choose_per_frame(is_flat, from_afar(plan, _HERE, _VIEW), eye)
    is_leaving = looks_through(plan) * (1 - PAST_A_PORTAL) * _LEAVING
    seen = choose_per_frame(is_roomy(features), is_leaving, STRAIGHT_FROM_CAMERA)
    is_late = maximum(is_flat, is_roomy(features))
    start = choose_per_frame(is_late, _just_ahead(plan, hole), _HERE + offset * 0.01)
    lot = choose_per_frame(is_roomy(features), jitter(plan, _VIEW), place_in_pixel(plan))
    ray = Ray(origin, _VIEW, lot, pixel=plan.view.filter_angle, eye=eye)
    if beyond is None:
        return ray, seen
    if hole == plan.carrier:
        probe = Probe(
            start, features.has_objects, is_late, _spare_chords(plan), is_fixed, _far_clip(plan)
        )
        return ray._replace(probe=probe._replace(has_launched=features.has_launched)), seen
    past_shells, at_once = (_meets_an_object(start, beyond, walls) for walls in (_SHADE_WALLS, 0))
    met = choose_per_frame(maximum(features.has_shade, is_roomy(features)), past_shells, at_once)
    return ray, seen * (1 - choose_per_frame(features.has_objects, met, constant(0)))


def _meets_an_object(start: Vector, reach: Scalar, walls: int) -> Scalar:
    """Straight ahead, beyond up to so many surfaces of our own."""
    met = constant(0)
    for _ in range(walls + 1):
        hit = raycast(start, _VIEW, reach)
        met, reach = met + hit.found, reach * hit.own
        start += _VIEW * (hit.distance * 1.00005)
    return met


def _from_last_bounce(plan: Plan) -> Ray:
    return Ray(_HERE - _VIEW * TRAVELLED, _VIEW, white_noise(_VIEW).x, pixel=plan.view.filter_angle)


def _just_ahead(plan: Plan, hole: Object) -> Vector:
    """By more than float32's error in a mesh that is stored relative to the hole."""
    size = distance(_HERE, plan.live[hole].frame.centre) + length(_HERE)
    return _HERE + _VIEW * (2e-5 * size)


def _spare_chords(plan: Plan) -> Scalar:
    features, has_sheet = plan.features, plan.passes.of_depth * may_have_sheet(plan)
    walls = features.hull_walls + _LENS_WALLS * features.has_other_cameras
    return walls + _SHEET_CROSSINGS * has_sheet + _SHADE_WALLS * features.has_shade


def sheet_surface(exits: Exits) -> Light:
    """The disk's mid-plane is there only for a ray that a portal has set down right before it."""
    is_sunk = FROM_CAMERA * (1e-3 * length(_HERE - camera_position()) > TRAVELLED)
    is_aslant = abs(dot(_VIEW, POINT.vector("True Normal"))) < 1 - 1e-6
    return choose_shader(is_sunk, _relay(exits, is_aslant), transparent())


def sink_surface(exits: Exits) -> Light:
    """A black ball at the hole's centre. A portal sets rays down inside it."""
    return _relay(exits, FROM_CAMERA * _LEAVING * (dot(_VIEW, SINKWARDS) < 1 - 1e-6))


def _relay(exits: Exits, is_relayed: Scalar) -> Light:
    onward = portal(1 / RELAY_GAIN, exits.camera + _VIEW * exits.beyond, _VIEW)
    return choose_shader(is_relayed * exits.sink.is_open, onward, emission((0.0, 0.0, 0.0)))


def _far_clip(plan: Plan) -> FarClip:
    """Cycles clips only the rays that it takes for the camera's."""
    axis = normalize(from_camera(constant((0, 0, 1)), "VECTOR")) * (1 - plan.view.is_panorama)
    return FarClip(camera_position(), axis, mix(_UNCLIPPED, plan.view.clip_end, FROM_CAMERA))
