"""The shaders that draw the lensed picture: the World's, and those round the camera."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ..expr import Expr, Kind, Light, Scalar, Vector, constant, variable
from ..expr.blender import choose_per_frame, choose_shader, emission, node, transparent
from ..expr.functions import dot, maximum, mix, modulo
from ..expr.structure import Function
from ..expr.textures import raycast, white_noise
from ..optics.backdrop import SINKWARDS
from ..optics.hole import Hole
from ..optics.leaping.trace import can_leap
from ..optics.mapped.path import Mapped
from ..optics.marched import marcher
from ..optics.picture import Exits, Shot, lens_picture, measurements, onward_picture, world_picture
from ..optics.ray import Probe, Ray
from ..optics.sampled import closed_form
from ..optics.sampled.ordering import nearest_first
from .blender.blocks import new_tree
from .blender.groups import write_group
from .blender.scripts import lazy_branch
from .body import path_map
from .hole.inputs import AOVS, camera_position
from .hole.plan import Plan
from .world.sky_copy import copy_sky
from .world.wrapping import WRAPPER

OFFSET_ATTRIBUTE = "bh_offset"  # on the inner shell: from the camera, in the scene's frame
SINK_RADIUS = 0.02  # in M

_RAY = node("ShaderNodeLightPath")
_POINT = node("ShaderNodeNewGeometry")
_FROM_CAMERA = _RAY.scalar("Is Camera Ray")
_PAST_A_PORTAL = _RAY.scalar("Portal Depth") > 0
_FIRST = _FROM_CAMERA * (1 - _PAST_A_PORTAL)
# These rays see the lensed picture. The others are lit by the lamps and the plain World.
IS_SHARP = maximum(_FROM_CAMERA, _RAY.scalar("Is Singular Ray"))


def world_group(plan: Plan, surface: Any) -> Any:
    """The group that stands between the input `surface`, the user's own sky, and the output."""
    own = variable("World", Kind.LIGHT)
    own_sky, plain = None, emission((0.0, 0.0, 0.0))
    if plan.lead.bh_lensing.sky != "STARS":
        copy = copy_sky(surface)
        plain = own

        def own_sky(direction: Vector) -> Vector:
            return node("ShaderNodeGroup", {0: direction}, node_tree=copy, label="Sky").vector()

    view = node("ShaderNodeTexCoord").vector("Generated")
    ray = Ray(camera_position(), view, _jitter(plan, view), pixel=plan.view.filter_angle)
    # What comes through the lens's portal has been bent already.
    unbent = 1 - _PAST_A_PORTAL if plan.carrier or path_map.mapped_hole(plan) else constant(1)
    lensed = _drawn(plan, IS_SHARP * unbent, lambda shot: world_picture(shot, ray, own_sky), plain)
    present = sum((hole.frame.present for hole in plan.live.values()), constant(0)) > 0
    function = Function(
        "Black Hole", (own,), (("Surface", choose_per_frame(present, lensed, own)),)
    )
    tree = new_tree("World", role=WRAPPER)
    return write_group(tree, function, plan.library, *_aovs(plan, ray, unbent))


def lens_surface(plan: Plan, beyond: Scalar) -> tuple[Light, list[Expr]]:
    """The inner shell's closure and AOVs. `beyond` is a distance that clears the outer shell."""
    ray = _camera_ray(plan)
    draw = partial(lens_picture, ray=ray, exits=_exits(plan, beyond))
    return _drawn(plan, _FIRST, draw, transparent()), _aovs(plan, ray, _FIRST)


def mapped_surface(plan: Plan, beyond: Scalar) -> tuple[Light, list[Expr]]:
    """The same from the path map. With Lens Objects off, it takes the rays that meet no object."""
    ray, seen, (_, holes) = _camera_ray(plan), _FIRST, plan.variants()[-1]
    if not plan.carrier:
        assert ray.probe
        met = raycast(ray.probe.start, ray.view, beyond).found
        seen *= 1 - choose_per_frame(ray.probe.active, met, constant(0))
        ray = ray._replace(probe=None)
    shot = replace(_shot(plan, holes), backend=Mapped(path_map.read))
    picture = lens_picture(shot, ray, _exits(plan, beyond))
    return choose_shader(seen, picture, transparent()), _aovs(plan, ray, seen)


def _camera_ray(plan: Plan) -> Ray:
    point, view = _POINT.vector("Position"), -_POINT.vector("Incoming")
    offset = node("ShaderNodeAttribute", attribute_name=OFFSET_ATTRIBUTE).vector("Vector")
    # This follows the ray's own start, under depth of field and motion blur too.
    origin = point - view * dot(offset, view)
    probe = Probe(point + offset * 0.01, plan.has_objects)
    return Ray(origin, view, _jitter(plan, view), probe, plan.view.filter_angle)


def catcher_surface(plan: Plan, beyond: Scalar) -> Light:
    """The outer shell bends what has gone straight since a mirror, glass or a cut-out."""
    view = -_POINT.vector("Incoming")
    origin = _POINT.vector("Position") - view * _RAY.scalar("Ray Length")
    ray, exits = Ray(origin, view, white_noise(view).x), _exits(plan, beyond)
    draw = partial(onward_picture, ray=ray, exits=exits)
    caught = _drawn(plan, IS_SHARP * _PAST_A_PORTAL, draw, transparent())
    return choose_per_frame(plan.has_objects, caught, transparent())


def _exits(plan: Plan, beyond: Scalar) -> Exits:
    sink = None
    if plan.carrier:
        frame = plan.live[plan.carrier].frame
        # Starting on the centre itself, a ray would meet a plane that passes through it.
        sink = frame.centre + frame.unit * (SINK_RADIUS / 2) * SINKWARDS
    return Exits(camera_position(), beyond, sink, plan.view.clear_film)


def _shot(plan: Plan, holes: list[Hole]) -> Shot:
    return Shot(
        holes=tuple(holes if can_leap(holes) else nearest_first(holes, camera_position())),
        lead=plan.live[plan.lead],
        backend=closed_form,
        clock=plan.view.clock,
        stars=plan.lead.bh_lensing.sky != "WORLD",
        pixel_angle=plan.view.pixel_angle,
    )


def _scripted_shot(plan: Plan, holes: list[Hole]) -> Shot:
    return replace(_shot(plan, holes[:1]), holes=tuple(holes), backend=marcher)


def _drawn(plan: Plan, seen: Scalar, draw: Callable[[Shot], Light], otherwise: Light) -> Light:
    """The picture for the rays by which it is `seen`, from the back end that can run."""

    def of_variants(shot: Callable[[Plan, list[Hole]], Shot]) -> Light:
        (_, usual), *others = plan.variants()
        picture = draw(shot(plan, usual))
        for condition, holes in others:
            picture = choose_per_frame(condition, draw(shot(plan, holes)), picture)
        return picture

    by_nodes = choose_shader(seen, of_variants(_shot), otherwise)
    if not plan.scripted:
        return by_nodes
    by_script = lazy_branch(seen, of_variants(_scripted_shot), otherwise)
    return choose_shader(plan.osl_runs, by_script, by_nodes)


def _aovs(plan: Plan, ray: Ray, active: Scalar) -> list[Expr]:
    """Each is compiled only if the view layer has it."""
    if not plan.lenses:
        return []
    nothing = constant((0, 0, 0))
    values: Any = (nothing,) * len(AOVS)
    for condition, holes in plan.variants():
        measured = measurements(_shot(plan, holes), ray)
        values = [
            choose_per_frame(condition, new, old) for old, new in zip(values, measured, strict=True)
        ]
    outputs = []
    for name, value in zip(AOVS, values, strict=True):
        written = choose_per_frame(plan.view.wanted_aovs[name], value * active, nothing)
        outputs.append(node("ShaderNodeOutputAOV", {"Color": written}, aov_name=name).expr)
    return outputs


def _jitter(plan: Plan, view: Vector) -> Scalar:
    """Shaders get no random numbers, but a camera ray's place in its pixel is well stratified."""
    across = node("ShaderNodeTexCoord").vector("Window").x * plan.view.width
    return mix(white_noise(view).x, modulo(across, 1), _FROM_CAMERA)
