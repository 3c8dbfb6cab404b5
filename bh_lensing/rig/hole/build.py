"""Builds everything that draws a scene's holes, from their switches and the scene's World."""

from typing import Any

import bpy

from ...errors import UserError
from .. import shaders
from ..blender.blocks import building, groups_in, is_edited
from ..blender.groups import forget_groups
from ..body import modifier as body
from ..compositing import bloom
from ..compositing.footage import editing as footage
from ..osl import choice as osl
from ..world import wrapping as world
from ..world.sky_copy import note_copy
from ..world.sky_survey import fingerprint
from .holes import complete, holes_in, is_hole, is_local, scenes_of
from .inputs import holes_read_by
from .plan import Plan, signature
from .tables import is_damaged

_SWITCHES_KEY = "bh_lensing_switches"
_SKY_KEY = "bh_lensing_sky"


def bake(hole: Any) -> None:
    """Brings a hole's tables and nodes up to date, whatever has been done to them."""
    if not is_hole(hole):
        raise UserError("That object is not a Black Hole")
    forget_groups()
    for scene in scenes_of(hole):
        build_scene(scene)


def build_scene(scene: Any) -> None:
    """All is made before any is attached, so a failure to make it leaves the scene as it was."""
    with building():
        if not holes_in(scene):
            world.release(scene)
            osl.settle(scene)
            footage.refresh(scene)
            bloom.release(scene)
            return
        plan = Plan(scene)
        for hole in plan.objects:
            complete(hole)
        wrapped = world.world_to_wrap(scene)
        try:
            groups = {one: _world_group(plan, one) for one in world.outputs_of(wrapped)}
            bodies = {hole: body.body_tree(plan, hole) for hole in filter(is_local, plan.objects)}
        except BaseException:
            if wrapped != scene.world:
                bpy.data.worlds.remove(wrapped)
            raise
        world.wrap(scene, wrapped, groups)
        for hole, tree in bodies.items():
            body.attach(plan, hole, tree)
        osl.settle(scene)
        footage.refresh(scene)


def holes_changed(scene: Any) -> bool:
    """Whether the World was built for other holes than those that the scene now has."""
    groups = [node.node_tree for node in world.wrappers_in(scene.world)]
    return {hole for group in groups for hole in holes_read_by(group)} != set(holes_in(scene))


def world_changed(scene: Any) -> bool:
    """Whether the World has been swapped, bypassed, or edited in more than its numbers."""
    outputs = world.outputs_of(scene.world) if scene.world else []
    for output in outputs:
        wrapper = world.wrapper_of(output)
        if wrapper is None or wrapper.node_tree is None or wrapper.mute:
            return True
        lensed = wrapper.node_tree.get(_SKY_KEY)  # None where the stars stand in for it
        if lensed and lensed != fingerprint(world.own_surface(output)):
            return True
    return not outputs


def is_stale(scene: Any) -> bool:
    """Whether our nodes or tables have been harmed, or are not those that the switches ask for."""
    roots = [node.node_tree for node in world.wrappers_in(scene.world)]
    if any(root is None or root.get(_SWITCHES_KEY) != signature(scene) for root in roots):
        return True
    modifiers = [body.modifier_of(hole) for hole in holes_in(scene)]
    if not all(one and one.node_group and one.show_render for one in modifiers):
        return True
    trees = groups_in(*roots, *(modifier.node_group for modifier in modifiers))
    nodes = [node for tree in trees for node in tree.nodes if node.type in ("GROUP", "TEX_IMAGE")]
    return (
        holes_changed(scene)
        or any(map(is_edited, trees))
        or any(node.node_tree is None for node in nodes if node.type == "GROUP")
        or any(is_damaged(node.image) for node in nodes if node.label == "Table")
    )


def _world_group(plan: Plan, output: Any) -> Any:
    surface = world.own_surface(output)
    group = shaders.world_group(plan, surface)
    group[_SWITCHES_KEY] = signature(plan.scene)
    if plan.lead.bh_lensing.sky != "STARS":
        group[_SKY_KEY] = fingerprint(surface)
        note_copy(group)
    return group
