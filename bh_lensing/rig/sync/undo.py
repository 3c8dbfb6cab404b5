"""Keeps undo safe when the watcher has changed blocks after the user's last undo step.

Undo keeps, as it is in memory, each block that two steps hold alike. If such a block has since come
to point at one that the older step lacks, the pointer dangles, and Blender crashes. An object in a
collection of ours is enough. To push a step of our own would cost the user a press, and their redo.

With Global Undo off, Blender reads the whole step back instead (`memfile_undosys_step_decode`). So
it is turned off for the length of the first undo or redo after such a change.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
from bpy.app.handlers import persistent


@dataclass
class _State:
    changed_in: int | None = None  # the address of the file's data, which reading a step replaces
    is_borrowed: bool = False


_state = _State()


@contextmanager
def outside_a_step(is_in_node_groups: bool = False) -> Iterator[None]:
    """For edits that no undo step will hold until the user makes the next."""
    before = _references(is_in_node_groups)
    try:
        yield
    finally:
        if _references(is_in_node_groups) != before:
            _state.changed_in = bpy.data.as_pointer()


def _references(is_in_node_groups: bool) -> set[tuple[int, int]]:
    users = (
        bpy.data.user_map(value_types={"NODETREE"}) if is_in_node_groups else bpy.data.user_map()
    )
    return {(one.session_uid, block.session_uid) for block, them in users.items() for one in them}


@persistent
def _before_step(*_: object) -> None:
    if _state.changed_in is not None and bpy.context.preferences.edit.use_global_undo:
        _state.is_borrowed = True
        _set_global_undo(False)


@persistent
def _after_step(*_: object) -> None:
    if _state.is_borrowed:
        _state.is_borrowed = False
        _set_global_undo(True)
    if _state.changed_in != bpy.data.as_pointer():  # a step of Edit Mode reads nothing back
        _state.changed_in = None


def _set_global_undo(is_on: bool) -> None:
    preferences = bpy.context.preferences
    is_dirty, preferences.edit.use_global_undo = preferences.is_dirty, is_on
    preferences.is_dirty = is_dirty


def hooks() -> list[tuple[list[Callable[..., None]], Callable[..., None]]]:
    handlers = bpy.app.handlers
    return [
        *((one, _before_step) for one in (handlers.undo_pre, handlers.redo_pre)),
        *((one, _after_step) for one in (handlers.undo_post, handlers.redo_post)),
    ]
