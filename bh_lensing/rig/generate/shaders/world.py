"""The World's shader, which draws the hole for every ray that no shell of ours has taken."""

from collections.abc import Callable
from dataclasses import replace

from bpy.types import NodeSocket, NodeTree

from ....expr import Kind, Light, Scalar, Vector, constant, variable
from ....expr.blender import both, choose_per_frame, choose_shader, emission, node, unrolls_loops
from ....expr.functions import dot, maximum, mix
from ....expr.lowering import by_engine
from ....expr.structure import Function
from ....optics.hole import Hole
from ....optics.integrators.exits import paint_gain
from ....optics.integrators.picture import Shot, world_picture
from ....optics.integrators.ray import Ray
from ...blender.blocks import new_tree
from ...blender.groups import write_group
from ...live.cameras import camera_position, from_camera
from ...model.migrate import keeps_its_shells
from ..geodesic_cache import may_be_read
from ..hosts import held_out, needs_lens, shells_take_all
from ..plan import Plan
from ..world.sky_copy import copy_sky
from ..world.wrapping import WRAPPER
from .aovs import aov_outputs
from .drawing import drawn, in_loops, sky_reader
from .exits import paints_the_sky
from .rays import FROM_CAMERA, PAST_A_PORTAL, PAST_A_SHELL, WINDOW, from_afar, jitter, sees_a_hole

_BLACK = (0.0, 0.0, 0.0)


def world_group(plan: Plan, surface: NodeSocket, is_for_cycles: bool = True) -> NodeTree:
    """The group that stands between the input `surface`, the user's own sky, and the output."""
    own = variable("World", Kind.LIGHT)
    copy = None if plan.lead.bh_lensing.sky == "STARS" else copy_sky(surface)
    if is_for_cycles:
        plan.own_sky = copy
    own_sky, plain = sky_reader(copy), own if copy else emission(_BLACK)

    view = node("ShaderNodeTexCoord").vector("Generated")
    origin, eye = _origin(plan, view)
    ray = Ray(origin, view, jitter(plan, view), pixel=plan.view.filter_angle, eye=eye)
    unbent = _is_unbent(plan)
    seen = sees_a_hole(plan) * unbent
    lensed = drawn(plan, seen, lambda shot: _picture(shot, ray, own_sky), plain)
    is_spared = shells_take_all(plan)
    lensed = _with_paint(plan, choose_per_frame(is_spared, plain, lensed))
    if bearer := plan.bearer:
        bare = drawn(plan, seen, lambda shot: _picture(_no_gas(shot), ray, own_sky), plain)
        behind_matte = choose_shader(FROM_CAMERA * PAST_A_SHELL, bare, lensed)
        lensed = choose_per_frame(held_out(plan, bearer), behind_matte, lensed)
    if own_sky:
        fraction = plan.live[plan.lead].settings.sky_foreground
        air = choose_shader(seen, emission(own_sky(view) * fraction), emission(_BLACK))
        lensed = choose_per_frame(fraction > 0, both(lensed, air), lensed)
    present = sum((hole.frame.present for hole in plan.live.values()), constant(0)) > 0
    function = Function(
        "Black Hole", (own,), (("Surface", choose_per_frame(present, lensed, own)),)
    )
    tree = new_tree("World", role=WRAPPER)
    aovs = aov_outputs(plan, ray, unbent, 1 - is_spared)
    return write_group(tree, function, plan.library, *aovs)


def _picture(shot: Shot, ray: Ray, own_sky: Callable[[Vector], Vector] | None) -> Light:
    usual = world_picture(shot, ray, own_sky)
    if shot.integrator.is_scripted:
        return usual
    return by_engine(usual, world_picture(in_loops(shot), ray, own_sky))


def _no_gas(shot: Shot) -> Shot:
    bare = (one.restyled(disk="NONE", jets=False, surface=False) for one in shot.holes)
    return replace(shot, holes=tuple(replace(one, own=Hole.own) for one in bare))


def _is_unbent(plan: Plan) -> Scalar:
    """A portal has bent its ray already. What the catcher lets by is to stay straight."""
    if plan.bearer is None:
        return constant(1)
    is_bent = choose_per_frame(_has_portals(plan), PAST_A_PORTAL, constant(0))
    is_past = maximum(PAST_A_PORTAL, PAST_A_SHELL * (1 - FROM_CAMERA))
    return 1 - choose_per_frame(plan.features.is_glossy, is_past, is_bent)


def _has_portals(plan: Plan) -> Scalar:
    """Of ours, on this frame. Any other is the user's own."""
    if plan.carrier:
        return constant(1)
    has_lens = needs_lens(plan.view.shutter.length, plan.passes)
    return plan.features.is_glossy + has_lens + may_be_read(plan) > 0


def _with_paint(plan: Plan, usual: Light) -> Light:
    if plan.bearer is None or keeps_its_shells(plan.bearer):
        return usual
    white = emission(1 / paint_gain(plan.passes.of_data))
    canvas = choose_shader(FROM_CAMERA * PAST_A_PORTAL, white, usual)
    return choose_per_frame(paints_the_sky(plan) * _has_portals(plan), canvas, usual)


def _origin(plan: Plan, view: Vector) -> tuple[Vector, Vector]:
    """A World is told no ray's start, so all start at the camera: `Ray.origin` and `Ray.eye`."""
    # EEVEE draws what its reflections show with a camera of its own, at the scene's origin.
    in_eevee = mix(plan.view.camera, camera_position(), FROM_CAMERA)
    eye = choose_per_frame(unrolls_loops(), camera_position(), in_eevee)
    on_film = from_camera((WINDOW - (0.5, 0.5, 0)) * plan.view.flat_size + plan.view.flat_shift)
    # A viewport may be in perspective while the scene's camera is not.
    along_axis = abs(dot(view, from_camera(constant((0, 0, 1)), "VECTOR"))) > 1 - 1e-6
    is_parallel = FROM_CAMERA * maximum(along_axis, plan.view.has_aperture)
    afar = mix(eye, from_afar(plan, on_film, view), is_parallel)
    is_flat = plan.view.is_flat
    return choose_per_frame(is_flat, afar, eye), choose_per_frame(is_flat, on_film, eye)
