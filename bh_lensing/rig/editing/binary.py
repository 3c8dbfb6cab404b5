"""A pair of holes on a circular orbit about their centre of mass."""

import math
from collections.abc import Mapping

import bpy
from bpy.types import Object, Scene

from ...parameters import ParameterValue
from ..blender import stored
from ..live.clock import drive_by_time
from ..model.holes import new_hole, number_of, settings_of, write_settings

_PIVOT_NAME = "Binary Orbit"
_ROOM = 1.35  # the pair's separation over the sum of their disks' radii


def reach(disk_outer: float) -> float:
    """The radius, in the first hole's M, that the pair and their disks stay inside."""
    return (1 + _ROOM) * disk_outer


def add_companion(scene: Scene, hole: Object, differences: Mapping[str, ParameterValue]) -> Object:
    """Its mass is a multiple of the first hole's. Both become children of a turning empty."""
    ratio = float(differences.get("mass", 1.0))
    companion = new_hole(scene)
    # Speed is in a hole's own M, so on the same clock the lighter one's gas turns faster.
    own = {"disk_speed": hole["disk_speed"] / ratio, "disk_seed": hole["disk_seed"] + 1}
    settings = settings_of(hole) | own | dict(differences) | {"mass": hole["mass"] * ratio}
    write_settings(companion, settings)
    write_settings(companion, {name: number_of(companion, name) for name in own})
    companion.bh_lensing.disk_ramp = hole.bh_lensing.disk_ramp
    separation = _ROOM * (hole["disk_outer"] + ratio * companion["disk_outer"])

    pivot = bpy.data.objects.new(_PIVOT_NAME, None)
    pivot[stored.ORBIT], pivot.location = True, hole.location
    pivot.rotation_mode = "ZXY"  # it turns about its own Z, and is then tilted
    pivot.rotation_euler = hole.rotation_euler.to_matrix().to_euler("ZXY")
    for thing in (pivot, companion):
        hole.users_collection[0].objects.link(thing)
    for member, lever in ((hole, -ratio), (companion, 1.0)):
        member.parent, member.rotation_euler = pivot, (0, 0, 0)
        member.location = (lever / (1 + ratio) * separation * hole["mass"], 0, 0)

    # Kepler's rate, on the clock that the gas keeps. Gravitational waves would shrink the orbit.
    rate = math.sqrt((1 + ratio) / separation**3)
    drive_by_time(pivot, "rotation_euler", 2, hole, rate)
    return companion


def pivot_of(hole: Object) -> Object | None:
    """None for a hole that is in no orbit of ours."""
    return hole.parent if hole.parent and stored.ORBIT in hole.parent else None


def remove_orbit(hole: Object) -> None:
    """Deletes the pivot, if the hole is the last thing on it and the user has not rigged it."""
    pivot = pivot_of(hole)
    if pivot is None or len(pivot.children) > 1 or not pivot.name.startswith(_PIVOT_NAME):
        return
    is_keyed = pivot.animation_data and pivot.animation_data.action
    if not (is_keyed or pivot.constraints or set(pivot.keys()) - {stored.ORBIT}):
        bpy.data.objects.remove(pivot)
