"""A record of what made each frame, so that --resume never joins two different renders."""

import hashlib
import json
from argparse import Namespace
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import bpy

from ..errors import UserError
from ..files import whole_file
from ..rig.blender.inputs import external_files
from .console import warn
from .frames import image_size
from .viewpoint import Viewpoint

type Record = dict[str, str]  # by the name that a message gives each

_FOLDER = ".bh_lensing"
_NOT_GIVEN = "not given"
_CONTENT = "the content of "
_MOST_NAMED = 6


def record_of(
    scene: bpy.types.Scene,
    arguments: Namespace,
    settings: Mapping[str, object],
    viewpoint: Viewpoint | None,
) -> Record:
    """All that changes the picture. The device and the choice of frames do not."""
    render = scene.render
    is_cycles = render.engine == "CYCLES"
    values = {
        "--size": "{}x{}".format(*image_size(scene)),
        "--samples": scene.cycles.samples if is_cycles else scene.eevee.taa_render_samples,
        "--engine": render.engine.removeprefix("BLENDER_").lower(),
        "--fps": f"{render.fps / render.fps_base:g}",
        "--shot": arguments.shot,
        "--length": arguments.shot and scene.frame_end - scene.frame_start + 1,
        "--hole": arguments.hole,
        "--world": arguments.world and arguments.world.name,
        **{f"--{name}": value for name, value in (asdict(viewpoint) if viewpoint else {}).items()},
    }
    if arguments.blend:
        with arguments.blend.open("rb") as file:
            values[f"{_CONTENT}the .blend"] = hashlib.file_digest(file, "sha256").hexdigest()
    stamps: dict[str, list[tuple[int, int]]] = {}
    for path, files in external_files().items():
        stamps.setdefault(path.name, []).extend(map(_stamp, filter(Path.is_file, files)))
    for name, stamp in stamps.items():
        values[f"{_CONTENT}'{name}'"] = hashlib.sha256(repr(sorted(stamp)).encode()).hexdigest()
    return {name: str(one) for name, one in {**values, **settings}.items() if one is not None}


def write_record(image: Path, record: Record) -> None:
    with whole_file(_record_file(image)) as partial:
        partial.write_text(json.dumps(record, indent=1))


def delete_record(image: Path) -> None:
    _record_file(image).unlink(missing_ok=True)


def delete_frames(images: Iterable[Path]) -> None:
    """With their records."""
    for image in images:
        image.unlink(missing_ok=True)
        delete_record(image)


def delete_frame_folder(folder: Path) -> None:
    with suppress(OSError):  # it may hold another range
        (folder / _FOLDER).rmdir()
    with suppress(OSError):
        folder.rmdir()


def check_resumable(images: Iterable[Path], record: Record) -> None:
    unrecorded = []
    for image in images:
        if (stored := _read_record(image)) is None:
            unrecorded.append(image)
            stored = record | _size_of(image)
        if differences := _differences(stored, record):
            raise UserError(
                f"Cannot resume, since '{image}' is of another render: {'; '.join(differences)}."
                " Give the same options, or --overwrite without --resume to start again"
            )
    if unrecorded:
        warn(
            f"{len(unrecorded)} of the frames, such as '{unrecorded[0]}', have no record of how"
            " they were made, so only their size is checked"
        )


def _record_file(image: Path) -> Path:
    return image.parent / _FOLDER / f"{image.name}.json"


def _read_record(image: Path) -> Record | None:
    path = _record_file(image)
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        raise UserError(
            f"Cannot resume: '{path}' is damaged. Delete it to keep its frame"
        ) from None


def _stamp(path: Path) -> tuple[int, int]:
    """Footage and volumes are too large to read through before each render."""
    status = path.stat()
    return status.st_size, int(status.st_mtime)


def _size_of(path: Path) -> Record:
    """Empty where Blender does not tell it, as for a multilayer EXR."""
    image = bpy.data.images.load(str(path.absolute()))
    width, height = image.size
    bpy.data.images.remove(image)
    return {"--size": f"{width}x{height}"} if width else {}


def _differences(stored: Record, record: Record) -> list[str]:
    found = []
    for name in record | stored:
        was, now = (one.get(name, _NOT_GIVEN) for one in (stored, record))
        if was != now:
            is_digest = name.startswith(_CONTENT)
            found.append(f"{name} differs" if is_digest else f"{name} was {was}, and is now {now}")
    more = [f"and {len(found) - _MOST_NAMED} more"] if len(found) > _MOST_NAMED else []
    return found[:_MOST_NAMED] + more
