"""What the terminal shows: our warnings and progress, in place of Blender's chatter."""

import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from ..streams import STDOUT, captured

_BAR = 24
# A shader that overflows Cycles' stack renders black, and only such a line tells of it.
_COMPLAINT = re.compile(r"\| (?:ERROR|WARNING) +(.+)")


def warn(message: str, kind: str = "warning") -> None:
    print(f"bh-lensing: {kind}: {message}", file=sys.stderr)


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


class Progress:
    """A bar on a terminal, and a line for each step in a log. Blender's Python has no tqdm."""

    def __init__(self, steps: int, noun: str) -> None:
        self._steps, self._noun, self._done = steps, noun, 0
        self._start = time.monotonic()

    def show(self, share_of_step: float) -> None:
        if sys.stderr.isatty():
            print(f"\r{self._line(share_of_step):<78}", end="", file=sys.stderr, flush=True)

    def advance(self) -> None:
        self._done += 1
        self.show(0)
        if not sys.stderr.isatty():
            print(self._line(0), file=sys.stderr, flush=True)
        elif self._done == self._steps:
            print(file=sys.stderr)

    def _line(self, share_of_step: float) -> str:
        share = (self._done + share_of_step) / self._steps
        spent = time.monotonic() - self._start
        left = f", {_clock(spent / share - spent)} left" if 0 < share < 1 else ""
        bar = f"[{'#' * int(share * _BAR):<{_BAR}}] {share:4.0%}"
        return f"{bar}  {self._done}/{self._steps} {self._noun}  {_clock(spent)}{left}"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
