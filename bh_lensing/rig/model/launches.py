"""What a launch stores. The object points to its path: a child of the hole, with the settings."""

import math
from collections.abc import Iterator, Mapping

import bpy
from bpy.types import Object, Scene

from ...parameters import Parameter
from ..blender import stored

FACINGS = {
    "KEEP": ("Keep Pose", "It stays turned as it is"),
    "PATH": ("Along Path", "A camera looks ahead, and any other object leads with its -Y"),
    "HOLE": ("At the Hole", "A camera looks at the hole, and any other object turns its -Y to it"),
}
# fmt: off
LAUNCH_SETTINGS: dict[str, Parameter[float]] = {one.name: one for one in (
    Parameter("speed", "Speed", 1.0,
              "A multiple of a circular orbit's speed: 0 drops, and below 0 is against the disk",
              limits=(-1e4, 1e4), slider=(-2.0, 2.0)),
    Parameter("heading", "Heading", 0.0, "Turns the start from sideways towards the hole",
              limits=(-math.tau, math.tau), slider=(-math.pi / 2, math.pi / 2), unit="rad"),
    Parameter("tilt", "Tilt", 0.0, "Turns the start about the line to the hole, towards its +Z",
              limits=(-math.tau, math.tau), slider=(-math.pi, math.pi), unit="rad"),
    Parameter("stretch", "Tidal Stretch", 0.0,
              "At 0 it is rigid. At 1 each point follows its own path, as dust does"),
    Parameter("time_scale", "Time Scale", 1.0,
              "Multiplies the hole's time, for an orbit that would take too long to watch",
              limits=(0.0, 1e9), slider=(0.0, 10.0)),
)}
# fmt: on


def path_of(thing: Object | None) -> Object | None:
    """None unless the object itself is launched."""
    path = None if thing is None else thing.get(stored.PATH)
    return path if is_path(path) else None


def is_path(thing: object) -> bool:
    return isinstance(thing, Object) and stored.SETUP in thing


def lineage(thing: Object | None) -> Iterator[Object]:
    """The object, its parent, and so on."""
    while thing is not None:
        yield thing
        thing = thing.parent


def path_carrying(thing: Object | None) -> Object | None:
    """Its own, or that of its nearest launched ancestor."""
    return next(filter(None, map(path_of, lineage(thing))), None)


def launched_on(path: Object) -> list[Object]:
    """Duplicates share a path."""
    return [one for one in bpy.data.objects if path_of(one) == path]


def carried_in(scene: Scene) -> dict[Object, list[Object]]:
    """For each path, the scene's objects that go along it."""
    found: dict[Object, list[Object]] = {}
    for thing in scene.objects:
        if path := path_carrying(thing):
            found.setdefault(path, []).append(thing)
    return found


def write_launch(path: Object, settings: Mapping[str, float], facing: str) -> None:
    for name, one in LAUNCH_SETTINGS.items():
        path[name] = settings[name]
        (low, high), (soft_low, soft_high) = one.limits, one.slider or one.limits
        shown = path.id_properties_ui(name)
        shown.update(min=low, max=high, soft_min=soft_low, soft_max=soft_high, default=one.default)
        shown.update(description=one.tooltip, precision=3)
        shown.update(subtype="ANGLE" if one.unit == "rad" else "NONE", step=100 if one.unit else 1)
    path["facing"] = list(FACINGS).index(facing)
    path.id_properties_ui("facing").update(
        items=[(name, *words) for name, words in FACINGS.items()], description="How it is turned"
    )
