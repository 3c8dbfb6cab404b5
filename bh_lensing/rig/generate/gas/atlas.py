"""A volume as a shader group. Shaders cannot read a grid, so its slices are tiled into an image.

A texel holds a voxel and the one above it, so that one filtered read gives all eight corners. Each
frame has an image of its own, and a render loads only that one.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Image, NodeTree
from numpy.typing import NDArray

from ....expr import Expr, Kind, Scalar, Vector, constant, group, variable
from ....expr.blender import choose_per_frame, node
from ....expr.functions import clamp, distance, floor, maximum, minimum, mix, vector
from ....expr.structure import Function
from ....expr.textures import blended
from ...blender.blocks import claim, new_tree
from ...blender.drivers import drive_by_frame
from ...blender.groups import library, write_group
from .voxels import Lattice

ROLE = "volume"
BOX = ("Centre", "X Edge", "Y Edge", "Z Edge")  # outputs, in the object's space
_BRANCHES = 16  # images in one group: Blender's time for a tree grows as the square of its zones


class Atlas(NamedTuple):
    image: Image
    lattice: Lattice


def atlas_of(lattice: Lattice, voxels: NDArray[np.float32]) -> Atlas:
    """Heat is weighted by density, or gas would cool towards the empty voxels round it."""
    (across, along, up), (columns, rows) = _padded(lattice), _tiles(lattice)
    slices = np.zeros((rows * columns, along, across, 4), np.float32)
    for channel, values in enumerate((voxels[..., 0], voxels[..., 0] * voxels[..., 1])):
        slices[1 : up - 1, 1:-1, 1:-1, channel] = values
        slices[: up - 2, 1:-1, 1:-1, channel + 2] = values
    pixels = slices.reshape(rows, columns, along, across, 4).swapaxes(1, 2).ravel()
    size = columns * across, rows * along
    image = bpy.data.images.new("Voxels", *size, alpha=True, float_buffer=True, is_data=True)
    claim(image, ROLE, "BH Voxels")
    image.alpha_mode, image.use_half_precision = "CHANNEL_PACKED", False
    image.pixels.foreach_set(pixels)
    image.pack()
    image.buffers_free()  # a long sequence fits in memory only as it is packed
    return Atlas(image, lattice)


def volume_group(frames: Mapping[int, Atlas | None]) -> NodeTree:
    """Each holds from its frame to the next. The first and the last hold for ever."""
    images = list(dict.fromkeys(one.image for one in frames.values() if one))
    live = _by_frame({frame: _values_of(one, images) for frame, one in frames.items()})
    counts, (columns, rows, number) = (
        live["Counts"],
        (live["Tiles"].x, live["Tiles"].y, live["Tiles"].z),
    )

    position = variable("Position", Kind.VECTOR)
    held = clamp(position, -0.5, 0.5)
    voxel = (held + 0.5) * (counts - 1)
    layer = minimum(floor(voxel.z), counts.z - 2)
    row = floor((layer + 0.5) / columns)
    where = ((voxel + 0.5) / counts + vector(layer - row * columns, row, 0)) / vector(
        columns, rows, 1
    )
    read = _read(0, len(images), number, where, voxel.z - layer)
    density = read.x * (distance(held, position) < 1e-9)
    results: dict[str, Expr] = {"Density": density, "Heat": read.y / maximum(read.x, 1e-20)}
    results |= {name: live[name] for name in BOX}
    named = {_name(index): image for index, image in enumerate(images)}
    function = Function("Volume", (position,), tuple(results.items()))
    return write_group(new_tree("Volume", role=ROLE), function, library(named))


@group("Frames")
def _read(first: int, count: int, number: Scalar, where: Vector, rise: Scalar) -> Vector:
    """Density and weighted heat from the image of that number, among `count` from `first` on."""
    size = 1
    while size * _BRANCHES < count:
        size *= _BRANCHES

    def among(start: int, parts: int) -> Vector:
        if parts > 1:
            split = start + parts // 2 * size
            earlier, later = among(start, parts // 2), among(split, parts - parts // 2)
            return choose_per_frame(number > split - 0.5, later, earlier)
        if size > 1:
            return _read(start, min(size, first + count - start), number, where, rise)
        return _between(*blended(_name(start), where), rise)

    return among(first, math.ceil(count / size))


@group("Between Slices")
def _between(colour: Vector, alpha: Scalar, rise: Scalar) -> Vector:
    return mix(colour, vector(colour.z, alpha, 0), rise)


def _name(index: int) -> str:
    return f"voxels {index}"


def _padded(lattice: Lattice) -> tuple[int, ...]:
    """With an empty voxel all round."""
    return tuple(count + 2 for count in lattice.counts)


def _tiles(lattice: Lattice) -> tuple[int, int]:
    across, along, up = _padded(lattice)
    columns = min(math.ceil(math.sqrt((up - 1) * along / across)), up - 1)
    return columns, math.ceil((up - 1) / columns)


def _values_of(atlas: Atlas | None, images: Sequence[Image]) -> dict[str, tuple[float, ...]]:
    if atlas is None:  # a box of no size
        return {"Counts": (3, 3, 3), "Tiles": (1, 1, 0)} | dict.fromkeys(BOX, (0, 0, 0))
    lattice = atlas.lattice
    tiles = (*_tiles(lattice), images.index(atlas.image))
    values = {"Counts": _padded(lattice), "Tiles": tiles}
    return values | {name: tuple(one.tolist()) for name, one in zip(BOX, lattice.box, strict=True)}


def _by_frame(frames: Mapping[int, Mapping[str, tuple[float, ...]]]) -> dict[str, Vector]:
    first = next(iter(frames.values()))
    if all(one == first for one in frames.values()):
        return {name: constant(value) for name, value in first.items()}
    tree = new_tree("Volume on Frame")
    for name in first:
        tree.interface.new_socket(name, in_out="OUTPUT", socket_type="NodeSocketVector")
    sockets = tree.nodes.new("NodeGroupOutput").inputs
    for name in first:
        for axis in range(3):
            steps = {frame: values[name][axis] for frame, values in frames.items()}
            drive_by_frame(sockets[name], "default_value", steps, axis)
    placed = node("ShaderNodeGroup", node_tree=tree, label="On Frame")
    return {name: placed.vector(name) for name in first}
