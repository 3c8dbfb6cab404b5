"""Cycles' importance map of the World, for which it shades two million rays before each frame."""

from bpy.types import World

from ...blender import stored
from ...blender.borrowing import borrow_defaults

_OURS = {"sampling_method": "NONE"}


def sync(world: World, is_varied: bool) -> None:
    """Cycles makes none for an even sky, but cannot see that our nodes leave its light even."""
    borrow_defaults(world.cycles, stored.IMPORTANCE_MAP, _OURS, dict.fromkeys(_OURS, not is_varied))


def give_back(world: World) -> None:
    borrow_defaults(world.cycles, stored.IMPORTANCE_MAP, _OURS, {})
