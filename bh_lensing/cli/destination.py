"""Which files a render writes, and the checks that keep it from spoiling others."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError
from ..files import whole_file as whole_file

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
_NUMBER = re.compile(r"#+(?=[^#]*$)")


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
    def frame_folder(self) -> Path:
        """A video's frames wait here until all are done, since half a video cannot be resumed."""
        return self.path.with_name(f"{self.path.name}.frames")

    def images(self, frames: range) -> dict[int, Path]:
        if self.is_video:
            return {frame: self.frame_folder / f"{frame:04}.png" for frame in frames}
        if not self.is_animation and len(frames) == 1:
            return {frames[0]: self.path}
        name = self.path.name if self.is_animation else f"{self.path.stem}_####{self.path.suffix}"
        return {frame: self.path.with_name(_numbered(name, frame)) for frame in frames}


def _numbered(name: str, frame: int) -> str:
    return _NUMBER.sub(lambda marks: f"{frame:0{len(marks[0])}}", name)


def is_finished(image: Path) -> bool:
    """An empty file is the placeholder that Blender leaves for a frame that it has begun."""
    return image.is_file() and image.stat().st_size > 0


def check_writable(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuses now what would otherwise fail, or do harm, after hours of rendering."""
    protected = {_identity(path) for path in inputs if path.exists()}
    folders = set()
    for path in outputs:
        if path.is_dir():
            raise UserError(f"Cannot write '{path}': it is a folder")
        if path.exists() and _identity(path) in protected:
            raise UserError(f"'{path}' is an input, and is never overwritten")
        if path.parent in folders:
            continue
        folders.add(path.parent)
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise UserError(f"Cannot write '{path}': '{folder}' is no folder that you can write in")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
