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
    except ImportError as error:
        raise UserError(
            f"This Blender lacks OpenImageIO's Python module, which reads the pictures: {error}"
        ) from None
