"""Writes linear light to a picture file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import UserError
from ..files import whole_file
from . import oiio, srgb
from .reading import PRIMARIES, TYPE_NAMES, Header
from .srgb import Floats, Pixels


class _Format(NamedTuple):
    name: str
    kinds: tuple[str, ...]  # from the least precise
    holds_alpha: bool
    options: Mapping[str, str | int]


_MODELS = {1: b"GRAY", 3: b"RGB "}
_JPEG = _Format("jpeg", ("uint8",), False, {"compression": "jpeg:95"})
_TIFF = _Format("tiff", ("uint8", "uint16", "float16", "float32"), True, {"compression": "zip:1"})
_FORMATS = {
    # On a photograph, runs of differences pack as well as zlib's search, in a tenth of the time.
    ".png": _Format("png", ("uint8", "uint16"), True, {"compression": "rle", "png:filter": 16}),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".hdr": _Format("hdr", ("float32",), False, {}),
    ".exr": _Format("openexr", ("float16", "float32"), True, {"compression": "piz"}),
}


@dataclass(frozen=True)
class Encoding:
    """How one file stores its pixels."""

    format: _Format
    header: Header

    @staticmethod
    def of(path: Path, wanted: Header) -> "Encoding":
        """The nearest to what is wanted that the file's format holds."""
        if path.suffix.lower() not in _FORMATS:
            raise UserError(f"Cannot write '{path}': its name must end in {', '.join(_FORMATS)}")
        form = _FORMATS[path.suffix.lower()]
        kind = wanted.kind.name if wanted.kind.name in form.kinds else form.kinds[-1]
        if form is _TIFF and kind == "float16":  # which few programs read
            kind = "float32"
        # A profile is for one encoding and one colour model, which CMYK's no longer is.
        model = wanted.profile is not None and bytes(wanted.profile[16:20])
        fits = np.dtype(kind).kind == wanted.kind.kind and model == _MODELS[wanted.colours]
        header = wanted._replace(
            colours=3 if form.name in ("hdr", "openexr") else wanted.colours,
            has_alpha=wanted.has_alpha and form.holds_alpha,
            kind=np.dtype(kind),
            profile=wanted.profile if fits else None,
            primaries=wanted.primaries if form.name == "openexr" else {},
        )
        return Encoding(form, header)

    @property
    def channels(self) -> int:
        return self.header.colours + self.header.has_alpha

    def encode(self, planes: Floats) -> list[Pixels]:
        """The file's channels, from premultiplied planes of which an even number ends in alpha."""
        header = self.header
        light, alpha = planes[: 1 if len(planes) < 3 else 3], planes[-1]
        light = np.broadcast_to(light, (header.colours, *alpha.shape))
        if header.kind.kind == "f":
            top = float(np.finfo(header.kind).max)
            return [*np.clip(light, -top, top), alpha][: self.channels]
        if not header.has_alpha:
            return list(srgb.encode(light, header.kind))
        straight = light / np.maximum(alpha, 1e-9)
        return [*srgb.encode(straight, header.kind), srgb.quantise(alpha, header.kind)]

    def write(self, path: Path, pixels: Pixels) -> None:
        """(rows, columns, channels), top row first. The file appears whole or not at all."""
        file = oiio.library().ImageOutput.create(self.format.name)
        with whole_file(path) as draft:
            written = file.open(os.fsencode(draft), self._spec()) and file.write_image(pixels)
            if not (file.close() and written):
                raise UserError(f"Cannot write '{path}': {file.geterror()}")

    def _spec(self) -> oiio.ImageSpec:
        library, header = oiio.library(), self.header
        kind = TYPE_NAMES[header.kind.name]
        spec = library.ImageSpec(header.width, header.height, self.channels, kind)
        spec.channelnames = tuple(("Y" if header.colours == 1 else "RGB") + "A" * header.has_alpha)
        spec.alpha_channel = header.colours if header.has_alpha else -1
        if header.kind.kind != "f":
            spec.attribute("oiio:UnassociatedAlpha", 1)
        for name, value in self.format.options.items():
            spec.attribute(name, value)
        if header.profile is not None:
            profile_type = library.TypeDesc(f"uint8[{len(header.profile)}]")
            spec.attribute("ICCProfile", profile_type, header.profile)
        for name, tag in header.primaries.items():
            spec.attribute(name, library.TypeDesc(PRIMARIES[name]), tag)
        return spec
