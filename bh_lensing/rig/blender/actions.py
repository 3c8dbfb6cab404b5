"""The actions that a World plays, and copies of them for a World of ours."""

from functools import cache

import bpy
from bpy.types import Action, AnimData, NlaStrip, World

from . import stored
from .animation_copy import players_of


def own_actions(world: World) -> None:
    """To delete or rename a node does the same to its keys, in every World that plays them."""
    shared, copy_of = actions_of_others(world), cache(lambda action: action.copy())
    for player in _players(world):
        if player.action in shared:
            slot = player.action_slot_handle
            player.action = copy_of(player.action)
            player.action.use_fake_user, player.action_slot_handle = False, slot
            player.action[stored.AS_MADE] = outline(player.action)


def actions_of(world: World) -> set[Action]:
    return {player.action for player in _players(world)}


def actions_of_others(world: World) -> set[Action]:
    return {action for one in bpy.data.worlds if one != world for action in actions_of(one)}


def outline(action: Action) -> str:
    """What can change in it with no change to the World's own keys."""
    return f"{action.name} {len(action.slots)}"


def _players(world: World) -> list[AnimData | NlaStrip]:
    return [*players_of(world), *players_of(world.node_tree)]
