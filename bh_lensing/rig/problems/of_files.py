"""Pictures that the frame depends on, and that are not where the file says."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import CompositorNodeImage, Image, ImageUser, MovieClip, Node, Object, Scene

from ...files import LAST_NUMBER
from ..blender.blocks import role_of
from ..blender.node_copy import nodes_read, nodes_read_in
from ..generate.compositing.compositor import trees_of
from ..generate.world.wrapping import own_surfaces
from ..model.holes import holes_in
from ..model.spacetimes import chosen_spacetime
from .base import Fault, Problem

type _Timing = ImageUser | CompositorNodeImage


class Use(NamedTuple):
    picture: Image | MovieClip | None
    timing: _Timing | None = None  # which frames of a sequence it shows


def uses_among(nodes: Iterable[Node]) -> Iterator[Use]:
    for node in (one for one in nodes if not one.mute):
        if node.type in ("TEX_IMAGE", "TEX_ENVIRONMENT") and not role_of(node.image):
            yield Use(node.image, node.image_user)
        elif isinstance(node, CompositorNodeImage) and node.image:
            yield Use(node.image, node)
        elif node.type == "MOVIECLIP" and node.clip:
            yield Use(node.clip)


def essential_uses(scene: Scene) -> Iterator[tuple[str, Use]]:
    """Those of the sky, the disks and the compositor, each with whose it is."""
    holes = holes_in(scene)
    sockets = {}
    if not holes or holes[0].bh_lensing.sky != "STARS":
        sockets["World"] = own_surfaces(scene.world)
    if scene.render.use_compositing:
        nodes = (node for tree in trees_of(scene) for node in tree.nodes)
        ends = [node for node in nodes if node.type in ("GROUP_OUTPUT", "OUTPUT_FILE")]
        sockets["compositor"] = [socket for node in ends for socket in node.inputs]
    for owner, inputs in sockets.items():
        for use in uses_among(nodes_read(inputs)):
            yield owner, use
    for hole in holes[:1]:
        if hole.bh_lensing.far_sky and chosen_spacetime(hole).has_far_side:
            yield "far sky", Use(hole.bh_lensing.far_sky)
    for switches in (hole.bh_lensing for hole in holes):
        if switches.disk_image and switches.disk != "NONE":
            yield "disk", Use(switches.disk_image)
        if switches.gas_nodes:
            yield from (("gas", use) for use in uses_among(nodes_read_in(switches.gas_nodes)))


def absence(owner: str, use: Use, frames: Iterable[int]) -> str | None:
    """In words, if any of these frames would lack the picture."""
    picture = use.picture
    if picture is None:
        return f"The {owner} has a texture node with no image, which renders magenta"
    if picture.is_missing:
        return f"The {owner}'s image '{picture.name}' is linked from a file that is missing"
    lost = next((path for path in _files(picture, use.timing, frames) if not path.is_file()), None)
    return (
        f"The {owner}'s image '{picture.name}' is missing: there is no '{lost}'" if lost else None
    )


def _files(
    picture: Image | MovieClip, timing: _Timing | None, frames: Iterable[int]
) -> Iterable[Path]:
    is_packed = isinstance(picture, Image) and (picture.packed_file or picture.is_dirty)
    if is_packed or picture.source in ("GENERATED", "VIEWER"):
        return ()
    path = Path(bpy.path.abspath(picture.filepath, library=picture.library))
    if isinstance(picture, Image) and picture.source == "TILED":
        return (path.with_name(_tile_name(path.name, tile.number)) for tile in picture.tiles)
    if picture.source != "SEQUENCE" or timing is None:
        return [path]
    numbers = dict.fromkeys(_number_at(frame, timing) for frame in frames)
    return (path.with_stem(_renumbered(path.stem, number)) for number in numbers)


def _tile_name(name: str, number: int) -> str:
    row, column = divmod(number - 1001, 10)
    return name.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")


def _renumbered(stem: str, number: int) -> str:
    return LAST_NUMBER.sub(lambda digits: f"{number:0{len(digits[0])}}", stem)


def _number_at(frame: int, timing: _Timing) -> int:
    """As Blender's `BKE_image_user_frame_get`."""
    length, place = timing.frame_duration, frame - timing.frame_start + 1
    if length == 0:
        return 0
    within = (place - 1) % length + 1 if timing.use_cyclic else min(max(place, 0), length)
    return within + timing.frame_offset


def _pictures(scene: Scene, _hole: Object) -> Iterator[Problem]:
    found = (absence(owner, use, [scene.frame_current]) for owner, use in essential_uses(scene))
    for message in sorted(set(filter(None, found))):
        yield Fault("image", message)


CHECKS = (_pictures,)
