"""Kerr rays by Runge-Kutta steps in float64, as a judge of the closed form.

It shares no code with the add-on, and is itself held to `reference/rays.csv`. The photon keeps its
true spin and momentum, and Carter's equations run backwards in Mino time. The bearing is a unit
vector that moves on the sphere, so that the poles are ordinary points.
"""

from typing import NamedTuple

import numpy as np

U, RATE, BEARING, VELOCITY, DRAG, TIME = 0, 1, slice(2, 5), slice(5, 8), 8, 9


class Rays(NamedTuple):
    captured: np.ndarray
    sky: np.ndarray
    momentum: np.ndarray  # L_z / E
    blueshift: np.ndarray
    radius: np.ndarray  # these three have a row for each crossing of z = 0, and NaN for none
    azimuth: np.ndarray
    time: np.ndarray


def trace(spin, origin, view, crossings=2, step=0.03):
    origin, view = np.broadcast_arrays(np.atleast_2d(origin), np.atleast_2d(view))
    spin = np.broadcast_to(np.asarray(spin, float), len(view))
    state, momentum, carter, blueshift = _launch(spin, origin.T.astype(float), view.T.astype(float))
    constants = np.stack([spin, momentum, carter])
    horizon = 1 / (1 + np.sqrt(1 - spin**2))
    hits, count = np.full((3, crossings, len(view)), np.nan), np.zeros(len(view), int)
    captured, sky = np.zeros(len(view), bool), np.full(view.shape, np.nan)

    live = np.arange(len(view))
    while len(live):
        given = constants[:, live]
        u, rate = state[U], np.abs(state[RATE]) + 1e-30
        # Time diverges at both ends, so steps shrink there while a crossing is still to be timed.
        timed = count[live] < crossings
        room = np.minimum(np.where(timed & (u > 1e-7), u, 1), 2 * (horizon[live] - u))
        pace = 1 + np.linalg.norm(state[VELOCITY], axis=0)
        after = _step(state, given, -step * np.minimum(1 / pace, 2 * room / rate))

        escaped = after[U] <= 0
        after[:, escaped] = _land(after[:, escaped], given[:, escaped], U)
        sky[live[escaped]] = _bearing(after[:, escaped]).T
        crossed = timed & (state[4] * after[4] < 0)
        there, which = _land(after[:, crossed], given[:, crossed], 4), live[crossed]
        x, y, _ = _bearing(there)
        hits[:, count[which], which] = 1 / there[U], np.arctan2(y, x), -there[TIME]
        count[which] += 1

        fell = after[U] > horizon[live] * (1 - 1e-4)
        captured[live[fell]] = True
        live, state = live[~(fell | escaped)], after[:, ~(fell | escaped)]
    return Rays(captured, sky, momentum, blueshift, *hits)


def length_inside(spin, origin, view, centre, radius, stride=0.08):
    """Each ray's affine length within a ball, in steps of about `stride` near it."""
    spin = np.full(len(view), float(spin))
    state, momentum, carter, _ = _launch(spin, origin.T.astype(float), view.T.astype(float))
    constants, inside = np.stack([spin, momentum, carter]), np.zeros(len(view))
    live, horizon = np.arange(len(view)), 1 / (1 + np.sqrt(1 - spin[0] ** 2))
    while len(live):
        u = state[U]
        gap = np.linalg.norm(_bearing(state).T / u[:, None] - centre, axis=1) - radius
        length = np.clip(gap / 2, stride, 0.15 / u)
        inside[live] += length * (gap < 0)
        per_time = 1 / u**2 + (constants[0, live] * state[4]) ** 2
        state = _step(state, constants[:, live], -length / per_time)
        has_left = (state[RATE] > 0) & (state[U] < 1 / (np.linalg.norm(centre) + radius + 4))
        going = ~has_left & (state[U] < 0.85 * horizon)
        live, state = live[going], state[:, going]
    return inside


def gas_shift(spin, radius, rays):
    """Observed over emitted frequency, for gas that orbits counter-clockwise."""
    rate = 1 / (radius**1.5 + spin)
    ring = radius**2 + spin**2 + 2 * spin**2 / radius
    with np.errstate(invalid="ignore"):
        clock = np.sqrt(1 - 2 / radius + 4 * spin * rate / radius - ring * rate**2)
    return rays.blueshift * clock / (1 - rate * rays.momentum)


def _launch(a, origin, view):
    r = np.linalg.norm(origin, axis=0)
    theta, phi = np.arctan2(np.hypot(*origin[:2]), origin[2]), np.arctan2(origin[1], origin[0])
    sin, cos = np.sin(theta), np.cos(theta)
    south = np.stack([cos * np.cos(phi), cos * np.sin(phi), -sin])
    east = np.stack([-np.sin(phi), np.cos(phi), 0 * phi])
    view = view / np.linalg.norm(view, axis=0)
    p_r, p_theta, p_phi = (-np.sum(view * axis, axis=0) for axis in (origin / r, south, east))

    sigma, delta = r**2 + (a * cos) ** 2, r**2 - 2 * r + a**2
    big = (r**2 + a**2) ** 2 - delta * (a * sin) ** 2
    round_axis = p_phi * np.sqrt(big / sigma)  # L_z / sin(theta)
    energy = np.sqrt(sigma * delta / big) + 2 * a * r / big * round_axis * sin
    round_axis, polar = round_axis / energy, p_theta * np.sqrt(sigma) / energy
    rate = -p_r * np.sqrt(sigma * delta) / energy / r**2
    state = np.vstack([1 / r, rate, origin / r, south * polar + east * round_axis, 0 * r, 0 * r])
    return state, round_axis * sin, polar**2 + (round_axis - a * sin) ** 2, 1 / energy


def _slope(state, constants):
    a, momentum, carter = constants
    u, direction, velocity = state[U], state[BEARING], state[VELOCITY]
    lean = a**2 - a * momentum
    p, delta = 1 + lean * u**2, 1 - 2 * u + (a * u) ** 2
    slope = np.empty_like(state)
    slope[U] = state[RATE]
    slope[RATE] = 2 * p * lean * u - carter * u * (1 - 3 * u + 2 * (a * u) ** 2)
    slope[BEARING] = velocity
    slope[VELOCITY] = -direction * (np.sum(velocity**2, axis=0) + (a * direction[2]) ** 2)
    slope[7] += a**2 * direction[2]
    slope[DRAG] = a * (p / delta - 1)
    slope[TIME] = (1 / (u**2 + 1e-30) + a**2) * p / delta - lean + (a * direction[2]) ** 2
    return slope


def _step(state, constants, size):
    k1 = _slope(state, constants)
    k2 = _slope(state + size / 2 * k1, constants)
    k3 = _slope(state + size / 2 * k2, constants)
    k4 = _slope(state + size * k3, constants)
    return state + size / 6 * (k1 + 2 * k2 + 2 * k3 + k4)


def _land(state, constants, row):
    """Steps to where one row of the state is 0, by Newton's method."""
    for _ in range(3 if state.size else 0):
        state = _step(state, constants, -state[row] / _slope(state, constants)[row])
    return state


def _bearing(state):
    (x, y, z), cos, sin = state[BEARING], np.cos(state[DRAG]), np.sin(state[DRAG])
    return np.stack([x * cos - y * sin, x * sin + y * cos, z])
