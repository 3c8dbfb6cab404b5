"""What a spherically symmetric light model must say about its paths.

M = 1 and u = 1/r. An orbit comes in from infinity with impact parameter b, and its phase is the
angle that it has swept since. A camera's ray at view angle alpha (0 is straight at the hole)
follows one of these orbits: forwards if it starts inwards, and else backwards, out to infinity.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]

HORIZON = 0.5
JUST_OUTSIDE = HORIZON - 1e-3
FAR = 1e-9  # the u of a camera at infinity

REGISTRY: dict[str, type["LightModel"]] = {}


class LightModel(ABC):
    """A frozen dataclass whose methods broadcast over arrays.

    A subclass that states an `identifier` is offered to the user.
    """

    identifier: ClassVar[str]
    label: ClassVar[str]
    tooltip: ClassVar[str]
    options: ClassVar[tuple[str, ...]] = ()  # the switches that it reads
    has_paths: ClassVar[bool] = True  # without them, it serves the sky and footage only

    def __init_subclass__(cls) -> None:
        if "identifier" in vars(cls):
            REGISTRY[cls.identifier] = cls

    @classmethod
    def from_switches(cls, switches: Mapping[str, object]) -> "LightModel":
        return cls._with_options(switches)

    @classmethod
    def _with_options(cls, switches: Mapping[str, object], *fields: object) -> Self:
        return cls(*fields, **{name: switches[name] for name in cls.options if name in switches})

    @property
    def offered(self) -> "LightModel":
        """The model that the user chose, which this one may only approximate."""
        return self

    @property
    @abstractmethod
    def critical_impact(self) -> float:
        """Orbits with a smaller b are captured."""

    @abstractmethod
    def impact(self, u: Array, alpha: Array) -> Array:
        """b of the orbit that a camera's ray follows."""

    @abstractmethod
    def critical_angle(self, u: Array) -> Array:
        """The shadow's angular radius."""

    @abstractmethod
    def phase(self, b: Array, u: Array) -> Array:
        """The phase at which an orbit first comes to u, or else nearest to it. Always finite."""

    @abstractmethod
    def span(self, b: Array) -> Array:
        """The phase at which an orbit ends: at infinity, or on the horizon."""

    @abstractmethod
    def inverse_radius(self, b: Array, phase: Array) -> Array:
        """u along an orbit."""

    def sweep(self, u: Array, alpha: Array) -> Array:
        """The angle that an escaping ray sweeps round the hole: pi - alpha in flat space."""
        b = self.impact(u, alpha)
        phase = self.phase(b, u)
        return np.where(alpha < np.pi / 2, self.span(b) - phase, phase)

    def deflection(self, b: Array) -> Array:
        """The whole bend of an escaping orbit, not wrapped."""
        return self.span(b) - np.pi

    def least_impact(self, b: Array) -> Array:
        """A law that does not conserve b gives the least miss distance of the orbit's tangents."""
        return b

    def trace(self, u: Array, alpha: Array, points: int) -> tuple[Array, Array]:
        """Swept angle and u along rays, from the camera to their ends, in a new first axis."""
        b = self.impact(u, alpha)
        start = self.phase(b, u)
        end = np.where(alpha < np.pi / 2, self.span(b), 0)
        phase = np.linspace(start, end, points)
        return np.abs(phase - start), self.inverse_radius(b, phase)

    # The tables label a ray by its opening, tan(alpha / 2) sqrt(1 - 2u), which stays finite at the
    # horizon. A model that is known inside the horizon overrides these two.

    def critical_opening(self, u: Array) -> Array:
        u = np.minimum(u, JUST_OUTSIDE)
        return np.tan(self.critical_angle(u) / 2) * np.sqrt(1 - 2 * u)

    def sweep_at_opening(self, u: Array, opening: Array) -> Array:
        return self.sweep(*hovering_view(u, opening))


def hovering_view(u: Array, opening: Array) -> tuple[Array, Array]:
    """u, kept outside the horizon, and the view angle of a camera that hovers there."""
    u = np.minimum(u, JUST_OUTSIDE)
    return u, 2 * np.arctan(opening / np.sqrt(1 - 2 * u))
