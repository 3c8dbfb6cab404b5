"""EEVEE's light probe of the World, which it draws again whenever the gas moves."""

from bpy.types import World

from ...blender import stored
from ...blender.borrowing import borrow, borrow_defaults

_COARSER = {"probe_resolution": "512"}
_UNREAD = {"probe_resolution": "128"}
# Above the threshold, EEVEE gathers all light into one sun lamp. The disk has lamps of its own.
_NO_SUN = {"sun_threshold": 0.0}


def sync(world: World, has_own_sun: bool) -> None:
    """A resolution that the user has chosen stays, and so does a sun that their sky may hold."""
    borrow_defaults(world, stored.PROBE, _COARSER, dict.fromkeys(_COARSER, True))
    borrow(world, stored.PROBE, _NO_SUN, dict.fromkeys(_NO_SUN, not has_own_sun))


def sync_use(world: World, has_objects: bool) -> None:
    """Only objects read it."""
    borrow(world, stored.UNREAD_PROBE, _UNREAD, dict.fromkeys(_UNREAD, not has_objects))


def give_back(world: World) -> None:
    sync_use(world, has_objects=True)
    borrow(world, stored.PROBE, _COARSER | _NO_SUN, {})
