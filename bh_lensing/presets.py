"""Named sets of parameters: the built-in looks, and those that users save as JSON files."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import parameters
from .errors import UserError
from .looks import BUILT_IN

DEFAULT = "gargantua"
FORMAT_VERSION = 1

# Beside parameters, a preset may hold these.
RAMP = "ramp"  # [[position, [r, g, b]], ...]
BLOOM = "bloom"  # true adds bloom in the compositor
COMPANION = "companion"  # the parameters of a second hole, which orbits the first


def names(folder: Path | None = None) -> list[str]:
    """The built-in presets, then the user's own."""
    return [*BUILT_IN, *sorted(path.stem for path in (folder or user_folder()).glob("*.json"))]


def load(name: str, folder: Path | None = None) -> dict[str, Any]:
    """A preset's checked settings, by its name or the path of its file."""
    if name.lower() in BUILT_IN:
        return checked(BUILT_IN[name.lower()].settings)
    path = (folder or user_folder()) / f"{name}.json" if not name.endswith(".json") else Path(name)
    if not name.endswith(".json") and name not in names(folder):
        raise UserError(f"There is no preset '{name}': choose from {', '.join(names(folder))}")
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot read the preset '{path.name}': {error}") from None
    if not isinstance(stored, dict) or not isinstance(stored.get("settings"), dict):
        raise UserError(f"'{path.name}' is no preset: it has no \"settings\"")
    if stored.get("version", FORMAT_VERSION) not in range(1, FORMAT_VERSION + 1):
        raise UserError(f"'{path.name}' was saved by a newer bh_lensing: update the add-on")
    return checked(stored["settings"])


def save(name: str, settings: Mapping[str, Any], folder: Path | None = None) -> Path:
    name = name.strip()
    if not name or len(name) > 60 or name.endswith(".json") or set(name) & set('/\\:*?"<>|\0'):
        raise UserError("A preset's name has 1 to 60 characters, and none of / \\ : * ? \" < > |")
    if name.lower() in BUILT_IN:
        raise UserError(f"'{name}' is a built-in preset: choose another name")
    text = json.dumps({"version": FORMAT_VERSION, "settings": checked(settings)}, indent=2)
    path = (folder or user_folder()) / f"{name}.json"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(text + "\n")
        path.with_suffix(".part").replace(path)
    except OSError as error:
        raise UserError(f"Cannot save the preset: {error}") from None
    return path


def delete(name: str, folder: Path | None = None) -> None:
    if name in BUILT_IN or name not in names(folder):
        raise UserError(f"'{name}' is not a preset that you saved")
    try:
        ((folder or user_folder()) / f"{name}.json").unlink()
    except OSError as error:
        raise UserError(f"Cannot delete the preset: {error}") from None


def user_folder() -> Path:
    """Beside Blender's own presets, where it survives updates of the add-on."""
    import bpy

    return Path(bpy.utils.user_resource("SCRIPTS", path="presets/bh_lensing"))


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """As `parameters.checked`, with what else a preset may hold."""
    extras = {key: settings[key] for key in (RAMP, BLOOM, COMPANION) if key in settings}
    result = parameters.checked({key: settings[key] for key in settings if key not in extras})
    if RAMP in extras:
        result[RAMP] = _checked_ramp(extras[RAMP])
    if BLOOM in extras:
        result[BLOOM] = parameters.Parameter(BLOOM, "Bloom", False, "").check(extras[BLOOM])
    if COMPANION in extras:
        if not isinstance(extras[COMPANION], Mapping):
            raise UserError(f"{COMPANION} is a set of parameters, not '{extras[COMPANION]}'")
        result[COMPANION] = parameters.checked(extras[COMPANION])
    return result


def _checked_ramp(stops: Any) -> tuple[tuple[float, tuple[float, ...]], ...]:
    try:
        ramp = tuple(sorted((float(at), (float(r), float(g), float(b))) for at, (r, g, b) in stops))
    except (TypeError, ValueError):
        ramp = ()
    if not 1 <= len(ramp) <= 32 or not all(0 <= at <= 1 and min(rgb) >= 0 for at, rgb in ramp):
        raise UserError(f"{RAMP} is 1 to 32 stops, each [position from 0 to 1, [r, g, b]]")
    return ramp
