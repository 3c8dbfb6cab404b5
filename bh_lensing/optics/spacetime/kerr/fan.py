"""A fan of rays round a spinning hole, from the same paths that the shaders follow."""

import numpy as np

from ....expr import Kind, constant, variable
from ....expr.evaluate import evaluate
from ....solver.fan import POINTS, DrawnRay, Fan, polylines
from ..path import Sight, direction_at
from .path import kerr_path

_LEAST_ANGLE = 1e-4  # in float32, a ray nearer to the radial line has no plane


def trace_kerr_fan(spin: float, fan: Fan) -> list[DrawnRay]:
    origin, view = variable("origin", Kind.VECTOR), variable("view", Kind.VECTOR)
    hole_spin, progress = variable("spin"), variable("progress")
    path = kerr_path(Sight(origin, view, constant(0)), hole_spin)
    angle = progress * path.end
    alpha = np.clip(np.abs(fan.angles), _LEAST_ANGLE, np.pi - _LEAST_ANGLE)
    directions, radii, escapes = evaluate(
        (direction_at(path, angle), path.radius(angle), path.escapes),
        {
            origin: fan.radius * fan.outward,
            view: fan.directions(np.pi - np.copysign(alpha, fan.angles)),
            hole_spin: spin,
            progress: np.linspace(0, 1, POINTS)[:, None],
        },
    )
    return polylines(fan, directions, 1 / radii, escapes > 0)
