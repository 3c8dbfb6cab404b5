"""Light in the wormhole of James et al. (2015), by stepping along it. Lengths are in M."""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

THROAT = 2.0
# With the film's shape: the camera's radius, then view angles, sides and the angles swept.
CAMERA = 7.04944 * THROAT
VIEWS = np.array([0.05, 0.1, 0.15, 0.17, 0.2, 0.3, 1.0])
IS_NEAR = VIEWS > 0.12
SWEPT = np.array([0.758861, 1.681421, 3.347218, 3.149050, 3.050892, 2.892008, 2.151909])


class Shape:
    """A `place` is the paper's l: the distance from the throat's middle, to the near side."""

    def __init__(self, length=0.02, width=0.1):
        self.half, self.mass = length / 2, width / 1.42953

    def _x(self, place):
        return 2 * max(abs(place) - self.half, 0) / (np.pi * self.mass)

    def radius(self, place):
        x = self._x(place)
        return THROAT + self.mass * (x * np.arctan(x) - np.log1p(x * x) / 2)

    def place(self, radius):
        return brentq(lambda at: self.radius(at) - radius, self.half, 1e9, xtol=1e-13)

    def trace(self, place, alpha, until=1e7):
        """`alpha` is from the way to the far side. Gives the last place, and the angle swept."""
        impact = self.radius(place) * np.sin(alpha)

        def rates(_, state):
            radius = self.radius(state[0])
            slope = np.sign(state[0]) * 2 / np.pi * np.arctan(self._x(state[0]))
            return state[1] * radius, impact**2 * slope / radius**2, impact / radius

        def is_out(_, state):
            return self.radius(state[0]) - until

        is_out.terminal, is_out.direction = True, 1
        start = place, -np.cos(alpha), 0
        steps = solve_ivp(rates, (0, 1e5), start, "DOP853", events=is_out, rtol=1e-9, atol=1e-11)
        last, _, swept = steps.y[:, -1]
        return last, swept + (np.arcsin(impact / until) if until == 1e7 else 0)

    def gain(self, place, alpha):
        """Radians of sky to one of view, and at least 1."""
        before, after = (self.trace(place, alpha + step)[1] for step in (-2e-5, 2e-5))
        return max(abs(after - before) / 4e-5, 1)


def sky_direction(outward, across, swept, is_near):
    bearing = np.cos(swept)[..., None] * outward + np.sin(swept)[..., None] * across
    return bearing * np.where(is_near, 1, -1)[..., None]
