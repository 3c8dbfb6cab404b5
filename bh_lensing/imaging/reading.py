"""Reads a picture file into linear light."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from . import oiio, srgb
from .srgb import Floats, Pixels

PIXEL_LIMIT = 200_000_000
TYPE_NAMES = {"uint8": "uint8", "uint16": "uint16", "float16": "half", "float32": "float"}
PRIMARIES = {"colorInteropID": "string", "chromaticities": "float[8]"}
_ROWS_AT_ONCE = 16


class Header(NamedTuple):
    width: int  # once it is turned upright
    height: int
    colours: int  # 1 or 3
    has_alpha: bool
    kind: np.dtype  # integers hold sRGB, and floats linear light
    profile: NDArray[np.uint8] | None  # an ICC profile, which passes through unapplied
    primaries: Mapping[str, object]  # an EXR's word on its colour space, which does too


def check_size(width: int, height: int, what: str) -> None:
    if width * height > PIXEL_LIMIT:
        raise UserError(
            f"{what} is {width} x {height}, past the limit of {PIXEL_LIMIT // 10**6} megapixels"
        )


def read_header(path: Path) -> Header:
    with _opened(path) as file:
        return _header(file.spec())


def read_into(path: Path, planes: Floats) -> None:
    """Fills (channels, rows, columns), bottom row first, with premultiplied linear light.

    An even number of planes ends in alpha. Grey fills three planes as well as one.
    """
    with _opened(path) as file:
        spec = file.spec()
        header = _header(spec)
        kind = TYPE_NAMES[header.kind.name]
        first = _first_channel(spec)
        stored = file.read_image(0, 0, first, first + header.colours + header.has_alpha, kind)
        # A JPEG that is cut short is padded with a mere warning. Its other warnings are harmless.
        complaint = file.geterror()
        if stored is None or "premature end" in complaint.lower():
            raise UserError(f"Cannot read '{path}': {complaint}")
    straight = bool(spec.get_int_attribute("oiio:UnassociatedAlpha"))
    pixels = _upright(_framed(stored, spec), spec.get_int_attribute("Orientation", 1))[::-1]
    colours = 1 if len(planes) < 3 else 3
    for start in range(0, header.height, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        strip = np.moveaxis(pixels[rows], -1, 0)
        light, alpha = _light(strip, header, straight)
        planes[:colours, rows] = light
        planes[colours:, rows] = alpha


@contextmanager
def _opened(path: Path) -> Iterator[oiio.ImageInput]:
    if not path.is_file():
        raise UserError(f"'{path}' is not a file" if path.exists() else f"There is no '{path}'")
    library = oiio.library()
    wishes = library.ImageSpec()
    wishes.attribute("oiio:UnassociatedAlpha", 1)  # or it multiplies the codes, not the light
    file = library.ImageInput.open(os.fsencode(path), wishes)
    try:
        if file is None:
            raise UserError(f"Cannot read '{path}' as a picture: {library.geterror()}")
        spec = file.spec()
        if spec.deep or spec.depth > 1:
            raise UserError(f"'{path}' is a deep or volume image: flatten it first")
        check_size(spec.width, spec.height, f"'{path}'")
        check_size(spec.full_width, spec.full_height, f"'{path}'")
        yield file
    except UnicodeDecodeError:
        raise UserError(f"Cannot read '{path}' as a picture: its header is damaged") from None
    finally:
        if file is not None:
            file.close()


def _header(spec: oiio.ImageSpec) -> Header:
    width, height = spec.full_width, spec.full_height
    if spec.get_int_attribute("Orientation", 1) in (5, 6, 7, 8):
        width, height = height, width
    colours = 1 if spec.nchannels < 3 else 3
    after = _first_channel(spec) + colours
    following = "".join(spec.channelnames[after : after + 1])
    has_alpha = spec.alpha_channel == after or following.rpartition(".")[2] == "A"
    kinds = {"uint8": "uint8", "half": "float16", "float": "float32", "double": "float32"}
    kind = np.dtype(kinds.get(str(spec.format), "uint16"))
    primaries = {name: value for name in PRIMARIES if (value := spec.getattribute(name))}
    profile = spec.getattribute("ICCProfile")
    return Header(width, height, colours, has_alpha, kind, profile, primaries)


def _first_channel(spec: oiio.ImageSpec) -> int:
    """A multilayer render lists its passes by name, so the picture may come after others."""
    names = enumerate(spec.channelnames)
    return next((index for index, name in names if name.endswith(".Combined.R")), 0)


def _framed(stored: Pixels, spec: oiio.ImageSpec) -> Pixels:
    """An EXR may store more or less than its frame."""
    left, top = spec.x - spec.full_x, spec.y - spec.full_y
    if (left, top, spec.width, spec.height) == (0, 0, spec.full_width, spec.full_height):
        return stored
    frame = np.zeros((spec.full_height, spec.full_width, stored.shape[2]), stored.dtype)
    target = frame[max(top, 0) :, max(left, 0) :]
    source = stored[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]
    target[: source.shape[0], : source.shape[1]] = source
    return frame


def _upright(pixels: Pixels, orientation: int) -> Pixels:
    """By the EXIF orientation. OpenImageIO 3.1's `reorient` turns 5 and 7 upside down."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return pixels[::-1] if orientation in (3, 4, 7, 8) else pixels


def _light(strip: Pixels, header: Header, straight: bool) -> tuple[Floats, Floats | float]:
    if header.kind.kind == "f":
        is_half = header.kind == np.float16
        values = _halves().take(strip.view(np.uint16), mode="clip") if is_half else _finite(strip)
        light, alpha = values[: header.colours], values[-1] if header.has_alpha else 1.0
        return light * alpha if straight else light, alpha
    if not header.has_alpha:
        return srgb.decode(strip), 1.0
    alpha = strip[-1] / np.float32(np.iinfo(header.kind).max)
    if straight:
        return srgb.decode(strip[:-1]) * alpha, alpha
    return srgb.decode_fractions(
        strip[:-1] / np.maximum(strip[-1], 1).astype(np.float32)
    ) * alpha, alpha


def _finite(values: Floats) -> Floats:
    """One NaN or infinity would spread over every blurred level."""
    top = min(float(np.finfo(values.dtype).max), 1e30)
    return np.where(np.isnan(values), 0, np.clip(values, -top, top)).astype(np.float32, copy=False)


@cache
def _halves() -> Floats:
    """Every half float by its bits. Looking them up is quicker than NumPy's conversion."""
    with np.errstate(invalid="ignore"):
        return _finite(np.arange(1 << 16, dtype=np.uint16).view(np.float16))
