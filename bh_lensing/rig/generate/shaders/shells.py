"""The shaders of the hole's shells: the lens round the camera, the catcher, and the pockets."""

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
from ....expr.functions import distance, dot, length, mix
from ....expr.textures import raycast, white_noise
from ....optics.geodesics.cache.path import mapped_path
from ....optics.integrators.analytic import Analytic
from ....optics.integrators.exits import Exits
from ....optics.integrators.measures import clearness
from ....optics.integrators.objects import Probe
from ....optics.integrators.picture import lens_picture, onward_picture
from ....optics.integrators.ray import Ray
from ...live.cameras import FLAT_DISTANCE, camera_position
from .. import geodesic_cache
from ..plan import Plan
from .aovs import aov_outputs
from .drawing import drawn, shot_of
from .exits import has_fixed_eye
from .rays import (
    FROM_CAMERA,
    IS_SHADOW,
    PAST_A_PORTAL,
    POINT,
    STRAIGHT_FROM_CAMERA,
    TRAVELLED,
    from_afar,
    jitter,
    looks_through,
    place_in_pixel,
    sees_gas,
    share_of_gas,
    share_of_sky,
)

OFFSET_ATTRIBUTE = "bh_offset"  # on the lens: from the camera, in the scene's frame

_HERE, _VIEW = POINT.vector("Position"), -POINT.vector("Incoming")
_LEAVING = POINT.scalar("Backfacing")
_MOST_POCKETS_CROSSED = 3
_SHEET_CROSSINGS = 3
_SHADE_WALLS = 4


def lens_surface(plan: Plan, hole: Object, exits: Exits) -> tuple[Light, list[Expr]]:
    """The lens's closure and AOVs."""
    ray, seen = _at_lens(plan, hole, exits.beyond)
    draw = partial(lens_picture, ray=ray, exits=exits)
    own = plan.live[hole]
    return drawn(plan, seen, draw, transparent(), own), aov_outputs(plan, ray, seen, own)


def mapped_surface(plan: Plan, hole: Object, exits: Exits) -> tuple[Light, list[Expr]]:
    """The same from the path map."""
    (ray, seen), own = _at_lens(plan, hole, exits.beyond), plan.live[hole]
    read = partial(geodesic_cache.read, geodesic_cache.corner_count(plan, hole))
    shot = replace(
        shot_of(plan, plan.variants()[-1][1], own), integrator=Analytic(partial(mapped_path, read))
    )
    picture = lens_picture(shot, ray, exits)
    return choose_shader(seen, picture, transparent()), aov_outputs(plan, ray, seen, own)


def catcher_surface(plan: Plan, hole: Object, exits: Exits) -> Light:
    """The far sphere bends what has gone straight since a mirror, glass or a cut-out."""
    ray, own = _from_last_bounce(), plan.live[hole]
    if not plan.scenery.is_glossy:
        draw = partial(onward_picture, ray=ray, exits=replace(exits, share=constant(1)))
        caught = drawn(plan, sees_gas(plan) * PAST_A_PORTAL, draw, transparent(), own)
        return choose_per_frame(plan.has_objects, caught, transparent())
    of_sky = mix(share_of_sky(plan), PAST_A_PORTAL, FROM_CAMERA)
    of_gas = mix(share_of_gas(plan), PAST_A_PORTAL, FROM_CAMERA) * (1 - IS_SHADOW)
    draw = partial(onward_picture, ray=ray, exits=replace(exits, share=of_sky / of_gas))
    picture = drawn(plan, of_gas > 0, draw, emission((0.0, 0.0, 0.0)), own)
    # A bounce that sees no gas still makes up for the shadow rays that are stopped beside it.
    is_bounce = (1 - IS_SHADOW) * (1 - (of_gas > 0))
    straight_on = portal(of_sky * is_bounce, _HERE + _VIEW * (exits.beyond / 10), _VIEW)
    return both(choose_shader(of_gas, picture, straight_on), _clear(1 - of_sky))


def shade_surface(plan: Plan) -> Light:
    """It hugs the disk's lamps, and keeps their light from the lobes that see the gas itself."""
    return choose_shader(IS_SHADOW * (1 - _LEAVING), _clear(1 - share_of_gas(plan)), transparent())


def _clear(share: Scalar) -> Light:
    return node("ShaderNodeBsdfTransparent", {"Color": share}).light()


def pocket_surface(plan: Plan, hole: Object, exits: Exits) -> Light:
    """A hull round something clear lenses the rays that leave it, objects and all."""
    probe = Probe(_just_ahead(plan, hole), constant(1), constant(1), _spare_chords(plan))
    ray, far_off = _from_last_bounce(), FLAT_DISTANCE * plan.live[hole].frame.unit
    pivot = mix(distance(ray.origin, camera_position()), far_off, plan.view.is_flat)
    ray = ray._replace(probe=probe, pivot=pivot)
    draw = partial(onward_picture, ray=ray, exits=replace(exits, share=constant(1)))
    seen = looks_through(plan) * PAST_A_PORTAL * _LEAVING
    return drawn(plan, seen, draw, transparent(), plan.live[hole])


def matte_surface(plan: Plan, hole: Object) -> Light:
    """The lens of a holdout: as clear as the gas and the shadow are. It bends no object."""
    own = plan.live[hole]
    ray, seen = _at_lens(plan, hole, None)
    to_hole = dot(own.frame.centre - _HERE, _VIEW)
    is_hidden = raycast(_just_ahead(plan, hole), _VIEW, to_hole).found
    left = constant(1)
    for condition, holes in plan.variants():
        left = choose_per_frame(condition, clearness(shot_of(plan, holes, own), ray), left)
    return _clear(mix(1, left, seen * (1 - is_hidden)))


def _at_lens(plan: Plan, hole: Object, beyond: Scalar | None) -> tuple[Ray, Scalar]:
    """The ray, and whether the lens takes it: with Lens Objects off, only if it meets none.

    With no `beyond`, objects are left to the caller.
    """
    offset = node("ShaderNodeAttribute", attribute_name=OFFSET_ATTRIBUTE).vector("Vector")
    is_flat, seen = plan.view.is_flat, STRAIGHT_FROM_CAMERA
    # This follows the ray's own start, for either eye, and under depth of field and motion blur.
    eye = _HERE - _VIEW * dot(offset, _VIEW)
    is_fixed = has_fixed_eye(plan, hole)
    eye = mix(eye, plan.view.camera, is_fixed)
    origin = choose_per_frame(is_flat, from_afar(plan, _HERE, _VIEW), eye)
    is_roomy = is_flat
    if plan.scenery.has_room:
        is_roomy, seen = constant(1), looks_through(plan) * (1 - PAST_A_PORTAL) * _LEAVING
    start = choose_per_frame(is_roomy, _just_ahead(plan, hole), _HERE + offset * 0.01)
    lot = jitter(plan, _VIEW) if plan.scenery.has_room else place_in_pixel(plan)
    ray = Ray(origin, _VIEW, lot, pixel=plan.view.filter_angle, eye=eye)
    if beyond is None:
        return ray, seen
    if hole == plan.carrier:
        probe = Probe(start, plan.has_objects, is_roomy, _spare_chords(plan), is_fixed)
        return ray._replace(probe=probe), seen
    met = _meets_an_object(start, beyond, _SHADE_WALLS * plan.scenery.has_shade)
    return ray, seen * (1 - choose_per_frame(plan.has_objects, met, constant(0)))


def _meets_an_object(start: Vector, reach: Scalar, walls: int) -> Scalar:
    """Straight ahead, beyond up to so many surfaces of our own."""
    met = constant(0)
    for _ in range(walls + 1):
        hit = raycast(start, _VIEW, reach)
        met, reach = met + hit.found, reach * hit.own
        start += _VIEW * (hit.distance * 1.00005)
    return met


def _from_last_bounce() -> Ray:
    return Ray(_HERE - _VIEW * TRAVELLED, _VIEW, white_noise(_VIEW).x)


def _just_ahead(plan: Plan, hole: Object) -> Vector:
    """By more than float32's error in a mesh that is stored relative to the hole."""
    size = distance(_HERE, plan.live[hole].frame.centre) + length(_HERE)
    return _HERE + _VIEW * (2e-5 * size)


def _spare_chords(plan: Plan) -> Scalar:
    scenery = plan.scenery
    walls = 2 * min(len(scenery.clear), _MOST_POCKETS_CROSSED) * scenery.has_pockets
    return constant(walls + _SHEET_CROSSINGS * scenery.has_depth + _SHADE_WALLS * scenery.has_shade)


def sheet_surface() -> Light:
    """The disk's mid-plane is there only for a ray that a portal has set down right before it."""
    is_sunk = FROM_CAMERA * (1e-3 * length(_HERE - camera_position()) > TRAVELLED)
    return choose_shader(is_sunk, emission((0.0, 0.0, 0.0)), transparent())
