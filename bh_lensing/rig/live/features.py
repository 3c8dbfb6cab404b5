"""What a scene holds that asks more of the shells, as numbers on the scene that drivers read.

The nodes hold every part, and skip for a whole frame those that the scene has no use for.
"""

from typing import NamedTuple

import bpy

from ...expr import Scalar
from ..blender import stored
from ..blender.blocks import role_of
from ..blender.drivers import Source, context_targets
from ..blender.live import formula, live_group, reading

_ROLE = "features"
_NO_SUCH_OBJECT = 2**30


class SceneFeatures[T](NamedTuple):
    """Files hold them in this order."""

    has_objects: T  # for a ray to meet
    hull_walls: T  # of portal hulls, that a search for objects should be able to pass
    has_fog: T  # in the World
    is_glossy: T  # as `MaterialFlags` has it, in any material
    has_shade: T  # round the lamps, which then still light what is rough
    shows_a_sun: T  # a lamp that the camera sees, which only a ray to the World finds
    has_other_cameras: T  # than the active one, that a render may look through
    has_proxy: T  # for the shells
    has_launched: T  # objects, whose motion shifts their light
    has_blended: T  # materials or volumes, which EEVEE's lens would hide


def is_roomy(features: SceneFeatures[Scalar]) -> Scalar:
    """Whether a ray may be well on its way before a lens takes it."""
    return features.has_fog + features.hull_walls + features.has_other_cameras > 0


def feature_source(name: str) -> Source:
    return Source(None, f'["{stored.FEATURES}"][{SceneFeatures._fields.index(name)}]')


def live_features(tree_type: str = "ShaderNodeTree") -> SceneFeatures[Scalar]:
    features = SceneFeatures(*(reading(feature_source(name)) for name in SceneFeatures._fields))
    has_objects = formula(
        "known != 0 or added >= 0",
        known=feature_source("has_objects")._replace(fallback=1),
        added=Source(None, _object_at(_NO_SUCH_OBJECT), -1),
    )
    return live_group(
        "Scene Features", features._replace(has_objects=has_objects), tree_type, _ROLE
    )


def is_unsynced() -> Scalar:
    """Whether a hole has come to this scene with no add-on to build for it."""
    known = feature_source("has_objects")._replace(fallback=-1)
    return live_group("Unsynced", formula("known < 0", known=known))


def expect_objects(count: int | None) -> None:
    """A scene with more than so many has gained one where the add-on was not there to see it.

    A driver that found an object would print a trace whenever Blender evaluates the camera alone.
    """
    path = _object_at(_NO_SUCH_OBJECT if count is None else count)
    for tree in bpy.data.node_groups:
        if role_of(tree) == _ROLE and tree.is_editable:
            for target in context_targets(tree):
                if target.data_path.startswith("objects[") and target.data_path != path:
                    target.data_path = path


def _object_at(index: int) -> str:
    return f"objects[{index}].pass_index"
