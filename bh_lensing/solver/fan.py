"""A fan of light rays from a camera, as polylines in the hole's frame, in M."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from .models import LightModel
from .models.base import JUST_OUTSIDE, Array

MAX_RAYS = 1000
POINTS = 256
_OFF_AXIS = 1e-6  # a ray that is exactly radial sweeps no angle to be sampled by


class Fan(NamedTuple):
    """Rays in the plane of the camera, the hole and `across`."""

    radius: float
    outward: Array  # unit, from the hole to the camera
    across: Array  # unit, and square to `outward`
    angles: Array  # from the direction to the hole, positive towards `across`

    @property
    def reach(self) -> float:
        """The radius at which an escaping ray's line stops."""
        return max(1.5 * self.radius, 30.0)

    def directions(self, angle: Array) -> Array:
        return np.cos(angle)[..., None] * self.outward + np.sin(angle)[..., None] * self.across


class DrawnRay(NamedTuple):
    points: Array
    escapes: bool


def aim_fan(origin: Array, side: Array, count: int, spread: float) -> Fan:
    """`count` rays, centred on the hole and `spread` radians wide in all, opening along `side`."""
    radius = float(np.linalg.norm(origin))
    if not 1 / JUST_OUTSIDE < radius < 1e7:
        raise UserError(f"Rays start from 2 M to 10 million M from the hole, not {radius:.3g} M")
    if not 1 <= count <= MAX_RAYS:
        raise UserError(f"A fan has from 1 to {MAX_RAYS} rays, not {count}")
    if not 0 <= spread <= 2 * np.pi + 1e-6:
        raise UserError(f"A fan's spread is from 0 to 360 degrees, not {np.degrees(spread):g}")
    outward = np.asarray(origin) / radius
    across = np.cross(np.cross(outward, side), outward)
    angles = np.linspace(-spread / 2, spread / 2, count) if count > 1 else np.zeros(1)
    angles = np.copysign(np.clip(np.abs(angles), _OFF_AXIS / radius, np.pi - _OFF_AXIS), angles)
    return Fan(radius, outward, across / np.linalg.norm(across), angles)


def trace_fan(model: LightModel, fan: Fan) -> list[DrawnRay]:
    if not model.has_paths:
        raise UserError(f"The {model.label} model has no paths to draw: choose another light model")
    alpha = np.abs(fan.angles)
    u = np.full_like(alpha, 1 / fan.radius)
    angle, inverse_radius = model.trace(u, alpha, POINTS)
    directions = fan.directions(angle * np.sign(fan.angles))
    return polylines(fan, directions, inverse_radius, alpha > model.critical_angle(u))


def polylines(fan: Fan, directions: Array, u: Array, escapes: NDArray[np.bool_]) -> list[DrawnRay]:
    """From samples by point and by ray, the last of which may be at infinity."""
    return [
        DrawnRay(_cut(directions[:, ray], u[:, ray], 1 / fan.reach), bool(escapes[ray]))
        for ray in range(len(fan.angles))
    ]


def _cut(directions: Array, u: Array, least: float) -> Array:
    beyond = np.flatnonzero(u < least)
    if not beyond.size:
        return directions / u[:, None]
    end = beyond[0]
    # Along a straight line, any blend of two directions goes with the same blend of their u.
    fraction = (u[end - 1] - least) / (u[end - 1] - u[end])
    last = directions[end - 1] + fraction * (directions[end] - directions[end - 1])
    return np.vstack([directions[:end] / u[:end, None], last / least])
