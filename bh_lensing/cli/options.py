"""Readers for the values of options, which say what is wrong with a bad one."""

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable

from ..errors import UserError

_MAX_SIDE = 65536  # Blender's own limits
_MAX_FRAME = 1048574
_LARGEST_SQUARE = 16384  # its picture alone takes 4 GB, and Blender holds several
MOST_FRAMES = 100_000


def number(low: float = -math.inf, high: float = math.inf) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise ArgumentTypeError(f"give a number, not '{text}'")
        if not low <= value <= high:
            raise ArgumentTypeError(f"must be from {low:.10g} to {high:.10g}, not {text}")
        return value

    return read


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        value = number(low, high)(text)
        if not value.is_integer():
            raise ArgumentTypeError(f"give a whole number, not '{text}'")
        return int(value)

    return read


def size(text: str) -> tuple[int, int]:
    width, cross, height = text.lower().partition("x")
    if not cross:
        raise ArgumentTypeError(f"give WIDTHxHEIGHT, as in 1920x1080, not '{text}'")
    side = whole_number(4, _MAX_SIDE)
    pixels = side(width), side(height)
    check_pixels(*pixels)
    return pixels


def check_pixels(width: int, height: int) -> None:
    if width * height > _LARGEST_SQUARE**2:
        limit = f"{_LARGEST_SQUARE}x{_LARGEST_SQUARE}"
        raise UserError(f"A frame has at most as many pixels as {limit}, not {width}x{height}")


def frames(text: str) -> range:
    match = re.fullmatch(r"(\d+)(?:-(\d+)(?:x(\d+))?)?", text)
    if not match:
        raise ArgumentTypeError(f"give 12, 1-48, or 1-48x2 for every other frame, not '{text}'")
    first, last = map(whole_number(0, _MAX_FRAME), (match[1], match[2] or match[1]))
    if last < first:
        raise ArgumentTypeError(f"{text} ends before it starts")
    chosen = range(first, last + 1, whole_number(1, _MAX_FRAME)(match[3] or "1"))
    if len(chosen) > MOST_FRAMES:
        raise ArgumentTypeError(f"one command renders at most {MOST_FRAMES} frames, not {text}")
    return chosen


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"give NAME=VALUE, as in spin=0.9, not '{text}'")
    return name.strip(), value
