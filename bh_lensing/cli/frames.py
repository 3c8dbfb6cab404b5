"""Renders a scene's frames to image files, and joins such files into a video."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..errors import UserError
from ..files import whole_file
from ..streams import STDOUT, captured
from .console import Progress
from .destination import IMAGE_FORMATS, VIDEO_FORMATS

_SAMPLES = re.compile(r"(?:(\d+)/(\d+) Tiles, )?(?:Sample|Rendering) (\d+) ?/ ?(\d+)")
_FULL_STACK = re.compile(r'out of SVM stack space, shader "(.*)" too big', re.IGNORECASE)


@contextmanager
def blender_errors(doing: str) -> Iterator[None]:
    """Blender reports an unreadable file, a full disk and the like as RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        raise UserError(f"Cannot {doing}: {str(error).removeprefix('Error: ').strip()}") from None


def render_frames(scene: bpy.types.Scene, images: Mapping[int, Path]) -> None:
    progress = Progress(len(images), "frames")

    def show(status: str, *_: object) -> None:
        if match := _SAMPLES.search(status):
            tile, tiles, sample, samples = (
                int(match[1] or 0),
                int(match[2] or 1),
                *match.group(3, 4),
            )
            progress.show(min((tile + int(sample) / max(int(samples), 1)) / tiles, 0.99))

    # Between frames Cycles then keeps its shaders, tables and geometry.
    scene.render.use_persistent_data |= len(images) > 1
    bpy.app.handlers.render_stats.append(show)
    try:
        for frame, path in images.items():
            scene.frame_set(frame)
            render_still(scene, path)
            progress.advance()
    finally:
        bpy.app.handlers.render_stats.remove(show)


def render_still(scene: bpy.types.Scene, path: Path) -> None:
    _choose_format(scene.render, path.suffix.lower())
    with blender_errors(f"render frame {scene.frame_current}"), _heeding_cycles():
        if bpy.ops.render.render(scene=scene.name) != {"FINISHED"}:
            raise RuntimeError("Blender cancelled it")
    result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    # Unlike the scene's output path, this one is not searched for # and {templates}.
    with whole_file(path) as partial, blender_errors(f"write '{path}'"):
        result.save_render(str(partial), scene=scene)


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
    if not settings.file_format.startswith(name):
        settings.media_type = "IMAGE"
        settings.file_format, settings.color_depth = name, depth
        settings.color_mode = "RGBA" if render.film_transparent and name != "JPEG" else "RGB"


def frame_size(scene: bpy.types.Scene) -> tuple[int, int]:
    render = scene.render
    width, height = (
        side * render.resolution_percentage // 100
        for side in (render.resolution_x, render.resolution_y)
    )
    if render.use_border and render.use_crop_to_border:
        width = int(render.border_max_x * width) - int(render.border_min_x * width)
        height = int(render.border_max_y * height) - int(render.border_min_y * height)
    return width, height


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
        render.resolution_x, render.resolution_y = frame_size(source)
        render.fps, render.fps_base = source.render.fps, source.render.fps_base
        render.dither_intensity = 0
        render.image_settings.media_type = "VIDEO"
        render.ffmpeg.format, render.ffmpeg.codec = VIDEO_FORMATS[path.suffix.lower()]
        render.ffmpeg.constant_rate_factor = "PERC_LOSSLESS"  # less would smear the stars
        render.use_file_extension = False
        with tempfile.TemporaryDirectory() as folder, blender_errors(f"encode '{path}'"):
            render.filepath = str(Path(folder, f"video{path.suffix}"))
            bpy.ops.render.render(animation=True, scene=scene.name)
            with whole_file(path) as partial:
                shutil.copyfile(render.filepath, partial)  # moved, it would stay private
    finally:
        bpy.data.scenes.remove(scene)
