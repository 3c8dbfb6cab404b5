"""A pair of holes on a circular orbit about their centre of mass."""

import math
from collections.abc import Mapping
from typing import Any

import bpy

from .holes import new_hole, settings_of, write_settings

_PIVOT_KEY = "bh_lensing_orbit"
_ROOM = 1.35  # the pair's separation over the sum of their disks' radii


def reach(settings: Mapping[str, Any]) -> float:
    """The radius, in the first hole's M, that the pair and their disks stay inside."""
    return (1 + _ROOM) * settings.get("disk_outer", 18.0)


def add_companion(scene: Any, hole: Any, differences: Mapping[str, Any]) -> Any:
    """Its mass is given as a share of the first hole's. Both become children of a turning empty."""
    ratio = differences.get("mass", 1.0)
    companion = new_hole(scene)
    write_settings(
        companion, settings_of(hole) | dict(differences) | {"mass": hole["mass"] * ratio}
    )
    companion.bh_lensing.disk_ramp = hole.bh_lensing.disk_ramp
    separation = _ROOM * (hole["disk_outer"] + ratio * companion["disk_outer"])

    pivot = bpy.data.objects.new("Binary Orbit", None)
    pivot[_PIVOT_KEY], pivot.location = True, hole.location
    for thing in (pivot, companion):
        hole.users_collection[0].objects.link(thing)
    for member, share in ((hole, -ratio), (companion, 1.0)):
        member.parent = pivot
        member.location = (share / (1 + ratio) * separation * hole["mass"], 0, 0)

    # Kepler's rate, on the clock that the gas keeps. Gravitational waves would shrink the orbit.
    rate = math.sqrt((1 + ratio) / separation**3) * hole["disk_speed"]
    driver = pivot.driver_add("rotation_euler", 2).driver
    driver.expression = f"frame * {rate * scene.render.fps_base / scene.render.fps:.6g}"
    return companion


def remove_orbit(hole: Any) -> None:
    """Deletes the pivot, if the hole is the last thing on it."""
    pivot = hole.parent
    if pivot and _PIVOT_KEY in pivot and len(pivot.children) == 1:
        bpy.data.objects.remove(pivot)
