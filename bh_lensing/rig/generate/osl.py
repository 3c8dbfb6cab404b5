"""When a scene is drawn by the OSL back end, and what that needs of the scene.

The node version is always built as well. The shader itself chooses it wherever scripts do not run,
so a saved file needs no add-on to fall back.
"""

import zlib
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Image, Object, Scene

from ...expr import Scalar
from ...expr.osl import ImageFile, Named
from ...expr.osl_library import RAMP_INTERVALS
from ...expr.textures import Stops
from ..blender import stored
from ..blender.drivers import Source
from ..blender.live import driven_group
from ..blender.scripts import has_osl, scripts_run
from ..model.holes import holes_in
from ..model.ramp import ramp_node, stops_of
from ..model.spacetimes import chosen_spacetime
from .gas.sources import has_own_gas

_LINEAR = "Linear Rec.709"


def is_asked_for(scene: Scene) -> bool:
    """One hole's choice serves all, since they are drawn together."""
    return any(hole.bh_lensing.backend == "OSL" for hole in _lenses(scene))


def obstacle(scene: Scene) -> str | None:
    """Why the OSL version cannot be built, if it cannot."""
    return unsupported(scene) if has_osl() else "This build of Blender has no OSL"


def unsupported(scene: Scene) -> str | None:
    """What the scene asks for that the OSL version does not have."""
    lenses = _lenses(scene)
    for hole in lenses[:1]:
        if not chosen_spacetime(hole).can_march:
            return "OSL has only the exact Schwarzschild and Kerr models"
    for hole in lenses:
        if has_own_gas(hole):
            return "OSL cannot call the nodes that make your own gas"
        image = _image_of(hole)
        if image and (reason := _unreadable(image)):
            return f"OSL cannot read the disk's image, since {reason}"
    return None


def is_built(scene: Scene) -> bool:
    return is_asked_for(scene) and obstacle(scene) is None


def is_drawing(scene: Scene) -> bool:
    return is_on_for_the_cpu(scene) and is_built(scene)


def is_on(scene: Scene) -> bool:
    """Cycles' own setting, whichever back end is chosen."""
    return scene.render.engine == "CYCLES" and scene.cycles.shading_system and has_osl()


def is_on_for_the_cpu(scene: Scene) -> bool:
    return is_on(scene) and scene.cycles.device == "CPU"


def is_on_for_a_gpu(scene: Scene) -> bool:
    """Only OptiX heeds that, and then no ray that a shader casts finds anything."""
    return is_on(scene) and scene.cycles.device == "GPU"


def gpu_is_optix() -> bool:
    """On this machine. A farm's may be another."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    return getattr(preferences, "compute_device_type", None) == "OPTIX"


def can_run() -> Scalar:
    """On OptiX a script would run, but without the `trace()` and the messages that ours use."""
    on_gpu = driven_group("Device", {"GPU": Source(None, "cycles.device")})["GPU"]
    return scripts_run() * (1 - on_gpu)


def baked(holes: Sequence[Object]) -> Named:
    """The ramps and images that go into the source, under the names that `plan.style_of` gives."""
    named: dict[str, Stops | ImageFile] = {}
    for index, hole in enumerate(holes):
        if hole.bh_lensing.disk_colour == "RAMP":
            named[f"ramp {index}"] = _sampled_ramp(hole)
        if image := _image_of(hole):
            is_srgb = image.colorspace_settings.name == "sRGB"
            named[f"image {index}"] = ImageFile(image.filepath, is_srgb)
    return named


def signature(scene: Scene) -> int | None:
    """Changes with whatever the source holds a copy of."""
    return zlib.crc32(repr(baked(holes_in(scene))).encode()) if is_built(scene) else None


def sync(scene: Scene) -> None:
    """Switches Cycles' OSL on while the back end is chosen on the CPU, and else back.

    On a GPU nodes draw, and with OSL on, OptiX would run even their Raycast as `trace()`.
    """
    if _needs_osl(scene):
        if stored.SHADING_SYSTEM not in scene:
            scene[stored.SHADING_SYSTEM] = scene.cycles.shading_system
            scene.cycles.shading_system = True
    elif not scene.pop(stored.SHADING_SYSTEM, True):
        scene.cycles.shading_system = False


def is_synced(scene: Scene) -> bool:
    """False once the device has been changed, which sets off no rebuild."""
    return not scene.is_editable or (stored.SHADING_SYSTEM in scene) == _needs_osl(scene)


def _needs_osl(scene: Scene) -> bool:
    return scene.cycles.device == "CPU" and is_built(scene)


def _lenses(scene: Scene) -> list[Object]:
    return [hole for hole in holes_in(scene) if hole.bh_lensing.lensing]


def _image_of(hole: Object) -> Image | None:
    return hole.bh_lensing.disk_image if hole.bh_lensing.disk != "NONE" else None


def _unreadable(image: Image) -> str | None:
    if image.packed_file or image.is_dirty or image.source != "FILE":
        return "it is packed, unsaved or not a still"
    # The source holds the path as text, which would not follow a .blend that is moved.
    if image.filepath.startswith("//"):
        return "its path is relative"
    if not Path(image.filepath).is_file():
        return "its file is missing"
    colours = image.colorspace_settings
    known = colours.is_data or colours.name in ("sRGB", _LINEAR)
    if not known or bpy.data.colorspace.working_space != _LINEAR:
        return f"only sRGB and {_LINEAR} are known to it"
    if image.alpha_mode in ("CHANNEL_PACKED", "NONE"):
        return "its alpha is not used as opacity"
    return None


def _sampled_ramp(hole: Object) -> Stops:
    """Sampling keeps whatever interpolation the artist has chosen."""
    node = ramp_node(hole)
    if node is None:
        return stops_of(hole)
    places = [index / RAMP_INTERVALS for index in range(RAMP_INTERVALS + 1)]
    return tuple((place, tuple(node.color_ramp.evaluate(place)[:3])) for place in places)
