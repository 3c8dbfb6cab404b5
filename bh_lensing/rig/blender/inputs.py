"""Every file that the open .blend reads."""

import re
from collections import defaultdict
from pathlib import Path

import bpy
from bpy.types import ID

from ...files import LAST_NUMBER, files_matching

_FLAGS = {"SKIP_PACKED", "SKIP_WEAK_REFERENCES", "EXPAND_TOKENS"}  # the tokens are of tiles


def input_files() -> list[Path]:
    """The .blend itself too."""
    own = [Path(bpy.data.filepath)] if bpy.data.filepath else []
    return own + [path for paths in external_files().values() for path in paths]


def external_files() -> dict[Path, list[Path]]:
    """For each path that a block names, the files that it stands for."""
    found: defaultdict[Path, list[Path]] = defaultdict(list)

    def visit(block: ID, name: str, _metadata: object) -> None:
        if name:
            path = Path(bpy.path.abspath(name, library=block.library))
            found[path] += _files(block, path)

    bpy.data.file_path_foreach(visit, flags=_FLAGS)
    return found


def any_view() -> str:
    """A regular expression for the suffix of any view, or of none."""
    views = (view for scene in bpy.data.scenes for view in scene.render.views)
    return f"(?:{'|'.join(re.escape(view.file_suffix) for view in views)})?"


def _files(block: ID, path: Path) -> list[Path]:
    """Blender's EXPAND_SEQUENCES leaves out clips, views, and frames with more digits."""
    is_sequence = getattr(block, "source", "") == "SEQUENCE" or getattr(block, "is_sequence", False)
    # A scene's paths are its strips', any of which may have a file for each view.
    has_views = getattr(block, "use_multiview", False) or (
        isinstance(block, bpy.types.Scene)
        and block.sequence_editor is not None
        and block.render.use_multiview
    )
    if not is_sequence and not has_views:
        return [path]
    view = any_view() if has_views else ""
    stem = re.sub(f"{view}$", "", path.stem)
    parts = LAST_NUMBER.split(stem) if is_sequence else [stem]
    pattern = r"\d+".join(map(re.escape, parts)) + view + re.escape(path.suffix)
    return files_matching(path.parent, pattern)
