"""The scene's time, which is that of its keys: Time Stretching slows or speeds all that reads it.

Blender's own sources disagree. `frame` in a driver and Scene Time in Geometry Nodes are stretched,
and Scene Time in a shader and the shutter are not.
"""

import math

from bpy.types import Object, Scene, bpy_struct

from ...expr import Scalar, constant
from ...expr.blender import node
from ...optics.media.turbulence import Clock
from ..blender.drivers import VIEW_LAYER, Source, drive_by_expression
from ..blender.live import formula

_RATE = {"fps": Source(None, "render.fps", 24), "base": Source(None, "render.fps_base", 1)}
_STRETCH = {
    "old": Source(None, "render.frame_map_old", 100),
    "new": Source(None, "render.frame_map_new", 100),
}
_SHUTTER = {
    "shutter": Source(None, "render.motion_blur_shutter"),
    "blur": Source(None, "render.use_motion_blur"),
    "layer_blur": Source(VIEW_LAYER, "use_motion_blur", 1),
}


def shader_clock() -> Clock:
    """For a `live_group`. A driver that read `frame` would have EEVEE rebuild it on each frame."""
    seconds = _scene_seconds() * formula("old / new", **_STRETCH)
    return Clock(seconds, formula("fps / base", **_RATE))


def shutter_length() -> Scalar:
    """For a `live_group`. In the keys' frames, and 0 with no motion blur."""
    return formula("shutter * blur * layer_blur * old / new", **_SHUTTER, **_STRETCH)


def geometry_seconds() -> Scalar:
    return _scene_seconds()


def clock_now(scene: Scene) -> Clock:
    rate = scene.render.fps / scene.render.fps_base
    return Clock(constant(scene.frame_current_final / rate), constant(rate))


def drive_by_time(owner: bpy_struct, name: str, index: int, hole: Object, rate: float) -> None:
    """By `rate` times the hole's own time, as `optics.hole.time_at` has it."""
    own = {"offset": Source(hole, '["disk_time"]'), "speed": Source(hole, '["disk_speed"]')}
    expression = f"{rate:.7g} * (offset + speed * frame * base / fps)"
    drive_by_expression(owner, name, expression, own | _RATE, index)


def key_frame(scene: Scene, frame: float) -> float:
    """Where the keys are read for a frame that is rendered."""
    return frame * scene.render.frame_map_old / scene.render.frame_map_new


def key_frames(scene: Scene, first: int, last: int) -> range:
    """The whole frames of the keys on which those frames fall."""
    return range(math.floor(key_frame(scene, first)), math.floor(key_frame(scene, last)) + 1)


def _scene_seconds() -> Scalar:
    return node("GeometryNodeInputSceneTime").scalar("Seconds")
