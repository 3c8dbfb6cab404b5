"""Sets the scene up as the options of `bh-lensing render` ask."""

from argparse import Namespace
from dataclasses import fields

import bpy

from .. import parameters, presets, rig
from ..errors import UserError
from ..rig.editing.shots import add_shot
from ..rig.editing.sky_aim import AIM, face_camera
from ..rig.model.holes import holes_in
from . import scenes
from .console import warn
from .devices import use_device
from .resume import Record, record_of
from .viewpoint import Viewpoint


def stage(arguments: Namespace) -> tuple[bpy.types.Scene, Record]:
    changes = presets.checked(dict(arguments.set))
    given = {one.name: getattr(arguments, one.name) for one in fields(Viewpoint)}
    placement = {name: value for name, value in given.items() if value is not None}
    if placement and arguments.shot:
        raise UserError(f"--shot places its own camera: leave out --{next(iter(placement))}")
    adds_hole = arguments.preset is not None or not arguments.blend
    name = presets.DEFAULT if arguments.preset is None else arguments.preset
    preset = presets.load(name) if adds_hole else {}

    scene = scenes.open_scene(arguments.blend) if arguments.blend else scenes.empty_scene()
    scenes.set_quality(scene, arguments.engine, arguments.size, arguments.samples)
    if arguments.device:
        use_device(scene, arguments.device)
    if arguments.fps:
        scene.render.fps, scene.render.fps_base = arguments.fps, 1
    # A shot or a merger must be the same whichever part of it is rendered.
    spans_the_range = arguments.shot or (preset | changes).get(presets.MERGER)
    if arguments.length:
        scene.frame_end = scene.frame_start + arguments.length - 1
    elif arguments.frames and len(arguments.frames) > 1 and not spans_the_range:
        frames = arguments.frames
        scene.frame_start, scene.frame_end, scene.frame_step = frames[0], frames[-1], frames.step
    if arguments.world:
        scenes.use_panorama(scene, scenes.load_image(arguments.world))
        changes = {"sky": "WORLD"} | changes
    elif not arguments.blend:
        preset["sky"] = "STARS"
    settings = (parameters.defaults() if adds_hole else {}) | preset | changes
    if not arguments.blend and not arguments.save_blend:
        preset["lens_objects"] = False  # there are none, and looking for them takes time

    if adds_hole:
        hole = rig.add_hole(scene, preset | changes, scene.cursor.location)
    elif changes or placement or arguments.shot or arguments.hole:
        hole = scenes.find_hole(scene, arguments.hole)
        scenes.override(hole, changes)
    elif not holes_in(scene):
        warn(f"The scene '{scene.name}' has no black hole: add one with --preset")

    viewpoint = None
    if arguments.shot:
        add_shot(scene, hole, arguments.shot)
    elif placement or not arguments.blend:
        viewpoint = Viewpoint(**placement)
        scenes.place_camera(scene, hole, viewpoint)
    if adds_hole and changes.keys().isdisjoint(AIM):
        face_camera(scene, hole, presets.parts_of(preset).values)
    return scene, record_of(scene, arguments, settings, viewpoint)
