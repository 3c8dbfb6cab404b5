"""What lives in the .blend: the hole's object, its tables, and the nodes that draw it."""

from .editing.launching import launch, remove_launch
from .editing.lifecycle import add_hole, configure, remove_hole
from .sync.build import bake

__all__ = ["add_hole", "bake", "configure", "launch", "remove_hole", "remove_launch"]
