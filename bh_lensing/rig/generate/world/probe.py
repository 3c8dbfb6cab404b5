"""EEVEE's light probe of the World, which it draws again whenever the gas moves."""

from bpy.types import World

from ...blender import stored
from ...blender.borrowing import borrow

_USUAL_RESOLUTION = "1024"
# Above the threshold, EEVEE gathers all light into one sun lamp. The disk has lamps of its own.
_OURS = {"probe_resolution": "512", "sun_threshold": 0.0}


def _has_synced(world: World) -> bool:
    return stored.PROBE in world


def sync(world: World, has_own_sun: bool) -> None:
    """A resolution that the user has chosen stays, and so does a sun that their sky may hold."""
    is_usual = world.probe_resolution == _USUAL_RESOLUTION and not _has_synced(world)
    needed = {
        "probe_resolution": is_usual or "probe_resolution" in world.get(stored.PROBE, ()),
        "sun_threshold": not has_own_sun,
    }
    borrow(world, stored.PROBE, _OURS, needed)
    if not _has_synced(world):
        world[stored.PROBE] = {}


def give_back(world: World) -> None:
    borrow(world, stored.PROBE, _OURS, {})
