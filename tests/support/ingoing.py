"""A falling camera's rays, by Runge-Kutta steps in float64 in Kerr's ingoing coordinates.

It shares no code with the add-on, nor any formula but the metric. The camera's frame is made from
the metric by Gram and Schmidt's rule, and Hamilton's equations run backwards in Mino time.
"""

from typing import NamedTuple

import numpy as np
from scipy.integrate import quad

V, R, THETA, PHI, P_R, P_THETA = range(6)


class Rays(NamedTuple):
    escapes: np.ndarray
    sky: np.ndarray
    energy: np.ndarray  # at infinity, over the frequency that the camera sees
    radius: np.ndarray  # these have a row for each crossing of z = 0, and NaN for none
    azimuth: np.ndarray  # Boyer and Lindquist's
    shift: np.ndarray  # of gas that orbits counter-clockwise
    time: np.ndarray  # from Boyer and Lindquist's time there to the camera's ingoing time


def horizons(spin):
    return 1 - np.sqrt(1 - spin**2), 1 + np.sqrt(1 - spin**2)


def trace(spin, origin, view, crossings=2, step=0.03):
    """The camera has fallen from rest far away, where its azimuth was that of `origin`."""
    a = np.broadcast_to(np.asarray(spin, float), len(view))
    state, energy, momentum = _launch(a, origin.T, view.T)
    constants, outer = np.stack([a, energy, momentum]), horizons(a)[1]
    hits, count = np.full((3, crossings, len(a)), np.nan), np.zeros(len(a), int)
    escapes, sky = np.zeros(len(a), bool), np.full(view.shape, np.nan)

    live = np.arange(len(a))
    while len(live):
        given = constants[:, live]
        slope = np.abs(_slope(state, given))
        pace = slope[R] / state[R] + slope[THETA] / np.abs(np.sin(state[THETA])) + slope[PHI]
        pace += 1 + slope[P_R] / (1 + np.abs(state[P_R])) + np.sqrt(slope[P_THETA])
        after = _step(state, given, -step / pace)

        # A camera that lies in the plane is no crossing.
        height = np.cos(state[THETA]).round(15)
        crossed = (count[live] < crossings) & (height * np.cos(after[THETA]) < 0)
        there, which = after[:, crossed], live[crossed]
        for _ in range(3):
            late = np.cos(there[THETA]) / np.sin(there[THETA]) / there[P_THETA]
            there = _step(there, given[:, crossed], late)
        hits[:, count[which], which] = there[[R, PHI, V]]
        count[which] += 1

        escaped = after[R] > 1e8
        escapes[live[escaped]] = True
        sky[live[escaped]] = _axes(after[THETA, escaped], after[PHI, escaped])[0].T
        # Into the past, a ray that came from no sky nears the horizon for ever, from either side.
        fell = (np.abs(after[R] - outer[live]) < 1e-3) & (np.abs(after[P_R]) > 300)
        live, state = live[~(fell | escaped)], after[:, ~(fell | escaped)]

    radius, azimuth, v = hits
    inner = horizons(a)[0]
    with np.errstate(invalid="ignore"):
        near, far = (np.log((radius - one) / 2) / (outer - inner) for one in (outer, inner))
        rate = 1 / (radius**1.5 + a)
        ring = radius**2 + a**2 + 2 * a**2 / radius
        clock = np.sqrt(1 - 2 / radius + 4 * a * rate / radius - ring * rate**2)
    time = radius + 2 * (outer * near - inner * far) - v
    shift = clock / (energy - rate * momentum)
    return Rays(escapes, sky, energy, radius, azimuth - a * (near - far), shift, time)


def _inverse_metric(a, r, theta):
    sin, ring, zero = np.sin(theta), r**2 + a**2, 0 * r
    rows = [
        [(a * sin) ** 2, ring, zero, a],
        [ring, ring - 2 * r, zero, a],
        [zero, zero, zero + 1, zero],
        [a, a, zero, sin**-2],
    ]
    return np.array(rows) / (r**2 + (a * np.cos(theta)) ** 2)


def _fallers_momentum(a, r, theta):
    """Of unit energy and mass, and with no angular momentum: the root that is regular inside."""
    g = _inverse_metric(a, r, theta)
    radial = (g[V, V] + 1) / (g[V, R] + np.sqrt(g[V, R] ** 2 - g[R, R] * (g[V, V] + 1)))
    return np.array([0 * r - 1, radial, 0 * r, 0 * r])


def _turn_per_radius(r, a):
    velocity = _inverse_metric(a, r, 1.0) @ _fallers_momentum(a, r, 1.0)
    return velocity[PHI] / velocity[R]


def _axes(theta, phi):
    sin, cos = np.sin(theta), np.cos(theta)
    return (
        np.stack([sin * np.cos(phi), sin * np.sin(phi), cos]),
        np.stack([cos * np.cos(phi), cos * np.sin(phi), -sin]),
        np.stack([-np.sin(phi), np.cos(phi), 0 * phi]),
    )


def _launch(a, origin, view):
    r, phi = np.linalg.norm(origin, axis=0), np.arctan2(origin[1], origin[0])
    theta = np.clip(np.arctan2(np.hypot(*origin[:2]), origin[2]), 1e-6, np.pi - 1e-6)
    inverse = _inverse_metric(a, r, theta)
    sizes = np.where(np.arange(4)[:, None] == PHI, np.sin(theta), 1)  # which tame the poles
    metric = np.linalg.inv((inverse * sizes * sizes[:, None]).T).T * sizes * sizes[:, None]

    def product(one, other):
        return np.einsum("ijn,in,jn->n", metric, one, other)

    frame = [np.einsum("ijn,jn->in", inverse, _fallers_momentum(a, r, theta))]
    east, south = (np.eye(4)[:, [axis]] + 0 * r for axis in (PHI, THETA))
    for one in (east, south, inverse[R]):
        one = one - sum(other * product(one, other) / product(other, other) for other in frame)
        frame.append(one / np.sqrt(product(one, one)))
    view = view / np.linalg.norm(view, axis=0)
    parts = [np.sum(view * axis, axis=0) for axis in _axes(theta, phi)[::-1]]
    photon = frame[0] - sum(part * axis for part, axis in zip(parts, frame[1:], strict=True))
    p = np.einsum("ijn,jn->in", metric, photon)

    cameras = list(zip(a, r.round(6), strict=True))
    turned = {one: -quad(_turn_per_radius, one[1], np.inf, (one[0],))[0] for one in set(cameras)}
    phi = phi + [turned[one] for one in cameras]
    return np.stack([0 * r, r, theta, phi, p[R], p[THETA]]), -p[V], p[PHI]


def _slope(state, constants):
    """Of 2 H = Delta p_r^2 + 2 p_r (a L - (r^2 + a^2) E) + p_theta^2 + (L / sin - a E sin)^2."""
    a, energy, momentum = constants
    _, r, theta, _, p_r, p_theta = state
    sin, ring = np.sin(theta), r**2 + a**2
    around = momentum / sin - a * energy * sin
    return np.stack(
        [
            ring * p_r + a * sin * around,
            (ring - 2 * r) * p_r + a * momentum - ring * energy,
            p_theta,
            a * p_r + around / sin,
            (2 * r * energy - (r - 1) * p_r) * p_r,
            around * (momentum / sin**2 + a * energy) * np.cos(theta),
        ]
    )


def _step(state, constants, size):
    k1 = _slope(state, constants)
    k2 = _slope(state + size / 2 * k1, constants)
    k3 = _slope(state + size / 2 * k2, constants)
    k4 = _slope(state + size * k3, constants)
    return state + size / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
