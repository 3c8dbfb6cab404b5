"""The real stars, and the table in which a shader finds those near a direction.

The table's first rows are a map of right ascension and declination. Each of its cells is divided
as finely as its stars need, and each part has a list of the `SLOTS` that matter most there. The
lists and the stars follow, a texel each. `tools/star_catalogue.py` makes the file.
"""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...solver.tables import Table

type Floats = NDArray[np.float64]

FILE = Path(__file__).with_name("catalogue.npz")
FAINTEST = 8.0  # V. Fluxes are in units of such a star's
COLUMNS, MAP_ROWS = 360, 180
SLOTS = 4
# A star is listed out to this many radians, times its flux to this power.
ROOM, ROOM_EXPONENT = 0.004, 0.45
HEAT_UNIT = 1e4  # K
PER_RADIAN = 10 * 3600 * 180 / math.pi  # the file's angles are in tenths of an arcsecond


class Catalogue(NamedTuple):
    right_ascension: Floats  # J2000, in radians
    declination: Floats
    magnitude: Floats  # V
    colour_index: Floats  # B-V
    divisions: NDArray[np.int64]  # of each cell's two sides
    lists: NDArray[np.int64]  # by part and slot. Stars count from 1, and 0 is none

    @property
    def flux(self) -> Floats:
        return flux_of(self.magnitude)

    @property
    def no_star(self) -> int:
        """The number of the blank texel that comes before the stars."""
        return COLUMNS * MAP_ROWS + len(self.lists)

    @property
    def rows(self) -> int:
        return math.ceil((self.no_star + 1 + len(self.magnitude)) / COLUMNS)


def flux_of(magnitude: Floats) -> Floats:
    return 10 ** (0.4 * (FAINTEST - magnitude))


def direction_of(right_ascension: Floats | float, declination: Floats | float) -> Floats:
    """The equinox is along +Y and north is +Z, so right ascension grows towards -X."""
    level = np.cos(declination)
    x, y = -np.sin(right_ascension) * level, np.cos(right_ascension) * level
    return np.stack(np.broadcast_arrays(x, y, np.sin(declination)), axis=-1)


@cache
def catalogue() -> Catalogue:
    with np.load(FILE) as held:
        return Catalogue(
            held["right_ascension"] / PER_RADIAN,
            held["declination"] / PER_RADIAN,
            held["magnitude"] / 100,
            held["colour_index"] / 100,
            held["divisions"].astype(np.int64),
            held["lists"].astype(np.int64),
        )


@cache
def star_table() -> Table:
    """A texel's address is its row, plus the x of its centre."""
    stars = catalogue()
    first_list, no_star = COLUMNS * MAP_ROWS, stars.no_star
    texels = np.zeros((stars.rows * COLUMNS, 4), np.float32)

    sides = stars.divisions.ravel()
    starts = first_list + np.cumsum(sides**2) - sides**2
    texels[:first_list] = np.column_stack(
        [np.ones_like(sides) / COLUMNS, sides / COLUMNS, sides, (starts + 0.5) / COLUMNS]
    )
    # Addresses rise with brightness, so that a shader can skip faint stars unread.
    order = np.argsort(stars.flux, kind="stable")
    ranks = np.append(0, np.argsort(order) + 1)[stars.lists]
    texels[first_list:no_star] = (no_star + np.sort(ranks)[:, ::-1] + 0.5) / COLUMNS
    # A star's vector is as long as it is hot.
    heat = _temperature(stars.colour_index) / HEAT_UNIT
    vectors = direction_of(stars.right_ascension, stars.declination) * heat[:, None]
    texels[no_star + 1 :][: len(heat)] = np.column_stack([vectors, stars.flux])[order]
    return texels.reshape(-1, COLUMNS, 4)


def _temperature(colour_index: Floats) -> Floats:
    """Of the black body that has that B-V (Ballesteros 2012)."""
    return 4600 * (1 / (0.92 * colour_index + 1.7) + 1 / (0.92 * colour_index + 0.62))
