"""Lenses a picture or a sequence, from files to files."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..errors import UserError
from ..expr.functions import vector
from ..optics.plate import Flat, Panorama, Plate
from . import remap
from .lens import ImageLens, Tint
from .pyramid import Pyramid
from .reading import Header, check_size, read_header, read_into
from .writing import Encoding


def lens_files(
    frames: Sequence[tuple[Path, Path]],
    lens: ImageLens,
    fallback: Path | None = None,
    st_map: Path | None = None,
) -> Iterator[Path]:
    """Yields each file as it is written. Every header is checked before the first."""
    sources, targets = (list(paths) for paths in zip(*frames, strict=True))
    extra = [fallback] if fallback else []
    headers = {path: read_header(path) for path in sources + extra}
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
    for (source, target), encoding in zip(frames, encodings, strict=True):
        _write_frame(target, encoding, batches, [pyramid(source, plates[0]), *behind], tint)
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


def _write_frame(
    path: Path,
    encoding: Encoding,
    batches: Iterable[remap.TileBatch],
    pyramids: Sequence[Pyramid],
    tint: Tint | None,
) -> None:
    header = encoding.header
    black = np.array([[0], [0], [0], [1]], np.float32)[3 - header.colours :]
    pixels = remap.assemble(
        batches,
        lambda batch: encoding.encode(remap.lensed(batch, pyramids, tint)),
        np.concatenate(encoding.encode(black)).astype(header.kind),
        (header.width, header.height),
    )
    encoding.write(path, pixels)
