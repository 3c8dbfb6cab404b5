"""What the terminal shows: our warnings and files, in place of Blender's chatter."""

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..streams import STDOUT, captured

# A shader that overflows Cycles' stack renders black, and only such a line tells of it.
_COMPLAINT = re.compile(r"\| (?:ERROR|WARNING) +(.+)")


def warn(message: str, kind: str = "warning") -> None:
    print(f"bh-lensing: {kind}: {message}", file=sys.stderr)


def print_names(*paths: Path) -> None:
    """As the system spells them, which the terminal's encoding may not allow."""
    sys.stdout.flush()
    sys.stdout.buffer.writelines(os.fsencode(f"{path}{os.linesep}") for path in paths)
    sys.stdout.buffer.flush()


@contextmanager
def quiet_blender() -> Iterator[None]:
    """Holds back what Blender prints, then passes on its complaints, once each."""
    with captured(STDOUT) as printed:
        try:
            yield
        finally:
            for line in dict.fromkeys(_COMPLAINT.findall(printed())):
                warn(line.strip())


@contextmanager
def interruptible() -> Iterator[None]:
    """Lets Ctrl+C end the process at once. Python would not see it until the frame was done."""
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous or signal.SIG_DFL)
