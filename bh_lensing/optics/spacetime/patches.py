"""Reads a table that `solver.tables.patches` has made."""

from ...expr import Scalar, Vector, group
from ...expr.functions import vector
from ...expr.textures import texel


def patch(table: str, column: Scalar, row: Scalar, x: Scalar, y: Scalar) -> Scalar:
    """The column and row, from 0 to 1, choose the cell that holds the table's own x and y."""
    return _bilinear(*texel(table, vector(column, row, 0)), x, y)


@group("Patch")
def _bilinear(c: Vector, c3: Scalar, x: Scalar, y: Scalar) -> Scalar:
    return (c3 * y + c.y) * x + (c.z * y + c.x)
