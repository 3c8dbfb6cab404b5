"""Writes a float TIFF with lossless compression. Blender packs a float image with none.

Its predictor sorts a row's bytes by their place in the float, which suits a smooth table far better
than OpenEXR's does.
"""

import struct
import zlib
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

_HEADER_SIZE = 8
_SHORT, _LONG = (3, "H"), (4, "I")


def encode(pixels: NDArray[np.float32]) -> bytes:
    """Of rows of RGBA, from the bottom up as in `Image.pixels`."""
    rows, columns, _ = pixels.shape
    strips = [_strip(channel) for channel in np.moveaxis(pixels[::-1], -1, 0)]
    sizes = list(map(len, strips))
    tags = {
        256: (_LONG, [columns]),
        257: (_LONG, [rows]),
        258: (_SHORT, [32] * 4),  # bits
        259: (_SHORT, [8]),  # Deflate
        262: (_SHORT, [2]),  # RGB
        273: (_LONG, list(accumulate(sizes[:-1], initial=_HEADER_SIZE))),
        277: (_SHORT, [4]),  # channels
        278: (_LONG, [rows]),  # in a strip
        279: (_LONG, sizes),
        284: (_SHORT, [2]),  # each channel by itself
        317: (_SHORT, [3]),  # the predictor for floats
        338: (_SHORT, [1]),  # alpha is applied already, so no reader applies it
        339: (_SHORT, [3] * 4),  # floats
    }
    data, entries = b"".join(strips), []
    for tag, ((kind, code), values) in tags.items():
        packed = struct.pack(f"<{len(values)}{code}", *values)
        if len(packed) > 4:
            packed, data = struct.pack("<I", _HEADER_SIZE + len(data)), data + packed
        entries.append(struct.pack("<HHI4s", tag, kind, len(values), packed))
    header = struct.pack("<2sHI", b"II", 42, _HEADER_SIZE + len(data))
    return b"".join([header, data, struct.pack("<H", len(entries)), *entries, bytes(4)])


def _strip(channel: NDArray[np.float32]) -> bytes:
    """Padded to a whole word, on which what follows must start."""
    rows, columns = channel.shape
    by_place = channel.astype(">f4", order="C").view(np.uint8).reshape(rows, columns, 4)
    steps = np.diff(by_place.transpose(0, 2, 1).reshape(rows, -1), prepend=np.uint8(0))
    deflated = zlib.compress(steps.tobytes())
    return deflated + bytes(len(deflated) % 2)
