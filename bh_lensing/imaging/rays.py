"""The sky direction of every pixel, from few rays where the lens is smooth.

The frame is cut into tiles. Rays are followed at their corners, and a tile is interpolated unless
the second differences round it say that this would miss.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .srgb import Floats

type Indices = NDArray[np.intp]
type Follow = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From x and y in pixels to the sky's direction, components first, and whether the ray escapes."""

TILE = 8
_MOST_ERROR = 5e-4  # radians
_MOST_PIXELS = 0.1
_RAYS_AT_ONCE = 1 << 16
_EDGE_RAYS, _EDGE_STRIDE = 21, 13  # a Fibonacci lattice


class PixelRays(NamedTuple):
    """For (tiles, rows, columns) of pixels. Directions have their components first."""

    sky: Floats
    right: Floats  # the neighbours' directions
    above: Floats
    lit: Floats  # the fraction of the pixel that is outside the shadow


class RayGrid:
    def __init__(self, follow: Follow, width: int, height: int) -> None:
        self._follow_some = follow
        x, y = (np.arange(-1, -(-side // TILE) + 2) * TILE for side in (width, height))
        self.sky, escapes = self._follow(x, y[:, None])
        """At the tiles' corners, and at a ring of corners round the frame."""
        self.across, self.up = (np.gradient(self.sky, TILE, axis=axis) for axis in (2, 1))
        pixel = np.maximum(_length(self.across), _length(self.up))[1:-1, 1:-1]
        bent = interpolation_error(self.sky) > np.minimum(_MOST_PIXELS * pixel, _MOST_ERROR)
        # The shadow's edge may bulge into a tile between two corners, so neighbours count too.
        self.dark = ~at_any_corner(at_any_corner(at_any_corner(escapes > 0)))
        shaded = at_any_corner(at_any_corner(at_any_corner(escapes < 1)))
        self.smooth = ~shaded & ~at_any_corner(bent)

    def smooth_rays(self, row: Indices, column: Indices) -> PixelRays:
        sky = interpolated(self.sky, row, column, margin=1)
        return _with_neighbours(sky, np.ones((len(row), TILE, TILE), np.float32))

    def exact_rays(self, row: Indices, column: Indices) -> PixelRays:
        within = np.arange(-1, TILE + 1) + 0.5
        x, y = np.broadcast_arrays(
            column[:, None, None] * TILE + within, row[:, None, None] * TILE + within[:, None]
        )
        sky, escapes = self._follow(x, y)
        rays = _with_neighbours(sky, escapes[:, 1:-1, 1:-1].copy())
        near_light, near_shadow = (
            at_any_corner(at_any_corner(side)) for side in (escapes > 0, escapes < 1)
        )
        edge = near_light & near_shadow
        if edge.any():
            self._resolve_edge(rays, edge, x[:, 1:-1, 1:-1][edge], y[:, 1:-1, 1:-1][edge])
        return rays

    def _resolve_edge(
        self, rays: PixelRays, edge: NDArray[np.bool_], x: NDArray[np.number], y: NDArray[np.number]
    ) -> None:
        """Measures how much of each pixel is lit. One whose centre is not gets a ray that is."""
        order = np.arange(_EDGE_RAYS)
        across, up = (
            (step * order % _EDGE_RAYS + 0.5) / _EDGE_RAYS - 0.5 for step in (1, _EDGE_STRIDE)
        )
        sky, escapes = self._follow(x[:, None] + across, y[:, None] + up)
        lit_ray = sky[:, np.arange(len(x)), escapes.argmax(axis=1)]
        rays.sky[:, edge] = np.where(rays.lit[edge] > 0, rays.sky[:, edge], lit_ray)
        rays.lit[edge] = escapes.mean(axis=1)

    def _follow(self, x: NDArray[np.number], y: NDArray[np.number]) -> tuple[Floats, Floats]:
        x, y = np.broadcast_arrays(x.astype(np.float32), y.astype(np.float32))
        shape, x, y = x.shape, x.ravel(), y.ravel()
        sky, escapes = np.empty((3, x.size), np.float32), np.empty(x.size, np.float32)
        for start in range(0, x.size, _RAYS_AT_ONCE):
            some = slice(start, start + _RAYS_AT_ONCE)
            sky[:, some], escapes[some] = self._follow_some(x[some], y[some])
        return np.where(escapes > 0, sky, 0).reshape(3, *shape), escapes.reshape(shape)


def interpolated(field: Floats, row: Indices, column: Indices, margin: int = 0) -> Floats:
    """From vectors laid out as `RayGrid.sky`, in some tiles and a margin of pixels round each."""
    fraction = (np.arange(-margin, TILE + margin, dtype=np.float32) + 0.5) / TILE
    weights = np.stack([1 - fraction, fraction])
    corners = field[:, row[:, None] + (1, 1, 2, 2), column[:, None] + (1, 2, 1, 2)]
    # Not a matrix product, whose idle threads would spin.
    values = np.einsum("ctk,kp->ctp", corners, np.kron(weights, weights))
    return values.reshape(len(field), len(row), len(fraction), len(fraction))


def interpolation_error(field: Floats) -> Floats:
    """How far `interpolated` misses, near each corner."""
    across, up = np.diff(field[:, 1:-1], 2, axis=2), np.diff(field[:, :, 1:-1], 2, axis=1)
    return (_length(across) + _length(up)) / 8


def at_any_corner(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each cell of a grid in the last two axes."""
    rows = flags[..., 1:, :] | flags[..., :-1, :]
    return rows[..., 1:] | rows[..., :-1]


def _with_neighbours(sky: Floats, lit: Floats) -> PixelRays:
    centre = sky[..., 1:-1, 1:-1].copy()
    right = centre + (sky[..., 1:-1, 2:] - sky[..., 1:-1, :-2]) / 2
    above = centre + (sky[..., 2:, 1:-1] - sky[..., :-2, 1:-1]) / 2
    return PixelRays(centre, right, above, lit)


def _length(vectors: Floats) -> Floats:
    return np.sqrt((vectors**2).sum(axis=0))
