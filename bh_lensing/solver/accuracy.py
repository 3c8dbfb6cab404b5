"""How far a light model is from the truth, for one camera."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .models import LightModel, Schwarzschild
from .models.base import FAR, JUST_OUTSIDE

_RAYS = 200
_MARGIN = 1.05
_EXACT = Schwarzschild()


class ModelError(NamedTuple):
    """In radians, against the exact model."""

    shadow: float  # in the shadow's angular radius: positive if it is too large
    worst: float  # in the sky's direction, so at most pi
    median: float


@lru_cache(maxsize=256)
def model_error(model: LightModel, camera_radius: float) -> ModelError:
    """For a hovering camera, at a radius in M that is held outside the horizon.

    The rays are those that show the lens, evenly spaced in tan(alpha / 2) from just outside the
    larger shadow to twice the Einstein ring. On the edge itself every error is unbounded.
    """
    if model == _EXACT:
        return ModelError(0.0, 0.0, 0.0)
    u = np.array(1 / np.clip(camera_radius, 1 / JUST_OUTSIDE, 1 / FAR))
    shadow = model.critical_angle(u) - _EXACT.critical_angle(u)

    edge = max(model.critical_opening(u), _EXACT.critical_opening(u))
    # Far away the Einstein ring is at alpha = 2 sqrt(u), where the opening is sqrt(u).
    reach = 2 * max(np.sqrt(u), edge)
    opening = np.linspace(_MARGIN * edge, reach, _RAYS)
    u = np.full_like(opening, u)
    turn = model.sweep_at_opening(u, opening) - _EXACT.sweep_at_opening(u, opening)
    error = np.abs((turn + np.pi) % (2 * np.pi) - np.pi)
    return ModelError(float(shadow), float(error.max()), float(np.median(error)))
