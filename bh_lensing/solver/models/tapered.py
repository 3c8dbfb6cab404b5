"""A sphere of influence: straight to the sphere, straight across it, and straight onward.

The ray turns by half of a Newtonian hyperbola's bend as it enters, and by half as it leaves.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .base import HORIZON, Array, LightModel

_RIM = 1 - 1e-9  # in sphere radii, the widest ray that still enters


@dataclass(frozen=True)
class Tapered(LightModel):
    identifier = "TAPERED"
    label = "Tapered Sphere"
    tooltip = "Three straight pieces, bent only at a sphere of influence, as in SpaceSim"
    options = ("influence_radius", "influence_strength", "tapered")

    influence_radius: float = 3.0  # in horizon radii
    influence_strength: float = 0.5
    tapered: bool = True

    @cached_property
    def critical_impact(self) -> float:
        """The chord across the sphere grazes the horizon."""
        from scipy.optimize import brentq

        def clearance(b: float) -> float:
            return float(self._entry(np.array(b)) - self._half_bend(np.array(b)) - self._horizon)

        widest = self._radius * (1 - 1e-7)
        return brentq(clearance, 1e-3, widest) if clearance(widest) > 0 else widest

    def impact(self, u: Array, alpha: Array) -> Array:
        miss = np.sin(alpha) / u
        # Inside the sphere the camera is on a chord, whose b is found by reading `_miss` backwards.
        entries = np.linspace(self._entry(np.array(self.critical_impact)), np.arcsin(_RIM), 8192)
        b = np.concatenate([[0], self._radius * np.sin(entries)])
        chords = np.maximum.accumulate(self._miss(b))
        return np.where(u * self._radius > 1, np.interp(miss, chords, b), miss)

    def critical_angle(self, u: Array) -> Array:
        return np.arcsin(u * np.where(u * self._radius > 1, 1 / HORIZON, self.critical_impact))

    def phase(self, b: Array, u: Array) -> Array:
        across = self._turn(b) + np.arcsin(np.minimum(self._miss(b) * u, 1))
        return np.where(u * self._radius > 1, across, np.arcsin(np.minimum(b * u, 1)))

    def span(self, b: Array) -> Array:
        whole = np.pi + 2 * self._turn(b)
        return np.where(b > self.critical_impact, whole, self.phase(b, np.array(HORIZON)))

    def inverse_radius(self, b: Array, phase: Array) -> Array:
        entry, turn = self._entry(b), self._turn(b)
        return np.select(
            [phase < entry, phase < np.pi + 2 * turn - entry],
            [np.sin(phase) / b, np.sin(phase - turn) / self._miss(b)],
            np.sin(phase - 2 * turn) / b,
        )

    def sweep(self, u: Array, alpha: Array) -> Array:
        # Untapered, no orbit from outside runs along the outermost chords, so count the turns.
        turns = np.where(u * self._radius > 1, 1, 2 * (alpha < np.pi / 2))
        return np.pi - alpha + turns * self._turn(self.impact(u, alpha))

    def least_impact(self, b: Array) -> Array:
        return self._miss(b)

    @property
    def _radius(self) -> float:
        return self.influence_radius / HORIZON

    @property
    def _horizon(self) -> float:
        """The horizon's angular radius, seen from the sphere."""
        return np.arcsin(1 / self.influence_radius)

    def _entry(self, b: Array) -> Array:
        """The phase at the sphere, which is also the angle of incidence."""
        return np.arcsin(np.minimum(b / self._radius, 1))

    def _half_bend(self, b: Array) -> Array:
        fraction = b / self._radius
        bend = np.arctan2(self.influence_strength * (1 - fraction * self.tapered), fraction)
        return np.where(fraction < 1, bend, 0)

    def _turn(self, b: Array) -> Array:
        # The law would throw a captured ray past the far side of the horizon. Aim it inside.
        aimed = np.arcsin(np.minimum(b / self.critical_impact, 1) / self.influence_radius)
        return np.where(b > self.critical_impact, self._half_bend(b), self._entry(b) - aimed)

    def _miss(self, b: Array) -> Array:
        """How near the middle piece comes to the centre."""
        return np.maximum(b, self._radius) * np.sin(self._entry(b) - self._turn(b))
