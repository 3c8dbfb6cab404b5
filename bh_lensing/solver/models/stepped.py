"""A model's equation of motion, solved by a numerical integrator in place of its closed form."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from ...errors import UserError
from .base import FAR, JUST_OUTSIDE, Array, LightModel, hovering_view
from .integrators import EXACT, INTEGRATORS
from .march import Marcher, RayStates

_LEAST_REACH = 3.5  # a little more than the pi that a straight ray sweeps


class OrbitEquation(LightModel):
    """A model that also states its law as u'' = force(u, u'), and so takes any integrator."""

    options = ("integrator", "step_size", "step_limit")
    capture: ClassVar[float]  # the u at which a ray is lost

    @abstractmethod
    def force(self, u: Array, slope: Array) -> Array:
        """u'', against the swept angle."""

    @abstractmethod
    def slope(self, u: Array, alpha: Array) -> Array:
        """u' of a ray as it leaves the camera."""

    @classmethod
    def from_switches(cls, switches: Mapping[str, object]) -> LightModel:
        if switches.get("integrator", EXACT) == EXACT:
            return cls()
        return Stepped._with_options(switches, cls())


@dataclass(frozen=True)
class Stepped(LightModel):
    """The sky is found by stepping from the camera, and the orbits by stepping from infinity."""

    options = OrbitEquation.options

    law: OrbitEquation
    integrator: str
    step_size: float = 0.02
    step_limit: int = 10000

    def __post_init__(self) -> None:
        if self.integrator not in INTEGRATORS:
            known = ", ".join([EXACT, *INTEGRATORS])
            raise UserError(f"integrator is one of {known}, not '{self.integrator}'")
        size = max(self.step_size, INTEGRATORS[self.integrator].shortest)
        object.__setattr__(self, "step_size", size)
        if self.step_limit * self.step_size < _LEAST_REACH:
            raise UserError(
                f"{self.step_limit} steps of {self.step_size:g} rad cannot take a ray past the "
                f"hole: raise step_limit to {math.ceil(_LEAST_REACH / self.step_size)} or more, "
                "or raise step_size"
            )

    @property
    def offered(self) -> LightModel:
        return self.law

    @property
    def critical_impact(self) -> float:
        far = np.array(FAR)
        return float(self.law.impact(far, self.critical_angle(far)))

    def impact(self, u: Array, alpha: Array) -> Array:
        # The integrator lets b drift. Every ray in the shadow must still join a captured orbit.
        edge = self.law.impact(u, self.critical_angle(u))
        return self.law.impact(u, alpha) * np.minimum(self.critical_impact / edge, 1)

    def critical_angle(self, u: Array) -> Array:
        return _widened(self.law.critical_angle(u), _shadow_widening(self)(np.sqrt(u)))

    def phase(self, b: Array, u: Array) -> Array:
        return self._marcher.angle(self._from_infinity(b), u, to_periapsis=True)

    def span(self, b: Array) -> Array:
        return self._marcher.angle(self._from_infinity(b), self.law.capture)

    def inverse_radius(self, b: Array, phase: Array) -> Array:
        return self._marcher.inverse_radius(self._from_infinity(b), phase)

    def sweep(self, u: Array, alpha: Array) -> Array:
        return self._marcher.angle(self._from_camera(u, alpha), self.law.capture)

    def trace(self, u: Array, alpha: Array, points: int) -> tuple[Array, Array]:
        angle = np.linspace(0, self.sweep(u, alpha), points)
        return angle, self._marcher.inverse_radius(self._from_camera(u, alpha), angle)

    def sweep_at_opening(self, u: Array, opening: Array) -> Array:
        # The integrator's error is smooth, so a few thousand rays serve a table of any size.
        nearness = self.critical_opening(u) / opening
        u, _ = hovering_view(u, opening)
        return _exact_sweep(self.law, u, nearness) + _sweep_error(self)(u, nearness)

    @property
    def _marcher(self) -> Marcher:
        return Marcher(INTEGRATORS[self.integrator].step, self._force, self.step_limit)

    def _force(self, u: Array, slope: Array) -> Array:
        """The law's, faded out where a ray is long lost, or u could run to infinity in one step."""
        return self.law.force(u, slope) * np.clip(4 - 2 * u / self.law.capture, 0, 1)

    def _from_infinity(self, b: Array) -> RayStates:
        return RayStates(np.zeros_like(b), 1 / b, self._size(b))

    def _from_camera(self, u: Array, alpha: Array) -> RayStates:
        return RayStates(u, self.law.slope(u, alpha), self._size(self.law.impact(u, alpha)))

    def _size(self, b: Array) -> Array:
        # An almost radial ray sweeps less than one whole step in all, so it takes shorter ones.
        return self.step_size * np.minimum(b, 1)


@lru_cache(maxsize=16)
def _shadow_widening(model: Stepped) -> Callable[[Array], Array]:
    """How much wider the integrator's shadow is than the law's, against sqrt(u)."""
    from scipy.interpolate import CubicSpline

    u = np.maximum(np.linspace(0, 1, 17)[:, None] ** 2 * JUST_OUTSIDE, FAR)
    exact = model.law.critical_angle(u)
    low, width, parts = np.full_like(u, -2.0), 6.0, 36
    # Bisection, but with many cuts a round: a step costs much the same for one ray as for 36.
    for _ in range(4):
        width /= parts
        cuts = np.arange(parts)
        rays = model._from_camera(u, _widened(exact, low + width * cuts))
        escapes = model._marcher.escapes(rays, model.law.capture)
        low += width * np.where(escapes, 0, cuts).max(axis=1, keepdims=True)
    # The law's own edge is one of the cuts. Keep it if the search cannot tell the two apart.
    widening = np.where(np.abs(low + width / 2) < width, 0, low + width / 2)
    return CubicSpline(np.sqrt(u[:, 0]), widening[:, 0])


@lru_cache(maxsize=16)
def _sweep_error(model: Stepped) -> Callable[[Array, Array], Array]:
    """The integrator's sweep less the law's, against u and the nearness to each one's shadow."""
    from scipy.interpolate import RectBivariateSpline
    from scipy.special import logit

    # In log u and the log odds of the nearness, every feature is about one unit wide.
    u = np.concatenate([np.geomspace(FAR, 0.05, 45)[:-1], np.linspace(0.05, JUST_OUTSIDE, 20)])
    odds = np.linspace(-26, 8, 103)
    nearness = 1 / (1 + np.exp(-odds))
    rows = u[:, None]
    alpha = _widened(model.critical_angle(rows), -np.log(nearness))
    error = model.sweep(rows, alpha) - _exact_sweep(model.law, rows, nearness)
    log_u = np.log(u)
    spline = RectBivariateSpline(log_u, odds, error)

    def read(u: Array, nearness: Array) -> Array:
        # SciPy may extrapolate, and the error levels off.
        log_odds = np.clip(logit(np.clip(nearness, 0, 1)), odds[0], odds[-1])
        return spline.ev(np.clip(np.log(u), log_u[0], log_u[-1]), log_odds)

    return read


def _exact_sweep(law: LightModel, u: Array, nearness: Array) -> Array:
    u, nearness = np.broadcast_arrays(u, nearness)
    return law.sweep_at_opening(u, law.critical_opening(u) / nearness)


def _widened(alpha: Array, widening: Array) -> Array:
    """The angle with tan(alpha / 2) multiplied by exp(widening)."""
    return 2 * np.arctan(np.tan(alpha / 2) * np.exp(widening))
