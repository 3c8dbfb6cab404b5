"""Boxes round what is transmissive. Cycles follows rays straight in one; its wall bends them again.

What is near the camera rides with it, as a cockpit does, and the lens grows to take it in. All is
done in fields over the boxes' corners, so the work grows as their number does.
"""

import math
from typing import NamedTuple

from ....expr import Scalar, Vector
from ....expr.blender import node
from ....expr.functions import (
    distance,
    dot,
    exp,
    floor,
    length,
    log,
    maximum,
    minimum,
    mix,
    vector,
    whole_modulo,
)
from ....optics.hole import Frame
from ...blender.shapes import POSITION, Geometry, captured, moved
from ...live.features import SceneFeatures
from .folding import anchored
from .scene_lists import BOX_IS_FOG, BOX_MARGIN

_RIDES_WITHIN = 0.1  # of the distance to the hole
_FOG_ENDS = 8.0  # M short of the hole
_PADDING = 2e-3  # of the distance to the hole
# Small boxes in one cell share a hull, or a ray would cross a wall for each leaf of a tree.
_CELL = 0.08  # at most, of its distance from the hole, and at least half that
_ACROSS, _SIZES = 54, 100  # cells and sizes of cell. All their numbers are exact in float32

_INDEX = node("GeometryNodeInputIndex").scalar()
_BOX = floor(_INDEX / 8)
_CORNER = _INDEX - 8 * _BOX


class Room(NamedTuple):
    radius: Scalar  # of the lens, or 0 if it has nothing to take in
    hulls: Geometry  # in the scene's frame


def room_for(
    boxes: Geometry,
    features: SceneFeatures[Scalar],
    frame: Frame,
    eye: Vector,
    clip_end: Scalar,
    is_blurred: Scalar,
) -> Room:
    to_hole = distance(eye, frame.centre)
    low, high = _extremes(POSITION, _BOX)
    middle, size = (low + high) / 2, distance(low, high) + 2 * BOX_MARGIN
    from_hole = maximum(distance(middle, frame.centre), frame.unit)
    padding = _PADDING * maximum(to_hole, from_hole) + 1e-4 * length(middle) + BOX_MARGIN
    furthest = _extreme("Max", distance(POSITION, eye), _BOX) + 2 * padding

    # A portal would skip the fog that the camera is in. A cockpit may not be another camera's.
    holds_eye = length(maximum(maximum(low - eye, eye - high) - padding, 0)) < 1e-30
    is_near = (furthest < _RIDES_WITHIN * to_hole) * (1 - features.has_other_cameras)
    largest = minimum(maximum(to_hole - _FOG_ENDS * frame.unit, to_hole / 2), 0.95 * clip_end)
    reach = maximum(is_near, BOX_IS_FOG * holds_eye) * minimum(furthest * 1.05, largest)
    greatest = node("GeometryNodeAttributeStatistic", {0: boxes, "Attribute": reach}).scalar("Max")
    radius = maximum(largest * features.has_fog, greatest)

    is_wanted = maximum(furthest > radius, features.has_other_cameras)
    cell, is_small = _cell_of(middle - frame.centre, from_hole, size)
    is_shared = is_small * is_wanted
    family = cell * is_shared - (_BOX + 1) * (1 - is_shared)
    return Room(radius, _hulls(boxes, middle, vector(family, padding, is_wanted), is_blurred))


def _cell_of(offset: Vector, from_hole: Scalar, size: Scalar) -> tuple[Scalar, Scalar]:
    """Its number, and whether the box is smaller than it."""
    level = floor(log(_CELL * from_hole) / math.log(2))
    side = exp(level * math.log(2))
    number = dot(floor(offset / side) + _ACROSS // 2, (1, _ACROSS, _ACROSS**2))
    return number + whole_modulo(level, _SIZES) * _ACROSS**3, size < side


def _hulls(boxes: Geometry, middle: Vector, notes: Vector, is_blurred: Scalar) -> Geometry:
    """The first box of each family grows, along its own edges, to hold all the others."""
    boxes, (middle, notes, *edges) = captured(boxes, [middle, notes, *_longest_edges()])
    family, padding, is_wanted = notes.x, notes.y, notes.z
    first = _extreme("Min", _INDEX, family)
    turn = node("FunctionNodeAxesToRotation", {i: _at(one, first) for i, one in enumerate(edges)})
    units = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    turned = [
        node("FunctionNodeRotateVector", {0: one, 1: turn.opaque()}).vector() for one in units
    ]
    kept = vector(is_wanted * (_INDEX - first < 7.5), 0, 0)
    boxes, (origin, kept, x, y, z) = captured(boxes, [_at(middle, first), kept, *turned])

    local = vector(*(dot(POSITION - origin, axis) for axis in (x, y, z)))
    low, high = _extremes(local - padding, family)[0], _extremes(local + padding, family)[1]
    sides = vector(*(whole_modulo(floor(_CORNER / step), 2) - 0.5 for step in (1, 2, 4)))
    centre, corner = (
        origin + x * one.x + y * one.y + z * one.z
        for one in ((low + high) / 2, (low + high) / 2 + (high - low) * sides * kept.x)
    )
    boxes, (centre, corner) = captured(boxes, [centre, corner])
    # Cycles blurs no mesh whose count of vertices changes, so there the others only shrink.
    unused = {0: moved(anchored(boxes, centre), corner), 1: (1 - kept.x) * (1 - is_blurred)}
    return node("GeometryNodeDeleteGeometry", unused).opaque()


def _longest_edges() -> tuple[Vector, Vector]:
    """A pane has only two."""
    x, y, z = (_at(POSITION, 8 * _BOX + step) - _at(POSITION, 8 * _BOX) for step in (1, 2, 4))
    is_x = length(x) > length(y)
    other = mix(x, y, is_x)
    return mix(y, x, is_x), mix(other, z, length(z) > length(other))


def _at(field: Vector, index: Scalar) -> Vector:
    inputs = {"Value": field, "Index": index}
    return node("GeometryNodeFieldAtIndex", inputs, data_type="FLOAT_VECTOR").vector()


def _extremes(field: Vector, group: Scalar) -> tuple[Vector, Vector]:
    placed = node("GeometryNodeFieldMinAndMax", {0: field, 1: group}, data_type="FLOAT_VECTOR")
    return placed.vector("Min"), placed.vector("Max")


def _extreme(which: str, field: Scalar, group: Scalar) -> Scalar:
    return node("GeometryNodeFieldMinAndMax", {0: field, 1: group}).scalar(which)
