"""The scene's camera, film and shutter, as live values."""

import math
from typing import NamedTuple

from ...expr import Expr, Scalar, Vector, constant, group
from ...expr.blender import node
from ...expr.functions import maximum, minimum, mix, vector
from ...optics.matter.turbulence import Clock
from ..blender.drivers import VIEW_LAYER, Source
from .inputs import driven_group

FLAT_DISTANCE = 4000.0  # in M. An orthographic camera's rays are followed from this far off

# Each with the value that serves a scene with no camera.
_SCENE = {
    "Frames": ("render.fps", 24),
    "Per Seconds": ("render.fps_base", 1),
    "Width": ("render.resolution_x", 1920),
    "Height": ("render.resolution_y", 1080),
    "Percentage": ("render.resolution_percentage", 100),
    "Aspect X": ("render.pixel_aspect_x", 1),
    "Aspect Y": ("render.pixel_aspect_y", 1),
    "Filter": ("cycles.filter_width", 1.5),
    "Filter Glossy": ("cycles.blur_glossy", 1),
    "Clear Film": ("render.film_transparent", 0),
    "Views": ("render.use_multiview", 0),
    "Blur": ("render.use_motion_blur", 0),
    "Shutter": ("render.motion_blur_shutter", 0),
    "Shutter Position": ("render.motion_blur_position", 0),
}
_CAMERA = {
    "type": 0,
    "lens": 50,
    "sensor_fit": 0,
    "sensor_width": 36,
    "sensor_height": 24,
    "shift_x": 0,
    "shift_y": 0,
    "ortho_scale": 1,
    "dof.use_dof": 0,
    "panorama_type": 0,
    "fisheye_fov": math.pi,
    "fisheye_lens": 10,
    "fisheye_polynomial_k1": 0,
    "longitude_min": 0,
    "longitude_max": 0,
    "central_cylindrical_range_u_min": 0,
    "central_cylindrical_range_u_max": 0,
}


class Shutter(NamedTuple):
    length: Scalar  # in frames, and 0 with no motion blur
    opens: Scalar  # against the frame, as a share of that length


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
    is_flat: Scalar  # orthographic. The rest is in the scene's units
    flat_pixel: Scalar
    flat_size: Vector
    flat_shift: Vector


def live_view() -> View:
    sources: dict[str, Source | list[Source]] = {
        name: Source(None, *path) for name, path in _SCENE.items()
    }
    sources |= {name: Source(None, f"camera.data.{name}", usual) for name, usual in _CAMERA.items()}
    sources["Camera"] = [Source(None, f"camera.matrix_world[3][{axis}]") for axis in range(3)]
    sources["Layer Blur"] = Source(VIEW_LAYER, "use_motion_blur", 1)
    live = driven_group("View", sources)
    return group("Live View")(lambda: _view(tuple(live), tuple(live.values())))()


@group("Camera and Film")
def _view(names: tuple[str, ...], values: tuple[Expr, ...]) -> View:
    live = dict(zip(names, values, strict=True))
    width, height = (live[side] * (live["Percentage"] / 100) for side in ("Width", "Height"))

    # The sensor spans the frame's longer side, unless it is fitted to one.
    tallness = (height * live["Aspect Y"]) / (width * live["Aspect X"])
    is_upright = mix(_is(live["sensor_fit"], 2), tallness > 1, _is(live["sensor_fit"], 0))
    across = mix(1, 1 / tallness, is_upright)
    sensor = mix(live["sensor_width"], live["sensor_height"], _is(live["sensor_fit"], 2)) * across
    is_flat, is_panorama = _is(live["type"], 1), _is(live["type"], 2)
    span = mix(sensor / live["lens"], _panorama_span(live, sensor), is_panorama)
    pixel_angle = span / width * (1 - is_flat)
    flat_width = live["ortho_scale"] * across

    position = live["Shutter Position"]
    seconds = node("GeometryNodeInputSceneTime").scalar("Seconds")
    return View(
        clock=Clock(seconds, live["Frames"] / live["Per Seconds"]),
        shutter=Shutter(
            live["Shutter"] * live["Blur"] * live["Layer Blur"],
            -0.5 * _is(position, 0) - _is(position, 2),
        ),
        camera=live["Camera"],
        width=width,
        height=height,
        pixel_angle=pixel_angle,
        filter_angle=pixel_angle * minimum(live["Filter"], 1),
        filter_glossy=live["Filter Glossy"],
        clear_film=live["Clear Film"],
        has_aperture=live["dof.use_dof"],
        is_pinhole=live["dof.use_dof"] + live["Views"] + live["Blur"] + is_flat < 0.5,
        is_flat=is_flat,
        flat_pixel=flat_width / width,
        flat_size=vector(flat_width, flat_width * tallness, 0),
        flat_shift=vector(live["shift_x"], live["shift_y"], 0) * live["ortho_scale"],
    )


def _panorama_span(live: dict[str, Scalar], sensor: Scalar) -> Scalar:
    """The angle that the frame's width would span, were all pixels like those in its middle."""
    cylinder = live["central_cylindrical_range_u_max"] - live["central_cylindrical_range_u_min"]
    spans = (  # in the order in which a driver numbers the types
        live["longitude_max"] - live["longitude_min"],  # equirectangular
        live["fisheye_fov"],  # equidistant
        sensor / live["fisheye_lens"],  # equisolid
        constant(4),  # mirror ball
        sensor * live["fisheye_polynomial_k1"],
        constant(math.pi / 2),  # a face of an equiangular cube map
        cylinder,
    )
    chosen = (span * _is(live["panorama_type"], index) for index, span in enumerate(spans))
    return maximum(abs(sum(chosen, constant(0))), 1e-4)


def _is(choice: Scalar, number: int) -> Scalar:
    return abs(choice - number) < 0.5


def from_camera(local: Vector, kind: str = "POINT") -> Vector:
    """To the scene from the frame of whatever is drawing, the viewport too."""
    spaces = {"vector_type": kind, "convert_from": "CAMERA", "convert_to": "WORLD"}
    return node("ShaderNodeVectorTransform", {0: local}, **spaces).vector()


def camera_position() -> Vector:
    return from_camera(constant((0, 0, 0)))
