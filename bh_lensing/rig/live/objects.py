"""Whether a scene has anything for a ray to meet, as a live value that needs no add-on."""

from ...expr import Scalar
from ...expr.functions import maximum
from ..blender.drivers import Source
from ..blender.live import formula, live_group

_LOOKED_AT = 8  # objects. A scene with more is taken to have some that matter
_EMPTY, _LIGHT, _CAMERA = 0, 10, 11  # as a driver reads an object's type


def has_objects(holes: int, tree_type: str = "ShaderNodeTree") -> Scalar:
    """Other than the holes, and cameras, lights and empties that instance nothing."""
    is_unseen = formula(
        "more >= 0 or background != 0",
        more=Source(None, f"objects[{_LOOKED_AT}].pass_index", -1),
        background=Source(None, "background_set.render.fps"),
    )
    # A formula holds 255 characters.
    first, second = (_count(range(start, _LOOKED_AT, 2)) for start in range(2))
    return live_group("Any Objects", maximum(first + second > holes, is_unseen), tree_type)


def _count(indices: range) -> Scalar:
    sources, terms = {}, []
    for index in indices:
        sources[f"kind{index}"] = Source(None, f"objects[{index}].type", _CAMERA)
        sources[f"kit{index}"] = Source(None, f"objects[{index}].instance_type")
        is_solid = " and ".join(f"kind{index}!={one}" for one in (_EMPTY, _LIGHT, _CAMERA))
        terms.append(f"(kit{index}!=0 or {is_solid})")
    return formula(" + ".join(terms), **sources)
