"""The names of the files that a render writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import UserError
from ..files import numbered

DEFAULT_OUTPUT = Path("black_hole.png")
# Blender's name for each format, and the bits in a channel.
IMAGE_FORMATS = {
    ".png": ("PNG", "8"),
    ".jpg": ("JPEG", "8"),
    ".jpeg": ("JPEG", "8"),
    ".webp": ("WEBP", "8"),
    ".tif": ("TIFF", "16"),
    ".tiff": ("TIFF", "16"),
    ".exr": ("OPEN_EXR", "32"),
}
# Container and codec.
VIDEO_FORMATS = {
    ".mp4": ("MPEG4", "H264"),
    ".mov": ("QUICKTIME", "H264"),
    ".mkv": ("MKV", "H264"),
    ".webm": ("WEBM", "WEBM"),
}


@dataclass(frozen=True)
class Destination:
    path: Path

    def __post_init__(self) -> None:
        known = [*IMAGE_FORMATS, *VIDEO_FORMATS]
        if self.path.suffix.lower() not in known:
            raise UserError(f"Cannot write '{self.path}': end its name in {', '.join(known)}")

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() in VIDEO_FORMATS

    @property
    def is_animation(self) -> bool:
        return self.is_video or "#" in self.path.name

    @property
    def image_suffix(self) -> str:
        return ".png" if self.is_video else self.path.suffix.lower()

    @property
    def frame_folder(self) -> Path:
        """A video's frames wait here until all are done, since half a video cannot be resumed."""
        return self.path.with_name(f"{self.path.name}.frames")

    def is_numbered(self, frames: Sequence[int]) -> bool:
        return self.is_animation or len(frames) > 1

    def images(self, frames: Sequence[int]) -> dict[int, Path]:
        if self.is_video:
            return {frame: self.frame_folder / f"{frame:04}.png" for frame in frames}
        if not self.is_numbered(frames):
            return dict.fromkeys(frames, self.path)
        name = self.path.name if self.is_animation else f"{self.path.stem}_####{self.path.suffix}"
        return {frame: self.path.with_name(numbered(name, frame)) for frame in frames}


@dataclass(frozen=True)
class RenderFiles:
    destination: Destination
    frames: range
    views: Sequence[str]  # their suffixes

    @cached_property
    def images(self) -> dict[int, dict[str, Path]]:
        """By frame and view."""
        images = self.destination.images(self.frames)
        return {frame: self._of_views(path) for frame, path in images.items()}

    @property
    def videos(self) -> dict[str, Path]:
        return self._of_views(self.destination.path) if self.destination.is_video else {}

    @property
    def image_paths(self) -> list[Path]:
        return [path for views in self.images.values() for path in views.values()]

    @property
    def paths(self) -> list[Path]:
        return [*self.image_paths, *self.videos.values()]

    def _of_views(self, path: Path) -> dict[str, Path]:
        return {view: view_file(path, view) for view in self.views}


def view_file(path: Path, suffix: str) -> Path:
    return path.with_stem(path.stem + suffix)
