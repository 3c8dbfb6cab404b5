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
    block, properties = owner.id_data, owner.bl_rna.properties
    # Those are held as if ours were their own value, so that to give them back changes nothing.
    chosen = {
        name: value
        for name, value in ours.items()
        if needed.get(name) and getattr(owner, name) != getattr(properties[name], "default", None)
    }
    held = dict(block.get(key, {}))
    if chosen.keys() - held.keys():
        block[key] = chosen | held
    borrow(owner, key, ours, needed)
