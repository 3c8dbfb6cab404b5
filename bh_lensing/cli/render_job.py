"""Carries out `bh-lensing render`. All that can be refused is refused before a file is touched."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import bpy

from ..errors import UserError
from ..files import check_outputs, free_name, has_content, name_series
from ..rig.blender.inputs import input_files
from ..rig.model.holes import holes_in
from . import preflight, resume, scenes, stereo
from .console import interruptible, print_names, quiet_blender, warn
from .destination import DEFAULT_OUTPUT, Destination, RenderFiles, view_file
from .file_outputs import file_outputs, number_file_outputs
from .frames import copy_whole, encode_video, rendered_frames, views_format
from .staging import stage


def render(arguments: Namespace) -> None:
    destination = Destination(arguments.out or DEFAULT_OUTPUT)
    _check_names(arguments)
    with nullcontext() if arguments.verbose else quiet_blender(), interruptible():
        scene, record = stage(arguments)
        files = _named(_files(scene, destination, arguments), arguments)
        inputs = input_files()
        check_outputs(files.paths, inputs, overwrite=True)  # an input is no frame to resume from
        preflight.check_scene(scene, files.frames or [scene.frame_current])
        done = _done(files, record, arguments)
        missing = [frame for frame, views in files.images.items() if {*views.values()} - done]
        saved = _blend_to_save(arguments, is_resumed=bool(done))
        is_numbered = destination.is_numbered(files.frames)
        outputs = [*saved, *files.paths, *file_outputs(scene, missing, is_numbered)]
        check_outputs((path for path in outputs if path not in done), inputs, arguments.overwrite)

        for path in saved:
            scenes.save_scene(path)
        if missing:
            if is_numbered:
                number_file_outputs(scene)
            files = _render(scene, files, missing, done, record, arguments)
        if files.videos:
            for view, video in files.videos.items():
                encode_video(scene, [views[view] for views in files.images.values()], video)
            resume.delete_frames(files.image_paths)
            resume.delete_frame_folder(destination.frame_folder)
    print_names(*saved, *(files.videos.values() or files.image_paths))


def _check_names(arguments: Namespace) -> None:
    if arguments.blend and arguments.blend.suffix.lower() != ".blend":
        raise UserError(f"'{arguments.blend}' is no .blend file. For a preset, use --preset")
    if arguments.save_blend and arguments.save_blend.suffix != ".blend":
        raise UserError(f"Cannot save '{arguments.save_blend}': end its name in .blend")
    if arguments.hole and (arguments.preset or not arguments.blend):
        raise UserError("--hole chooses among a .blend's own holes, so it cannot go with a preset")


def _files(scene: bpy.types.Scene, destination: Destination, arguments: Namespace) -> RenderFiles:
    if arguments.no_render:
        return RenderFiles(destination, range(0), views=())
    if destination.is_animation:
        default = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    else:
        default = range(scene.frame_current, scene.frame_current + 1)
    frames = arguments.frames or default
    preflight.check_frames(scene, frames, destination)
    scene.frame_set(frames[0])
    if scene.camera is None and holes_in(scene):
        raise UserError("The scene has no camera: place one with --distance or --shot")
    packing = views_format(scene.render, destination.image_suffix)
    return RenderFiles(destination, frames, stereo.view_suffixes(scene.render, packing))


def _named(files: RenderFiles, arguments: Namespace) -> RenderFiles:
    """With no --out, a free name. To resume, the last one that was taken."""

    def under(path: Path) -> RenderFiles:
        return replace(files, destination=Destination(path))

    def is_taken(path: Path) -> bool:
        return any(one.exists() for one in under(path).paths)

    if arguments.out or (arguments.overwrite and not arguments.resume):
        return files
    if arguments.resume:
        return under([DEFAULT_OUTPUT, *takewhile(is_taken, name_series(DEFAULT_OUTPUT))][-1])
    return under(free_name(DEFAULT_OUTPUT, is_taken))


def _done(files: RenderFiles, record: resume.Record, arguments: Namespace) -> set[Path]:
    """The images that are kept."""
    existing = [*filter(has_content, files.image_paths)]
    if arguments.resume:
        resume.check_resumable(existing, record)
        print(f"{len(existing)} of {len(files.image_paths)} images are done", file=sys.stderr)
        return set(existing)
    if files.destination.is_numbered(files.frames):
        advice = "add --resume to keep the finished frames, or --overwrite to render them again"
        check_outputs(existing, (), arguments.overwrite, advice)
    return set()


def _blend_to_save(arguments: Namespace, is_resumed: bool) -> list[Path]:
    path = arguments.save_blend
    if path and is_resumed and has_content(path) and not arguments.overwrite:
        warn(f"'{path}' is kept as it is", "note")
        return []
    return [path] if path else []


def _render(
    scene: bpy.types.Scene,
    files: RenderFiles,
    frames: Sequence[int],
    done: set[Path],
    record: resume.Record,
    arguments: Namespace,
) -> RenderFiles:
    scenes.drop_missing_denoiser(scene)
    if scene.render.engine == "CYCLES":
        # On the GPU, it crashes a machine that has no graphics driver.
        scene.render.compositor_device = "CPU"
    for frame, drawn in rendered_frames(scene, frames, files.destination.image_suffix):
        if frame == frames[0] and not arguments.resume:
            files = _named(files, arguments)  # another render may have taken the name by now
            if arguments.overwrite and len(frames) > 1:
                # Only now that the scene is known to render. Or --resume would meet two renders.
                resume.delete_frames(files.image_paths)
        for view, path in files.images[frame].items():
            if path in done:
                continue
            check_outputs([path], (), arguments.overwrite)
            resume.delete_record(path)
            copy_whole(view_file(drawn, view), path)
            if files.destination.is_numbered(files.frames):
                resume.write_record(path, record)
    return files
