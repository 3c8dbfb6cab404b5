"""Between linear light and the sRGB codes that integer files hold.

OpenImageIO converts each 16-bit code once, and both directions read that table. Its own two
directions are a code apart, and each call of it takes longer than a batch of tiles does.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from . import oiio

type Floats = NDArray[np.floating]  # single precision throughout
type Pixels = np.ndarray  # of the type that a file stores

_TOP = 65535


def decode(codes: Pixels) -> Floats:
    """From 8 or 16 bits."""
    table = _light_of_words()[:: _TOP // 255 if codes.dtype == np.uint8 else 1]
    return table.take(codes, mode="clip")


def decode_fractions(fractions: Floats) -> Floats:
    return decode(quantise(fractions, np.dtype(np.uint16)))


def encode(light: Floats, kind: np.dtype) -> Pixels:
    """To 8 or 16 bits."""
    table = _codes(kind)
    places = np.clip(light, 0, 1) * (len(table) - 1) + 0.5
    return table.take(places.astype(np.intp), mode="clip")


def quantise(fractions: Floats, kind: np.dtype) -> NDArray[np.integer]:
    return (np.clip(fractions, 0, 1) * np.iinfo(kind).max + 0.5).astype(kind)


@cache
def _light_of_words() -> Floats:
    library = oiio.library()
    grey = library.ImageBuf(
        np.tile(np.linspace(0, 1, _TOP + 1, dtype=np.float32)[:, None], (1, 1, 3))
    )
    # The built-in configuration, since a studio's may lack these spaces.
    converted = library.ImageBufAlgo.colorconvert(
        grey, "srgb_rec709_scene", "lin_rec709_scene", colorconfig="ocio://default"
    )
    return np.minimum(converted.get_pixels()[0, :, 0], 1)  # its fast power takes white to 1.00002


@cache
def _codes(kind: np.dtype) -> Pixels:
    """The nearest to each of many even steps of light. Two or more lie between any two codes."""
    light = decode(np.arange(np.iinfo(kind).max + 1, dtype=kind))
    steps = np.linspace(0, 1, max(32 * len(light), 1 << 16))
    return ((light[:-1] + light[1:]) / 2).searchsorted(steps).astype(kind)
