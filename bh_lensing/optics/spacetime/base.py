"""What the rest of the add-on may ask of a spacetime."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ...expr import Scalar, Vector, constant
from ...expr.functions import length, maximum, sqrt
from ...solver.accuracy import ModelError
from ...solver.fan import DrawnRay, Fan
from ...solver.models import Schwarzschild
from ...solver.tables import Table
from .launch import LEAST_ENERGY, Launch, Metric
from .orbits import CircularOrbits, horizon_radius, inner_horizon_radius
from .path import Path, Sight


class Spacetime(ABC):
    """A frozen dataclass, which says what is built. The spin can be keyed, so it is an argument.

    Lengths are in M. All but light moves as in Kerr's metric, unless a subclass says otherwise.
    """

    spins: ClassVar[bool] = False
    has_gravity: ClassVar[bool] = True  # or else nothing orbits, falls or is shifted: no gas
    has_far_side: ClassVar[bool] = False  # a path that does not escape ends on another sky
    room: ClassVar[float] = 12.0  # the radius that a frame needs, to show it with no disk
    deepest_fall: ClassVar[float]  # the least radius from which `path` follows a ray

    @classmethod
    @abstractmethod
    def choices(cls) -> dict[str, tuple[str, str]]:
        """Label and tooltip of each value of the switch `model` that chooses it."""

    @classmethod
    def from_switches(cls, switches: Mapping[str, object]) -> "Spacetime":
        return cls()

    @property
    def label(self) -> str:
        return next(iter(self.choices().values()))[0]

    @property
    def options(self) -> tuple[str, ...]:
        """The switches that it reads."""
        return ()

    @property
    def has_paths(self) -> bool:
        """Without them it bends the sky and footage, and has no gas and no objects."""
        return True

    @property
    def can_march(self) -> bool:
        """Whether its light obeys the equations that the OSL back end steps along."""
        return False

    @property
    def curves_space(self) -> bool:
        """The approximate laws take a view's angle to be that in the coordinates."""
        return self.with_spin() is not None

    def with_spin(self) -> "Spacetime | None":
        """The one that takes over while the spin is not 0. None if spin means nothing here."""
        return self if self.spins else None

    def at_spin(self, spin: float) -> "Spacetime":
        return (spin and self.with_spin()) or self

    def own_spin(self, spin: Scalar) -> Scalar:
        return spin if self.spins else constant(0)

    # Light

    def tables(self) -> dict[str, Table]:
        """What `path` reads, by name."""
        return {}

    @abstractmethod
    def path(self, sight: Sight, spin: Scalar) -> Path: ...

    @abstractmethod
    def launch(self, sight: Sight, spin: Scalar) -> Launch:
        """Into the past. The blueshift is 0 if no light comes that way."""

    @abstractmethod
    def fan(self, fan: Fan, spin: float) -> list[DrawnRay]: ...

    def shadow_angle(self, distance: float) -> float:
        """The shadow's angular radius for a camera that hovers, leaving spin out."""
        return float(Schwarzschild().critical_angle(np.array(1 / distance)))

    def error(self, distance: float) -> ModelError:
        """Against general relativity."""
        return ModelError(0.0, 0.0, 0.0)

    # Matter

    def horizon(self, spin: Scalar) -> Scalar:
        return horizon_radius(spin)

    def end_of_fall(self, spin: Scalar) -> Scalar:
        """The radius at which a falling camera is stopped: the inner horizon, if that is met."""
        return maximum(inner_horizon_radius(spin), self.deepest_fall)

    def orbits(self, spin: Scalar) -> CircularOrbits:
        return CircularOrbits(spin)

    # Observers, against the one with no angular momentum (Bardeen, Press and Teukolsky 1972)

    def orbiting_speed(self, here: Vector, spin: Scalar) -> Scalar:
        radius = length(here)
        ahead = radius**2 - 2 * spin * sqrt(radius) + spin**2
        return ahead / (sqrt(_delta(radius, spin)) * (radius**1.5 + spin))

    def falling_shift(self, here: Vector, view: Vector, spin: Scalar) -> Scalar:
        """Frequency for an observer who has fallen from far away, over that at infinity."""
        if self.spins:
            return 1 / maximum(abs(Metric.at(here, -spin).falling_energy(view)), LEAST_ENERGY)
        return 1 / maximum(Metric.at(here, constant(0)).falling_energy(view), 1e-2)


def _delta(radius: Scalar, spin: Scalar) -> Scalar:
    return maximum(radius**2 - 2 * radius + spin**2, 1e-6)
