"""Files that appear whole or not at all, and the numbers in their names."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LAST_NUMBER = re.compile(r"\d+(?=\D*$)")  # which Blender takes for a sequence's frame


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
