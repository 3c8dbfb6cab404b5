"""Massive particles by Hamilton's equations in Boyer-Lindquist coordinates, in float64.

It separates nothing and shares no code with the add-on. Derivatives are taken by a complex step.
"""

import numpy as np
from scipy.integrate import solve_ivp


def _parts(spin, r, theta):
    """The lapse, the rate of dragging, and the lengths of a unit of r, theta and phi."""
    sigma, delta = r * r + (spin * np.cos(theta)) ** 2, r * r - 2 * r + spin**2
    area = (r * r + spin**2) ** 2 - spin**2 * delta * np.sin(theta) ** 2
    lengths = np.sqrt(sigma / delta), np.sqrt(sigma), np.sqrt(area / sigma) * np.sin(theta)
    return np.sqrt(sigma * delta / area), 2 * spin * r / area, np.array(lengths)


def _energy(spin, state):
    lapse, dragging, lengths = _parts(spin, state[0], state[1])
    return lapse * np.sqrt(1 + ((state[3:] / lengths) ** 2).sum(axis=0)) + dragging * state[5]


def _axes(theta, phi):
    sine, cosine = np.sin(theta), np.cos(theta)
    outward = sine * np.cos(phi), sine * np.sin(phi), cosine
    south = cosine * np.cos(phi), cosine * np.sin(phi), -sine
    return np.array([outward, south, (-np.sin(phi), np.cos(phi), 0)])


def fall(spin, point, velocity, time):
    """The place and the velocity past the hovering observer, at that coordinate time."""
    radius = np.linalg.norm(point)
    angles = np.arccos(point[2] / radius), np.arctan2(point[1], point[0])
    proper = _axes(*angles) @ velocity / np.sqrt(1 - np.dot(velocity, velocity))
    start = radius, *angles, *(proper * _parts(spin, radius, angles[0])[2])

    def rates(_, state):
        slopes = _energy(spin, state[:, None] + 1e-20j * np.eye(6)).imag * 1e20
        return np.concatenate([slopes[3:], -slopes[:3]])

    def frozen(_, state):
        return state[0] - 1.0005 - np.sqrt(1 - spin**2)

    frozen.terminal = True
    with np.errstate(invalid="ignore"):
        solved = solve_ivp(rates, (0, time), start, "DOP853", events=frozen, rtol=1e-10, atol=1e-10)
    end = solved.y[:, -1]
    axes, proper = _axes(*end[1:3]), end[3:] / _parts(spin, *end[:2])[2]
    return axes[0] * end[0], proper @ axes / np.sqrt(1 + proper @ proper)
