"""Whether a scene has anything for a ray to meet, as a live value that needs no add-on."""

from ...expr import Scalar, constant
from ...expr.functions import maximum
from ..blender.drivers import Source
from ..blender.live import formula, live_group

_LOOKED_AT = 8  # objects. A scene with more is taken to have some that matter
_EMPTY, _LIGHT, _CAMERA = 0, 10, 11  # as a driver reads an object's type


def has_objects(holes: int) -> Scalar:
    """Other than the holes, and cameras, lights and empties that instance nothing."""
    is_unseen = formula(
        "more >= 0 or background != 0",
        more=Source(None, f"objects[{_LOOKED_AT}].pass_index", -1),
        background=Source(None, "background_set.render.fps"),
    )
    count = sum(map(_counts, range(_LOOKED_AT)), constant(0))
    return live_group("Any Objects", maximum(count > holes, is_unseen))


def _counts(index: int) -> Scalar:
    return formula(
        f"instances != 0 or kind != {_EMPTY} and kind != {_LIGHT} and kind != {_CAMERA}",
        kind=Source(None, f"objects[{index}].type", _CAMERA),
        instances=Source(None, f"objects[{index}].instance_type"),
    )
