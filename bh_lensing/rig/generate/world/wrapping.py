"""Wraps a scene's World: one group before each World Output, and nothing else touched."""

from collections.abc import Mapping
from contextlib import suppress

import bpy
from bpy.types import Node, NodeSocket, NodeTree, Scene, World

from ....expr.nodes import GROUP_NODES
from ...blender import stored
from ...blender.blocks import role_of
from ...model.holes import holes_in
from . import importance_map, probe, stand_ins

WRAPPER = "world"
_ROOM = 220


def wrappers_in(world: World | None) -> list[Node]:
    nodes = world.node_tree.nodes if world else ()
    return [node for node in nodes if node.type == "GROUP" and _is_wrapper(node)]


def outputs_of(world: World) -> list[Node]:
    """The World Outputs that Cycles and EEVEE use."""
    found = (world.node_tree.get_output_node(engine) for engine in ("CYCLES", "EEVEE"))
    return list(dict.fromkeys(filter(None, found)))


def wrapper_of(output: Node) -> Node | None:
    links = output.inputs["Surface"].links
    return next((link.from_node for link in links if _is_wrapper(link.from_node)), None)


def own_surface(output: Node) -> NodeSocket:
    """The input that the user's own sky is linked to."""
    wrapper = wrapper_of(output)
    return wrapper.inputs[0] if wrapper and wrapper.inputs else output.inputs["Surface"]


def own_surfaces(world: World | None) -> list[NodeSocket]:
    return [own_surface(output) for output in outputs_of(world)] if world else []


def is_misplaced(world: World | None) -> bool:
    """Whether the user has linked round our node, or linked on from it."""
    if world is None or not _all_wrappers(world):
        return False
    surfaces = [output.inputs["Surface"] for output in outputs_of(world)]
    return any(one.is_linked and not wrapper_of(one.node) for one in surfaces) or any(
        _stray_readers(node) for node in _all_wrappers(world)
    )


def world_to_wrap(scene: Scene) -> World:
    """The scene's World, or a stand-in if it has none or may not change its own."""
    world = scene.world
    if world is None:
        world = stand_ins.new_space()
    elif not world.is_editable or world.override_library or _is_shared(scene):
        world = _stand_in(world)
    _reconnect(world)
    _untangle(world)
    if not outputs_of(world):
        world.node_tree.nodes.new("ShaderNodeOutputWorld")
    return world


def wrap(scene: Scene, world: World, groups: Mapping[Node, NodeTree]) -> None:
    """Puts each group before its World Output."""
    tree = world.node_tree
    # The nodes are used again, since a script or a tool may still hold them.
    spare = [node for node in wrappers_in(world) if node.node_tree]
    _unlink_wrappers(world)
    for output, group in groups.items():
        surface = output.inputs["Surface"]
        node = spare.pop(0) if spare else tree.nodes.new(GROUP_NODES[tree.bl_idname])
        node.name = node.label = "Black Hole"
        node.node_tree, node.select, node.mute, node.parent = group, False, False, None
        node[stored.WRAPPER] = True  # so that it is known even if its group is deleted
        node.location = output.location_absolute
        output.location.x += _ROOM
        _relink(surface, node.inputs[0])
        for link in surface.links:
            output[stored.SOURCE] = link.from_socket.path_from_id()
        tree.links.new(node.outputs[0], surface)
    for node in spare:
        tree.nodes.remove(node)
    scene.world = world
    _release_unused()


def release(scene: Scene) -> None:
    """Gives the scene its World back as it was, with any edits that the user has made since."""
    world = scene.world
    if world and (wrappers_in(world) or any(stored.SOURCE in one for one in outputs_of(world))):
        if not world.is_editable:
            world = scene.world = stand_ins.local_copy(world)
        elif lensed := [one for one in bpy.data.scenes if one.world == world and holes_in(one)]:
            stand_in = _stand_in(world)
            for other in (one for one in lensed if one.is_editable):
                other.world = stand_in
        _dissolve(world)
        stand_ins.retire(world, _unwrapped_summary)
    _release_unused()


def _stand_in(original: World) -> World:
    world = stand_ins.stand_in_for(original)
    if stored.AS_MADE not in world:
        world[stored.AS_MADE] = _unwrapped_summary(world)
    return world


def _unwrapped_summary(world: World) -> str:
    bare = world.copy()
    _dissolve(bare)
    summary = stand_ins.summary(bare)
    bpy.data.worlds.remove(bare)
    return summary


def _reconnect(world: World) -> None:
    """To delete the wrapper or its group also cuts the user's sky off."""
    for node in wrappers_in(world):
        if node.node_tree is None:  # it may keep its links until the next update
            _bypass(node, _readers(node))
            world.node_tree.nodes.remove(node)
    for output in outputs_of(world):
        surface = output.inputs["Surface"]
        if stored.SOURCE in output and not surface.is_linked:
            with suppress(ValueError):  # that node has gone too
                world.node_tree.links.new(
                    world.node_tree.path_resolve(output[stored.SOURCE]), surface
                )


def _untangle(world: World) -> None:
    """Leaves no wrapper among what feeds a sky, where it would be copied and bend light twice."""
    for node in _all_wrappers(world):
        _bypass(node, _stray_readers(node))
        if node.id_data != world.node_tree:
            node.id_data.nodes.remove(node)


def _all_wrappers(world: World) -> list[Node]:
    """Those that the user has put in groups of their own too."""
    found, trees = [], [world.node_tree]
    for tree in trees:
        for node in (one for one in tree.nodes if one.type == "GROUP"):
            if _is_wrapper(node):
                found.append(node)
            elif node.node_tree and node.node_tree.is_editable and node.node_tree not in trees:
                trees.append(node.node_tree)
    return found


def _is_wrapper(node: Node) -> bool:
    return node.type == "GROUP" and (stored.WRAPPER in node or role_of(node.node_tree) == WRAPPER)


def _is_shared(scene: Scene) -> bool:
    """Whether another scene, with other holes or none, uses this one's World."""
    others = [one for one in bpy.data.scenes if one != scene and one.world == scene.world]
    return any(holes_in(one) != holes_in(scene) for one in others)


def _readers(wrapper: Node) -> list[NodeSocket]:
    return [link.to_socket for link in wrapper.id_data.links if link.from_node == wrapper]


def _stray_readers(wrapper: Node) -> list[NodeSocket]:
    return [one for one in _readers(wrapper) if not _is_surface(one)]


def _is_surface(socket: NodeSocket) -> bool:
    return socket.node.type == "OUTPUT_WORLD" and socket.name == "Surface"


def _relink(old: NodeSocket, new: NodeSocket) -> None:
    for source, muted in [(link.from_socket, link.is_muted) for link in old.links]:
        new.id_data.links.new(source, new).is_muted = muted


def _bypass(wrapper: Node, readers: list[NodeSocket]) -> None:
    for reader in readers:
        for link in reader.links:
            wrapper.id_data.links.remove(link)
        for socket in wrapper.inputs[:1]:
            _relink(socket, reader)


def _unlink_wrappers(world: World) -> None:
    _reconnect(world)
    _untangle(world)
    for node in world.node_tree.nodes:
        if node.pop(stored.SOURCE, None) is not None or (
            node.type == "OUTPUT_WORLD" and wrapper_of(node)
        ):
            node.location.x -= _ROOM
    for node in wrappers_in(world):
        _bypass(node, _readers(node))
    for link in [one for one in world.node_tree.links if _is_wrapper(one.to_node)]:
        world.node_tree.links.remove(link)


def _dissolve(world: World) -> None:
    _unlink_wrappers(world)
    for node in wrappers_in(world):
        world.node_tree.nodes.remove(node)
    probe.give_back(world)
    importance_map.give_back(world)


def _release_unused() -> None:
    """A World that was swapped for another has no use for its wrapper."""
    in_use = {scene.world for scene in bpy.data.scenes}
    for world in bpy.data.worlds:
        if world not in in_use and world.is_editable:
            _dissolve(world)
