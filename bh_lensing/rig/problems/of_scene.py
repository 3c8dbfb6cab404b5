"""Materials, fog, view layers and cameras for which Cycles allows no right picture."""

from collections.abc import Iterator

from bpy.types import Object, Scene

from ..analysis.scene_features import MOST_POCKETS, survey
from ..generate.hosts import FEWEST_BOUNCES
from ..generate.plan import lenses_objects, scenery_of
from ..live.passes import AOVS
from ..live.visibility import is_held_out
from ..model.holes import holes_in, instancers_of, instances_of, is_local
from .base import Note, Problem


def _layers(scene: Scene, hole: Object) -> Iterator[Problem]:
    if not _is_lensed_by_cycles(scene, hole):
        return
    layers = [layer for layer in scene.view_layers if layer.use]
    overridden = next((layer for layer in layers if layer.material_override), None)
    if overridden and lenses_objects(hole):
        message = "Material Override would cover the lens, so objects are not lensed"
        yield Note("override", f"{message} in '{overridden.name}'")
    if hole.is_shadow_catcher:
        problem = Problem(
            "catcher", "A hole catches no shadows: the World draws it, and no object is lensed"
        )
        yield problem.offer("Turn It Off", hole, is_shadow_catcher=False)
    elif is_held_out(scene, hole) and lenses_objects(hole):
        yield Note("holdout", "While the hole is a holdout, objects are not lensed")
    is_graded = hole.lightgroup and hole.bh_lensing.disk != "NONE"
    if is_graded and not any(map(lenses_objects, holes_in(scene))):
        note = Note(
            "light group", "The gas is in the World's light group unless objects are lensed"
        )
        yield note.offer("Lens Objects", hole.bh_lensing, lens_objects=True)


def _world_override(scene: Scene, hole: Object) -> Iterator[Problem]:
    layers = (one for one in scene.view_layers if one.use and one.world_override)
    layer = next((one for one in layers if one.world_override != scene.world), None)
    if layer is None or not hole.bh_lensing.lensing:
        return
    subject = f"The World Override of '{layer.name}'"
    if scene.render.engine == "CYCLES" and is_local(hole):
        yield Note(
            "world override", f"{subject} is lensed for the camera, and may not be in mirrors"
        )
    else:
        yield Problem("world override", f"{subject} shows only a local hole, and only in Cycles")


def _instances(scene: Scene, hole: Object) -> Iterator[Problem]:
    instancers = instancers_of(scene, hole)
    if len(instances_of(scene, hole)) > bool(instancers):
        where = f"the one that '{instancers[0].name}' places" if instancers else "the original"
        yield Problem(
            "instances", f"'{hole.name}' is in the scene more than once: only {where} bends light"
        )
    if instancers and not is_local(hole) and lenses_objects(hole):
        message = "A linked hole's lens cannot follow an instance, so objects are not lensed"
        yield Note("linked instance", f"{message}: link the collection itself, or make it local")


def _scenery(scene: Scene, hole: Object) -> Iterator[Problem]:
    if not _is_lensed_by_cycles(scene, hole):
        return
    scenery, cycles, switches = scenery_of(scene), scene.cycles, hole.bh_lensing
    if lenses_objects(hole):
        if scenery.has_fog:
            note = Note("fog", "In the World's fog, what is nearer than the hole is not lensed")
            yield note.offer("Do Not Lens Objects", switches, lens_objects=False)
        if fog := next((one.objects[0] for one in scenery.clear if one.is_fog), None):
            yield Note("volume", f"'{fog.name}' is a volume: light goes straight inside it")
        if any(one.is_glass for one in scenery.clear):
            yield from _beyond_glass(scene, hole)
        if scenery.clear and not scenery.has_pockets:
            message = "With several holes, objects are lensed only through what is near the camera"
            yield Note("clear", message)
        elif scenery.left_out:
            message = f"Objects are lensed through the {MOST_POCKETS} largest clear things only"
            yield Note("clear", f"{message}. Neighbours with one parent count as one")
    if scenery.is_glossy and cycles.blur_glossy == 0:
        note = Note(
            "filter glossy", "With no Filter Glossy, a sun is reflected both bent and straight"
        )
        yield note.offer("Turn It On", cycles, blur_glossy=0.1)
    needs_shells = scenery.is_glossy or scenery.is_blurred
    if (
        needs_shells
        and not lenses_objects(hole)
        and cycles.transparent_max_bounces < FEWEST_BOUNCES
    ):
        message = f"Rough reflections and motion blur need {FEWEST_BOUNCES} transparent bounces"
        note = Note("bounces", message)
        yield note.offer("Raise Them", cycles, transparent_max_bounces=FEWEST_BOUNCES)


def _beyond_glass(scene: Scene, hole: Object) -> Iterator[Problem]:
    if any(one.name in AOVS for layer in scene.view_layers for one in layer.aovs):
        message = "Cycles writes no AOV of what is beyond glass"
        yield Note("glass AOVs", f"{message}: leave the glass out of another view layer")
    if hole.bh_lensing.sky != "WORLD" and (hole.lightgroup or scene.world.lightgroup):
        yield Note("glass groups", "Beyond glass, the stars are in the hole's light group")


def _blur(scene: Scene, hole: Object) -> Iterator[Problem]:
    """The lens is the hole's geometry, and must take each step that the camera takes."""
    is_blurred = scene.render.use_motion_blur and scene.camera
    if not (is_blurred and _is_lensed_by_cycles(scene, hole) and lenses_objects(hole)):
        return
    own, steps = hole.cycles, scene.camera.cycles.motion_steps
    if not (own.use_motion_blur and own.use_deform_motion and own.motion_steps >= steps):
        message = "A moving camera leaves the lens behind, unless the hole has its Motion Blur"
        problem = Problem("lens blur", f"{message} with Deformation, and the camera's Steps")
        steps = max(steps, own.motion_steps)
        yield problem.offer(
            "Set Them", own, use_motion_blur=True, use_deform_motion=True, motion_steps=steps
        )


def _unfitted(scene: Scene, hole: Object) -> Iterator[Problem]:
    if not _is_lensed_by_cycles(scene, hole) or is_local(hole):
        return
    scenery = survey(scene, lenses_objects(hole))
    if scenery.is_glossy or (scenery.has_room and lenses_objects(hole)):
        lost = "is not seen in rough mirrors, and bends no object behind glass or fog"
        yield Note("unfitted", f"A linked hole {lost}: make it local")


def _camera(scene: Scene, hole: Object) -> Iterator[Problem]:
    camera, render = scene.camera, scene.render
    if not _is_lensed_by_cycles(scene, hole) or camera is None or camera.type != "CAMERA":
        return
    if render.use_multiview and render.views_format == "MULTIVIEW" and lenses_objects(hole):
        note = Note("views", "Objects are lensed only for the views from near the active camera")
        yield note.offer("Use Stereo 3D", render, views_format="STEREO_3D")
    if camera.data.type == "CUSTOM" and hole.bh_lensing.sky != "WORLD":
        yield Note("custom", "A custom camera's stars are sized for its focal length and sensor")
    if render.use_motion_blur and len(holes_in(scene)) > 1:
        yield Note("blur", "Of several holes, only the first is blurred by its own motion")


def _is_lensed_by_cycles(scene: Scene, hole: Object) -> bool:
    return scene.render.engine == "CYCLES" and hole.bh_lensing.lensing


CHECKS = (_layers, _world_override, _instances, _scenery, _blur, _unfitted, _camera)
