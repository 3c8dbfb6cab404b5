"""Carries out `bh-lensing render`. All that can be refused is refused before a file is touched."""

import sys
from argparse import Namespace
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path

import bpy

from .. import presets, rig
from ..errors import UserError
from ..rig.editing.shots import add_shot
from ..rig.model.holes import holes_in
from . import preflight, scenes
from .console import interruptible, quiet_blender, warn
from .destination import Destination, check_writable, is_finished
from .devices import use_device
from .frames import encode_video, render_frames
from .view import View


def render(arguments: Namespace) -> None:
    destination = Destination(arguments.out)
    _check_names(arguments)
    with nullcontext() if arguments.verbose else quiet_blender(), interruptible():
        scene = _scene(arguments)
        images = {} if arguments.no_render else _images(scene, destination, arguments)
        saved = [arguments.save_blend] if arguments.save_blend else []
        video = [destination.path] if images and destination.is_video else []
        inputs = [arguments.blend] if arguments.blend else []
        check_writable([*saved, *images.values(), *video], [*inputs, *scenes.files_in_use()])
        preflight.check_scene(scene, images.keys() or [scene.frame_current])
        missing = _missing(images, destination, arguments)

        if saved:
            scenes.save_scene(arguments.save_blend)
        if missing:
            scenes.drop_missing_denoiser(scene)
            if scene.render.engine == "CYCLES":
                # On the GPU, it crashes a machine that has no graphics driver.
                scene.render.compositor_device = "CPU"
            render_frames(scene, missing)
        if video:
            encode_video(scene, list(images.values()), destination.path)
            for image in images.values():
                image.unlink()
            if not any(destination.frame_folder.iterdir()):  # it may hold another range
                destination.frame_folder.rmdir()
    print(*saved, *(video or images.values()), sep="\n")


def _check_names(arguments: Namespace) -> None:
    if arguments.blend and arguments.blend.suffix.lower() != ".blend":
        raise UserError(f"'{arguments.blend}' is no .blend file. For a preset, use --preset")
    if arguments.save_blend and arguments.save_blend.suffix != ".blend":
        raise UserError(f"Cannot save '{arguments.save_blend}': end its name in .blend")
    if arguments.hole and (arguments.preset or not arguments.blend):
        raise UserError("--hole chooses among a .blend's own holes, so it cannot go with a preset")


def _scene(arguments: Namespace) -> bpy.types.Scene:
    changes = presets.checked(dict(arguments.set))
    given = {one.name: getattr(arguments, one.name) for one in fields(View)}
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
    if arguments.length:
        scene.frame_end = scene.frame_start + arguments.length - 1
    # A shot spans the scene's range, and must be the same whichever part of it is rendered.
    elif arguments.frames and len(arguments.frames) > 1 and not arguments.shot:
        frames = arguments.frames
        scene.frame_start, scene.frame_end, scene.frame_step = frames[0], frames[-1], frames.step
    if arguments.world:
        scenes.use_panorama(scene, scenes.load_image(arguments.world))
        changes = {"sky": "WORLD"} | changes
    elif not arguments.blend:
        preset["sky"] = "STARS"
    if not arguments.blend and not arguments.save_blend:
        preset["lens_objects"] = False  # there are none, and looking for them takes time

    if adds_hole:
        hole = rig.add_hole(scene, preset | changes, scene.cursor.location)
    elif changes or placement or arguments.shot or arguments.hole:
        hole = scenes.find_hole(scene, arguments.hole)
        scenes.override(hole, changes)
    elif not holes_in(scene):
        warn(f"The scene '{scene.name}' has no black hole: add one with --preset")

    if arguments.shot:
        add_shot(scene, hole, arguments.shot)
    elif placement or not arguments.blend:
        scenes.place_camera(scene, hole, View(**placement))
    return scene


def _images(
    scene: bpy.types.Scene, destination: Destination, arguments: Namespace
) -> dict[int, Path]:
    if destination.is_animation:
        default = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    else:
        default = range(scene.frame_current, scene.frame_current + 1)
    frames = arguments.frames or default
    preflight.check_frames(scene, frames, destination)
    scene.frame_set(frames[0])
    if scene.camera is None and holes_in(scene):
        raise UserError("The scene has no camera: place one with --distance or --shot")
    return destination.images(frames)


def _missing(
    images: dict[int, Path], destination: Destination, arguments: Namespace
) -> dict[int, Path]:
    """The frames to render. A still is simply replaced; hours of frames are not."""
    done = {path for path in images.values() if is_finished(path)}
    if arguments.resume:
        print(f"{len(done)} of {len(images)} frames are done already", file=sys.stderr)
        return {frame: path for frame, path in images.items() if path not in done}
    if done and (len(images) > 1 or destination.is_video):
        if not arguments.overwrite:
            raise UserError(
                f"{len(done)} of these frames exist, such as '{min(done)}': "
                "add --resume to keep them, or --overwrite to render them again"
            )
        # All go now, or resuming this render would take the old ones for its own.
        for path in done:
            path.unlink()
    return images
