"""Where each pixel of a lensed frame reads its plates, and the reading itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..expr import Kind, Scalar, Vector, variable
from ..expr.evaluate import evaluate
from ..expr.functions import maximum, vector
from ..optics.plate import SHARP, Plate, footprint
from .lens import Tint
from .pyramid import Pyramid
from .rays import (
    TILE,
    Indices,
    PixelRays,
    RayGrid,
    at_any_corner,
    interpolated,
    interpolation_error,
)
from .srgb import Floats, Pixels

_TILES_AT_ONCE = 512  # few enough to stay in the processor's cache
_MOST_PIXELS = 0.02
_UNBLURRED = 2.0  # a footprint that spans no more pixels has a width under 1
_SKY, _RIGHT, _ABOVE = (variable(name, Kind.VECTOR) for name in ("sky", "right", "above"))


class _Read(NamedTuple):
    x: Floats
    y: Floats
    fraction: Floats  # of the light that this plate supplies


class _Reads(NamedTuple):
    """Of one plate. Their mean is the pixel."""

    reads: Sequence[_Read]
    width: Floats | None = None


class TileBatch(NamedTuple):
    """Some tiles of the map. Tiles that are in no batch are all shadow."""

    row: Indices
    column: Indices
    lit: Floats | None  # None if all are
    centre: Callable[[], Sequence[Floats]]  # the read of the first plate with no filter
    plates: Sequence[_Reads]


def plan(grid: RayGrid, plates: Sequence[Plate]) -> Iterator[TileBatch]:
    """A second plate supplies the light that the first does not."""
    centres = [_parts(plate.place(_SKY)) for plate in plates]
    squeezed, blurred, curved = np.zeros((3, *grid.smooth.shape), bool)
    corners = []
    for plate, centre in zip(plates, centres, strict=True):
        span = maximum(plate.pixels_between(_SKY, _RIGHT), plate.pixels_between(_SKY, _ABOVE))
        spans = _run(span, grid.sky, grid.sky + grid.across, grid.sky + grid.up)
        squeezed |= at_any_corner(spans[1:-1, 1:-1] > SHARP)
        blurred |= at_any_corner(spans[1:-1, 1:-1] > _UNBLURRED)
        corners.append(np.stack(np.broadcast_arrays(*_run(centre, grid.sky))))
        in_pixels = corners[-1] * _run(vector(plate.size.x, plate.size.y, 1))[:, None, None]
        curved |= at_any_corner(interpolation_error(in_pixels) > _MOST_PIXELS)

    def sharp(row: Indices, column: Indices, reads: Sequence[_Read]) -> TileBatch:
        return TileBatch(row, column, None, lambda: reads[0], [_Reads([read]) for read in reads])

    # Most tiles can skip the projection too. The wrap, the poles and a plate's edges cannot.
    for tiles in _batches(grid.smooth & ~squeezed & ~curved):
        yield sharp(*tiles, [_Read(*interpolated(places, *tiles)) for places in corners])
    for tiles in _batches(grid.smooth & ~squeezed & curved):
        sky = interpolated(grid.sky, *tiles)
        yield sharp(*tiles, [_Read(*_run(centre, sky)) for centre in centres])

    areas = [footprint(plate, _SKY, _RIGHT, _ABOVE) for plate in plates]

    def filtered(row: Indices, column: Indices, rays: PixelRays) -> TileBatch:
        reads = []
        for area in areas:
            places, width = _run((tuple(map(_parts, area.places)), area.width), *rays[:3])
            reads.append(_Reads([_Read(*place) for place in places], width))
        return TileBatch(row, column, rays.lit, partial(_run, centres[0], rays.sky), reads)

    # Kept apart, the lightly squeezed tiles need only the pyramid's first level.
    for kind in squeezed & ~blurred, blurred:
        for tiles in _batches(grid.smooth & kind):
            yield filtered(*tiles, grid.smooth_rays(*tiles))
    for tiles in _batches(~grid.smooth & ~grid.dark):
        yield filtered(*tiles, grid.exact_rays(*tiles))


def lensed(batch: TileBatch, pyramids: Sequence[Pyramid], tint: Tint | None = None) -> Floats:
    """Planes of (tiles, rows, columns). An even number ends in alpha, and the shadow is opaque."""
    planes = _mean(batch.plates[0], pyramids[0])
    if len(pyramids) > 1:
        missing = 1 - np.mean([read.fraction for read in batch.plates[0].reads], axis=0)
        planes += _mean(batch.plates[1], pyramids[1]) * missing
    if tint is not None:
        within = np.arange(TILE, dtype=np.float32) + 0.5
        x, y = (part[:, None, None] * TILE for part in (batch.column, batch.row))
        planes[:3] *= tint(*np.broadcast_arrays(x + within, y + within[:, None]))
    if batch.lit is not None:
        planes *= batch.lit
        if len(planes) % 2 == 0:
            planes[-1] += 1 - batch.lit
    return planes


def st_map(batch: TileBatch) -> Floats:
    """S, T, the shadow's matte, and the fraction of the pixel that the plate supplies."""
    x, y, fraction = batch.centre()
    lit = np.ones_like(x) if batch.lit is None else batch.lit
    return np.stack([x * (lit > 0), y * (lit > 0), 1 - lit, fraction * lit])


def assemble(
    batches: Iterable[TileBatch],
    channels_of: Callable[[TileBatch], Iterable[Pixels]],
    shadow: Pixels,
    size: tuple[int, int],
) -> Pixels:
    """(rows, columns, channels), top row first, of the type of the `shadow`'s pixel."""
    width, height = size
    rows, columns = -(-height // TILE), -(-width // TILE)
    frame = np.empty((rows * TILE, columns * TILE, len(shadow)), shadow.dtype)
    frame[:] = np.tile(shadow, (columns * TILE, 1))
    tiles = frame[::-1].reshape(rows, TILE, columns, TILE, len(shadow))
    for batch in batches:
        tiles[batch.row, :, batch.column] = np.stack(list(channels_of(batch)), axis=-1)
    return frame[-height:, :width]


def _mean(plate: _Reads, pyramid: Pyramid) -> Floats:
    def weighted(read: _Read) -> Floats:
        planes, weight = pyramid.read(read.x, read.y, plate.width), read.fraction / len(plate.reads)
        return planes if np.all(weight == 1) else planes * weight

    return sum(map(weighted, plate.reads[1:]), weighted(plate.reads[0]))


def _batches(chosen: NDArray[np.bool_]) -> Iterator[tuple[Indices, Indices]]:
    row, column = np.nonzero(chosen)
    for start in range(0, len(row), _TILES_AT_ONCE):
        yield row[start : start + _TILES_AT_ONCE], column[start : start + _TILES_AT_ONCE]


def _parts(place: Vector) -> tuple[Scalar, Scalar, Scalar]:
    return place.x, place.y, place.z


def _run(nest: object, *directions: Floats) -> Any:
    """The nest with arrays for its expressions, which no type can state."""
    given = zip((_SKY, _RIGHT, _ABOVE), directions, strict=False)
    return evaluate(nest, {name: np.moveaxis(value, 0, -1) for name, value in given})
