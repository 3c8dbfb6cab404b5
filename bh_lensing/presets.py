"""Named sets of parameters: the built-in looks, and those that users save as JSON files."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from . import parameters
from .errors import UserError
from .expr.textures import Stops
from .files import OVERWRITE_ADVICE, check_outputs, whole_file
from .looks import BUILT_IN
from .parameters import Parameter, ParameterValue

DEFAULT = "gargantua"
FORMAT_VERSION = 3
# What some system cannot have in a file's name, or hides.
_UNFIT_NAME = re.compile(r'[/\\:*?"<>|\x00-\x1f]|^\.|\.json$|^(con|prn|aux|nul|(com|lpt)\d)$', re.I)

# Beside parameters, a preset may hold these.
RAMP = "ramp"  # [[position, [r, g, b]], ...], in linear Rec. 709
BLOOM = "bloom"  # true adds bloom in the compositor
COMPANION = "companion"  # the parameters of a second hole, which orbits the first
MERGER = "merger"  # true has those two spiral in and merge

type PresetValue = ParameterValue | Stops | dict[str, ParameterValue]
type Preset = dict[str, PresetValue]


class PresetParts(NamedTuple):
    """Each is None where the preset does not say."""

    values: dict[str, ParameterValue]
    ramp: Stops | None
    bloom: bool | None
    companion: dict[str, ParameterValue] | None
    merger: bool | None


def names(folder: Path | None = None) -> list[str]:
    """The built-in presets, then the user's own."""
    return [*BUILT_IN, *_files(folder)]


def load(name: str, folder: Path | None = None) -> Preset:
    """A preset's checked settings, by its name or the path of its file."""
    if name.lower() in BUILT_IN:
        return checked(BUILT_IN[name.lower()].settings)
    path = Path(name) if name.lower().endswith(".json") else _file_of(name, folder)
    if path is None:
        raise UserError(f"There is no preset '{name}': choose from {', '.join(names(folder))}")
    try:
        stored = json.loads(path.read_bytes(), object_pairs_hook=_unambiguous)
        return checked(_settings_in(stored))
    except (OSError, ValueError, RecursionError, UserError) as error:
        raise UserError(f"Cannot read the preset '{path.name}': {error}") from None


def save(
    name: str,
    settings: Mapping[str, object],
    folder: Path | None = None,
    *,
    overwrite: bool = False,
) -> Path:
    """A name in another case is the same preset."""
    name = name.strip()
    if not 0 < len(name) <= 60 or _UNFIT_NAME.search(name):
        raise UserError(
            f"'{name}' cannot name a file: use 1 to 60 characters, with no dot first,"
            ' and none of / \\ : * ? " < > |'
        )
    if name.lower() in BUILT_IN:
        raise UserError(f"'{name}' is a built-in preset: choose another name")
    text = json.dumps({"version": FORMAT_VERSION, "settings": checked(settings)}, indent=2)
    path = _file_of(name, folder) or (folder or user_folder()) / f"{name}.json"
    try:
        check_outputs([path], (), overwrite, OVERWRITE_ADVICE)
        with whole_file(path) as partial:
            partial.write_text(text + "\n")
    except OSError as error:
        raise UserError(f"Cannot save the preset: {error}") from None
    return path


def delete(name: str, folder: Path | None = None) -> None:
    path = _file_of(name, folder)
    if path is None:
        raise UserError(f"'{name}' is not a preset that you saved")
    try:
        path.unlink()
    except OSError as error:
        raise UserError(f"Cannot delete the preset: {error}") from None


def user_folder() -> Path:
    """Beside Blender's own presets, where it survives updates of the add-on."""
    import bpy

    return Path(bpy.utils.user_resource("SCRIPTS", path="presets/bh_lensing"))


def checked(settings: Mapping[str, object]) -> Preset:
    """As `parameters.checked`, with what else a preset may hold."""
    parts = parts_of(settings)
    extras: dict[str, PresetValue | None]
    extras = {RAMP: parts.ramp, BLOOM: parts.bloom, COMPANION: parts.companion}
    extras[MERGER] = parts.merger
    return {**parts.values, **{key: one for key, one in extras.items() if one is not None}}


def parts_of(settings: Mapping[str, object]) -> PresetParts:
    """They are checked."""
    own = {key: settings[key] for key in settings if key not in (RAMP, BLOOM, COMPANION, MERGER)}
    values, companion = parameters.checked(own), settings.get(COMPANION, {})
    if not isinstance(companion, Mapping):
        raise UserError(f"{COMPANION} is a set of parameters, not '{companion}'")
    if MERGER in settings and COMPANION not in settings:
        raise UserError(f"{MERGER} needs a {COMPANION} to merge with")
    return PresetParts(
        values,
        _checked_ramp(settings[RAMP]) if RAMP in settings else None,
        Parameter(BLOOM, "", False, "").check(settings[BLOOM]) if BLOOM in settings else None,
        parameters.checked(companion) if COMPANION in settings else None,
        Parameter(MERGER, "", False, "").check(settings[MERGER]) if MERGER in settings else None,
    )


def _files(folder: Path | None) -> dict[str, Path]:
    paths = (folder or user_folder()).glob("[!.]*.json", case_sensitive=False)
    return {path.stem: path for path in sorted(paths) if path.stem.lower() not in BUILT_IN}


def _file_of(name: str, folder: Path | None) -> Path | None:
    files = _files(folder)
    alike = (path for stem, path in files.items() if stem.casefold() == name.casefold())
    return files.get(name) or next(alike, None)


def _unambiguous(pairs: list[tuple[str, object]]) -> dict[str, object]:
    result: dict[str, object] = {}
    for key, value in pairs:
        if key in result:
            raise UserError(f"'{key}' is given twice")
        if value is None:  # which as text would be the choice NONE
            raise UserError(f"'{key}' is null: give it a value, or leave it out")
        result[key] = value
    return result


def _settings_in(stored: object) -> dict[str, object]:
    if not isinstance(stored, dict) or not isinstance(stored.get("settings"), dict):
        raise UserError('it has no "settings"')
    version = Parameter("version", "", 1, "", limits=(1, 1e6))
    saved_as = version.check(stored.get("version", version.default))
    if saved_as > FORMAT_VERSION:
        raise UserError("it was saved by a newer bh_lensing, so update the add-on")
    if saved_as == FORMAT_VERSION:
        return stored["settings"]
    from .rig.model.migrate import migrate_preset  # which needs bpy

    return migrate_preset(stored["settings"], int(saved_as))


def _checked_ramp(stops: object) -> Stops:
    rows = stops if isinstance(stops, Iterable) else ()
    try:
        ramp = tuple(sorted((float(at), (float(r), float(g), float(b))) for at, (r, g, b) in rows))
    except (TypeError, ValueError, OverflowError):
        ramp = ()
    sound = (0 <= at <= 1 and all(0 <= part < math.inf for part in rgb) for at, rgb in ramp)
    if not 1 <= len(ramp) <= 32 or not all(sound):
        raise UserError(f"{RAMP} is 1 to 32 stops, each [position from 0 to 1, [r, g, b]]")
    return ramp
