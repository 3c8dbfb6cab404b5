"""OpenImageIO, which comes with Blender."""

from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from ..errors import UserError

# The module has no stubs.
type ImageInput = Any
type ImageSpec = Any


@cache
def library() -> ModuleType:
    import bpy

    bpy.utils.expose_bundled_modules()
    try:
        return import_module("OpenImageIO")
    except ImportError as error:
        raise UserError(
            f"This Blender lacks OpenImageIO's Python module, which reads the pictures: {error}"
        ) from None
