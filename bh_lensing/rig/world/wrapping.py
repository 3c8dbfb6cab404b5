"""Wraps a scene's World: one group before each World Output, and nothing else touched."""

from collections.abc import Mapping
from contextlib import suppress

import bpy
from bpy.types import Node, NodeSocket, NodeTree, Scene, World

from ...expr.nodes import GROUP_NODES
from ..blender import stored
from ..blender.blocks import role_of
from ..hole.holes import holes_in
from .sky_survey import fingerprint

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


def world_to_wrap(scene: Scene) -> World:
    """The scene's World, or a stand-in if it has none or may not change its own."""
    world = scene.world
    if world is None:
        world = bpy.data.worlds.new("Space")
        world.node_tree.nodes["Background"].inputs["Color"].default_value = (0, 0, 0, 1)
        world[stored.ORIGINAL], world[stored.AS_MADE] = False, _summary(world)
    elif not world.is_editable or world.override_library or _is_shared(scene):
        world = _stand_in(world)
    _reconnect(world)
    if not outputs_of(world):
        world.node_tree.nodes.new("ShaderNodeOutputWorld")
    return world


def wrap(scene: Scene, world: World, groups: Mapping[Node, NodeTree]) -> None:
    """Puts each group before its World Output."""
    _dissolve(world)
    tree = world.node_tree
    for output, group in groups.items():
        surface = output.inputs["Surface"]
        node = tree.nodes.new(GROUP_NODES[tree.bl_idname])
        node.name = node.label = "Black Hole"
        node.node_tree, node.select = group, False
        node[stored.WRAPPER] = True  # so that it is known even if its group is deleted
        node.location = output.location_absolute
        output.location.x += _ROOM
        _relink(surface, node.inputs[0])
        for link in surface.links:
            output[stored.SOURCE] = link.from_socket.path_from_id()
        tree.links.new(node.outputs[0], surface)
    scene.world = world
    _release_unused()


def release(scene: Scene) -> None:
    """Gives the scene its World back as it was, with any edits that the user has made since."""
    world = scene.world
    if world and (wrappers_in(world) or any(stored.SOURCE in one for one in outputs_of(world))):
        if not world.is_editable:
            world = scene.world = world.copy()
        elif lensed := [one for one in bpy.data.scenes if one.world == world and holes_in(one)]:
            stand_in = _stand_in(world)
            for other in (one for one in lensed if one.is_editable):
                other.world = stand_in
        _dissolve(world)
        original, as_made = world.pop(stored.ORIGINAL, None), world.pop(stored.AS_MADE, None)
        if as_made and as_made == _summary(world):
            if original:
                world.user_remap(original)
            bpy.data.worlds.remove(world)
    _release_unused()


def _stand_in(original: World) -> World:
    world = original.copy()
    world.use_fake_user = False
    if stored.ORIGINAL not in world:
        world.name = f"{original.name} (lensed)"
        world[stored.ORIGINAL], world[stored.AS_MADE] = original, _summary(world)
    return world


def _reconnect(world: World) -> None:
    """To delete the wrapper or its group also cuts the user's sky off."""
    for node in wrappers_in(world):
        if node.node_tree is None:  # it may keep its links until the next update
            _bypass(node)
    for output in outputs_of(world):
        surface = output.inputs["Surface"]
        if stored.SOURCE in output and not surface.is_linked:
            with suppress(ValueError):  # that node has gone too
                world.node_tree.links.new(
                    world.node_tree.path_resolve(output[stored.SOURCE]), surface
                )


def _is_wrapper(node: Node) -> bool:
    return node.type == "GROUP" and (stored.WRAPPER in node or role_of(node.node_tree) == WRAPPER)


def _is_shared(scene: Scene) -> bool:
    """Whether another scene, with other holes or none, uses this one's World."""
    others = [one for one in bpy.data.scenes if one != scene and one.world == scene.world]
    return any(holes_in(one) != holes_in(scene) for one in others)


def _summary(world: World) -> str:
    sockets = own_surfaces(world) + [output.inputs["Volume"] for output in outputs_of(world)]
    return " ".join(fingerprint(socket, numbers=True) for socket in sockets)


def _relink(old: NodeSocket, new: NodeSocket) -> None:
    for source, muted in [(link.from_socket, link.is_muted) for link in old.links]:
        new.id_data.links.new(source, new).is_muted = muted


def _dissolve(world: World) -> None:
    tree = world.node_tree
    _reconnect(world)
    for node in tree.nodes:
        node.pop(stored.SOURCE, None)
    for node in wrappers_in(world):
        _bypass(node)


def _bypass(wrapper: Node) -> None:
    tree = wrapper.id_data
    for reader in [link.to_socket for link in tree.links if link.from_node == wrapper]:
        reader.node.location.x -= _ROOM
        for socket in wrapper.inputs[:1]:
            _relink(socket, reader)
    tree.nodes.remove(wrapper)


def _release_unused() -> None:
    """A World that was swapped for another has no use for its wrapper."""
    in_use = {scene.world for scene in bpy.data.scenes}
    for world in bpy.data.worlds:
        if world not in in_use and world.is_editable:
            _dissolve(world)
