"""One step of u'' = force(u, u'), by each method. Every ray has a step size of its own."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...errors import UserError
from .base import Array

type Force = Callable[[Array, Array], Array]
type Step = Callable[[Force, Array, Array, Array], tuple[Array, Array]]

EXACT = "EXACT"
_TOLERANCE = 1e-7


def _euler(force: Force, u: Array, slope: Array, size: Array) -> tuple[Array, Array]:
    return u + size * slope, slope + size * force(u, slope)


def _euler_cromer(force: Force, u: Array, slope: Array, size: Array) -> tuple[Array, Array]:
    slope = slope + size * force(u, slope)
    return u + size * slope, slope


def _midpoint(force: Force, u: Array, slope: Array, size: Array) -> tuple[Array, Array]:
    mid_u, mid_slope = _euler(force, u, slope, size / 2)
    return u + size * mid_slope, slope + size * force(mid_u, mid_slope)


def _runge_kutta(force: Force, u: Array, slope: Array, size: Array) -> tuple[Array, Array]:
    half, sixth = size / 2, size / 6
    force1 = force(u, slope)
    slope2 = slope + half * force1
    force2 = force(u + half * slope, slope2)
    slope3 = slope + half * force2
    force3 = force(u + half * slope2, slope3)
    slope4 = slope + size * force3
    force4 = force(u + size * slope3, slope4)
    return (
        u + sixth * (slope + 2 * (slope2 + slope3) + slope4),
        slope + sixth * (force1 + 2 * (force2 + force3) + force4),
    )


def _dormand_prince(force: Force, u: Array, slope: Array, size: Array) -> tuple[Array, Array]:
    """SciPy tries the whole step, and splits it if that misses the tolerance."""
    from scipy.integrate import RK45

    count = len(u)

    def rate(_: float, state: Array) -> Array:
        u, slope = state[:count], state[count:]
        return np.concatenate([size * slope, size * force(u, slope)])

    solver = RK45(
        rate, 0, np.concatenate([u, slope]), 1, first_step=1, rtol=_TOLERANCE, atol=_TOLERANCE
    )
    while solver.status == "running":
        if failure := solver.step():
            raise UserError(f"Dormand-Prince cannot finish a step, so lower step_size: {failure}")
    return solver.y[:count], solver.y[count:]


class Integrator(NamedTuple):
    label: str
    tooltip: str
    step: Step
    shortest: float = 0.0  # a smaller step size is raised to this


INTEGRATORS = {
    "DORMAND_PRINCE": Integrator(
        "Dormand-Prince",
        "SciPy's adaptive fifth-order method. It tries steps of at least 0.1 rad, and splits them",
        _dormand_prince,
        shortest=0.1,
    ),
    "RK4": Integrator("RK4", "The classic fourth-order Runge-Kutta method", _runge_kutta),
    "RK2": Integrator("RK2", "The second-order midpoint method", _midpoint),
    "EULER_CROMER": Integrator(
        "Euler-Cromer", "First order: turn the ray, then move it", _euler_cromer
    ),
    "EULER": Integrator("Euler", "First order: move the ray, then turn it", _euler),
}
