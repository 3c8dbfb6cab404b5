"""The shift of a launched object, whose geometry tells a ray how it moves."""

from ...expr import Scalar, constant
from ...expr.blender import choose_per_frame
from ...expr.functions import distance, mix
from ...expr.textures import attributes_met
from ..geodesics.timelike.shift import MOTION_ATTRIBUTES, BodyMotion, shift_along
from ..hole import Hole
from .objects import Probe, Surface


def launched_shift(hole: Hole, probe: Probe, surface: Surface) -> Scalar:
    """Out to infinity. It is -1 for an object that hovers."""
    reach = surface.direction * (distance(surface.start, probe.start) * surface.found)
    velocity, clock = attributes_met(MOTION_ATTRIBUTES, surface.start, reach)
    motion = BodyMotion(velocity, clock.x)
    shift = shift_along(hole.frame, hole.settings.spin, surface.start, -surface.direction, motion)
    return choose_per_frame(probe.has_launched, mix(-1, shift, motion.clock > 0), constant(-1))
