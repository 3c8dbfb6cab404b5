"""Animates a copied node tree as its original is animated."""

import zlib
from typing import Any

from bpy.types import AnimData, NlaStrip, NlaTrack, Node, NodeTree

from . import stored
from .node_copy import describe

_BLENDING = ("action_blend_type", "action_extrapolation", "action_influence", "use_nla")
# In the order in which they can be set.
_OF_A_STRIP = (
    *("action_slot_handle", "action_frame_end", "action_frame_start", "repeat", "scale"),
    *("frame_start_ui", "blend_type", "extrapolation", "blend_in", "blend_out", "use_reverse"),
    "mute",
)


def follow_animation(source: NodeTree, tree: NodeTree, nodes: list[Node]) -> None:
    """`nodes` are the tree's copies. Actions are shared, so edits to their keys reach both trees.

    Removing or renaming a node does the same to its keys, so that must be over by now.
    """
    checksum = describe_animation(source)
    if tree.get(stored.ANIMATION, "") == checksum:
        return
    tree[stored.ANIMATION] = checksum
    original, data = source.animation_data, tree.animation_data_create()
    paths = tuple(node.path_from_id() for node in nodes)
    for curve in [one for one in data.drivers if one.data_path.startswith(paths)]:
        data.drivers.remove(curve)
    for track in list(data.nla_tracks):
        data.nla_tracks.remove(track)
    data.action = original.action if original else None
    if original is None:
        return
    if data.action:
        data.action_slot = original.action_slot
    for name in _BLENDING:
        setattr(data, name, getattr(original, name))
    for track in original.nla_tracks:
        _copy_track(track, data.nla_tracks.new())
    for curve in original.drivers:
        if curve.data_path.startswith(paths):
            data.drivers.from_existing(src_driver=curve)


def describe_animation(tree: NodeTree) -> str:
    """Changes with all but the keys of its actions. It is empty for a tree that is still."""
    data = tree.animation_data
    if data is None:
        return ""
    parts = [_playing(data, "action_slot_handle", *_BLENDING)]
    parts += [list(describe(curve)) for curve in data.drivers]
    for track in data.nla_tracks:
        parts += [[track.mute], *(_playing(strip, *_OF_A_STRIP) for strip in track.strips)]
    return f"{zlib.crc32(repr(parts).encode()):08x}"


def _playing(player: AnimData | NlaStrip, *names: str) -> list[Any]:
    return [player.action and player.action.name, *(getattr(player, name) for name in names)]


def _copy_track(track: NlaTrack, twin: NlaTrack) -> None:
    twin.mute = track.mute
    for strip in (one for one in track.strips if one.action):
        # Out of the others' way until it has its own length.
        copy = twin.strips.new(strip.name, int(strip.frame_end) + 1, strip.action)
        for name in _OF_A_STRIP:
            setattr(copy, name, getattr(strip, name))
