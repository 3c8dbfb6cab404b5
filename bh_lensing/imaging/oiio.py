"""OpenImageIO, which comes with Blender."""

from functools import cache
from importlib import import_module
from typing import Any

from ..errors import UserError


@cache
def library() -> Any:
    import bpy

    bpy.utils.expose_bundled_modules()
    try:
        return import_module("OpenImageIO")
    except ImportError:
        raise UserError(
            "This Blender was built without OpenImageIO's Python module, which reads the pictures"
        ) from None
