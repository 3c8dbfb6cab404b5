"""Steps many rays at once, and reads their paths between the steps."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .base import Array
from .integrators import Force, Step

_BISECTIONS = 52


class RayStates(NamedTuple):
    u: Array
    slope: Array
    size: Array  # the angle that one step sweeps


@dataclass(frozen=True)
class Marcher:
    step: Step
    force: Force
    limit: int

    def escapes(self, rays: RayStates, ceiling: float) -> NDArray[np.bool_]:
        """Whether u falls below zero before it reaches the ceiling or the steps run out."""
        return self._last_step(rays, ceiling, False)[1][2] < 0

    def angle(self, rays: RayStates, ceiling: Array | float, to_periapsis: bool = False) -> Array:
        """The angle swept until a ray escapes, reaches the ceiling or has no steps left."""
        steps, ends = self._last_step(rays, ceiling, to_periapsis)
        c0, c1, c2, c3 = _cubic(ends, rays.size)
        fraction = np.zeros_like(steps)
        for power in range(1, _BISECTIONS):
            t = fraction + 0.5**power
            u, slope = c0 + t * (c1 + t * (c2 + t * c3)), c1 + t * (2 * c2 + 3 * t * c3)
            fraction = np.where(_ended(u, slope, ceiling, to_periapsis), fraction, t)
        return (steps + fraction) * rays.size

    def inverse_radius(self, rays: RayStates, angle: Array) -> Array:
        """u at angles that lie before each ray's end. `angle` may have more axes than the rays."""
        shape = np.broadcast_shapes(*(np.shape(part) for part in rays))
        u, slope, size = (np.broadcast_to(part, shape).ravel() for part in rays)
        ray, position = np.broadcast_arrays(np.arange(u.size).reshape(shape), angle / rays.size)
        index = position.astype(int)
        last = np.zeros(u.size, int)
        np.maximum.at(last, ray, index)

        history = [(u, slope)]
        for count in range(last.max() + 1):
            history.append(self.step(self.force, *history[-1], size * (count <= last)))
        states = np.array(history)
        ends = (states[index + later, part, ray] for later in (0, 1) for part in (0, 1))
        c0, c1, c2, c3 = _cubic(ends, size[ray])
        t = position - index
        return c0 + t * (c1 + t * (c2 + t * c3))

    def _last_step(
        self, rays: RayStates, ceiling: Array | float, to_periapsis: bool
    ) -> tuple[Array, Array]:
        """The steps before each ray's last, and its u and slope before and after that one."""
        parts = np.broadcast_arrays(*rays, ceiling)
        u, slope, size, ceilings = (part.ravel() for part in parts)
        steps, ends = np.empty(u.size), np.empty((4, u.size))
        live = np.arange(u.size)
        for count in range(self.limit):
            if not live.size:
                break
            next_u, next_slope = self.step(self.force, u, slope, size)
            ended = _ended(next_u, next_slope, ceilings, to_periapsis) | (count == self.limit - 1)
            if ended.any():
                steps[live[ended]] = count
                ends[:, live[ended]] = [part[ended] for part in (u, slope, next_u, next_slope)]
                rest = ~ended
                live, size, ceilings = live[rest], size[rest], ceilings[rest]
                next_u, next_slope = next_u[rest], next_slope[rest]
            u, slope = next_u, next_slope
        return steps.reshape(parts[0].shape), ends.reshape(4, *parts[0].shape)


def _ended(u: Array, slope: Array, ceiling: Array | float, to_periapsis: bool) -> NDArray[np.bool_]:
    # A step can carry u below zero. That is an escape.
    return ((slope if to_periapsis else u) < 0) | (u >= ceiling)


def _cubic(ends: Iterable[Array], size: Array) -> tuple[Array, ...]:
    """Hermite's, in the fraction of a step. A straight line would spoil the fourth order of RK4."""
    u0, slope0, u1, slope1 = ends
    rise, first, last = u1 - u0, slope0 * size, slope1 * size
    return u0, first, 3 * rise - 2 * first - last, first + last - 2 * rise
