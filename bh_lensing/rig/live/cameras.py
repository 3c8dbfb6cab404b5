"""The scene's camera, film and shutter, as live values."""

import math
import re
from typing import NamedTuple

from bpy.types import Object

from ...expr import Scalar, Vector, constant
from ...expr.blender import node
from ...expr.functions import vector
from ...optics.media.turbulence import Clock
from ..blender import stored
from ..blender.drivers import Source
from ..blender.live import formula, live_group, reading
from .clock import shader_clock, shutter_length

FLAT_DISTANCE = 4000.0  # in M. An orthographic camera's rays are followed from this far off

# The variables of the formulas below, each with the value that serves a scene with no camera.
_SCENE = {
    "width": ("render.resolution_x", 1920),
    "height": ("render.resolution_y", 1080),
    "percentage": ("render.resolution_percentage", 100),
    "aspect_x": ("render.pixel_aspect_x", 1),
    "aspect_y": ("render.pixel_aspect_y", 1),
    "filter_width": ("cycles.filter_width", 1.5),
    "filter_glossy": ("cycles.blur_glossy", 1),
    "clear_film": ("render.film_transparent", 0),
    "views": ("render.use_multiview", 0),
    "blur": ("render.use_motion_blur", 0),
    "position": ("render.motion_blur_position", 0),
}
_CAMERA = {
    "kind": ("type", 0),
    "lens": ("lens", 50),
    "fit": ("sensor_fit", 0),
    "sensor_width": ("sensor_width", 36),
    "sensor_height": ("sensor_height", 24),
    "shift_x": ("shift_x", 0),
    "shift_y": ("shift_y", 0),
    "ortho_scale": ("ortho_scale", 1),
    "aperture": ("dof.use_dof", 0),
    "f_stop": ("dof.aperture_fstop", 2.8),
    "ratio": ("dof.aperture_ratio", 1),
    "eyes": ("stereo.interocular_distance", 0),
    "clip_start": ("clip_start", 0.1),
    "clip_end": ("clip_end", 1e30),
    "panorama": ("panorama_type", 0),
    "fisheye_fov": ("fisheye_fov", math.pi),
    "fisheye_lens": ("fisheye_lens", 10),
    "fisheye_k1": ("fisheye_polynomial_k1", 0),
    "west": ("longitude_min", 0),
    "east": ("longitude_max", 0),
    "u_min": ("central_cylindrical_range_u_min", 0),
    "u_max": ("central_cylindrical_range_u_max", 0),
}
_SOURCES = {
    **{name: Source(None, *one) for name, one in _SCENE.items()},
    **{name: Source(None, f"camera.data.{path}", usual) for name, (path, usual) in _CAMERA.items()},
}

_TALLNESS = "(height * aspect_y / (width * aspect_x))"
IS_FLAT, _IS_PANORAMA = "kind == 1", "kind == 2"
# The angle that the frame's width would span, were all pixels like those in its middle, by a
# driver's number for the type of panorama.
_FIXED_SPANS = {
    0: "east - west",  # equirectangular
    1: "fisheye_fov",  # equidistant
    3: "4",  # mirror ball
    5: "pi / 2",  # a face of an equiangular cube map
    6: "u_max - u_min",  # cylindrical
}
_SPANS_PER_MILLIMETRE = {2: "1 / fisheye_lens", 4: "fisheye_k1"}  # equisolid, and polynomial


class Shutter(NamedTuple):
    length: Scalar  # in the keys' frames, and 0 with no motion blur
    opens: Scalar  # against the frame, as a fraction of that length


class View(NamedTuple):
    clock: Clock
    shutter: Shutter
    camera: Vector
    width: Scalar  # pixels
    height: Scalar
    pixel_angle: Scalar  # radians, in the middle of the frame. 0 if it is flat
    filter_angle: Scalar  # the same, or less if Cycles' pixel filter has been narrowed
    filter_glossy: Scalar
    clear_film: Scalar
    has_aperture: Scalar
    is_pinhole: Scalar  # in a final render, all of its rays start at `camera`
    clip_end: Scalar
    is_panorama: Scalar
    is_flat: Scalar  # orthographic. The rest is in the scene's units
    flat_pixel: Scalar
    flat_size: Vector
    flat_shift: Vector


def live_view() -> View:
    width = of_camera("width * percentage / 100")
    # The sensor spans the frame's longer side, unless it is fitted to one.
    across = of_camera(f"1 / {_TALLNESS} if fit == 2 or fit == 0 and {_TALLNESS} > 1 else 1")
    sensor = of_camera("sensor_height if fit == 2 else sensor_width") * across
    curved = _by_panorama(_SPANS_PER_MILLIMETRE)
    per_millimetre = of_camera(f"abs({curved}) if {_IS_PANORAMA} else (not {IS_FLAT}) / lens")
    fixed_span = of_camera(f"max(abs({_by_panorama(_FIXED_SPANS)}), 1e-9) * ({_IS_PANORAMA})")
    pixel_angle = (sensor * per_millimetre + fixed_span) / width
    flat_width = of_camera("ortho_scale") * across
    view = View(
        clock=shader_clock(),
        shutter=Shutter(
            shutter_length(),
            of_camera("-0.5 * (position == 0) - (position == 2)"),
        ),
        camera=vector(*(reading(Source(None, f"camera.matrix_world[3][{i}]")) for i in range(3))),
        width=width,
        height=of_camera("height * percentage / 100"),
        pixel_angle=pixel_angle,
        filter_angle=pixel_angle * of_camera("clamp(filter_width * 1.02 - 0.02)"),
        filter_glossy=of_camera("filter_glossy"),
        clear_film=of_camera("clear_film"),
        has_aperture=of_camera("aperture"),
        is_pinhole=of_camera(f"not (aperture or views or blur or {IS_FLAT})"),
        clip_end=of_camera("clip_end"),
        is_panorama=of_camera(_IS_PANORAMA),
        is_flat=of_camera(IS_FLAT),
        flat_pixel=flat_width / width,
        flat_size=vector(1, of_camera(_TALLNESS), 0) * flat_width,
        flat_shift=vector(
            of_camera("shift_x * ortho_scale"), of_camera("shift_y * ortho_scale"), 0
        ),
    )
    return live_group("Camera and Film", view)


def of_camera(expression: str, camera: Object | None = None) -> Scalar:
    """A driver's formula in the variables above, for a `live_group`. By default, the active one."""
    own = {name: Source(camera, f"data.{path}", usual) for name, (path, usual) in _CAMERA.items()}
    sources, words = _SOURCES | own if camera else _SOURCES, re.findall(r"\w+", expression)
    return formula(expression, **{word: sources[word] for word in words if word in sources})


def launched_velocity() -> dict[str, Scalar]:
    """In place of the keyed one, for a `live_group`. A camera that has none reads 1, 1, 1."""
    return {
        f"velocity_{axis}": reading(Source(None, f'camera["{stored.VELOCITY}"][{index}]', 1))
        for index, axis in enumerate("xyz")
    }


def _by_panorama(values: dict[int, str]) -> str:
    return " + ".join(f"({value}) * (panorama == {number})" for number, value in values.items())


def from_camera(local: Vector, kind: str = "POINT") -> Vector:
    """To the scene from the frame of whatever is drawing, the viewport too."""
    spaces = {"vector_type": kind, "convert_from": "CAMERA", "convert_to": "WORLD"}
    return node("ShaderNodeVectorTransform", {0: local}, **spaces).vector()


def camera_position() -> Vector:
    return from_camera(constant((0, 0, 0)))
