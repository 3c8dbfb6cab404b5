"""A light model's tables, as packed images."""

import zlib

import bpy
import numpy as np
from bpy.types import Image

from ...optics.spacetime import Spacetime
from ...solver import tables
from ..blender import stored
from ..blender.blocks import claim, role_of

_ROLE = "table"


def table_images(spacetime: Spacetime) -> dict[str, Image]:
    """The images by table name. Those that the file already holds, unharmed, are used again."""
    return {name: table_image(name, table) for name, table in spacetime.tables().items()}


def is_damaged(image: Image | None) -> bool:
    """A quick look at a table's settings. Baking checks its pixels too."""
    return (
        image is None
        or not image.packed_file
        or image.is_dirty
        or image.use_half_precision
        or image.alpha_mode != "CHANNEL_PACKED"
        or not image.colorspace_settings.is_data
    )


def table_image(name: str, table: tables.Table) -> Image:
    checksum = f"{zlib.crc32(table):08x}"
    for image in bpy.data.images:
        same = role_of(image) == _ROLE and image.get(stored.CHECKSUM) == checksum
        if same and not image.library and not is_damaged(image) and _holds(image, table):
            return image
    rows, columns, _ = table.shape
    image = bpy.data.images.new(name, columns, rows, alpha=True, float_buffer=True, is_data=True)
    claim(image, _ROLE, f"BH Table {name.title()}")[stored.CHECKSUM] = checksum
    image.alpha_mode = "CHANNEL_PACKED"
    image.use_half_precision = False
    image.pixels.foreach_set(table.flatten())
    image.pack()  # or the pixels are lost on saving
    return image


def _holds(image: Image, table: tables.Table) -> bool:
    if len(image.pixels) != table.size:
        return False
    pixels = np.empty(table.size, np.float32)
    image.pixels.foreach_get(pixels)
    return np.array_equal(pixels, table.ravel())
