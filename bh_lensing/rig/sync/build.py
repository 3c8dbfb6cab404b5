"""Builds everything that draws a scene's holes, from their switches and the scene's World."""

import zlib

import bpy
from bpy.types import Node, NodeSocket, NodeTree, Object, Scene

from ...errors import UserError
from ..blender import stored
from ..blender.blocks import building, groups_in, is_edited
from ..blender.groups import forget_groups
from ..generate import osl, shaders
from ..generate.body import lamps, modifier, proxy
from ..generate.compositing import bloom, compositor
from ..generate.compositing.footage.editing import refresh_footage
from ..generate.gas import hiding, shader, volume
from ..generate.hosts import needs_proxy
from ..generate.plan import Plan, signature
from ..generate.tables import is_damaged
from ..generate.world import importance_map, probe, stand_ins, wrapping
from ..generate.world.sky_copy import note_copy, renew_copy
from ..generate.world.sky_fingerprint import fingerprint, is_flat
from ..live.inputs import holes_read_by, instancers_read_by, placing_instancers
from ..live.visibility import layer_paths
from ..model import migrate, startup_cube
from ..model.holes import (
    check_version,
    complete,
    holes_in,
    is_hole,
    is_local,
    scenes_of,
)
from . import scene_data


def bake(hole: Object) -> None:
    """Brings a hole's tables and nodes up to date, whatever has been done to them."""
    if not is_hole(hole):
        raise UserError("That object is not a Black Hole")
    nodes = hole.bh_lensing.gas_nodes
    if fault := nodes and shader.fault_of(nodes):
        raise UserError(fault)
    forget_groups()
    with building():
        for scene in scenes_of(hole)[:1]:
            volume.bake(scene, hole)
        for scene in scenes_of(hole):
            build_scene(scene)


def build_scene(scene: Scene) -> None:
    """All is made before any is attached, so a failure to make it leaves the scene as it was."""
    migrate.before_rebuild(scene)
    working_space = bpy.data.colorspace.working_space
    if scene.get(stored.WORKING_SPACE, working_space) != working_space:
        forget_groups()  # Blender may have converted their ramps
    with building():
        if not holes_in(scene):
            wrapping.release(scene)
            proxy.remove_proxy(scene)
            osl.sync(scene)
            scene_data.release(scene)
            refresh_footage(scene)
            bloom.release(scene)
            startup_cube.give_back()
            hiding.sync()
            return
        plan = Plan(scene)
        for hole in plan.objects:
            complete(hole)
            volume.sync(scene, hole)
        plan.lens = modifier.lens_in_use(plan)
        wrapped = wrapping.world_to_wrap(scene)
        try:
            groups = {one: _world_group(plan, one) for one in wrapping.outputs_of(wrapped)}
            bodies = {
                hole: modifier.body_tree(plan, hole) for hole in filter(is_local, plan.objects)
            }
            hosted = plan.bearer if needs_proxy(plan.objects) else None
            shells = modifier.proxy_tree(plan, hosted) if hosted else None
        except BaseException:
            if wrapped != scene.world:
                stand_ins.discard(wrapped)
            raise
        wrapping.wrap(scene, wrapped, groups)
        _sync_lighting(scene)
        for hole, tree in bodies.items():
            modifier.attach(hole, tree)
        proxy.remove_proxy(scene)
        if hosted and shells:
            modifier.attach(proxy.add_proxy(scene, hosted), shells)
        hiding.sync()
        osl.sync(scene)
        scene[stored.PLACEMENT], scene[stored.WORKING_SPACE] = _placement(scene), working_space
        scene_data.sync(scene)
        refresh_footage(scene)
        if bloom.has_bloom(scene):
            compositor.sync_device(scene)
        migrate.after_rebuild(scene)


def follow_sky(scene: Scene) -> None:
    """Lenses the World's nodes and links as they now are. A wrapper that is off is left so."""
    world, holes = scene.world, holes_in(scene)
    if not holes or world is None or not world.is_editable:
        return
    if wrapping.is_misplaced(world):
        return build_scene(scene)
    for output in wrapping.outputs_of(world):
        wrapper, surface = wrapping.wrapper_of(output), wrapping.own_surface(output)
        group = wrapper.node_tree if wrapper else None
        if group and group.is_editable and group.get(stored.OWN_SKY) and _is_behind(group, surface):
            for hole in holes:
                check_version(hole)
            with building():
                renew_copy(group, surface)
                group[stored.SKY] = fingerprint(surface)
                _sync_lighting(scene)


def follow_linking(scene: Scene) -> None:
    """Gives each hole's lamps its light linking and shadow linking."""
    for hole in holes_in(scene):
        if (body := modifier.modifier_of(hole)) and body.node_group:
            lamps.follow_linking(hole, body.node_group)


def holes_changed(scene: Scene) -> bool:
    """Whether the World was built for other holes than those that the scene now has."""
    groups = [node.node_tree for node in wrapping.wrappers_in(scene.world)]
    return {hole for group in groups for hole in holes_read_by(group)} != set(holes_in(scene))


def placement_changed(scene: Scene) -> bool:
    """Whether the holes are in the scene by other ways than the drivers follow, or the file has
    another working space.
    """
    holes, wrappers = holes_in(scene), wrapping.wrappers_in(scene.world)
    if not (holes and wrappers) or migrate.has_older_nodes(scene):
        return False
    groups = (node.node_tree for node in wrappers)
    return (
        scene.get(stored.PLACEMENT) != _placement(scene)
        or scene.get(stored.WORKING_SPACE) != bpy.data.colorspace.working_space
        or instancers_read_by(*groups)
        != {one for hole in holes for one in placing_instancers(hole)}
        or bool(proxy.proxy_in(scene)) != needs_proxy(holes)
    )


def _placement(scene: Scene) -> str:
    places = [
        (layer_paths(scene, hole), is_local(hole), _offsets(hole)) for hole in holes_in(scene)
    ]
    return f"{zlib.crc32(repr(places).encode()):08x}"


def _offsets(hole: Object) -> list[tuple[float, ...]]:
    return [tuple(one.instance_collection.instance_offset) for one in placing_instancers(hole)]


def world_changed(scene: Scene) -> bool:
    """Whether the World has been swapped, bypassed, or edited in more than its numbers."""
    outputs = wrapping.outputs_of(scene.world) if scene.world else []
    for output in outputs:
        wrapper = wrapping.wrapper_of(output)
        if wrapper is None or wrapper.node_tree is None or wrapper.mute:
            return True
        if _is_behind(wrapper.node_tree, wrapping.own_surface(output)):
            return True
    return not outputs or wrapping.is_misplaced(scene.world)


def is_stale(scene: Scene) -> bool:
    """Whether our nodes or tables have been harmed, or are not those that the switches ask for."""
    roots = [node.node_tree for node in wrapping.wrappers_in(scene.world)]
    if any(root is None or root.get(stored.SWITCHES) != signature(scene) for root in roots):
        return True
    hosts = filter(None, (*holes_in(scene), proxy.proxy_in(scene)))
    modifiers = [modifier.modifier_of(host) for host in hosts]
    if not all(one and one.node_group and one.show_render for one in modifiers):
        return True
    trees = groups_in(*roots, *(one.node_group for one in modifiers if one))
    nodes = [node for tree in trees for node in tree.nodes if node.type in ("GROUP", "TEX_IMAGE")]
    return (
        holes_changed(scene)
        or any(map(is_edited, trees))
        or any(node.node_tree is None for node in nodes if node.type == "GROUP")
        or any(is_damaged(node.image) for node in nodes if node.label == "Table")
    )


def _is_behind(group: NodeTree, surface: NodeSocket) -> bool:
    lensed = group.get(stored.SKY)  # None where the stars stand in for it
    return bool(lensed) and lensed != fingerprint(surface)


def _sync_lighting(scene: Scene) -> None:
    is_shown = holes_in(scene)[0].bh_lensing.sky != "STARS"
    is_varied = not all(map(is_flat, wrapping.own_surfaces(scene.world)))
    probe.sync(scene.world, has_own_sun=is_shown and is_varied)
    importance_map.sync(scene.world, is_shown and is_varied)


def _world_group(plan: Plan, output: Node) -> NodeTree:
    surface = wrapping.own_surface(output)
    is_for_cycles = output == output.id_data.get_output_node("CYCLES")
    group = shaders.world_group(plan, surface, is_for_cycles)
    group[stored.SWITCHES] = signature(plan.scene)
    if plan.lead.bh_lensing.sky != "STARS":
        group[stored.SKY] = fingerprint(surface)
        note_copy(group)
    return group
