"""Which spacetime a hole's object asks for."""

from bpy.types import Object

from ...optics.spacetime import MODELS, Spacetime, spacetime_of
from .holes import number_of, switches_of


def chosen_spacetime(hole: Object) -> Spacetime:
    """The exact one, for a hole whose model no script has registered. A build refuses that."""
    return spacetime_of(switches_of(hole) if has_known_model(hole) else {})


def has_known_model(hole: Object) -> bool:
    return hole.bh_lensing.model in MODELS


def present_spacetime(hole: Object) -> Spacetime:
    """On this frame, for which the spin counts too."""
    return chosen_spacetime(hole).at_spin(number_of(hole, "spin"))


def may_spin(hole: Object) -> bool:
    return chosen_spacetime(hole).with_spin() is not None
