"""Which files a command or an operator may write, and how: whole or not at all."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from .errors import UserError

LAST_NUMBER = re.compile(r"\d+(?=\D*$)")  # which Blender takes for a sequence's frame
FRAME_MARKS = re.compile(r"#+(?=[^#]*$)")  # and where it writes one
OVERWRITE_ADVICE = "choose another name, or turn on Overwrite (overwrite=True)"


def check_outputs(
    outputs: Iterable[Path],
    inputs: Iterable[Path],
    overwrite: bool,
    advice: str = "add --overwrite to replace it",
) -> None:
    """An input is never written over, and any other file only if the user asks.

    This also refuses now what would otherwise fail after hours of rendering.
    """
    protected = {_identity(path) for path in inputs if os.access(path, os.F_OK)}
    folders: dict[Path, Path] = {}
    targets, existing = set(), []
    for path in outputs:
        if path.parent not in folders:
            folders[path.parent] = _writable_folder(path)
        target = folders[path.parent] / path.name
        if target.is_dir():
            raise UserError(f"Cannot write '{path}': it is a folder")
        if target.exists() and _identity(target) in protected:
            raise UserError(f"'{path}' is an input, and is never overwritten")
        if target in targets:
            raise UserError(f"Two outputs have the same name, '{path}'")
        targets.add(target)
        if has_content(target):
            existing.append(path)
    if existing and not overwrite:
        others = f", as do {len(existing) - 1} more of the outputs" * (len(existing) > 1)
        raise UserError(f"'{existing[0]}' exists{others}: {advice}")


def has_content(path: Path) -> bool:
    """An empty file is the placeholder that Blender leaves for a frame that it has begun."""
    return path.is_file() and path.stat().st_size > 0


def free_name(path: Path, is_taken: Callable[[Path], bool] = os.path.lexists) -> Path:
    return next(name for name in name_series(path) if not is_taken(name))


def name_series(path: Path) -> Iterator[Path]:
    """a.png, a-2.png, a-3.png and so on."""
    return chain([path], (path.with_stem(f"{path.stem}-{number}") for number in count(2)))


def numbered(name: str, frame: int) -> str:
    return FRAME_MARKS.sub(lambda marks: f"{frame:0{len(marks[0])}}", name)


def files_matching(folder: Path, pattern: str) -> list[Path]:
    """By a regular expression. Case is ignored, as some file systems do."""
    matches = re.compile(pattern, re.IGNORECASE).fullmatch
    return sorted(path for path in folder.glob("*") if matches(path.name))


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A hidden name to write to. The file gets its own name only once it is complete.

    It is in the same folder: on Windows, a file that is moved keeps the access of its first one.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.absolute().with_name(f".{path.name}.part")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _writable_folder(path: Path) -> Path:
    """Resolved, since new/../a.png is a.png as soon as new is made."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UserError(f"Cannot write '{path}': '{folder}' is no folder that you can write in")
    return path.parent.resolve()


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
