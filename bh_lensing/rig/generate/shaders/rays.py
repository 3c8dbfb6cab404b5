"""What a shader can know of the ray that has come to it, and so which rays see the hole."""

import math
from functools import reduce

from ....expr import Scalar, Vector, constant
from ....expr.blender import choose_per_frame, node
from ....expr.functions import cross, dot, length, maximum, minimum, mix, modulo, smoothstep, vector
from ...live.cameras import FLAT_DISTANCE, from_camera
from ..plan import Plan

POINT = node("ShaderNodeNewGeometry")
WINDOW = node("ShaderNodeTexCoord").vector("Window")
_RAY = node("ShaderNodeLightPath")
FROM_CAMERA = _RAY.scalar("Is Camera Ray")
PAST_A_PORTAL = _RAY.scalar("Portal Depth") > 0
STRAIGHT_FROM_CAMERA = _RAY.scalar("Portal Depth") < FROM_CAMERA
PAST_A_SHELL = _RAY.scalar("Transparent Depth") > 0  # portals count too
IS_SHADOW = _RAY.scalar("Is Shadow Ray")
TRAVELLED = _RAY.scalar("Ray Length")  # since the last bounce or portal
_IS_GLOSSY = _RAY.scalar("Is Glossy Ray")  # the singular ones too
_IS_SINGULAR = _RAY.scalar("Is Singular Ray")
_IS_TRANSMITTED = _RAY.scalar("Is Transmission Ray")
_IS_DIRECT = _RAY.scalar("Diffuse Depth") < 0.5

# Lobes, as roughness squared. A sun is far harder to hit by chance than the disk is.
_FOR_SKY, _FOR_GAS = (0.02, 0.1), (0.0625, 0.2)


def sees_gas(plan: Plan) -> Scalar:
    """The other rays get the lamps' light instead."""
    return maximum(FROM_CAMERA, choose_per_frame(plan.features.is_glossy, _IS_GLOSSY, _IS_SINGULAR))


def looks_through(plan: Plan) -> Scalar:
    """A camera ray, or one that goes on from glass. Light that comes in by a window is neither."""
    return sees_gas(plan) * maximum(FROM_CAMERA, _IS_TRANSMITTED) * _IS_DIRECT


def sees_a_hole(plan: Plan) -> Scalar:
    """`sees_gas`, as far as the holes' Ray Visibility lets it. A mesh needs no telling."""
    each = zip(*plan.visibilities, strict=True)
    camera, glossy, transmission = (reduce(maximum, shown) for shown in each)
    by_kind = mix(mix(glossy, transmission, _IS_TRANSMITTED), camera, FROM_CAMERA)
    is_picky = camera * glossy * transmission < 0.5
    return sees_gas(plan) * choose_per_frame(is_picky, by_kind, constant(1))


def fraction_to_sky(plan: Plan) -> Scalar:
    """The fraction of a ray that is sent to the bent sky, and not left to light sampling."""
    return _narrowness(plan, *_FOR_SKY)


def fraction_to_gas(plan: Plan) -> Scalar:
    """The fraction of a ray that sees the gas, and is not lit by its lamps."""
    return choose_per_frame(plan.features.has_shade, _narrowness(plan, *_FOR_GAS), _IS_GLOSSY)


def _narrowness(plan: Plan, narrow: float, wide: float) -> Scalar:
    """Meshes only. Where a bounce gains a fraction, a shadow ray must lose it.

    Cycles gives a shadow ray and a bounce in one direction one differential, as wide as the lobe
    there. So the two add up to the whole, at any roughness.
    """
    view, widening = plan.view, minimum(plan.view.filter_glossy, 1)
    lobe = (_differential() - 1.5 * view.pixel_angle) / widening
    fraction = choose_per_frame(widening > 0, 1 - smoothstep(narrow, wide, lobe), _IS_GLOSSY)
    return maximum(fraction, _IS_SINGULAR)


def _differential() -> Scalar:
    """In radians. Bump moves Position by the differential, but leaves Camera Data where it is."""
    data = node("ShaderNodeCameraData")
    here = from_camera(data.vector("View Vector") * data.scalar("View Distance"))
    step = (POINT.vector("Position") - here) * (1 / TRAVELLED)
    inputs = {"Height": dot(step, step), "Distance": TRAVELLED, "Filter Width": constant(1)}
    tilted, upright = node("ShaderNodeBump", inputs).vector(), POINT.vector("Normal")
    return length(cross(tilted, upright)) / (dot(tilted, upright) * math.sqrt(2))


def jitter(plan: Plan, view: Vector) -> Scalar:
    """Shaders get no random numbers, but a camera ray's place in its pixel is well stratified."""
    random = node("ShaderNodeTexWhiteNoise", {0: view}).scalar("Value")
    return mix(random, place_in_pixel(plan), FROM_CAMERA)


def place_in_pixel(plan: Plan) -> Scalar:
    return modulo(dot(WINDOW, vector(plan.view.width, 0, 0)), 1)


def from_afar(plan: Plan, point: Vector, view: Vector) -> Vector:
    """Where an orthographic camera's ray starts: rays are parallel only far from the hole."""
    frame = plan.live[plan.lead].frame
    return point + view * (dot(frame.centre - point, view) - FLAT_DISTANCE * frame.unit)
