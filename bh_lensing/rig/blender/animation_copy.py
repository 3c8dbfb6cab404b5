"""Animates a copied node tree as its original is animated."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import cast

import bpy
from bpy.types import (
    ID,
    Action,
    ActionChannelbag,
    ActionKeyframeStrip,
    AnimData,
    FCurve,
    NlaStrip,
    NlaTrack,
    Node,
    NodeTree,
    Object,
    World,
)

from . import stored
from .blocks import claim, role_of
from .node_copy import describe

_BLENDING = ("action_blend_type", "action_extrapolation", "action_influence", "use_nla")
# In the order in which they can be set.
_OF_A_STRIP = (
    *("action_slot_handle", "action_frame_end", "action_frame_start", "repeat", "scale"),
    *("frame_start_ui", "blend_type", "extrapolation", "blend_in", "blend_out", "use_reverse"),
    "mute",
)
_OF_A_KEY = ("interpolation", "easing", "back", "amplitude", "period")


def follow_animation(source: NodeTree, tree: NodeTree, nodes: list[Node]) -> None:
    """`nodes` are the tree's copies. Actions are shared, so edits to their keys reach both trees.

    Removing or renaming a node does the same to its keys, so that must be over by now.
    """
    if _is_news(tree, describe_animation(source)):
        paths = tuple(node.path_from_id() for node in nodes)
        _play_as(source, tree, lambda action: action)
        _drive_as(source, tree, paths, {})


def follow_paths(source: NodeTree, tree: NodeTree, paths: Mapping[str, str]) -> None:
    """Animates the tree's property at each value of `paths` as the source's at its key is."""
    curves = [one for one in keyed_curves(source) if one.data_path in paths]
    if not _is_news(tree, describe_animation(source) + describe_keys(curves)):
        return

    @cache
    def translated(action: Action) -> Action:
        twin = claim(action.copy(), "action", tree[stored.NAME])
        twin.use_fake_user = False
        for bag in _bags_in(twin):
            for curve in list(bag.fcurves):
                if curve.data_path in paths:
                    curve.data_path = paths[curve.data_path]
                else:
                    bag.fcurves.remove(curve)
        return twin

    former = {player.action for player in players_of(tree)}
    _play_as(source if curves else None, tree, translated)
    _drive_as(source, tree, (*paths, *paths.values()), paths)
    bpy.data.batch_remove([one for one in former if role_of(one) and not one.users])


def players_of(block: NodeTree | Object | World) -> list[AnimData | NlaStrip]:
    """Whatever plays an action on it."""
    data = block.animation_data
    strips = [strip for track in data.nla_tracks for strip in track.strips] if data else []
    everything: list[AnimData | NlaStrip] = [data, *strips]
    return [player for player in everything if player and player.action]


def keyed_curves(block: NodeTree | Object | World) -> list[FCurve]:
    return [
        curve
        for player in players_of(block)
        for bag in _bags_in(player.action)
        if bag.slot_handle == player.action_slot_handle
        for curve in bag.fcurves
    ]


def describe_animation(block: NodeTree | World, names: bool = True) -> str:
    """Changes with all but the keys of its actions. It is empty for a block that is still."""
    data = block.animation_data
    if data is None:
        return ""

    def playing(player: AnimData | NlaStrip, *settings: str) -> list[object]:
        name = player.action.name if player.action and names else None
        return [name, *(getattr(player, setting) for setting in settings)]

    parts = [playing(data, "action_slot_handle", *_BLENDING)]
    parts += [list(describe(curve)) for curve in data.drivers]
    for track in data.nla_tracks:
        parts += [[track.mute], *(playing(strip, *_OF_A_STRIP) for strip in track.strips)]
    return f"{zlib.crc32(repr(parts).encode()):08x}"


def describe_keys(curves: Iterable[FCurve]) -> str:
    parts: list[object] = []
    for curve in curves:
        parts += [curve.data_path, curve.array_index, curve.extrapolation, curve.mute]
        parts += [list(describe(modifier)) for modifier in curve.modifiers]
        for key in curve.keyframe_points:
            parts += [*key.co, *key.handle_left, *key.handle_right]
            parts += [getattr(key, name) for name in _OF_A_KEY]
    return f"{zlib.crc32(repr(parts).encode()):08x}" if parts else ""


def _bags_in(action: Action) -> list[ActionChannelbag]:
    strips = [cast(ActionKeyframeStrip, one) for layer in action.layers for one in layer.strips]
    return [bag for strip in strips for bag in strip.channelbags]


def _is_news(tree: ID, checksum: str) -> bool:
    if tree.get(stored.ANIMATION, "") == checksum:
        return False
    tree[stored.ANIMATION] = checksum
    return True


def _play_as(source: NodeTree | None, tree: NodeTree, twin_of: Callable[[Action], Action]) -> None:
    original, data = source.animation_data if source else None, tree.animation_data_create()
    for track in list(data.nla_tracks):
        data.nla_tracks.remove(track)
    data.action = twin_of(original.action) if original and original.action else None
    if original is None:
        return
    if data.action:
        data.action_slot_handle = original.action_slot_handle
    for name in _BLENDING:
        setattr(data, name, getattr(original, name))
    for track in original.nla_tracks:
        _copy_track(track, data.nla_tracks.new(), twin_of)


def _drive_as(
    source: NodeTree, tree: NodeTree, stems: tuple[str, ...], renamed: Mapping[str, str]
) -> None:
    """For the paths that start with one of the stems."""
    drivers = tree.animation_data.drivers
    for curve in [one for one in drivers if one.data_path.startswith(stems)]:
        drivers.remove(curve)
    for curve in source.animation_data.drivers if source.animation_data else ():
        if curve.data_path.startswith(stems):
            twin = drivers.from_existing(src_driver=curve)
            twin.data_path = renamed.get(curve.data_path, curve.data_path)


def _copy_track(track: NlaTrack, twin: NlaTrack, twin_of: Callable[[Action], Action]) -> None:
    twin.mute = track.mute
    for strip in (one for one in track.strips if one.action):
        # Out of the others' way until it has its own length.
        copy = twin.strips.new(strip.name, int(strip.frame_end) + 1, twin_of(strip.action))
        for name in _OF_A_STRIP:
            setattr(copy, name, getattr(strip, name))
