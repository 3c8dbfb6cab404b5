"""What a scene holds that asks more of the shells. A scene without it pays nothing for it.

No driver can read these things, so the watcher builds the nodes anew when they change.
"""

import zlib
from dataclasses import dataclass
from functools import cache

import bpy
from bpy.types import Object, Scene

from ..blender.blocks import role_of
from ..blender.drivers import is_animated
from ..live.passes import OF_DEPTH
from ..live.visibility import is_held_out, layer_paths
from ..model.holes import holes_in, instancers_of, is_hole
from .material_flags import finish_of, has_volume
from .transmissive import Clear, clear_families

MOST_POCKETS = 16
_BOUNCES_FOR_SHADE = 8
_NEWER = ("overrides_world", "shows_a_sun")


@dataclass(frozen=True)
class Scenery:
    clear: tuple[Clear, ...] = ()
    left_out: int = 0  # families beyond `MOST_POCKETS`
    has_fog: bool = False  # in the World
    is_glossy: bool = False  # as `Finish` has it, in any material
    has_shade: bool = False  # round the lamps, which then still light what is rough
    has_pockets: bool = False  # the search past several holes cannot look through their walls
    is_blurred: bool = False
    overrides_world: bool = False  # in some view layer, where our World then draws nothing
    has_holdout: bool = False  # a hole is one
    has_depth: bool = False  # a pass that asks where the gas is
    is_bare: bool = False  # there is nothing for the gas to light
    shows_a_sun: bool = False  # a lamp that the camera sees, which only a ray to the World finds

    @property
    def needs_lens(self) -> bool:
        """Even if it bends no object."""
        return self.is_blurred or self.overrides_world

    @property
    def has_room(self) -> bool:
        """Whether the lens may have to stand well away from the camera."""
        return self.has_fog or bool(self.clear)


def survey(scene: Scene, lenses_objects: bool) -> Scenery:
    finish, holes = cache(finish_of), holes_in(scene)
    used = (one for one in bpy.data.materials if one.users and not role_of(one))
    clear = clear_families(scene, holes, finish) if lenses_objects else []
    layers = scene.view_layers
    has_depth = any(getattr(one, f"use_pass_{name}") for one in layers for name in OF_DEPTH)
    has_disk = any(hole.bh_lensing.disk != "NONE" for hole in holes)
    is_alone = sum(hole.bh_lensing.lensing for hole in holes) == 1
    is_glossy = any(finish(one).is_glossy for one in used)
    return Scenery(
        clear=tuple(clear[:MOST_POCKETS]),
        left_out=len(clear[MOST_POCKETS:]),
        has_fog=has_volume(scene.world),
        is_glossy=is_glossy,
        has_shade=is_glossy and has_disk and _can_shade(scene, holes),
        has_pockets=bool(clear) and is_alone,
        is_blurred=scene.render.use_motion_blur and not lenses_objects,
        overrides_world=not lenses_objects and any(one.world_override for one in layers),
        has_holdout=any(is_held_out(scene, hole) for hole in holes),
        has_depth=has_depth and has_disk and lenses_objects and is_alone,
        is_bare=not (scene.background_set or has_volume(scene.world))
        and not any(map(takes_light, scene.objects)),
        shows_a_sun=any(map(_is_seen_sun, bpy.data.objects)),
    )


def _is_seen_sun(thing: Object) -> bool:
    is_sun = thing.type == "LIGHT" and thing.data.type == "SUN"
    return is_sun and (thing.visible_camera or is_animated(thing, "visible_camera"))


def _can_shade(scene: Scene, holes: list[Object]) -> bool:
    """Whether every render is sure to have the shade, and a lobe's width for it to read."""
    hole, *others = holes
    is_plain = hole.bh_lensing.lensing and not (hole.is_shadow_catcher or is_held_out(scene, hole))
    cycles, is_overridden = scene.cycles, any(one.material_override for one in scene.view_layers)
    has_means = cycles.blur_glossy > 0 and cycles.transparent_max_bounces >= _BOUNCES_FOR_SHADE
    return is_plain and has_means and not (others or is_overridden)


def summary(scene: Scene, scenery: Scenery) -> str:
    """With how each hole comes to be in the scene.

    What is `_NEWER` counts only where it is set, so that a saved file keeps its nodes.
    """
    families = sorted(
        (len(one.objects), one.is_fog, *filter(None, [one.margin])) for one in scenery.clear
    )
    fields = vars(scenery) | {"clear": None}
    flags = [value for name, value in fields.items() if name not in _NEWER]
    flags += [name for name in _NEWER if fields[name]]
    places = [
        (layer_paths(scene, hole), len(instancers_of(scene, hole))) for hole in holes_in(scene)
    ]
    return f"{zlib.crc32(repr((families, flags, places)).encode()):08x}"


def takes_light(thing: Object) -> bool:
    is_solid = thing.type not in ("EMPTY", "LIGHT", "CAMERA") and not is_hole(thing)
    return (is_solid and not role_of(thing)) or thing.instance_type != "NONE"
