"""What the observer's depth and motion do to the colour of the sky."""

from ...expr import Vector, group
from ..geodesics.observer import Shift
from ..hole import Hole


@group("Sky Shift")
def sky_tint(hole: Hole, shift: Shift) -> Vector:
    settings = hole.settings
    gravity = shift.gravity**settings.sky_blueshift
    return hole.style.palette.shifted_white(
        gravity * shift.motion**settings.observer_colour,
        gravity * shift.motion**settings.observer_beaming,
    )
