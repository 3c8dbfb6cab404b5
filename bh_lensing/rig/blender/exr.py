"""Writes an OpenEXR file with lossless compression. Blender packs a float image with none."""

import struct
import zlib
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

_START = struct.pack("<ii", 20000630, 2)
_FLOAT, _ZIP, _ROWS_IN_BLOCK = 2, 3, 16


def encode(pixels: NDArray[np.float32]) -> bytes:
    """Of rows of RGBA, from the bottom up as in `Image.pixels`."""
    rows, columns, _ = pixels.shape
    lines = pixels[::-1, :, ::-1].transpose(0, 2, 1).astype("<f4")  # downwards, and A, B, G, R
    blocks = [_block(y, lines[y : y + _ROWS_IN_BLOCK]) for y in range(0, rows, _ROWS_IN_BLOCK)]
    header = _header(columns, rows)
    offsets = accumulate(map(len, blocks[:-1]), initial=len(header) + 8 * len(blocks))
    return b"".join([header, struct.pack(f"<{len(blocks)}Q", *offsets), *blocks])


def _header(columns: int, rows: int) -> bytes:
    window = struct.pack("<4i", 0, 0, columns - 1, rows - 1)
    channels = b"".join(struct.pack("<Bxi4xii", name, _FLOAT, 1, 1) for name in b"ABGR")
    attributes = (
        (b"channels", b"chlist", channels + b"\0"),
        (b"compression", b"compression", bytes([_ZIP])),
        (b"dataWindow", b"box2i", window),
        (b"displayWindow", b"box2i", window),
        (b"lineOrder", b"lineOrder", b"\0"),
        (b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        (b"screenWindowCenter", b"v2f", bytes(8)),
        (b"screenWindowWidth", b"float", struct.pack("<f", 1)),
    )
    fields = (
        b"\0".join([name, kind, struct.pack("<i", len(value)) + value])
        for name, kind, value in attributes
    )
    return b"".join([_START, *fields, b"\0"])


def _block(first_row: int, lines: NDArray[np.float32]) -> bytes:
    plain = lines.tobytes()
    shuffled = np.frombuffer(plain, np.uint8).reshape(-1, 2).T.flatten()
    shuffled[1:] = np.diff(shuffled) + 128
    data = min(plain, zlib.compress(shuffled.tobytes(), 1), key=len)
    return struct.pack("<ii", first_row, len(data)) + data
