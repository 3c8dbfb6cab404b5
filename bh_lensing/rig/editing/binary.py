"""A pair of holes on a circular orbit about their centre of mass.

Both are children of an empty, which holds the orbit's keyable values. Drivers write their delta
transforms, so that their own stay the user's.
"""

from collections.abc import Mapping

import bpy
from bpy.types import Object, Scene

from ...parameters import ParameterValue
from ..blender import stored
from ..live.clock import drive_by_time
from ..model.binaries import DERIVED, ORBIT_PARAMETERS, Binary, binary_of, stop_orbit
from ..model.holes import new_hole, number_of, settings_of, write_settings

_PIVOT_NAME = "Binary Orbit"
_ROOM = 1.35  # the pair's separation over the sum of their disks' radii


def reach(disk_outer: float) -> float:
    """The radius, in the first hole's M, that the pair and their disks stay inside."""
    return (1 + _ROOM) * disk_outer


def add_companion(scene: Scene, hole: Object, differences: Mapping[str, ParameterValue]) -> Binary:
    """Its mass is a multiple of the first hole's."""
    ratio = float(differences.get("mass", 1.0))
    companion = new_hole(scene)
    # Speed is in a hole's own M, so on the same clock the lighter one's gas turns faster.
    own = {"disk_speed": hole["disk_speed"] / ratio, "disk_seed": hole["disk_seed"] + 1}
    own["solar_masses"] = hole["solar_masses"] * ratio
    settings = settings_of(hole) | own | dict(differences) | {"mass": hole["mass"] * ratio}
    write_settings(companion, settings)
    write_settings(companion, {name: number_of(companion, name) for name in own})
    companion.bh_lensing.disk_ramp = hole.bh_lensing.disk_ramp

    pivot = bpy.data.objects.new(_PIVOT_NAME, None)
    pivot[stored.ORBIT], pivot.location = True, hole.location
    pivot.rotation_mode = "ZXY"  # it turns about its own Z, and is then tilted
    pivot.rotation_euler = hole.rotation_euler.to_matrix().to_euler("ZXY")
    for thing in (pivot, companion):
        hole.users_collection[0].objects.link(thing)
    for member in (hole, companion):
        member.parent, member.location, member.rotation_euler = pivot, (0, 0, 0), (0, 0, 0)
    disks = hole["disk_outer"] + ratio * companion["disk_outer"]
    pair = Binary(pivot, hole, companion)
    pair.add_value("separation", max(_ROOM * disks / (1 + ratio), 0.01))
    pair.add_value("phase")
    pair.add_value("orbit_rate")

    pivot["time"] = pivot["lag"] = 0.0
    drive_by_time(pivot, '["time"]', -1, hole, 1.0)
    pair.derive("ratio", "max(m2, 1e-9) / max(m1, 1e-9)")
    turn = "phase - lag + orbit_rate * time / (1 + ratio) / pow(max(separation, 0.01), 1.5)"
    pair.drive(pivot, "rotation_euler", turn, 2)
    pair.drive(hole, "delta_location", "-separation * m2", 0)
    pair.drive(companion, "delta_location", "separation * m1", 0)
    return pair


def pivot_of(hole: Object) -> Object | None:
    """None for a hole that is in no orbit of ours."""
    return hole.parent if hole.parent and stored.ORBIT in hole.parent else None


def remove_orbit(hole: Object) -> None:
    """Stops the pair where it is. With the last hole the empty goes, unless the user rigged it."""
    pivot = pivot_of(hole)
    if pivot is None:
        return
    if binary_of(hole):
        stop_orbit(pivot)
    if len(pivot.children) > 1 or not pivot.name.startswith(_PIVOT_NAME):
        return
    is_keyed = pivot.animation_data and pivot.animation_data.action
    ours = {stored.ORBIT, *ORBIT_PARAMETERS, *DERIVED}
    if not (is_keyed or pivot.constraints or set(pivot.keys()) - ours):
        bpy.data.objects.remove(pivot)
