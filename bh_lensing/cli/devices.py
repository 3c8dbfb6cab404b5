"""Chooses what Cycles renders on."""

from typing import Any

import bpy

from ..errors import UserError
from ..rig.generate import osl


def use_device(scene: bpy.types.Scene, kind: str) -> None:
    """Every device of that kind, and no other. The preferences are changed, but not saved."""
    if scene.render.engine != "CYCLES":
        raise UserError("--device chooses among the devices of Cycles: add --engine cycles")
    if kind != "CPU":
        preferences = bpy.context.preferences.addons["cycles"].preferences
        _enable(preferences, kind)
    scene.cycles.device = "CPU" if kind == "CPU" else "GPU"
    osl.sync(scene)


def _enable(preferences: Any, kind: str) -> None:
    """Cycles is an add-on, so Blender's stubs lack the class of its preferences."""
    built = [name for name, *_ in preferences.get_device_types(bpy.context) if name != "NONE"]
    # Asking a driver for its devices can crash, so the others are asked only to explain a refusal.
    if kind not in built or not _names(preferences, kind):
        found = [f"{one} ({name})" for one in ("CPU", *built) for name in _names(preferences, one)]
        cause = "Cycles finds no" if kind in built else "This Blender was built for no"
        raise UserError(f"{cause} {kind} device. It has: {', '.join(found)}")
    preferences.compute_device_type = kind
    for device in preferences.get_devices_for_type(kind):
        device.use = device.type == kind


def _names(preferences: Any, kind: str) -> list[str]:
    devices = preferences.get_device_list("NONE" if kind == "CPU" else kind)
    return [name for name, its_kind, *_ in devices if its_kind == kind]
