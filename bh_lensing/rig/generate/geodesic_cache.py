"""The geodesic cache: a mesh that Geometry Nodes fill once a frame, and a Raycast node reads.

A Raycast reads attributes of the object that is being shaded, so the mesh is a part of the hole's.
It lies far out in the hole's own plane, where it is edge-on to every ray that renders.
"""

from bpy.types import Object

from ...expr import Expr, Scalar, Vector, constant
from ...expr.blender import node
from ...expr.functions import floor, length, vector
from ...expr.structure import leaves, refill
from ...expr.textures import own_attributes
from ...optics.geodesics.cache import layout
from ...optics.geodesics.cache.entry import TERMS, Entry, column_ring, entry_at
from ...optics.geodesics.cache.layout import CacheCoordinates
from ...optics.geodesics.cache.path import corners_of
from ...optics.geodesics.observer import FALLING
from ...optics.hole import Hole
from ..blender.live import live_group
from ..blender.shapes import IN_VIEWPORT, Geometry, captured, moved, with_attribute
from ..live.cameras import IS_FLAT, of_camera
from ..model.spacetimes import may_spin
from .plan import Plan

_FAR = 1e8  # in the object's units: the cache's size, and its distance
_MARGIN = 2e-6  # by which it overlaps its square, so that rounding misses no edge
_SHAPE = Entry(*(constant((0, 0, 0)),) * 6, terms=(constant((0, 0, 0)),) * TERMS)
_MOST_CORNERS = 10  # more would not fit on Cycles' stack


def cached_hole(plan: Plan) -> Object | None:
    """Tables are faster than a map, so it is for a lone hole, on the frames where it spins."""
    if len(plan.lenses) != 1 or plan.scripted:
        return None
    hole = plan.lenses[0]
    return hole if may_spin(hole) and hole.bh_lensing.observer not in FALLING else None


def may_be_read(plan: Plan) -> Scalar:
    """On this frame, as far as a shader can tell."""
    hole = cached_hole(plan)
    if hole is None:
        return constant(0)
    return constant(1) if plan.live[hole].spacetime.spins else plan.needs_formulae


def corner_count(plan: Plan, hole: Object) -> int:
    """How many corners of chords it holds. They serve where no shell of ours is in the way."""
    chords = plan.live[hole].style.quality.chords
    return chords if hole == plan.carrier and chords <= _MOST_CORNERS else 0


def read(corners: int, coordinates: CacheCoordinates, with_corners: bool) -> Entry:
    spaces = {"convert_from": "OBJECT", "convert_to": "WORLD"}
    above = _in_object(vector(*coordinates, 0.01))
    start = node("ShaderNodeVectorTransform", {0: above}, vector_type="POINT", **spaces).vector()
    down = node(
        "ShaderNodeVectorTransform", {0: (0, 0, -0.02 * _FAR)}, vector_type="VECTOR", **spaces
    ).vector()
    shape = _SHAPE._replace(corners=(constant((0, 0, 0)),) * (corners * with_corners))
    return refill(shape, own_attributes(_names(shape), start, down))


def _names(entry: Entry) -> tuple[str, ...]:
    return tuple(f"bh_{name}_{index}" for index, (name, _) in enumerate(leaves(entry)))


def is_of_use(live: Hole, eye: Vector) -> Scalar:
    """On this frame: in a final render, from one point, and neither too near nor far."""
    is_flat = live_group("Projection", of_camera(IS_FLAT), "GeometryNodeTree")
    spins = constant(1) if live.spacetime.spins else abs(live.settings.spin) > 0
    distance, (nearest, furthest) = length(live.frame.local_point(eye)), layout.DISTANCES
    in_range = (distance > nearest) * (distance < furthest)
    return (1 - IN_VIEWPORT) * (1 - is_flat) * spins * in_range


def mesh(live: Hole, eye: Vector, corners: int) -> Geometry:
    spacetime = live.spacetime.with_spin()
    assert spacetime
    where = spacetime, live.settings.spin, live.frame.local_point(eye)
    rows = layout.INNER_ROWS + layout.OUTER_ROWS
    index = node("GeometryNodeInputIndex").scalar()

    # The grid's vertices are numbered column by column.
    number = floor((index + 0.5) / rows)
    own_column = index / (layout.COLUMNS - 1)
    own_edge = layout.edge_row(*where, own_column)
    line, of_columns = captured(
        node("GeometryNodePoints", {"Count": layout.COLUMNS}).opaque(),
        [vector(own_edge, 0, 0), column_ring(*where, CacheCoordinates(own_column, own_edge))],
    )
    edges, ring = (_at_index(line, one, number) for one in of_columns)
    edge = edges.x
    column = number / (layout.COLUMNS - 1)
    placed, held = layout.vertex_rows(index - number * rows, edge)
    entry = entry_at(*where, CacheCoordinates(column, held), edge, ring)
    if corners:
        known = corners_of(where[2], CacheCoordinates(column, held), entry, where[1], corners)
        entry = entry._replace(corners=known)

    size = {"Vertices X": layout.COLUMNS, "Vertices Y": rows}
    grid = node("GeometryNodeMeshGrid", size).opaque()
    grid, (place, *values) = captured(
        grid,
        [vector(column, placed, 0), *(one for _, one in leaves(entry) if isinstance(one, Vector))],
    )
    for name, value in zip(_names(entry), values, strict=True):
        grid = with_attribute(grid, name, value)
    return moved(grid, _in_object(place * (1 + 2 * _MARGIN) - (_MARGIN, _MARGIN, 0)))


def _at_index(points: Geometry, value: Vector, index: Scalar) -> Vector:
    inputs: dict[int | str, Expr] = {0: points, "Value": value, "Index": index}
    return node("GeometryNodeSampleIndex", inputs, data_type="FLOAT_VECTOR").vector()


def _in_object(place: Vector) -> Vector:
    return place * _FAR + (_FAR / 2, -_FAR / 2, 0)
