"""Panels and menus. Every module here is imported, and lists its own in `CLASSES`."""

import bpy

from ..registry import register_package, unregister_package
from . import findings
from .menus import draw_add_entry


def register() -> None:
    findings.register()
    register_package(__name__)
    bpy.types.VIEW3D_MT_add.append(draw_add_entry)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(draw_add_entry)
    unregister_package(__name__)
    findings.unregister()
