"""Each light model's law again, in x and y, sharing nothing with the solver.

The camera is at (radius, 0) and its ray passes the hole counter-clockwise. An oracle gives points
along the ray and its last heading, not wrapped, which is None if the ray is captured.
"""

from typing import NamedTuple

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

FAR = 1e6


class Ray(NamedTuple):
    points: np.ndarray
    sweep: float | None

    def radius_at(self, angle):
        x, y = self.points.T
        return 1 / np.interp(angle, np.unwrap(np.arctan2(y, x)), 1 / np.hypot(x, y))


def unit(heading):
    return np.array([np.cos(heading), np.sin(heading)])


def _pulled(radius, velocity, pull, capture):
    """Follows an acceleration, in a time that is stretched to cross any distance quickly."""

    def rate(_, state):
        place, velocity = state[:2], state[2:]
        return np.hypot(*place) * np.concatenate([velocity, pull(place, velocity)])

    def falls(_, state):
        return np.hypot(*state[:2]) - capture

    def leaves(_, state):
        return np.hypot(*state[:2]) - FAR * radius

    falls.terminal = leaves.terminal = True
    start = [radius, 0, *velocity]
    accuracy = {"rtol": 1e-10, "atol": 1e-12, "method": "DOP853", "dense_output": True}
    found = solve_ivp(rate, (0, 500), start, events=(falls, leaves), **accuracy)
    x, y, vx, vy = found.sol(np.linspace(0, found.t[-1], 4000))
    heading = np.unwrap(np.arctan2(vy, vx))[-1]
    return Ray(np.stack([x, y], -1), None if found.t_events[0].size else heading)


def schwarzschild(radius, alpha):
    """Binet's equation turns u'' = 3u^2 - u into a central pull of 3 L^2 / r^4."""
    velocity = [-np.cos(alpha) * np.sqrt(1 - 2 / radius), np.sin(alpha)]
    spin = radius * velocity[1]
    return _pulled(radius, velocity, lambda p, _: -3 * spin**2 * p / np.hypot(*p) ** 5, 2)


def newtonian(radius, alpha):
    def across(place, velocity):
        pull = -place / np.hypot(*place) ** 3
        return pull - velocity * (pull @ velocity)

    return _pulled(radius, unit(np.pi - alpha), across, 1)


def hyperbola(radius, alpha):
    """A comet with unit speed far away, round a mass chosen so that it turns by 4/b."""

    def mass(b):
        return b * np.tan(2 / b)

    def speed(b):
        return np.sqrt(1 + 2 * mass(max(b, grazing)) / radius)

    grazing = brentq(lambda b: np.hypot(mass(b), b) - mass(b) - 2, 3, 5)
    b = brentq(lambda b: radius * np.sin(alpha) * speed(b) - b, 0, 3 * radius)
    pull = mass(max(b, grazing))
    velocity = speed(b) * unit(np.pi - alpha)
    return _pulled(radius, velocity, lambda p, _: -pull * p / np.hypot(*p) ** 3, 2)


def _pieces(radius, legs, heading):
    """Straight legs of (heading, length), then on for ever."""
    corner, points = np.array([radius, 0.0]), []
    for way, length in [*legs, (heading, FAR)]:
        half = np.sinh(np.linspace(0, np.arcsinh(length / 2), 3000))
        along = np.concatenate([half, length - half[-2::-1]])
        points.append(corner + along[:, None] * unit(way))
        corner = points[-1][-1]
    points = np.concatenate(points)
    return Ray(points, heading if np.hypot(*points.T).min() > 2 else None)


def bent_ray(radius, alpha):
    heading = np.pi - alpha
    if alpha > np.pi / 2:
        return _pieces(radius, [], heading)
    bend = 4 / (radius * np.sin(alpha))
    return _pieces(radius, [(heading, radius * np.cos(alpha))], heading + bend)


def tapered(radius, alpha, sphere=6.0, k=0.5, taper=True):
    """From a camera outside the sphere."""
    heading, b = np.pi - alpha, radius * np.sin(alpha) / sphere
    if alpha > np.pi / 2 or b >= 1:
        return _pieces(radius, [], heading)
    bend = 2 * np.arctan(k / b - k * taper)
    approach = radius * np.cos(alpha) - sphere * np.sqrt(1 - b**2)
    entry = np.array([radius, 0]) + approach * unit(heading)
    chord = -2 * entry @ unit(heading + bend / 2)
    ray = _pieces(radius, [(heading, approach), (heading + bend / 2, chord)], heading + bend)
    return ray if bend / 2 < np.arcsin(b) else Ray(ray.points, None)


ORACLES = {
    "SCHWARZSCHILD": schwarzschild,
    "NEWTONIAN": newtonian,
    "HYPERBOLA": hyperbola,
    "BENT_RAY": bent_ray,
    "TAPERED": tapered,
}
