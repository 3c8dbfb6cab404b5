"""Registers the `CLASSES` of every module in a package, in the order of the modules' names."""

import pkgutil
from importlib import import_module

import bpy


def _classes(package: str) -> list[type]:
    found = pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    return [one for module in found for one in getattr(import_module(module.name), "CLASSES", ())]


def register_package(package: str) -> None:
    # A sub-panel can only follow its parent.
    for one in sorted(_classes(package), key=lambda one: hasattr(one, "bl_parent_id")):
        bpy.utils.register_class(one)


def unregister_package(package: str) -> None:
    for one in sorted(_classes(package), key=lambda one: not hasattr(one, "bl_parent_id")):
        bpy.utils.unregister_class(one)
