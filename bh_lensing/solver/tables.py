"""Bakes a light model into the tables that `optics.spherical` reads.

A texel holds the bilinear patch c0 + c1 x + c2 y + c3 x y of its cell, in the table's own
coordinates x and y. One unfiltered read then interpolates in full float precision, which hardware
filtering does not (8 bits of weight on CUDA, wrong texels in EEVEE on Mesa).

A ray is labelled by its nearness z: the shadow's opening over the ray's own. z is 0 looking away
from the hole, 1 on the shadow's edge, and the same for every radially moving observer. The bend
grows as z from 0 and as -log(1 - z) towards 1, so it is almost linear in that logarithm, the
log winding. An orbit's is the same function of b_c / b, or of b / b_c if it is captured.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .models.base import HORIZON, Array, LightModel, hovering_view

type Table = NDArray[np.float32]

MAX_LOG_WINDING = 13.0  # float32 cannot tell a ray much nearer to the edge from the edge
MAX_U = 2.0  # a falling camera may go down to r = 0.5
DEFAULT_SIZE = 384
EDGE_FOLDS = 8  # rows that the one long table is cut into, to pass under texture limits
OUTLINE_PHASES = (0.2, np.pi)  # at the end of a captured orbit, and of one that escapes
_TINY = 1e-9
_SLOPE_BITS, _TWIST_BITS = 16, 8
# Of a table's value, where its cells are good to fewer. The file holds no more than these.
_VALUE_BITS = {"sweep": 20, "orbit": 16, "delay": 13}


@lru_cache(maxsize=4)
def bake(model: LightModel, size: int = DEFAULT_SIZE) -> dict[str, Table]:
    """The tables by name. `size` is the number of columns in the widest."""
    tables = {
        "edge": _edge(model, EDGE_FOLDS * size),
        "sweep": _sweep(model, size, size // 2),
        "impact": _impact(model, size // 2, size // 3),
    }
    halves = [_orbits(model, size // 4 * 2, size // 3, escapes) for escapes in (False, True)]
    for name, captured in halves[0].items():
        tables[name] = np.concatenate([captured[:, ::-1], halves[1][name]], axis=1)
    for table in tables.values():
        table.flags.writeable = False
    return tables


def _edge(model: LightModel, rows: int) -> Table:
    """The shadow's opening over u, and b_c beside it, against u."""
    u = _camera_rows(rows)[:, 0]
    edge = _lines(u, model.critical_opening(u) / u)
    edge[..., 2] = model.critical_impact
    return edge.reshape(EDGE_FOLDS, -1, 4)


def _sweep(model: LightModel, columns: int, rows: int) -> Table:
    """An escaping ray's sweep less a straight ray's, against its log winding and u."""
    log_winding, u = np.broadcast_arrays(_winding_columns(columns), _camera_rows(rows))
    opening = model.critical_opening(u) / -np.expm1(-log_winding)
    straight = np.pi - _flat_angle(u, opening)
    return patches(
        log_winding, u, model.sweep_at_opening(u, opening) - straight, _VALUE_BITS["sweep"]
    )


def _impact(model: LightModel, columns: int, rows: int) -> Table:
    """Which orbit a ray follows, against z / (1 + z) and u.

    It is a ratio to Schwarzschild's b, which keeps it precise for rays aimed almost at the hole.
    """
    fraction = np.clip(np.linspace(0, 1, columns + 1) ** 2, _TINY, 1 - 1e-6)
    fraction, u = np.broadcast_arrays(fraction, _camera_rows(rows))
    outside, alpha = hovering_view(u, model.critical_opening(u) * (1 - fraction) / fraction)
    exact = np.sin(alpha) / (outside * np.sqrt(1 - 2 * outside))
    return patches(fraction, u, model.impact(outside, alpha) / exact)


def _orbits(model: LightModel, columns: int, rows: int, escapes: bool) -> dict[str, Table]:
    """Span, u and time along the orbits of one kind, against their log winding and phase / span."""
    log_winding = _winding_columns(columns)
    b = model.critical_impact * (-np.expm1(-log_winding)) ** (-1 if escapes else 1)
    span = model.span(b)
    progress = np.clip(np.linspace(0, 1, rows + 1), 1e-4, 1 - 1e-4)[:, None]
    u = np.maximum(model.inverse_radius(b, progress * span), 1e-30)

    # Every model is timed by Schwarzschild's clock. An approximate ray can come back from deeper
    # than any true one, where that clock would all but stop, so it is timed as if at r = 3.
    outside = np.minimum(u, 1 / 3 if escapes else HORIZON - 1e-5)
    radius, lapse_squared = 1 / outside, 1 - outside[1:] - outside[:-1]
    tortoise = radius + 2 * np.log(radius / 2 - 1)
    across = 2 * np.sqrt(radius[1:] * radius[:-1]) * np.sin(np.diff(progress * span, axis=0) / 2)
    # A step takes radial light's time and an excess, which in this form is finite at the horizon.
    fall = np.abs(np.diff(radius, axis=0))
    excess = across**2 / (np.sqrt(fall**2 + across**2 * lapse_squared) + fall)
    steps = np.abs(np.diff(tortoise, axis=0)) + excess
    time = np.concatenate([np.zeros_like(steps[:1]), np.cumsum(steps, axis=0)])
    # What is left of the time once the part that diverges at the ends is taken out.
    delay = time + np.cos(np.pi * progress * escapes) * tortoise
    delay -= delay[rows // 2]

    scale = 1 / b if escapes else 1
    straight = scale * np.sin(np.pi * progress * (1 if escapes else 0.5))
    spans = _lines(log_winding, span if escapes else span / b)
    # Beside the span: the fraction of b that is safe for bounding where an orbit can be.
    least = model.least_impact(b) / b
    spans[..., 2] = np.minimum(least[:-1], least[1:])
    return {
        "span": spans,
        "outline": _outline(log_winding, np.sin(progress * OUTLINE_PHASES[escapes]), u, scale),
        "orbit": patches(log_winding, progress, u / straight, _VALUE_BITS["orbit"]),
        "delay": patches(log_winding[::2], progress, (delay * scale)[:, ::2], _VALUE_BITS["delay"]),
    }


def _outline(log_winding: Array, s: Array, u: Array, scale: Array | int) -> Table:
    """A cubic in s that is close to s scale / u, above all in the open, where objects are.

    Against log winding, each coefficient is a line. One row holds their levels, one their slopes.
    """
    weights = 1 / np.maximum(u.T, 0.1)[..., None]
    terms = (u / (s * scale)).T[..., None] * s ** np.arange(4)
    fitted = (np.linalg.pinv(terms * weights) @ weights)[..., 0]
    slopes = np.diff(fitted, axis=0) / np.diff(log_winding)[:, None]
    return np.stack([fitted[:-1] - slopes * log_winding[:-1, None], slopes]).astype(np.float32)


def _flat_angle(u: Array, opening: Array) -> Array:
    """The view angle to first order in u, yet smooth through the horizon."""
    return 2 * np.arctan(opening * (1 + u))


def _winding_columns(columns: int) -> Array:
    return np.maximum(MAX_LOG_WINDING * np.linspace(0, 1, columns + 1) ** 2, _TINY)


def _camera_rows(rows: int) -> Array:
    """u at rows spaced evenly in sqrt(u / (u + 1/2))."""
    fraction = np.linspace(0, 1, rows + 1)[:, None] ** 2 * MAX_U / (MAX_U + 0.5)
    return np.maximum(0.5 * fraction / (1 - fraction), _TINY)


def _lines(x: Array, values: Array) -> Table:
    """One row of patches that do not depend on y."""
    return patches(x, np.array([[0.0], [1.0]]), np.stack([values, values]))


def patches(x: Array, y: Array, values: Array, bits: int = 52) -> Table:
    """From the values at the cells' corners, of which so many bits are kept."""
    x, y, values = np.broadcast_arrays(x, y, values)
    if not np.isfinite(values).all():
        raise ArithmeticError("The light model gave a value that is not finite")
    width, height = np.diff(x[:-1], axis=1), np.diff(y[:, :-1], axis=0)
    slope, level = np.diff(values, axis=1) / np.diff(x, axis=1), _between(values.T).T
    x, y = _between(x[:-1].T).T, _between(y[:, :-1])
    # Slopes act only across a cell, so they need fewer bits, and the file is smaller. Each term
    # makes up for the rounding of those before it, at the cell's centre.
    least = _between(np.abs(level)) * 2.0**-bits
    c3 = _rounded(np.diff(slope, axis=0) / height, _TWIST_BITS, 4 * least / (width * height))
    c2 = _rounded(np.diff(level, axis=0) / height - c3 * x, _SLOPE_BITS, 2 * least / height)
    c1 = _rounded(_between(slope) - c3 * y, _SLOPE_BITS, 2 * least / width)
    c0 = _rounded(_between(level) - c1 * x - c2 * y - c3 * x * y, 52, least)
    return np.stack([c0, c1, c2, c3], axis=-1).astype(np.float32)


def _between(rows: Array) -> Array:
    return (rows[:-1] + rows[1:]) / 2


def _rounded(values: Array, bits: int, step: Array) -> Array:
    """To so many bits, or to a multiple of about `step` if that is coarser."""
    _, place = np.frexp(np.maximum(np.abs(values) * 2.0**-bits, np.abs(step)))
    return np.ldexp(np.round(np.ldexp(values, -place)), place) + 0.0  # with no -0
