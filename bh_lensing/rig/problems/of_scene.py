"""Materials, fog, view layers and cameras for which Cycles allows no right picture."""

from collections.abc import Iterator
from functools import cache

from bpy.types import Object, Scene

from ..analysis.material_flags import flags_of, has_volume
from ..analysis.scene_features import features_of, render_cameras
from ..analysis.transmissive import Transmissive
from ..generate.plan import lenses_objects
from ..live.passes import AOVS
from ..live.visibility import is_held_out
from ..model.holes import holes_in, instancers_of, instances_of, is_local
from ..model.migrate import keeps_its_shells
from ..sync.scene_data import transmissive_for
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


def _transmissive(scene: Scene, hole: Object) -> Iterator[Problem]:
    if not (_is_lensed_by_cycles(scene, hole) and lenses_objects(hole)):
        return
    if has_volume(scene.world):
        note = Note("fog", "In the World's fog, what is nearer than the hole is not lensed")
        yield note.offer("Do Not Lens Objects", hole.bh_lensing, lens_objects=False)
    found = transmissive_for(scene, cache(flags_of))
    if fog := min((one.name for one in found.volumes.objects), default=None):
        yield Note("volume", f"'{fog}' is a volume: light goes straight inside it")
    if reader := min((one.name for one in found.cyclic), default=None):
        message = f"'{reader}' reads the hole's geometry, so objects are not lensed through it"
        yield Problem("cycle", f"{message}: have it read an empty that is parented to the hole")
    if found.has_glass:
        yield from _beyond_glass(scene, hole)


def _reflections(scene: Scene, hole: Object) -> Iterator[Problem]:
    if not _is_lensed_by_cycles(scene, hole) or scene.cycles.blur_glossy > 0:
        return
    if features_of(scene, holes_in(scene), Transmissive(), flags_of).is_glossy:
        message = "With no Filter Glossy, a sun is reflected both bent and straight"
        yield Note("filter glossy", message).offer("Turn It On", scene.cycles, blur_glossy=0.1)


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


def _older_shells(scene: Scene, hole: Object) -> Iterator[Problem]:
    if _is_lensed_by_cycles(scene, hole) and keeps_its_shells(hole):
        lost = "is not seen in rough mirrors, and bends no object behind glass or fog"
        yield Note("unfitted", f"Until it is baked in its own file, this hole {lost}")


def _camera(scene: Scene, hole: Object) -> Iterator[Problem]:
    camera, render = scene.camera, scene.render
    if not _is_lensed_by_cycles(scene, hole) or camera is None or camera.type != "CAMERA":
        return
    if any(one.data.type != camera.data.type for one in render_cameras(scene)):
        yield Note(
            "views", "Other cameras of this render are lensed as if of the active one's type"
        )
    if camera.data.type == "CUSTOM" and hole.bh_lensing.sky != "WORLD":
        yield Note("custom", "A custom camera's stars are sized for its focal length and sensor")
    if render.use_motion_blur and len(holes_in(scene)) > 1:
        yield Note("blur", "Of several holes, only the first is blurred by its own motion")


def _is_lensed_by_cycles(scene: Scene, hole: Object) -> bool:
    return scene.render.engine == "CYCLES" and hole.bh_lensing.lensing


CHECKS = (
    _layers,
    _world_override,
    _instances,
    _transmissive,
    _reflections,
    _blur,
    _older_shells,
    _camera,
)
