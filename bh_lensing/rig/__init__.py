"""What lives in the .blend: the hole's object, its tables, and the nodes that draw it."""

from .editing.lifecycle import add_hole, configure, remove_hole
from .sync.build import bake

__all__ = ["add_hole", "bake", "configure", "remove_hole"]
