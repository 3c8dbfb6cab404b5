"""What lives in the .blend: the hole's object, its tables, and the nodes that draw it."""

from .hole.build import bake
from .hole.editing import add_hole, configure, remove_hole

__all__ = ["add_hole", "bake", "configure", "remove_hole"]
