"""The shape of the lens: a box just beyond a camera's near clip, or a ball that takes in more."""

from typing import NamedTuple

from bpy.types import Object

from ....expr import Expr, Scalar, Vector
from ....expr.blender import Given, node
from ....expr.functions import distance, length, maximum, vector
from ...blender.live import live_group
from ...blender.shapes import POSITION, Geometry, either, moved, sphere, with_attribute
from ...live.cameras import IS_FLAT, of_camera
from ..shaders import OFFSET_ATTRIBUTE
from .folding import anchored

ACTIVE_CAMERA = node("GeometryNodeInputActiveCamera").opaque()


class _Optics(NamedTuple):
    is_flat: Scalar
    depth: Scalar
    widening: Scalar
    flat_side: Scalar


def active_lens(centre: Vector, radius: Scalar) -> Geometry:
    """In the scene's frame. `centre` is the hole's, and `radius` is 0 for the least that serves."""
    optics = live_group("Camera", _optics_of(None), "GeometryNodeTree")
    return _lens(ACTIVE_CAMERA, optics, centre, radius)


def lens_round(camera: Object, centre: Vector, radius: Scalar) -> Geometry:
    """Its drivers go in the tree that is being written."""
    return _lens(Given(camera), _optics_of(camera), centre, radius)


def _lens(camera: Expr | Given, optics: _Optics, centre: Vector, radius: Scalar) -> Geometry:
    placed = node("GeometryNodeObjectInfo", {0: camera})
    eye = placed.vector("Location")

    def round_camera(geometry: Geometry, offset: Vector) -> Geometry:
        return moved(with_attribute(geometry, OFFSET_ATTRIBUTE, offset), eye + offset)

    # This term outgrows float32's error in a mesh that is stored relative to the hole.
    depth = optics.depth + 2e-4 * distance(eye, centre)
    side = depth * optics.widening + optics.flat_side
    size = vector(side, side, depth)
    turned = node("FunctionNodeRotateVector", {0: POSITION * size, 1: placed.opaque("Rotation")})
    box = round_camera(node("GeometryNodeMeshCube", {0: (2.0, 2.0, 2.0)}).opaque(), turned.vector())
    ball = round_camera(sphere(maximum(radius, length(size) * 1.05), 3), POSITION)
    return anchored(either((radius > 0) * (1 - optics.is_flat), ball, box), eye)


def _optics_of(camera: Object | None) -> _Optics:
    """What it takes to hold the start of every ray."""
    aperture = "aperture * lens / max(f_stop, 1e-5) / 1000 / clamp(ratio, 0.01, 1)"
    shifted = "(1 + sqrt(shift_x * shift_x + shift_y * shift_y))"
    sensor = "sqrt(sensor_width * sensor_width + sensor_height * sensor_height)"
    formulas = (
        IS_FLAT,
        f"1.25 * clip_start + {aperture} + 1.1 * views * eyes",
        f"1 if {IS_FLAT} else max({sensor} / lens * {shifted}, 1)",
        f"4 * ortho_scale * {shifted} * ({IS_FLAT})",
    )
    return _Optics(*(of_camera(one, camera) for one in formulas))
