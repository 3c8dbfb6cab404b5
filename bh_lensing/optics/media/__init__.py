"""What glows and absorbs. Each module here that subclasses `Medium` adds one."""

import pkgutil
from importlib import import_module

from ..hole import Hole
from .medium import Medium

__all__ = ["Medium", "media_of"]


def media_of(hole: Hole) -> tuple[Medium, ...]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f".{module.name}", __name__)
    return tuple(kind() for kind in Medium.__subclasses__() if kind.is_in(hole))
