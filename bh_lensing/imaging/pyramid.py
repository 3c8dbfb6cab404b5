"""A picture and ever smaller copies of it, for reads that are blurred to any width."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from .rays import Indices
from .srgb import Floats


class Pyramid:
    """All levels lie in one array, so that each read can choose its own.

    Each has a border of one pixel, which continues a panorama round the wrap and over the poles.
    """

    def __init__(
        self, shape: tuple[int, int, int], wraps: bool, fill: Callable[[Floats], None]
    ) -> None:
        """`fill` is given the (channels, rows, columns) of the first level."""
        channels, *size = shape
        self.channels = channels
        sizes = [size]
        while max(sizes[-1]) > 1:
            sizes.append([max(side // 2, 1) for side in sizes[-1]])
        self._rows, self._columns = np.array(sizes, np.float32).T
        self._starts = np.cumsum([0, *((rows + 2) * (columns + 2) for rows, columns in sizes)])
        self._store = np.empty((channels, self._starts[-1]), np.float32)
        levels = [
            self._store[:, start:end].reshape(channels, rows + 2, columns + 2)
            for (start, end), (rows, columns) in zip(pairwise(self._starts), sizes, strict=True)
        ]
        fill(levels[0][:, 1:-1, 1:-1])
        for larger, smaller in pairwise(levels):
            for source, target in zip(larger, smaller, strict=True):
                target[1:-1, 1:-1] = _halved(_halved(source[1:-1, 1:-1]).T).T
        for level in levels:
            _fill_border(level, wraps)

    def read(self, x: Floats, y: Floats, width: Floats | None = None) -> Floats:
        """Channels first, at places from 0 to 1. `width` is in pixels of the first level."""
        if width is None or width.max() <= 1:
            return self._bilinear(x, y, 0)
        depth = np.minimum(np.log2(np.maximum(width, 1)), np.float32(len(self._rows) - 1))
        level = depth.astype(np.intp)
        finer = self._bilinear(x, y, level)
        coarser = self._bilinear(x, y, np.minimum(level + 1, len(self._rows) - 1))
        return _blend(finer, coarser, depth - np.floor(depth))

    def _bilinear(self, x: Floats, y: Floats, level: Indices | int) -> Floats:
        rows, columns = self._rows[level], self._columns[level]
        x, y = np.clip(x, 0, 1) * columns + 0.5, np.clip(y, 0, 1) * rows + 0.5
        left, low = np.floor(x), np.floor(y)
        x -= left
        y -= low
        stride = columns.astype(np.intp) + 2
        below = low.astype(np.intp) * stride + left.astype(np.intp) + self._starts[level]
        above = below + stride
        result = np.empty((len(self._store), *x.shape), np.float32)
        for plane, target in zip(self._store, result, strict=True):
            lower, upper = (
                _blend(plane.take(row, mode="clip"), plane[1:].take(row, mode="clip"), x)
                for row in (below, above)
            )
            target[...] = _blend(lower, upper, y)
        return result


def _blend(a: Floats, b: Floats, fraction: Floats) -> Floats:
    """Uses `b` up."""
    b -= a
    b *= fraction
    b += a
    return b


def _halved(rows: Floats) -> Floats:
    """Means over equal fractions of the height, so an odd number of rows does not shift."""
    count, half = len(rows), len(rows) // 2
    if count == 1:
        return rows
    if count % 2 == 0:
        return (rows[::2] + rows[1::2]) * 0.5
    rising = np.arange(1, half + 1, dtype=np.float32)[:, None] / count
    return rows[:-1:2] * rising[::-1] + rows[1::2] * (half / count) + rows[2::2] * rising


def _fill_border(level: Floats, wraps: bool) -> None:
    inner = level[:, 1:-1, 1:-1]
    turn = inner.shape[2] // 2 if wraps else 0
    level[:, [0, -1], 1:-1] = np.roll(inner[:, [0, -1]], turn, axis=2)
    level[:, :, [0, -1]] = level[:, :, [-2, 1] if wraps else [1, -2]]
