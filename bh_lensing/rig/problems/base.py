"""A problem, and the button that mends it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from bpy.types import bpy_struct


@dataclass(frozen=True)
class Problem:
    key: str
    message: str
    remedy: str = ""  # a button's label
    mend: Callable[[], object] | None = None
    spoils: bool = True

    def offer(self, remedy: str, owner: bpy_struct, **values: object) -> Self:
        """With a button that sets the owner's properties, unless it belongs to another file."""

        def mend() -> None:
            for name, value in values.items():
                setattr(owner, name, value)

        return replace(self, remedy=remedy, mend=mend) if owner.id_data.is_editable else self


@dataclass(frozen=True)
class Note(Problem):
    """One that is only worth knowing."""

    spoils: bool = False


class Fault(Problem):
    """One that leaves no picture worth having. The command line refuses to render it."""
