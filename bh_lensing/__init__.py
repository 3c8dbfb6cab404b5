"""Black holes for Blender. Importing this needs no bpy; `register()` does."""

from importlib import import_module
from types import ModuleType

_REGISTERED = (
    "rig.blender.batch",
    "rig.sync.switches",
    "rig.sync.footage_switches",
    "rig.model.migrate",
    "rig.model.appending",
    "rig.sync.watcher",
    "ops",
    "ui",
    "cli.blender_command",
)


def _modules() -> list[ModuleType]:
    return [import_module(f".{name}", __name__) for name in _REGISTERED]


def register() -> None:
    """Adds the operators, panels and switches to Blender. Safe to repeat."""
    import bpy

    if not hasattr(bpy.types.Object, "bh_lensing"):
        for module in _modules():
            module.register()


def unregister() -> None:
    import bpy

    if hasattr(bpy.types.Object, "bh_lensing"):
        for module in reversed(_modules()):
            module.unregister()
