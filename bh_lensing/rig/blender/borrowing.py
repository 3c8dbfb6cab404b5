"""Changes settings of the user's for a while, and gives them back."""

from collections.abc import Mapping

from bpy.types import bpy_struct


def borrow(
    owner: bpy_struct, key: str, ours: Mapping[str, object], needed: Mapping[str, bool]
) -> None:
    """Sets those of `ours` that are newly needed, and gives back those that no longer are.

    Their own values wait under `key` on the owner's block. What the user sets meanwhile stands.
    """
    block = owner.id_data
    held = dict(block.get(key, {}))
    for name, value in ours.items():
        if needed.get(name) and name not in held:
            held[name] = getattr(owner, name)
            setattr(owner, name, value)
        elif not needed.get(name) and name in held:
            own = held.pop(name)
            if getattr(owner, name) == value:
                setattr(owner, name, own)
    if held:
        block[key] = held
    elif key in block:
        del block[key]


def borrow_defaults(
    owner: bpy_struct, key: str, ours: Mapping[str, object], needed: Mapping[str, bool]
) -> None:
    """As `borrow`, but a setting that the user has chosen stays, even if they then reset it."""
    held, offered = owner.id_data.get(key, ()), dict(ours)
    for name in ours:
        own, default = getattr(owner, name), getattr(owner.bl_rna.properties[name], "default", None)
        if name not in held and own != default:
            offered[name] = own
    borrow(owner, key, offered, needed)
