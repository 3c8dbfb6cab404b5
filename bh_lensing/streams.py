"""Catches what Blender and its libraries print, which goes round Python's own streams."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

STDOUT, STDERR = 1, 2


@contextmanager
def captured(stream: int, echo: bool = False) -> Iterator[Callable[[], str]]:
    """Gives a function that returns what has been printed since it was last called.

    With `echo`, it also passes that on.
    """
    _flush()
    terminal = os.dup(stream)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "printed")
        with log.open("wb") as writer, log.open("rb") as reader:

            def read() -> str:
                printed = reader.read()
                if echo:
                    with open(terminal, "wb", closefd=False) as original:
                        original.write(printed)
                return printed.decode(errors="replace")

            os.dup2(writer.fileno(), stream)
            try:
                yield read
            finally:
                _flush()
                os.dup2(terminal, stream)
                os.close(terminal)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
