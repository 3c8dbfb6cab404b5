"""Offers the command line as `blender -c bh_lensing ...`."""

import bpy

from .main import main

_handles: list[object] = []


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("bh_lensing", main))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
