"""The shader of EEVEE's lens: a plane that faces the view, just in front of the holes' gas."""

from dataclasses import replace
from functools import reduce

from ....expr import Light, Scalar, Vector, constant, group
from ....expr.blender import choose_per_frame, node
from ....expr.functions import cross, distance, dot, length, maximum, minimum, mix, vector
from ....expr.lowering import lowered
from ....optics.geodesics.bounds import Bounds, Cone
from ....optics.hole import Frame, Hole
from ....optics.integrators.compositing import Media
from ....optics.integrators.depth_buffer import Screen, from_view, to_view
from ....optics.integrators.picture import world_picture
from ....optics.integrators.ray import Ray
from ....optics.integrators.screen_space import ScreenSpace
from ....optics.sky.footprint import star_deviation
from ...blender.live import live_group
from ...live.cameras import camera_position, of_camera
from ..plan import Plan
from .drawing import of_variants, shot_of, sky_reader
from .rays import POINT, WINDOW, from_afar, place_in_pixel

CORNER = "bh_corner"  # on the lens: where a vertex lies on the unit circle

_HERE, _VIEW = POINT.vector("Position"), -POINT.vector("Incoming")
_LEAST_REACH = 12.0  # M in front of a hole with no gas, from where objects are lensed
_NEAREST = 0.1  # of the distance to the hole
_USUAL_CLIP = 100.0  # no node tells a viewport's
_WIDTH = 40  # of the triangle over its distance, which fills a view of 170 degrees

type _Extent = tuple[Frame, tuple[Bounds, ...]]


def surface(plan: Plan, kind: type[ScreenSpace]) -> Light:
    is_flat, has_objects = _is_flat(), plan.features.has_objects
    screen = _screen(tuple(plan.live[one].frame for one in plan.lenses), is_flat, plan.view.width)
    origin = mix(camera_position(), from_afar(plan, _HERE, _VIEW), is_flat)
    ray = Ray(origin, _VIEW, place_in_pixel(plan), pixel=plan.view.filter_angle)
    own_sky, air = sky_reader(plan.own_sky), constant((0, 0, 0))
    if own_sky:
        fraction = plan.live[plan.lead].settings.sky_foreground
        air = choose_per_frame(fraction > 0, own_sky(_VIEW) * fraction, air)

    def drawn(holes: list[Hole]) -> Light:
        shot = shot_of(plan, holes)
        deviation = star_deviation(shot.lead.settings, shot.pixel_angle)
        integrator = kind(deviation, screen, has_objects, plan.view.clear_film, air)
        return world_picture(replace(shot, integrator=integrator), ray, own_sky)

    return lowered(of_variants(plan.variants(), drawn))


def displacement(plan: Plan) -> Vector:
    extents = tuple(_extent(plan, plan.live[one]) for one in plan.lenses)
    # With no objects to lens, it stands back, and so hides none of a viewport's overlays.
    clips = of_camera("1.05 * clip_start"), of_camera(f"0.9 * min(clip_end, {_USUAL_CLIP})")
    nearest, farthest = live_group("Clip Range", clips)
    return _spread(extents, nearest, mix(farthest, -1e30, plan.features.has_objects))


def _extent(plan: Plan, hole: Hole) -> _Extent:
    return hole.frame, Media.of(hole, plan.view.clock).bounds


def _is_flat() -> Scalar:
    """A viewport may be orthographic whatever the scene's camera is."""
    view, here = to_view(_VIEW, "VECTOR"), to_view(_HERE)
    return length(cross(view, (0, 0, 1))) * length(here) < 0.5 * length(cross(here, (0, 0, 1)))


@group("Spread Lens")
def _spread(extents: tuple[_Extent, ...], near_clip: Scalar, least: Scalar) -> Vector:
    is_flat, depths, sizes = _is_flat(), [], []
    for frame, bounds in extents:
        centre, tilt = to_view(frame.centre), abs(to_view(frame.z_axis, "VECTOR").z)
        reaches = (
            one.reach * minimum(tilt + one.width, 1) if isinstance(one, Cone) else one.reach
            for one in bounds
        )
        reach = reduce(maximum, reaches, constant(_LEAST_REACH)) * frame.unit
        nearest = maximum(length(centre) * _NEAREST, near_clip)
        depth = mix(maximum(abs(centre.z) - reach, nearest), centre.z - reach, is_flat)
        depth = maximum(depth, least)
        depths.append(mix(1e30, depth, frame.present))
        sizes.append(mix(depth, length(centre) + reach, is_flat) * frame.present)
    corner = node("ShaderNodeAttribute", attribute_name=CORNER).vector("Vector")
    spread = corner * (reduce(maximum, sizes) * _WIDTH) + vector(0, 0, reduce(minimum, depths))
    return from_view(spread) - _HERE


@group("Screen")
def _screen(frames: tuple[Frame, ...], is_flat: Scalar, width: Scalar) -> Screen:
    """No node tells a viewport's field of view, but Bump tells how fast Window changes."""
    here = to_view(_HERE)
    gaps = (mix(1e30, distance(one.centre, camera_position()), one.present) for one in frames)
    nearest = reduce(minimum, gaps)
    per_lateral = mix(here.z, nearest, is_flat)
    inputs = {
        "Height": dot(WINDOW, (1, 1, 0)),
        "Distance": per_lateral,
        "Filter Width": constant(1),
        "Normal": from_view(constant((0, 0, -1)), "VECTOR"),
    }
    tilted = to_view(node("ShaderNodeBump", inputs).vector(), "VECTOR")
    size = vector(abs(tilted.z / tilted.x), abs(tilted.z / tilted.y), 0) * mix(1, nearest, is_flat)
    middle = vector(here.x, here.y, 0) * mix(1 / here.z, 1, is_flat) - (WINDOW - 0.5) * size
    units = (one.unit * one.present for one in frames)
    margin = reduce(maximum, units) * _LEAST_REACH
    return Screen(here, middle, size * 0.5, size.x / width, is_flat, margin)
