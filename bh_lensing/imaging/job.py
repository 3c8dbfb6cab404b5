"""Lenses a picture or a sequence, from files to files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import UserError
from ..expr.functions import vector
from ..optics.plate import Flat, Panorama, Plate
from . import remap
from .lens import ImageLens, Tint
from .pyramid import Pyramid
from .reading import Header, check_size, read_header, read_into
from .srgb import Floats, Pixels
from .writing import Encoding


class _Side(NamedTuple):
    batches: Iterable[remap.TileBatch]
    pyramids: Sequence[Pyramid]


def lens_files(
    frames: Sequence[tuple[Path, Path]],
    lens: ImageLens,
    fallback: Path | None = None,
    st_map: Path | None = None,
    far_sky: Path | None = None,
) -> Iterator[Path]:
    """Yields each file as it is written. Every header is checked before the first.

    With no `far_sky`, a wormhole's far side has the same pictures as its near side.
    """
    if far_sky and not lens.has_far_side:
        raise UserError("Only a wormhole has a far sky: choose that model too")
    sources, targets = (list(paths) for paths in zip(*frames, strict=True))
    extra = [fallback] if fallback else []
    headers = {path: read_header(path) for path in filter(None, (*sources, fallback, far_sky))}
    source_size = _common_size({path: headers[path] for path in sources})
    plates: list[Plate] = [lens.plate(source_size)]
    if fallback and not isinstance(plates[0], Flat):
        raise UserError("No ray leaves a panorama, so it takes no fallback")
    plates += [Panorama(vector(*headers[path][:2], 0)) for path in extra]

    size = lens.output_size(source_size)
    check_size(*size, "The output")
    is_cut_out = isinstance(plates[0], Flat) and lens.outside == "TRANSPARENT"
    tint = lens.tint(source_size)
    colours = 3 if tint else max(header.colours for header in headers.values())
    has_alpha = is_cut_out or any(header.has_alpha for header in headers.values())
    wanted = (
        headers[source]._replace(
            width=size[0], height=size[1], colours=colours, has_alpha=has_alpha
        )
        for source in sources
    )
    encodings = list(map(Encoding.of, targets, wanted))
    if is_cut_out and not encodings[0].header.has_alpha:
        raise UserError(f"'{targets[0]}' cannot be transparent: write a PNG, TIFF or EXR")
    if st_map and st_map.suffix.lower() != ".exr":
        raise UserError(f"An ST map is a 32-bit EXR, so '{st_map}' must end in .exr")

    def pyramid(path: Path, plate: Plate) -> Pyramid:
        shape = (colours + has_alpha, headers[path].height, headers[path].width)
        return Pyramid(shape, isinstance(plate, Panorama), partial(read_into, path))

    batches: Iterable[remap.TileBatch] = remap.plan(lens.rays(source_size), plates)
    if len(frames) > 1 or st_map:
        batches = list(batches)
    behind = [pyramid(path, plates[1]) for path in extra]
    far_plates: list[Plate] = [Panorama(vector(*headers[far_sky][:2], 0))] if far_sky else plates
    far_pyramids = [pyramid(far_sky, far_plates[0])] if far_sky else []
    far_rays = [lens.rays(source_size, far_side=True)] if lens.has_far_side else []
    far_batches = [list(remap.plan(rays, far_plates)) for rays in far_rays]
    for (source, target), encoding in zip(frames, encodings, strict=True):
        near = _Side(batches, [pyramid(source, plates[0]), *behind])
        far = [_Side(one, far_pyramids or near.pyramids) for one in far_batches]
        _write_frame(target, encoding, [near, *far], tint)
        yield target
    if st_map:
        pixels = remap.assemble(batches, remap.st_map, np.array([0, 0, 1, 0], np.float32), size)
        header = Header(*size, 3, True, pixels.dtype, None, {"colorInteropID": "data"})
        Encoding.of(st_map, header).write(st_map, pixels)
        yield st_map


def _common_size(headers: dict[Path, Header]) -> tuple[int, int]:
    (first, (width, height, *_)), *others = headers.items()
    for path, header in others:
        if (header.width, header.height) != (width, height):
            raise UserError(
                f"'{path}' is {header.width} x {header.height}, but '{first}' is "
                f"{width} x {height}: a sequence has one size"
            )
    return width, height


def _write_frame(path: Path, encoding: Encoding, sides: Sequence[_Side], tint: Tint | None) -> None:
    header = encoding.header

    def assembled(
        side: _Side, encode: Callable[[Floats], Iterable[Pixels]], dark: Pixels
    ) -> Pixels:
        return remap.assemble(
            side.batches,
            lambda batch: encode(remap.lensed(batch, side.pyramids, tint)),
            dark,
            (header.width, header.height),
        )

    if len(sides) == 1:
        black = np.array([[0], [0], [0], [1]], np.float32)[3 - header.colours :]
        dark = np.concatenate(encoding.encode(black)).astype(header.kind)
        return encoding.write(path, assembled(sides[0], encoding.encode, dark))
    # Each is black where the other is not, and on the mouth's edge their light must add.
    dark = np.zeros(sides[0].pyramids[0].channels, np.float32)
    dark[-1] = len(dark) % 2 == 0  # an even number of planes ends in alpha
    near, far = (assembled(side, iter, dark) for side in sides)
    planes = encoding.encode(np.moveaxis(near + far - dark, -1, 0))
    encoding.write(path, np.stack(planes, axis=-1).astype(header.kind))
