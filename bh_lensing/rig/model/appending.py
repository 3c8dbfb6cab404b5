"""Append brings all that a hole's nodes read in its own file: a sky's images and keys, or glass.

None of it was asked for, and its objects would appear in the picture. It is claimed, so that it
goes with those nodes when the hole is built for its new scene.
"""

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, BlendImportContext, Scene

from ..blender.blocks import claim, role_of
from .holes import is_hole

_EDITED_BY_USERS = (None, "mesh", "ramp")  # roles. What such a block uses is the user's


@persistent
def _claim_dependencies(context: BlendImportContext) -> None:
    items = [one for one in context.import_items if one.id and not one.id.library]
    if not any(role_of(one.id) for one in items):
        return
    indirect = (one for one in items if "INDIRECT_USAGE" in one.import_info)
    new = {one.id for one in indirect if one.append_action != "REUSE_LOCAL"}
    unwanted = {block for block in new if not _stands_alone(block)}
    users, wanted = bpy.data.user_map(subset=list(unwanted)), {one.id for one in items} - unwanted
    while wanted:
        holders = {block for block in wanted if role_of(block) in _EDITED_BY_USERS}
        wanted = {block for block in unwanted if users[block] & holders}
        unwanted -= wanted
    for block in unwanted:
        if not role_of(block):
            claim(block, "dependency", block.name).use_fake_user = False


def _stands_alone(block: ID) -> bool:
    return isinstance(block, Scene) or (isinstance(block, bpy.types.Object) and is_hole(block))


def register() -> None:
    bpy.app.handlers.blend_import_post.append(_claim_dependencies)


def unregister() -> None:
    bpy.app.handlers.blend_import_post.remove(_claim_dependencies)
