"""Questions about the user's meshes."""

import itertools

from bpy.types import Object, ViewLayer
from mathutils import Vector

# Askew, so that none runs along an edge of a primitive.
_DIRECTIONS = list(itertools.product((-0.7, 0.7), (-0.5, 0.5), (-0.4, 0.4)))


def encloses(thing: Object, point: Vector, layer: ViewLayer) -> bool:
    """Whether a mesh that the layer shows has faces on all sides of a point of the scene."""
    local = thing.matrix_world.inverted_safe() @ point
    low, high = thing.bound_box[0], thing.bound_box[6]
    if not all(least < part < most for least, part, most in zip(low, local, high, strict=True)):
        return False
    if not thing.visible_get(view_layer=layer):  # it is not evaluated, so no ray can be cast
        return False
    return all(thing.ray_cast(local, one, depsgraph=layer.depsgraph)[0] for one in _DIRECTIONS)
