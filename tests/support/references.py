"""The independent tables in `reference/`, as record arrays."""

from functools import cache
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parents[1] / "reference"


@cache
def table(name):
    return np.genfromtxt(FOLDER / f"{name}.csv", delimiter=",", names=True, dtype=None)


def rays(spin):
    return table("rays")[table("rays")["spin"] == spin]


def triples(rows, prefix=""):
    return np.stack([rows[prefix + axis] for axis in "xyz"], axis=-1).astype(float)


def angle_between(a, b):
    a, b = np.asarray(a, float), np.asarray(b, float)
    return np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), np.sum(a * b, axis=-1))


def wrapped(angle):
    return (angle + np.pi) % (2 * np.pi) - np.pi
