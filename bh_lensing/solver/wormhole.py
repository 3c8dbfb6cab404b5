"""Bakes the tables of the wormhole of James, von Tunzelmann, Franklin and Thorne (2015).

Outside its throat the radius is r = rho + m (x atan x - ln(1 + x^2) / 2), where x is 2 / (pi m)
times the distance from the mouth. The two sides are alike and the throat is a cylinder, so every
path is made of ways out from a point of one side, and the tables know nothing of the throat.

A point is labelled by its `rise`, whose cosine is rho / r, and a ray there by its `climb` above the
sphere through that point. Both are 0 for the light that circles the mouth for ever.
"""

import math
from functools import lru_cache

import numpy as np

from .models.base import Array
from .tables import Table, patches

THROAT = 2.0  # rho, in M
FILM_LENGTH, FILM_WIDTH = 0.01 * THROAT, 0.05 * THROAT  # 2a and W, as in Interstellar
MOST_WINDING = 8.0  # -log(climb + rise), where float32 stops telling a ray from the mouth's edge
_WIDTH_PER_MASS = 1.42953  # W / m
_CELLS = 128
_STEP = 0.6  # of the trapezoid rule in log(x), whose error is about exp(-pi^2 / step)
_OFFSETS = np.exp(np.arange(-44, 22, _STEP))
_TINY = 1e-6


def winding_rate(width: float) -> float:
    """The angle that a ray gains for each e-fold nearer to the light that circles the mouth."""
    return math.pi / 2 * math.sqrt(width / _WIDTH_PER_MASS / THROAT)


@lru_cache(maxsize=4)
def bake_wormhole(width: float) -> dict[str, Table]:
    passing, turning = (_radii(width, turns) for turns in (False, True))
    tables = {"way out": _way_out(width), "flare": np.hstack([passing[:, ::-1], turning])}
    for table in tables.values():
        table.flags.writeable = False
    return tables


def _way_out(width: float) -> Table:
    """The bend on the way out, over b rho / r^2 and less its logarithm, against climb and rise."""
    angles = np.clip(np.linspace(0, 1, _CELLS + 1) ** 2, _TINY, 1 - 1e-4) * (np.pi / 2)
    climb, rise, mass = angles, angles[:, None], width / _WIDTH_PER_MASS
    swept = _swept(mass, _x_at(mass, THROAT / np.cos(rise)), np.sin(climb), np.cos(climb))
    bend = (swept - (np.pi / 2 - climb)) / (np.cos(climb) * np.cos(rise))
    return patches(climb, rise, bend + winding_rate(width) * np.log(climb + rise), 22)


def _radii(width: float, turns: bool) -> Table:
    """1 / r over a straight ray's, against the root of a ray's winding and its progress.

    Progress is the fraction of the angle from infinity to the turning point, or to the mouth.
    """
    from scipy.interpolate import CubicSpline

    mass = width / _WIDTH_PER_MASS
    root = np.linspace(0, 1, _CELLS // 2 + 1)
    progress = np.linspace(0, 1, _CELLS + 1)
    columns = []
    for angle in np.pi / 2 * np.exp(-MOST_WINDING * np.maximum(root**2, _TINY)):
        least = THROAT / math.cos(angle * turns)
        impact = least if turns else THROAT * math.cos(angle)
        start = _x_at(mass, np.array([least])) if turns else np.zeros(1)
        offsets = np.append(np.geomspace(1e3 * least / mass, 1e-3 * angle, 96), 0)
        gain = mass * _flare(start, offsets)
        radius = least + gain
        sine = np.sqrt((gain + least - impact) * (radius + impact)) / radius
        swept = _swept(mass, start + offsets, sine, impact / radius)
        along = swept / swept[-1]
        columns.append(CubicSpline(along, least / radius / np.sin(along * np.pi / 2))(progress))
    return patches(root, progress[:, None], np.transpose(columns), 16)


def _swept(mass: float, x: Array, sine: Array, cosine: Array) -> Array:
    """From x to infinity, by a ray that climbs at an angle of this sine and cosine."""
    x, sine, cosine = x[..., None], sine[..., None], cosine[..., None]
    here, offsets = THROAT + mass * _flare(np.zeros(1), x), _OFFSETS * (1 + x)
    gain = mass * _flare(x, offsets)
    radius = here + gain
    rate = here * cosine / (radius * np.sqrt(gain * (radius + here) + (here * sine) ** 2))
    return (rate * offsets).sum(-1) * (_STEP * np.pi * mass / 2)


def _flare(x: Array, offset: Array) -> Array:
    """What r / m gains from x to x + offset, in a form in which nothing cancels."""
    turn = np.arctan(offset / (1 + x * (x + offset)))
    spread = np.log1p(offset * (2 * x + offset) / (1 + x**2)) / 2
    return offset * np.arctan(x + offset) + x * turn - spread


def _x_at(mass: float, radius: Array) -> Array:
    from scipy.optimize import newton

    gain = (radius - THROAT) / mass
    guess = np.sqrt(2 * gain) + gain * 2 / np.pi
    return guess * newton(
        lambda ratio: _flare(np.zeros(1), guess * ratio) / gain - 1,
        np.ones_like(guess),
        lambda ratio: np.arctan(guess * ratio) * guess / gain,
    )
