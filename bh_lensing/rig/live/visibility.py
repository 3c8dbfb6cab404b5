"""What a view layer and the hole's own Visibility settings make of it, as sources for drivers.

A driver finds a hole in a layer by name. Each is so made that a stale name changes nothing.
"""

from collections.abc import Iterator

from bpy.types import Collection, Object, Scene
from bpy.utils import escape_identifier

from ...expr import Scalar, constant
from ..blender.drivers import VIEW_LAYER, Source
from ..blender.live import any_of, driven_group
from ..model.holes import is_local
from ..model.migrate import hides_from_camera

_RAY_KINDS = ("camera", "glossy", "transmission")


def layer_paths(scene: Scene, hole: Object) -> list[str]:
    """From a view layer to each of its collections that holds the hole."""

    def search(collection: Collection, path: str) -> Iterator[str]:
        if collection in homes:
            yield path
        for child in collection.children:
            yield from search(child, f'{path}.children["{escape_identifier(child.name)}"]')

    homes = set(hole.users_collection)
    return list(search(scene.collection, "layer_collection"))


def in_any_collection(scene: Scene, hole: Object, setting: str) -> tuple[Source, ...]:
    return tuple(Source(VIEW_LAYER, f"{path}.{setting}") for path in layer_paths(scene, hole)[:8])


def holdout_sources(scene: Scene, hole: Object) -> tuple[Source, ...]:
    return Source(hole, "is_holdout"), *in_any_collection(scene, hole, "holdout")


def is_held_out(scene: Scene, hole: Object) -> bool:
    """In any view layer."""
    paths = layer_paths(scene, hole)
    homes = (layer.path_resolve(path) for layer in scene.view_layers for path in paths)
    return hole.is_holdout or any(one.holdout for one in homes)


def ray_visibility(scene: Scene, hole: Object) -> tuple[Scalar, ...]:
    """To camera, glossy and transmitted rays."""
    if hides_from_camera(hole) and not is_local(hole):
        return (constant(1),) * len(_RAY_KINDS)
    sources: dict[str, Source | Scalar] = {
        kind: Source(hole, f"visible_{kind}") for kind in _RAY_KINDS
    }
    if indirect := in_any_collection(scene, hole, "indirect_only"):
        sources["Indirect Only"] = any_of(indirect)
    live = driven_group("Ray Visibility", sources)
    return live["camera"] * (1 - live.get("Indirect Only", 0)), live["glossy"], live["transmission"]
