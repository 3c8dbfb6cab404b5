"""Where the shells of one scene can send a ray on to."""

from bpy.types import Object

from ....expr import Scalar, Vector, constant, group
from ....expr.functions import distance, mix
from ....expr.structure import unfolded
from ....expr.textures import white_noise
from ....optics.hole import Frame
from ....optics.integrators.backdrop import SINKWARDS, Sink
from ....optics.integrators.exits import Exits
from ...live.cameras import camera_position
from ...live.features import is_roomy, is_unsynced
from ..hosts import may_have_sheet
from ..plan import Plan
from .drawing import moving_frame, sky_reader
from .rays import FROM_CAMERA, POINT

SINK_RADIUS = 0.02  # in M


def has_fixed_eye(plan: Plan, hole: Object) -> Scalar:
    """Cycles works out only once whatever depends on nothing but a start that a driver gives."""
    return (
        plan.view.is_pinhole * (1 - is_roomy(plan.features)) * (not hole.bh_lensing.lens_viewport)
    )


def catcher_radius(frame: Frame, eye: Vector) -> Scalar:
    return 200 * (distance(eye, frame.centre) + 20 * frame.unit)


def exits_of(plan: Plan, hole: Object) -> Exits:
    """All the shells share the one group."""
    frame, is_foreign = moving_frame(plan, plan.live[hole].frame), _is_foreign(plan)
    # Starting on the centre itself, a ray would meet a plane that passes through it.
    inside = frame.centre + frame.unit * (SINK_RADIUS / 2) * SINKWARDS
    chance = white_noise(POINT.vector("Position")).x
    camera = mix(camera_position(), plan.view.camera, has_fixed_eye(plan, hole))
    exits = Exits(
        camera=camera,
        # With motion blur, the catcher grows and shrinks while the shutter is open.
        beyond=2 * catcher_radius(plan.live[hole].frame, plan.view.camera),
        sink=Sink(
            plan.passes.of_data,
            inside,
            unfolded(0),
            frame.unit * (2 * SINK_RADIUS),
            constant(SINKWARDS),
            chance,
        ),
        has_sheet=plan.passes.of_depth * may_have_sheet(plan),
        clear_film=plan.view.clear_film,
        own_sky=sky_reader(plan.own_sky),
        paints=paints_the_sky(plan) * (1 - is_foreign),
        from_camera=FROM_CAMERA,
        tints_objects=hole == plan.carrier,
        fraction=_fraction_at_lens(plan, hole, is_foreign),
    )
    return group("Exits")(lambda: exits)()


def paints_the_sky(plan: Plan) -> Scalar:
    """Whether a camera ray's portal carries the sky's whole colour, to a World that is plain white.

    Only so do the stars and the air reach the World's passes, and a sky that a camera's motion
    has dimmed stay out of the sink. Fog would take the colour too.
    """
    switches, passes = plan.lead.bh_lensing, plan.passes
    has_air = plan.live[plan.lead].settings.sky_foreground > 0
    reasons = passes.of_light * (switches.sky != "WORLD") + passes.of_data * (
        switches.observer != "HOVER"
    )
    return (reasons + has_air > 0) * (1 - plan.view.clear_film) * (1 - plan.features.has_fog)


def _fraction_at_lens(plan: Plan, hole: Object, is_foreign: Scalar) -> Scalar:
    """Where the stars are all of the sky, a ray that meets no object can end at the lens."""
    if plan.lead.bh_lensing.sky != "STARS":
        return constant(1)
    features = plan.features
    beyond = features.has_fog + features.shows_a_sun + features.has_objects * (hole != plan.carrier)
    return plan.passes.of_data + plan.view.clear_film + is_foreign + beyond > 0


def _is_foreign(plan: Plan) -> Scalar:
    """Whether the World is another file's or an override: not the one that is copied here."""
    return is_unsynced() + plan.passes.has_other_world > 0.5
