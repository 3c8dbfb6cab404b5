"""Pairs the files that are read with those that are written."""

import re
from pathlib import Path

from ..errors import UserError

_NUMBER = re.compile(r"(.*?)(?:(#+)|%0?(\d?)d)([^#%]*)", re.DOTALL)


def pair_frames(source: Path, target: Path) -> list[tuple[Path, Path]]:
    """#### or %04d in a name stands for a frame's number, unless a file has that very name."""
    pattern = None if source.exists() else _NUMBER.fullmatch(source.name)
    if pattern is None:
        return [(source, target)]
    naming = _NUMBER.fullmatch(target.name)
    if naming is None:
        raise UserError(f"'{source}' is a sequence, so '{target}' needs #### for the frame number")
    frame_name = re.compile(f"{re.escape(pattern[1])}([0-9]+){re.escape(pattern[4])}")
    matches = (frame_name.fullmatch(path.name) for path in source.parent.iterdir())
    frames = sorted((int(match[1]), match[0]) for match in matches if match)
    if not frames:
        raise UserError(f"No file matches '{source}'")
    if len(dict(frames)) < len(frames):
        raise UserError(f"Two files that match '{source}' have the same frame number")
    digits = len(naming[2]) if naming[2] else int(naming[3] or 1)
    return [
        (source.with_name(name), target.with_name(f"{naming[1]}{number:0{digits}}{naming[4]}"))
        for number, name in frames
    ]
