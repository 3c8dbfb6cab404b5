"""The file's working colour space."""

import numpy as np
from mathutils import Color

from ...expr.textures import Stops
from ...solver.colour import REC709, Matrix, as_matrix, inverse


def from_rec709() -> Matrix:
    """By OpenColorIO, so that a studio's own configuration serves too."""
    columns = [Color(primary).from_rec709_linear_to_scene_linear()[:] for primary in REC709]
    matrix = np.transpose(columns)
    return REC709 if np.allclose(matrix, REC709, atol=1e-3) else as_matrix(matrix.round(6))


def stops_from_rec709(stops: Stops) -> Stops:
    return _converted(stops, from_rec709())


def stops_to_rec709(stops: Stops) -> Stops:
    return _converted(stops, inverse(from_rec709()))


def _converted(stops: Stops, matrix: Matrix) -> Stops:
    """Clipped to the new gamut."""
    return tuple((at, tuple(np.dot(matrix, rgb).clip(0).tolist())) for at, rgb in stops)
