"""Whether a scene has anything for a ray to meet, as a live value that needs no add-on."""

from ...expr import Scalar, constant, group
from ...expr.functions import maximum
from ..blender.drivers import Source
from .inputs import driven_group

_LOOKED_AT = 8  # objects. A scene with more is taken to have some that matter
_EMPTY, _LIGHT, _CAMERA = 0, 10, 11  # as a driver reads an object's type


def has_objects(holes: int) -> Scalar:
    """Other than the holes, and cameras, lights and empties that instance nothing."""
    sources = {"Set": Source(None, "background_set.render.fps")}
    sources["More"] = Source(None, f"objects[{_LOOKED_AT}].pass_index", -1)
    for index in range(_LOOKED_AT):
        sources[f"Type {index}"] = Source(None, f"objects[{index}].type", _CAMERA)
        sources[f"Instances {index}"] = Source(None, f"objects[{index}].instance_type")
    live = driven_group("Objects", sources)
    return _any_counts(tuple(live), tuple(live.values()), holes)


@group("Any Objects")
def _any_counts(names: tuple[str, ...], values: tuple[Scalar, ...], holes: int) -> Scalar:
    scene, count = dict(zip(names, values, strict=True)), constant(0)
    for index in range(_LOOKED_AT):
        kind = scene[f"Type {index}"]
        is_bare = sum((abs(kind - one) < 0.5 for one in (_EMPTY, _LIGHT, _CAMERA)), constant(0))
        count += maximum(1 - is_bare, scene[f"Instances {index}"] > 0)
    return (count > holes) + (scene["More"] > -1) + scene["Set"] > 0
