"""What moving observers see, from textbook formulae."""

import numpy as np


def aberrated(angle, speed):
    """Where an observer at rest sees what a moving one sees at an angle from dead ahead."""
    return np.arccos((np.cos(angle) - speed) / (1 - speed * np.cos(angle)))


def doppler(angle, speed):
    return np.sqrt(1 - speed**2) / (1 - speed * np.cos(angle))


def falling_shadow(radius):
    """The shadow's angular radius in free fall from far away: 42.1 degrees on the horizon."""
    u = 1 / radius
    reach, infall = 27 * u**2, (1 - 3 * u) * np.sqrt(1 + 6 * u)
    return np.arccos((reach * np.sqrt(2 * u) + infall) / (1 + 2 * u * reach))
