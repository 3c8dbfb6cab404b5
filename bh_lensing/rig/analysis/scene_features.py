"""Finds a scene's `SceneFeatures`, which no driver can."""

from collections.abc import Iterator

import bpy
from bpy.types import Object, Scene

from ..blender import stored
from ..blender.blocks import PROXY, role_of
from ..blender.drivers import is_animated
from ..live.features import SceneFeatures
from ..live.visibility import is_held_out
from ..model.holes import is_hole
from .material_flags import FlagsOf, has_volume
from .transmissive import Transmissive, may_render

_BOUNCES_FOR_SHADE = 8
_MOST_HULLS_PASSED = 3  # in one search. At the next, the ray stops and is lensed again


def features_of(
    scene: Scene, holes: list[Object], transmissive: Transmissive, flags_of: FlagsOf
) -> SceneFeatures[int]:
    has_fog = has_volume(scene.world)
    has_objects = has_fog or bool(scene.background_set) or any(map(_is_surface, scene.objects))
    used = (one for one in bpy.data.materials if one.users and not role_of(one))
    is_glossy = has_objects and any(flags_of(one).is_glossy for one in used)
    return SceneFeatures(
        has_objects=has_objects,
        hull_walls=2 * int(min(transmissive.box_count, _MOST_HULLS_PASSED)),
        has_fog=has_fog,
        is_glossy=is_glossy,
        has_shade=is_glossy and _can_shade(scene, holes),
        shows_a_sun=any(map(_is_seen_sun, bpy.data.objects)),
        has_other_cameras=bool(render_cameras(scene) - {scene.camera}),
        has_proxy=any(role_of(one) == PROXY for one in scene.objects),
        has_launched=any(stored.PATH in one for one in bpy.data.objects),
        has_blended=any(blended_in(scene, holes)),
    )


def blended_in(scene: Scene, holes: list[Object]) -> Iterator[str]:
    """The names of the objects and materials that EEVEE draws after its opaque surfaces."""
    used = (one for one in bpy.data.materials if one.users > one.use_fake_user and not role_of(one))
    for material in used:
        is_blended = material.surface_render_method == "BLENDED"
        if is_blended or material.use_raytrace_refraction or has_volume(material):
            yield material.name
    as_gas = {hole.bh_lensing.gas_object for hole in holes}
    for thing in scene.objects:
        if thing.type in ("VOLUME", "GREASEPENCIL") and not (thing.hide_render or thing in as_gas):
            yield thing.name


def render_cameras(scene: Scene) -> set[Object]:
    """Those that a render may look through while another is the active one."""
    return {one for one in _overriding_cameras(scene) if one and one.type == "CAMERA"}


def _overriding_cameras(scene: Scene) -> Iterator[Object | None]:
    render = scene.render
    if render.use_multiview and render.views_format == "MULTIVIEW":
        suffixes = tuple(one.camera_suffix for one in render.views if one.use and one.camera_suffix)
        yield from (one for one in scene.objects if one.name.endswith(suffixes))
    for editor in filter(None, (one.sequence_editor for one in bpy.data.scenes)):
        strips = (one for one in editor.strips_all if one.type == "SCENE")
        yield from (one.scene_camera for one in strips if one.scene == scene)
    spaces = (area.spaces.active for screen in bpy.data.screens for area in screen.areas)
    views = (one for one in spaces if one and one.type == "VIEW_3D")
    yield from (one.camera for one in views if one.use_local_camera)


def _is_surface(thing: Object) -> bool:
    is_solid = thing.type not in ("EMPTY", "LIGHT", "CAMERA") and not is_hole(thing)
    return ((is_solid and not role_of(thing)) or thing.instance_type != "NONE") and may_render(
        thing
    )


def _is_seen_sun(thing: Object) -> bool:
    is_sun = thing.type == "LIGHT" and thing.data.type == "SUN"
    return is_sun and (thing.visible_camera or is_animated(thing, "visible_camera"))


def may_have_shade(holes: list[Object]) -> bool:
    """As far as the switches tell."""
    switches = holes[0].bh_lensing
    return len(holes) == 1 and switches.lensing and switches.disk != "NONE"


def _can_shade(scene: Scene, holes: list[Object]) -> bool:
    """Whether every render is sure to have the shade, and a lobe's width for it to read."""
    is_plain = not (holes[0].is_shadow_catcher or is_held_out(scene, holes[0]))
    cycles, is_overridden = scene.cycles, any(one.material_override for one in scene.view_layers)
    has_means = cycles.blur_glossy > 0 and cycles.transparent_max_bounces >= _BOUNCES_FOR_SHADE
    return may_have_shade(holes) and is_plain and has_means and not is_overridden
