"""Chooses what draws a picture: which holes, at which instant, and by which back end."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from bpy.types import NodeTree

from ....expr import Light, Scalar, Vector, group
from ....expr.blender import choose_per_frame, choose_shader, node, unrolls_loops
from ....expr.functions import cross, dot, length, mix, modulo, normalize
from ....expr.structure import pairwise
from ....expr.textures import white_noise
from ....optics.hole import Frame, Hole
from ....optics.integrators.adaptive import Adaptive
from ....optics.integrators.analytic import Analytic
from ....optics.integrators.picture import Shot
from ....optics.integrators.rolled import Rolled
from ....optics.media.turbulence import Clock
from ....optics.sky.footprint import star_deviation
from ...blender.scripts import lazy_branch
from ...live.cameras import FLAT_DISTANCE, Shutter
from ..plan import Plan
from .rays import FROM_CAMERA, POINT, WINDOW

_SWEEPS = 13  # of the shutter across one pixel, so that no instant favours one side of it


def shot_of(plan: Plan, holes: list[Hole], own: Hole | None = None) -> Shot:
    """`own` is the hole whose mesh is being shaded."""
    view, lead = plan.view, plan.live[plan.lead]
    holes = [_as_seen(plan, hole, own) for hole in holes]
    flat_pixel = view.flat_pixel / (FLAT_DISTANCE * lead.frame.unit)
    return Shot(
        holes=tuple(holes),
        lead=lead,
        integrator=Analytic(),
        clock=_instant(view.clock, view.shutter, view.height),
        stars=plan.lead.bh_lensing.sky != "WORLD",
        pixel_angle=mix(view.pixel_angle, flat_pixel, view.is_flat),
        real_sky=plan.real_sky,
    )


def in_loops(shot: Shot) -> Shot:
    """As EEVEE's World draws it."""
    return replace(shot, integrator=Rolled(star_deviation(shot.lead.settings, shot.pixel_angle)))


def _scripted_shot(plan: Plan, holes: list[Hole], own: Hole | None) -> Shot:
    return replace(shot_of(plan, holes, own), integrator=Adaptive())


def of_variants[V, N](variants: Sequence[tuple[Scalar, V]], function: Callable[[V], N]) -> N:
    """For the last whose condition holds on this frame, or else for the first."""
    (_, usual), *others = variants
    chosen = function(usual)
    for condition, other in others:
        chosen = choose_per_frame(condition, function(other), chosen)
    return chosen


def drawn(
    plan: Plan,
    seen: Scalar,
    draw: Callable[[Shot], Light],
    otherwise: Light,
    own: Hole | None = None,
) -> Light:
    """The picture for the rays by which it is `seen`, from the back end that can run."""
    variants = plan.variants()
    in_nodes = of_variants(variants, lambda holes: draw(shot_of(plan, holes, own)))
    by_nodes = choose_shader(seen, in_nodes, otherwise)
    if not plan.scripted:
        return by_nodes
    in_script = of_variants(variants, lambda holes: draw(_scripted_shot(plan, holes, own)))
    by_script = lazy_branch(seen, in_script, otherwise)
    return choose_shader(plan.osl_runs, by_script, by_nodes)


def sky_reader(copy: NodeTree | None) -> Callable[[Vector], Vector] | None:
    """The user's sky in any direction, from its copy."""

    def read(direction: Vector) -> Vector:
        return node("ShaderNodeGroup", {0: direction}, node_tree=copy, label="Sky").vector()

    return read if copy else None


def moving_frame(plan: Plan, frame: Frame) -> Frame:
    """Of the hole whose mesh is being shaded. Cycles blurs its transform, but no driven value."""
    return _moving(frame, plan.view.shutter.length > 0)


@group("Hole in Motion")
def _moving(frame: Frame, is_blurred: Scalar) -> Frame:
    spaces = {"convert_from": "OBJECT", "convert_to": "WORLD"}
    centre, x, z = (
        node("ShaderNodeVectorTransform", {0: local}, vector_type=kind, **spaces).vector()
        for local, kind in (((0, 0, 0), "POINT"), ((1, 0, 0), "VECTOR"), ((0, 0, 1), "VECTOR"))
    )
    z_axis, handedness = normalize(z), dot(cross(frame.x_axis, frame.y_axis), frame.z_axis)
    y_axis = normalize(cross(z_axis, x))
    axes = cross(y_axis, z_axis), y_axis * handedness, z_axis
    moved = Frame(centre, *axes, frame.unit, frame.present)
    return pairwise(partial(choose_per_frame, is_blurred), moved, frame)


def _as_seen(plan: Plan, hole: Hole, own: Hole | None) -> Hole:
    hole = replace(hole, camera_radius=length(hole.frame.local_point(plan.view.camera)))
    if own is not None and hole.frame == own.frame:
        hole = replace(hole, frame=moving_frame(plan, hole.frame))
    # An orthographic camera is very far off, where the least aberration would lose the hole.
    aberration = hole.settings.aberration * (1 - plan.view.is_flat)
    return replace(hole, settings=replace(hole.settings, aberration=aberration))


@group("Instant")
def _instant(clock: Clock, shutter: Shutter, height: Scalar) -> Clock:
    """Each of Cycles' samples takes its own instant. EEVEE steps through the shutter itself."""
    length, opens = shutter
    in_pixel = modulo(WINDOW.y * (height * _SWEEPS), 1)
    fraction = mix(white_noise(POINT.vector("Incoming")).z, in_pixel, FROM_CAMERA)
    later = (opens + fraction) * (length / clock.frame_rate)
    is_open, now = unrolls_loops() * (length > 0), clock.seconds
    return replace(clock, seconds=choose_per_frame(is_open, now + later, now))
