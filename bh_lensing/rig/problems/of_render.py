"""Cameras, render settings and objects that do not suit a hole."""

from collections.abc import Iterator

import bpy
from bpy.types import Object, Scene

from ...optics.geodesics.observer import FALLING
from ..analysis.readouts import measure
from ..analysis.scene_features import blended_in
from ..blender.blocks import role_of
from ..generate.gas import atlas
from ..generate.plan import lenses_objects
from ..generate.world.texture_cache import cached_image
from ..live.simplify import longest_side, shrinking
from ..model.holes import holes_in
from ..model.migrate import has_older_nodes
from ..model.spacetimes import present_spacetime
from ..sync.scene_data import stored_features
from .base import Note, Problem

_TRANSPARENT_BOUNCES = 8  # both shells, their portals, and a cut-out


def _camera(scene: Scene, _hole: Object) -> Iterator[Problem]:
    camera = scene.camera
    if camera is None or camera.type != "CAMERA":
        yield Problem("camera", "The scene has no camera")
    elif camera.data.type == "PANO" and scene.render.engine != "CYCLES":
        problem = Problem("panorama", "Panoramic cameras need Cycles")
        yield problem.offer("Use Cycles", scene.render, engine="CYCLES")


def _horizon(scene: Scene, hole: Object) -> Iterator[Problem]:
    sizes, switches = measure(scene, hole), hole.bh_lensing
    if sizes.camera is None or sizes.camera > sizes.horizon or not switches.lensing:
        return
    if switches.observer not in FALLING and not present_spacetime(hole).has_far_side:
        problem = Problem("inside", "The camera is inside the horizon, where it can only fall")
        yield problem.offer("Let It Fall", switches, observer="FALL")


def _settings(scene: Scene, hole: Object) -> Iterator[Problem]:
    render = scene.render
    if render.engine not in ("CYCLES", "BLENDER_EEVEE"):
        problem = Problem("engine", "Only Cycles and EEVEE draw the hole")
        yield problem.offer("Use Cycles", render, engine="CYCLES")
    is_dropped = render.film_transparent and not any(map(lenses_objects, holes_in(scene)))
    if is_dropped and hole.bh_lensing.lensing:
        message = "Transparent film drops the disk and shadow too, unless objects are lensed"
        yield Problem("film", message).offer("Lens Objects", hole.bh_lensing, lens_objects=True)


def _texture_limits(scene: Scene, hole: Object) -> Iterator[Problem]:
    spacetime = present_spacetime(hole)
    tables = longest_side(spacetime) if hole.bh_lensing.lensing else 0
    atlases = [one for one in bpy.data.images if role_of(one) == atlas.ROLE and one.users]
    # Asking for a size loads the image, so one frame of a sequence speaks for all.
    voxels = max(atlases[0].size) if atlases and hole.bh_lensing.gas_object else 0
    if scene.render.engine == "CYCLES":
        tables *= spacetime.with_spin() is None  # or Kerr's formulae stand in for them
        if harmless := dict(shrinking(scene, max(tables, voxels))):
            spoilt = "the light tables" if any(shrinking(scene, tables)) else "the gas's voxels"
            problem = Problem("simplify", f"Simplify's texture settings shrink {spoilt}")
            yield problem.offer("Lift Them", scene.cycles, **harmless)
    else:
        limit = bpy.context.preferences.system.gl_texture_limit.removeprefix("CLAMP_")
        if limit != "OFF" and int(limit) < max(tables, voxels):
            message = "Preferences > Viewport > Limit Size shrinks the hole's tables in EEVEE"
            yield Problem("texture limit", message)


def _texture_cache(scene: Scene, _hole: Object) -> Iterator[Problem]:
    render = scene.render
    if render.engine == "CYCLES" and render.use_texture_cache and (image := cached_image(scene)):
        message = f"Lensing '{image.name}' through the texture cache can turn the frame black"
        problem = Problem("texture cache", message)
        yield problem.offer("Turn the Cache Off", render, use_texture_cache=False)


def _objects(scene: Scene, hole: Object) -> Iterator[Problem]:
    if not lenses_objects(hole) or scene.render.engine != "BLENDER_EEVEE" or has_older_nodes(scene):
        return
    eevee, features = scene.eevee, stored_features(scene)
    if features and not features.has_objects:
        return
    if not eevee.use_raytracing or eevee.ray_tracing_method != "SCREEN":
        problem = Problem("raytracing", "EEVEE needs screen-space Raytracing to lens objects")
        yield problem.offer("Turn It On", eevee, use_raytracing=True, ray_tracing_method="SCREEN")
    elif name := next(blended_in(scene, holes_in(scene)), None):
        note = Note("eevee blended", f"EEVEE's lens would hide '{name}', so objects are not bent")
        yield note.offer("Use Cycles", scene.render, engine="CYCLES")


def _bounces(scene: Scene, hole: Object) -> Iterator[Problem]:
    """Enough were borrowed, so the user has lowered them since."""
    is_short = scene.cycles.transparent_max_bounces < _TRANSPARENT_BOUNCES
    if is_short and hole.bh_lensing.lensing and scene.render.engine == "CYCLES":
        message = f"Lensed objects and reflections need {_TRANSPARENT_BOUNCES} transparent bounces"
        problem = Problem("bounces", message)
        yield problem.offer(
            "Raise Them", scene.cycles, transparent_max_bounces=_TRANSPARENT_BOUNCES
        )


CHECKS = (_camera, _horizon, _settings, _texture_limits, _texture_cache, _objects, _bounces)
