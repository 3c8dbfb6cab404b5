"""The progress bar."""

import threading
from typing import NoReturn

from tqdm import tqdm

# Its usual lock would start a helper process, which Ctrl+C leaves to complain.
tqdm.set_lock(threading.RLock())


def progress_bar(steps: int, noun: str) -> "tqdm[NoReturn]":
    """It may be updated by a fraction of a step."""
    counts = f"{{n:.1f}}/{{total}} {noun} [{{elapsed}}<{{remaining}}]"
    return tqdm(total=steps, bar_format="{l_bar}{bar}| " + counts, miniters=0, smoothing=0)
