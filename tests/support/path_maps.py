"""The path map in NumPy: its vertices, and the blend between them that Cycles would make."""

import numpy as np
from sightlines import ORIGIN, SPIN, VIEW

from bh_lensing.expr import constant, variable
from bh_lensing.expr.evaluate import evaluate
from bh_lensing.expr.structure import leaves, refill
from bh_lensing.optics.geodesics.cache import layout
from bh_lensing.optics.geodesics.cache.entry import column_ring, entry_at
from bh_lensing.optics.geodesics.cache.path import cached_path
from bh_lensing.optics.spacetime import Kerr
from bh_lensing.optics.spacetime.path import Sight

_COLUMN, _INDEX, _EDGE = variable("column"), variable("index"), variable("edge")
_PLACED, _HELD = layout.vertex_rows(_INDEX, _EDGE)
_RING = column_ring(Kerr(), SPIN, ORIGIN, layout.CacheCoordinates(_COLUMN, _EDGE))
_ENTRY = entry_at(Kerr(), SPIN, ORIGIN, layout.CacheCoordinates(_COLUMN, _HELD), _EDGE, _RING)
_READ = refill(_ENTRY, (variable(name, value.kind) for name, value in leaves(_ENTRY)))
_SIGHT = Sight(ORIGIN, VIEW, constant(0))

MAPPED = cached_path(lambda coordinates, with_corners: _READ, SPIN, _SIGHT)


def readings(spin, origin, views):
    """The values of the variables that `MAPPED` reads, for rays from one camera."""
    given = {ORIGIN: origin, SPIN: spin, _COLUMN: np.linspace(0, 1, layout.COLUMNS)[:, None]}
    given[_EDGE] = evaluate(layout.edge_row(Kerr(), SPIN, ORIGIN, _COLUMN), given)
    given[_INDEX] = np.arange(layout.INNER_ROWS + layout.OUTER_ROWS)
    rows, *stored = evaluate((_PLACED, *(value for _, value in leaves(_ENTRY))), given)

    _, column, opening = layout.locate(_SIGHT)
    coordinates = column, layout.row_of(ORIGIN, opening)
    column, row = evaluate(coordinates, {ORIGIN: origin, VIEW: views})
    left, across = np.divmod(column.clip(0, 1 - 1e-7) * np.float64(layout.COLUMNS - 1), 1)
    left, across, rays = left.astype(int), across[:, None], np.arange(len(views))
    lines = rows[left] * (1 - across) + rows[left + 1] * across
    low = ((lines < row[:, None]).sum(axis=1) - 1).clip(0, rows.shape[1] - 2)
    up = ((row - lines[rays, low]) / (lines[rays, low + 1] - lines[rays, low]))[:, None]

    def blend(values):
        values = np.broadcast_to(values, (*rows.shape, 3))
        below, above = (
            values[left, at] * (1 - across) + values[left + 1, at] * across for at in (low, low + 1)
        )
        return below * (1 - up) + above * up

    return dict(zip((value for _, value in leaves(_READ)), map(blend, stored), strict=True))
