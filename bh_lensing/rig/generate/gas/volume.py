"""Bakes a hole's `gas_object`, and says when that must be done again."""

import math
import zlib
from collections.abc import Iterable

import numpy as np
from bpy.types import NodeTree, Object, Scene

from ....errors import UserError, message_of
from ...blender import stored
from ...blender.blocks import groups_in, is_edited
from ...live.clock import key_frames
from ...model.holes import is_hole, is_local
from ..tables import is_damaged
from . import origins
from .atlas import Atlas, atlas_of, volume_group
from .voxels import Found, Names, Reader, reading, trimmed

MOST_VOXELS = 256**3  # in the box round one frame's gas
MOST_ALONG = 2048  # on one side of it
MOST_IN_ALL = 16 * MOST_VOXELS
MOST_FRAMES = 2000
_KELVIN = 100.0  # a grid that is nowhere hotter is in units of its own, as a smoke simulation's is


def can_hold_gas(thing: Object) -> bool:
    """Whether it is worth offering."""
    makes_geometry = any(one.type == "NODES" for one in thing.modifiers)
    return (thing.type == "VOLUME" or makes_geometry) and not is_hole(thing)


def baked_of(hole: Object) -> NodeTree | None:
    switches = hole.bh_lensing
    return switches.gas_baked if switches.gas_object else None


def refusal_of(hole: Object) -> str | None:
    """Why the volume was left out, when it was last looked at."""
    return hole.get(stored.REFUSAL) if hole.bh_lensing.gas_object else None


def is_behind(scene: Scene, hole: Object) -> bool:
    baked = baked_of(hole)
    if baked is None:
        return False
    wanted, (first, last) = _frames(scene, hole), baked[stored.FRAMES]
    is_short = len(wanted) > 1 and (wanted[0] < first or wanted[-1] > last)
    return is_short or baked[stored.ORIGINS] != _stamp(hole) or _is_harmed(baked)


def bake(scene: Scene, hole: Object) -> None:
    """A volume that cannot be drawn is an error, and changes nothing."""
    if is_local(hole) and hole.bh_lensing.gas_object:
        hole.bh_lensing.gas_baked = _baked(scene, hole)
        hole.pop(stored.REFUSAL, None)


def sync(scene: Scene, hole: Object) -> None:
    """Bakes a volume that is new to the hole. One that is refused does not stop the build."""
    switches = hole.bh_lensing
    if not is_local(hole):
        return
    if switches.gas_object is None:
        forget(hole)
    elif switches.gas_baked is None and stored.REFUSAL not in hole:
        try:
            bake(scene, hole)
        except UserError as error:
            hole[stored.REFUSAL] = message_of(error)


def forget(hole: Object) -> None:
    if hole.bh_lensing.gas_baked:
        hole.bh_lensing.gas_baked = None
    hole.pop(stored.REFUSAL, None)


def _baked(scene: Scene, hole: Object) -> NodeTree:
    thing, frames = hole.bh_lensing.gas_object, _frames(scene, hole)
    if not can_hold_gas(thing):
        raise UserError(f"'{thing.name}' is no Volume, and has no Geometry Nodes to make one")
    if len(frames) > MOST_FRAMES:
        raise UserError(
            f"'{thing.name}' changes over {len(frames)} frames, and at most {MOST_FRAMES} are"
            " baked: shorten the scene's frame range"
        )
    is_plain = not thing.modifiers
    with reading(thing, _names(hole), scene, origins.simulates(thing)) as reader:
        found = _surveyed(reader, frames, is_plain)
        atlases: dict[object, Atlas] = {}
        shown: dict[int, Atlas | None] = {}
        hottest = 0.0
        for frame, one in found.items():
            key: object = one
            if one.lattice and not (is_plain and one in atlases):
                reader.go_to(frame)
                voxels = reader.voxels(one.lattice, one.names)
                key = one if is_plain else (one, zlib.crc32(voxels))
                holds_gas = voxels[..., 0] > 0
                if key not in atlases and holds_gas.any():
                    atlases[key] = atlas_of(*trimmed(one.lattice, voxels))
                hottest = max(hottest, float(voxels[..., 1].max(where=holds_gas, initial=0)))
            shown[frame] = atlases.get(key)
    lacks = [one.lack for one in found.values() if one.lack]
    if not any(shown.values()):
        where = f" from frame {frames[0]} to {frames[-1]}" if len(frames) > 1 else ""
        raise UserError(f"The volume '{thing.name}' {next(iter(lacks), f'holds no gas{where}')}")
    tree = volume_group(shown)
    tree[stored.ORIGINS], tree[stored.FRAMES] = _stamp(hole), (frames[0], frames[-1])
    tree[stored.HOTTEST] = hottest if hottest < _KELVIN else -1.0
    tree[stored.GAPS] = sum(bool(one.lack and one.file) for one in found.values())
    lattices = [one.lattice for one in atlases.values()]
    tree[stored.COUNTS] = max(lattices, key=lambda one: one.size).counts
    extents = [np.array([1, 0.5, 0.5, 0.5]) @ np.abs(one.box) for one in lattices]
    tree[stored.EXTENT] = np.max(extents, axis=0).tolist()
    return tree


def _surveyed(reader: Reader, frames: Iterable[int], is_plain: bool) -> dict[int, Found]:
    """All sizes are checked before any voxel is read."""
    found: dict[int, Found] = {}
    total, name = 0, reader.thing.name
    for frame in frames:
        reader.go_to(frame)
        one = reader.survey()
        if one.lattice:
            counts, least = " x ".join(map(str, one.lattice.counts)), one.lattice.least_counts
            if math.prod(least) > MOST_VOXELS or max(least) > MOST_ALONG:
                raise UserError(
                    f"The volume '{name}' spans {counts} voxels on frame"
                    f" {frame}. The limit is {MOST_VOXELS:,} (256 x 256 x 256), and {MOST_ALONG}"
                    " on a side: give it larger voxels"
                )
            total += 0 if is_plain and one in found.values() else one.lattice.size
            if total > MOST_IN_ALL:
                raise UserError(
                    f"By frame {frame} the volume '{name}' passes the limit of {MOST_IN_ALL:,}"
                    " voxels in all: give it larger voxels, or shorten the scene's frame range"
                )
        found[frame] = one
    return found


def _frames(scene: Scene, hole: Object) -> range:
    if origins.may_vary(hole.bh_lensing.gas_object):
        return key_frames(scene, scene.frame_start, scene.frame_end)
    return key_frames(scene, scene.frame_current, scene.frame_current)


def _names(hole: Object) -> Names:
    return Names(hole.bh_lensing.gas_density_grid, hole.bh_lensing.gas_temperature_grid)


def _stamp(hole: Object) -> str:
    return origins.stamp(hole.bh_lensing.gas_object, _names(hole))


def _is_harmed(baked: NodeTree) -> bool:
    trees = groups_in(baked)
    images = (one.image for tree in trees for one in tree.nodes if one.type == "TEX_IMAGE")
    return any(map(is_edited, trees)) or any(map(is_damaged, images))
