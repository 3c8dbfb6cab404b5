"""Faults in the hole's own values, transform and visibility."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bpy.types import Object, Scene

from ...errors import UserError
from ...optics.geodesics.observer import FALLING
from ...parameters import KEYABLE
from ..analysis.readouts import measure
from ..blender.blocks import role_of
from ..blender.drivers import is_animated
from ..blender.meshes import encloses
from ..generate import osl
from ..generate.gas.sources import has_own_gas
from ..generate.plan import lenses_objects, style_of
from ..model.holes import is_hole, number_of, write_settings
from ..model.spacetimes import chosen_spacetime, has_known_model, may_spin
from .base import Fault, Note, Problem


def _values(_scene: Scene, hole: Object) -> Iterator[Problem]:
    for name, one in KEYABLE.items():
        try:
            if not isinstance(hole.get(name), int | float):
                raise UserError(f"{name} is missing, or is no number")
            one.check(float(hole[name]))
        except UserError as error:
            problem = Problem(f"value {name}", str(error))
            yield _offer_value(problem, "Reset", hole, name, one.default)


def _radii(scene: Scene, hole: Object) -> Iterator[Problem]:
    inner = measure(scene, hole).disk_inner
    is_meant = is_animated(hole, '["disk_outer"]')  # as in a merger
    if hole.bh_lensing.disk != "NONE" and not is_meant and inner >= number_of(hole, "disk_outer"):
        message = f"The disk's inner radius ({inner:.3g} M) is beyond its outer, so there is no gas"
        wider = 3 * inner
        if wider <= KEYABLE["disk_outer"].limits[1]:
            yield _offer_value(Problem("radii", message), "Widen", hole, "disk_outer", wider)
        else:
            yield _offer_value(Problem("radii", message), "Reset", hole, "disk_inner", 0.0)


def _offer_value(problem: Problem, remedy: str, hole: Object, name: str, value: float) -> Problem:
    mend = partial(write_settings, hole, {name: value})
    return replace(problem, remedy=remedy, mend=mend) if hole.is_editable else problem


def _scale(_scene: Scene, hole: Object) -> Iterator[Problem]:
    scale = [abs(part) for part in hole.matrix_world.to_scale()]
    if min(scale) == 0 and is_animated(hole, "delta_scale"):
        yield Note("flat", "The hole has no mass on this frame, as after a merger")
    elif min(scale) == 0:
        problem = Problem("flat", "The hole's scale is 0, so it has no mass")
        flat = {name: (1, 1, 1) for name in ("scale", "delta_scale") if 0 in getattr(hole, name)[:]}
        yield problem.offer("Reset", hole, **flat) if flat else problem
    elif max(scale) > 1.001 * min(scale):
        mean = math.prod(scale) ** (1 / 3)
        even = [own * mean / whole for own, whole in zip(hole.scale, scale, strict=True)]
        problem = Problem("scale", "The scale is uneven. A hole is round, so the mean is used")
        yield problem.offer("Even It", hole, scale=even)


def _visibility(_scene: Scene, hole: Object) -> Iterator[Problem]:
    if not hole.is_editable:
        yield Note("linked", "This hole is linked: its settings belong to another file")
    if hole.hide_render:
        note = Note("hidden", "The hole is disabled in renders")
        yield note.offer("Enable", hole, hide_render=False)
    elif hole.users_collection and all(
        collection.hide_render for collection in hole.users_collection
    ):
        note = Note("collection", "The hole's collection is disabled in renders")
        yield note.offer("Enable", hole.users_collection[0], hide_render=False)


def _enclosed(scene: Scene, hole: Object) -> Iterator[Problem]:
    """A room round the camera too hides nothing, where objects are lensed."""
    layer, centre = scene.view_layers[0], hole.matrix_world.translation
    eye = scene.camera.matrix_world.translation if scene.camera and lenses_objects(hole) else None
    meshes = (one for one in layer.objects if one and one.type == "MESH")
    for thing in meshes if layer.depsgraph else ():
        if thing.hide_render or role_of(thing) or is_hole(thing):
            continue
        if encloses(thing, centre, layer) and not (eye and encloses(thing, eye, layer)):
            note = Note(f"enclosed {thing.name}", f"'{thing.name}' encloses the hole")
            yield note.offer("Hide It", thing, hide_render=True, hide_viewport=True)


def _model(_scene: Scene, hole: Object) -> Iterator[Problem]:
    model, switches = chosen_spacetime(hole), hole.bh_lensing
    if not has_known_model(hole):
        problem = Problem("model", "Its light model came from a script that has not been run")
        yield problem.offer("Use Schwarzschild", switches, model="SCHWARZSCHILD")
    if number_of(hole, "spin") and not may_spin(hole):
        problem = Problem("spin", f"The {model.label} model has no spin")
        if model.has_gravity:
            yield problem.offer("Use Kerr", switches, model="KERR")
        else:
            yield _offer_value(problem, "Reset", hole, "spin", 0.0)
    if not model.has_gravity:
        cause = f"The {model.label} model has no gravity"
        if switches.disk != "NONE" or switches.jets or switches.surface or has_own_gas(hole):
            yield Note("gravity", f"{cause} to hold gas: no disk, jets, surface or gas of your own")
        if switches.observer in ("ORBIT", *FALLING):
            note = Note("motion", f"{cause}, so the camera neither orbits nor falls")
            yield note.offer("Hover", switches, observer="HOVER")
    if not model.has_paths and (switches.disk != "NONE" or switches.lens_objects):
        reach = "bends the sky and footage only: no disk, no objects"
        yield Note("paths", f"The {model.label} model {reach}")


def _end_of_fall(scene: Scene, hole: Object) -> Iterator[Problem]:
    sizes, switches = measure(scene, hole), hole.bh_lensing
    if switches.observer not in FALLING or not switches.lensing or sizes.camera is None:
        return
    if sizes.camera < sizes.end_of_fall:
        where = "at the inner horizon, " if sizes.end_of_fall == sizes.inner_horizon else ""
        message = f"A fall ends {where}{sizes.end_of_fall:.3g} M from the centre"
        yield Note("end of fall", f"{message}. The camera is deeper, and sees the view from there")


def _under_surface(scene: Scene, hole: Object) -> Iterator[Problem]:
    camera = measure(scene, hole).camera
    if style_of(hole).surface and camera is not None and camera < number_of(hole, "surface_radius"):
        yield Problem("surface", "The camera is under the star's surface")


def _optix(scene: Scene, hole: Object) -> Iterator[Problem]:
    if lenses_objects(hole) and osl.is_on_for_a_gpu(scene):
        message = "OptiX finds no lensed objects while Open Shading Language is on"
        problem = (Fault if osl.gpu_is_optix() else Note)("optix", message)
        yield problem.offer("Turn It Off", scene.cycles, shading_system=False)


CHECKS = (
    _values,
    _radii,
    _scale,
    _visibility,
    _enclosed,
    _model,
    _end_of_fall,
    _under_surface,
    _optix,
)
