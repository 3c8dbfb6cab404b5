"""Makes the package's catalogue of stars from KStars' stars.dat, which is in Debian's kstars-data.

python3 tools/run.py python tools/star_catalogue.py /usr/share/kstars/stars.dat
"""

import argparse
import math
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from bh_lensing.files import whole_file
from bh_lensing.optics.sky import catalogue
from bh_lensing.optics.sky.catalogue import COLUMNS, MAP_ROWS, SLOTS, Floats, direction_of, flux_of

_CELL = math.pi / MAP_ROWS
_AS_ONE = math.radians(2 / 3600)  # no frame tells such stars apart
_COLOURS = (-0.35, 2.0)  # some in the file are wild
_DIVISIONS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
_ROOM_KEPT = 0.55  # a cell is fine enough if each star keeps this much of its room


def read(path: Path) -> Floats:
    """By star: right ascension, declination, V and B-V."""

    def sexagesimal(text: str) -> float:
        return int(text[:2]) + int(text[2:4]) / 60 + float(text[4:]) / 3600

    stars = []
    for line in path.read_text("latin-1").splitlines():
        if line.strip() and not line.startswith("#") and float(line[46:51]) <= catalogue.FAINTEST:
            declination = sexagesimal(line[11:19]) * (-1 if line[10] == "-" else 1)
            place = map(math.radians, (15 * sexagesimal(line[:9]), declination))
            stars.append((*place, float(line[46:51]), np.clip(float(line[51:56]), *_COLOURS)))
    return np.array(stars)


def merged(stars: Floats) -> Floats:
    """Each close group becomes its brightest, with the light of all."""
    stars = stars[np.argsort(stars[:, 2], kind="stable")]
    pairs = KDTree(direction_of(*stars.T[:2])).query_pairs(_AS_ONE, output_type="ndarray")
    _, group = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(stars),) * 2))
    flux = flux_of(stars[:, 2])
    total, blue = (np.bincount(group, one) for one in (flux, flux * 10 ** (-0.4 * stars[:, 3])))
    places = stars[np.unique(group, return_index=True)[1], :2]
    magnitude = catalogue.FAINTEST - 2.5 * np.log10(total)
    return np.column_stack([places, magnitude, -2.5 * np.log10(blue / total)])


def remoteness(stars: Floats, middle: Floats, half: float) -> Floats:
    """By square and star: its distance from the square, as a fraction of its room."""
    away = stars[:, :2] - middle[:, None]
    away[..., 0] = (away[..., 0] + math.pi) % math.tau - math.pi
    nearest = direction_of(*np.moveaxis(middle[:, None] + np.clip(away, -half, half), -1, 0))
    return np.linalg.norm(nearest - direction_of(*stars.T[:2]), axis=-1) / _room(stars)


def lists_of(stars: Floats, numbers: Floats, middle: Floats) -> Floats:
    """Those of one cell's parts, row by row. `numbers` count the stars that may reach it."""
    near = stars[numbers - 1]
    for sides in _DIVISIONS:
        steps = ((np.arange(sides) + 0.5) / sides - 0.5) * _CELL
        parts = middle + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        remote = remoteness(near, parts, _CELL / sides / 2)
        if (remote < _ROOM_KEPT).sum(axis=1).max() <= SLOTS:
            break
        # Where too many stars' rooms overlap, finer parts would gain little.
        dropped, at_best = (np.sort(one)[:, SLOTS] for one in (remote, remoteness(near, parts, 0)))
        if (dropped >= np.minimum(_ROOM_KEPT, at_best / 2)).all():
            break
    best = np.argsort(remote, kind="stable")[:, :SLOTS]
    listed = np.where(np.take_along_axis(remote, best, 1) < 1, numbers[best], 0)
    return np.pad(-np.sort(-listed), ((0, 0), (0, SLOTS - best.shape[1])))


def indexed(stars: Floats) -> list[Floats]:
    """The lists of every cell."""
    rows, columns = np.divmod(np.arange(MAP_ROWS * COLUMNS), COLUMNS)
    middles = (np.column_stack([columns, rows]) + 0.5) * _CELL - (math.pi, math.pi / 2)
    tree, reaching = KDTree(direction_of(*middles.T)), [[] for _ in middles]
    found = tree.query_ball_point(direction_of(*stars.T[:2]), _room(stars) + _CELL * 0.71)
    for number, cells in enumerate(found, 1):
        for cell in cells:
            reaching[cell].append(number)
    empty = np.zeros((1, SLOTS), int)
    return [
        lists_of(stars, np.array(numbers), middle) if numbers else empty
        for numbers, middle in zip(reaching, middles, strict=True)
    ]


def _room(stars: Floats) -> Floats:
    return catalogue.ROOM * flux_of(stars[:, 2]) ** catalogue.ROOM_EXPONENT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="stars.dat")
    source = parser.parse_args().source
    try:
        stars = read(source)
    except (OSError, ValueError, IndexError) as error:
        parser.error(f"Cannot read '{source}' as KStars' stars.dat: {error}")
    if len(stars) <= SLOTS:
        parser.error(f"'{source}' holds next to no stars")
    stars = merged(stars)
    # In the map's order, the lists compress well.
    stars = stars[np.lexsort([stars[:, 0], stars[:, 1] // _CELL])]
    cells = indexed(stars)
    with whole_file(catalogue.FILE) as partial, partial.open("wb") as file:
        np.savez_compressed(
            file,
            right_ascension=np.round(stars[:, 0] * catalogue.PER_RADIAN).astype(np.int32),
            declination=np.round(stars[:, 1] * catalogue.PER_RADIAN).astype(np.int32),
            magnitude=np.round(stars[:, 2] * 100).astype(np.int16),
            colour_index=np.round(stars[:, 3] * 100).astype(np.int16),
            divisions=np.array([math.isqrt(len(one)) for one in cells], np.uint8),
            lists=np.vstack(cells).astype(np.uint16),
        )
    print(f"{len(stars)} stars in {catalogue.FILE.stat().st_size} bytes")


if __name__ == "__main__":
    main()
