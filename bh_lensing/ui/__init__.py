"""Panels and menus. Every module here is imported, and lists its own in `CLASSES`."""

from ..registry import register_package, unregister_package


def register() -> None:
    register_package(__name__)


def unregister() -> None:
    unregister_package(__name__)
