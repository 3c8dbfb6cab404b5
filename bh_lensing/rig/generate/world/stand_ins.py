"""Worlds that stand in for none, or for one that we may not change."""

import zlib
from collections.abc import Callable, Container, Iterator

import bpy
from bpy.types import ID, World, bpy_struct

from ...blender import stored
from ...blender.actions import actions_of, actions_of_others, outline, own_actions
from ...blender.animation_copy import describe_animation, describe_keys, keyed_curves
from ...blender.blocks import claim

# Blender's book-keeping, and what changes when a World is only looked at.
_IDLE = {"rna_type", "select", "active", "active_index", "active_item", "is_valid", "frame_current"}
_IDLE |= {"animation_data", "preview", "interface", "internal_links", "enum_definition"}
_IDLE |= {"original", "tag", "use_fake_user", "use_extra_user", "library_weak_reference"}
_IDLE |= {"override_library", "library", "asset_data", "use_nodes", "location_absolute"}
_FITTED = {"location", "width", "height"}  # of a frame, whenever it is drawn


def is_stand_in(world: World | None) -> bool:
    return world is not None and stored.ORIGINAL in world


def new_space() -> World:
    world = bpy.data.worlds.new("Space")
    (background,) = (node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = (0, 0, 0, 1)
    world[stored.ORIGINAL], world[stored.KNOWN_AS] = False, world.name
    world[stored.AS_MADE] = summary(world)
    return world


def stand_in_for(original: World) -> World:
    world = local_copy(original)
    if not is_stand_in(original):
        world.name = f"{original.name} (lensed)"
        world[stored.ORIGINAL], world[stored.KNOWN_AS] = original, world.name
    elif _has_our_name(original):
        world[stored.KNOWN_AS] = world.name
    return world


def local_copy(original: World) -> World:
    world = original.copy()
    world.use_fake_user = False
    own_actions(world)
    return world


def retire(world: World, unwrapped_summary: Callable[[World], str]) -> None:
    """Puts the original back, unless that would lose work. The wrapper must be gone."""
    if not is_stand_in(world):
        return
    if _is_untouched(world, unwrapped_summary):
        if original := world[stored.ORIGINAL]:
            world.user_remap(original)
        discard(world)
    else:
        for key in (stored.ORIGINAL, stored.AS_MADE, stored.KNOWN_AS):
            world.pop(key, None)
        for action in actions_of(world):
            action.pop(stored.AS_MADE, None)


def discard(world: World) -> None:
    """Its actions go in the sweep, once our copy of the sky has let go of them too."""
    for action in actions_of(world) - actions_of_others(world):
        claim(action, "action", action.name)
    bpy.data.worlds.remove(world)


def _is_untouched(world: World, unwrapped_summary: Callable[[World], str]) -> bool:
    original = world[stored.ORIGINAL]
    if original is None or world.use_fake_user or world.asset_data or not _has_our_name(world):
        return False  # with its original deleted, it is all that the user has
    if any(one.get(stored.AS_MADE, outline(one)) != outline(one) for one in actions_of(world)):
        return False
    if summary(world) == world.get(stored.AS_MADE):
        return True
    # Nothing is lost with one that is still a true copy. Another Blender's summary differs.
    model = original or new_space()
    is_same = summary(world) == unwrapped_summary(model)
    if not original:
        discard(model)
    return is_same


def _has_our_name(world: World) -> bool:
    return world.name == world.get(stored.KNOWN_AS)


def summary(world: World) -> str:
    """Changes with any edit. A keyed or driven value changes by itself, so its curve counts."""
    parts: list[object] = []
    animated = set()
    for block in (world, world.node_tree):
        curves, data = keyed_curves(block), block.animation_data
        parts += [describe_animation(block, names=False), describe_keys(curves)]
        animated |= {_property_at(block, one.data_path) for one in curves}
        animated |= {_property_at(block, one.data_path) for one in (data.drivers if data else ())}
    nodes, links = world.node_tree.nodes, world.node_tree.links
    parts += _contents(world, animated, {"name", "node_tree"})
    parts += _contents(world.node_tree, animated, {"name", "nodes", "links"})
    for node in nodes:
        parts += _contents(node, animated, _FITTED if node.type == "FRAME" else set())
    parts += sorted(
        (one.from_socket.path_from_id(), one.to_socket.path_from_id(), one.is_muted)
        for one in links
    )
    return f"{zlib.crc32(repr(parts).encode()):08x}"


def _property_at(block: ID, path: str) -> tuple[bpy_struct, str] | None:
    owner, _, name = path.rpartition(".")
    try:
        return block.path_resolve(owner) if owner else block, name
    except ValueError:  # a curve that animates nothing
        return None


def _contents(
    struct: bpy_struct, animated: Container[object], skipped: set[str]
) -> Iterator[object]:
    if isinstance(struct, ID | bpy.types.Node):
        custom = (key for key in struct.keys() if not key.startswith("bh_lensing"))  # noqa: SIM118
        yield {key: _custom(struct[key]) for key in custom}
    for one in struct.bl_rna.properties:
        name = one.identifier
        is_held = one.type in ("POINTER", "COLLECTION")
        if name in _IDLE or name in skipped or (one.is_readonly and not is_held):
            continue
        if (struct, name) not in animated:
            value = getattr(struct, name)
            for part in value if one.type == "COLLECTION" else [value]:
                if isinstance(part, ID | bpy.types.Node):
                    yield part.name
                elif isinstance(part, bpy_struct):
                    yield from _contents(part, animated, set())
                else:
                    yield _plain(part, name)


def _plain(value: object, name: str) -> object:
    if not hasattr(value, "__getitem__"):
        return value
    parts = value[:]
    if name == "location" and abs(parts[0]) + abs(parts[1]) > 1:
        return [round(part, 1) for part in parts]  # moved for the wrapper, and moved back
    return parts


def _custom(value: object) -> object:
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return value.to_list() if hasattr(value, "to_list") else value
