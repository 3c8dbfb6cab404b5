"""Renders a scene's frames to image files, and joins such files into a video."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..errors import UserError
from ..files import whole_file
from ..streams import STDOUT, captured
from .destination import IMAGE_FORMATS, VIDEO_FORMATS
from .progress import progress_bar
from .stereo import packed_size

_SAMPLES = re.compile(r"(?:(\d+)/(\d+) Tiles, )?(?:Sample|Rendering) (\d+) ?/ ?(\d+)")
_FULL_STACK = re.compile(r'out of SVM stack space, shader "(.*)" too big', re.IGNORECASE)


@contextmanager
def blender_errors(doing: str) -> Iterator[None]:
    """Blender reports an unreadable file, a full disk and the like as RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        raise UserError(f"Cannot {doing}: {str(error).removeprefix('Error: ').strip()}") from None


def rendered_frames(
    scene: bpy.types.Scene, frames: Sequence[int], suffix: str
) -> Iterator[tuple[int, Path]]:
    """Each with its temporary file, as `_rendered` gives it."""
    done = 0

    def show(status: str, *_: object) -> None:
        if sys.stderr.isatty() and (match := _SAMPLES.search(status)):
            tile, tiles, sample, samples = (int(number or 0) for number in match.groups())
            fraction = (tile + sample / max(samples, 1)) / max(tiles, 1)
            bar.update(done + min(fraction, 0.9) - bar.n)

    # Between frames Cycles then keeps its shaders, tables and geometry.
    scene.render.use_persistent_data |= len(frames) > 1
    with progress_bar(len(frames), "frames") as bar:
        bpy.app.handlers.render_stats.append(show)
        try:
            for frame in frames:
                scene.frame_set(frame)
                with _rendered(scene, suffix) as path:
                    yield frame, path
                done += 1
                bar.update(done - bar.n)
        finally:
            bpy.app.handlers.render_stats.remove(show)


def render_still(scene: bpy.types.Scene, path: Path) -> None:
    """Of a scene with one view."""
    with _rendered(scene, path.suffix.lower()) as drawn:
        copy_whole(drawn, path)


def copy_whole(source: Path, path: Path) -> None:
    with whole_file(path) as partial:
        shutil.copyfile(source, partial)  # moved out of a temporary folder, it would stay private


@contextmanager
def _rendered(scene: bpy.types.Scene, suffix: str) -> Iterator[Path]:
    """A temporary file. Where views have a file each, Blender adds their suffixes to its name.

    The user's own name is kept from Blender, which would search it for # and {templates}.
    """
    render, own = scene.render, scene.render.filepath
    _choose_format(render, suffix)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"frame{suffix}")
        render.filepath = str(path)
        try:
            with blender_errors(f"render frame {scene.frame_current}"), _heeding_cycles():
                if bpy.ops.render.render(scene=scene.name, write_still=True) != {"FINISHED"}:
                    raise RuntimeError("Blender cancelled it")
        finally:
            render.filepath = own
        yield path


@contextmanager
def _heeding_cycles() -> Iterator[None]:
    """Cycles draws what it cannot compile in black, and tells of it only in its log."""
    with captured(STDOUT, echo=True) as printed:
        log: list[str] = []

        def read(*_: object) -> None:
            log.append(printed())

        bpy.app.handlers.render_stats.append(read)  # so that --verbose keeps pace
        try:
            yield
        finally:
            bpy.app.handlers.render_stats.remove(read)
            read()
    if match := _FULL_STACK.search("".join(log)):
        raise RuntimeError(
            f"the shader '{match[1]}' overflows Cycles' stack, and would be black."
            " Simplify it, or bake it to an image"
        )


def _choose_format(render: bpy.types.RenderSettings, suffix: str) -> None:
    """A scene that is already set to this format keeps its depth, layers and compression."""
    settings, (name, depth) = render.image_settings, IMAGE_FORMATS[suffix]
    if settings.file_format.removesuffix("_MULTILAYER") != name:
        packing = views_format(render, suffix)
        settings.media_type = "IMAGE"
        settings.file_format, settings.color_depth = name, depth
        settings.color_mode = "RGBA" if render.film_transparent and name != "JPEG" else "RGB"
        settings.views_format = packing


def views_format(render: bpy.types.RenderSettings, suffix: str) -> str:
    """The scene's, unless that takes an EXR."""
    own = render.image_settings.views_format
    return "INDIVIDUAL" if own == "MULTIVIEW" and suffix != ".exr" else own


def image_size(scene: bpy.types.Scene) -> tuple[int, int]:
    render = scene.render
    width, height = (
        side * render.resolution_percentage // 100
        for side in (render.resolution_x, render.resolution_y)
    )
    if render.use_border and render.use_crop_to_border:
        width = int(render.border_max_x * width) - int(render.border_min_x * width)
        height = int(render.border_max_y * height) - int(render.border_min_y * height)
    return packed_size(render, width, height)


def encode_video(source: bpy.types.Scene, images: Sequence[Path], path: Path) -> None:
    """Through Blender's sequencer, at the size and frame rate of the scene that made the images."""
    scene = bpy.data.scenes.new("Video")
    try:
        strips = scene.sequence_editor_create().strips
        strip = strips.new_image("Frames", str(images[0].absolute()), channel=1, frame_start=1)
        for image in images[1:]:
            strip.elements.append(image.name)
        scene.frame_start, scene.frame_end = 1, len(images)
        scene.view_settings.view_transform = "Standard"  # the frames have had theirs

        render = scene.render
        render.resolution_x, render.resolution_y = image_size(source)
        render.fps, render.fps_base = source.render.fps, source.render.fps_base
        render.dither_intensity = 0
        render.image_settings.media_type = "VIDEO"
        render.ffmpeg.format, render.ffmpeg.codec = VIDEO_FORMATS[path.suffix.lower()]
        render.ffmpeg.constant_rate_factor = "PERC_LOSSLESS"  # less would smear the stars
        render.use_file_extension = False
        with tempfile.TemporaryDirectory() as folder, blender_errors(f"encode '{path}'"):
            render.filepath = str(Path(folder, f"video{path.suffix}"))
            bpy.ops.render.render(animation=True, scene=scene.name)
            copy_whole(Path(render.filepath), path)
    finally:
        bpy.data.scenes.remove(scene)
