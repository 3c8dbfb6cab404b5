"""Glowing gas as a layer, and what is seen through it."""

from dataclasses import dataclass
from typing import NamedTuple

from ..expr import Light, Scalar, Vector, constant
from ..expr.blender import both, emission, portal
from ..expr.functions import vector


class Veil(NamedTuple):
    light: Vector
    transmittance: Scalar

    @staticmethod
    def clear() -> "Veil":
        return Veil(vector(0, 0, 0), constant(1))

    def over(self, further: "Veil") -> "Veil":
        return Veil(
            self.light + further.light * self.transmittance,
            self.transmittance * further.transmittance,
        )


class Onward(NamedTuple):
    """A ray for Cycles to go on with, in the scene's units."""

    tint: Vector
    start: Vector
    direction: Vector


@dataclass(frozen=True)
class Backdrop:
    colour: Vector
    onward: Onward | None = None

    def behind(self, veil: Veil) -> Light:
        seen = emission(veil.light + self.colour * veil.transmittance)
        if self.onward is None:
            return seen
        tint, start, direction = self.onward
        return both(seen, portal(tint * veil.transmittance, start, direction))
