"""Between linear light and the sRGB codes that integer files hold."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]  # single precision throughout

_STEPS = 65535


def linear(shares: Floats) -> Floats:
    return np.where(shares > 0.04045, ((shares + 0.055) / 1.055) ** 2.4, shares / 12.92)


def decode(codes: NDArray[Any]) -> Floats:
    """From 8 or 16 bits."""
    return _decoding(np.iinfo(codes.dtype).max).take(codes, mode="clip")


def encode(light: Floats, kind: np.dtype[Any]) -> NDArray[Any]:
    """To 8 or 16 bits."""
    if kind == np.uint8:
        return _bytes().take(quantise(light, np.dtype(np.uint16)), mode="clip")
    return quantise(_curve(np.clip(light, 0, 1)), kind)


def quantise(shares: Floats, kind: np.dtype[Any]) -> NDArray[Any]:
    return (np.clip(shares, 0, 1) * np.iinfo(kind).max + 0.5).astype(kind)


def _curve(light: Floats) -> Floats:
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, light * 12.92)


@cache
def _decoding(top: int) -> Floats:
    return linear(np.arange(top + 1, dtype=np.float32) / top)


@cache
def _bytes() -> NDArray[Any]:
    return quantise(_curve(np.arange(_STEPS + 1, dtype=np.float32) / _STEPS), np.dtype(np.uint8))
