"""Glowing gas as a layer, and what is seen through it."""

from dataclasses import dataclass
from typing import NamedTuple

from ..expr import Light, Scalar, Vector, constant
from ..expr.blender import both, emission, portal
from ..expr.functions import dot, maximum, minimum, mix, vector

OPAQUE = 1e-4  # a transmittance behind which nothing more is looked for
_PASSES_THROUGH = 0.51
SINKWARDS = (0.36, 0.48, 0.8)  # the direction in which rays are sent into the sink


class Veil(NamedTuple):
    light: Vector
    transmittance: Scalar

    @staticmethod
    def clear() -> "Veil":
        return Veil(vector(0, 0, 0), constant(1))

    def scaled(self, cover: Scalar) -> "Veil":
        """As if it covered only a share of the pixel. From a half, it lets nothing round it."""
        return Veil(self.light * cover, mix(1, self.transmittance, minimum(cover * 2, 1)))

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
    sink: Vector | None  # a point inside something black


@dataclass(frozen=True)
class Backdrop:
    colour: Vector
    onward: Onward | None = None

    @property
    def per_ray(self) -> tuple[Vector, ...]:
        return (self.colour, *(self.onward or ())[:3])

    def behind(self, veil: Veil) -> Light:
        seen = emission(veil.light + self.colour * veil.transmittance)
        if self.onward is None:
            return seen
        tint, start, direction, sink = self.onward
        weight = tint * veil.transmittance
        if sink is None:
            return both(seen, portal(weight, start, direction))
        # Cycles writes Depth and the like at the first surface that passes on less than half. What
        # is missing goes to the sink, so that those passes show the hole there and not the shell.
        missing = maximum(_PASSES_THROUGH - dot(weight, (1 / 3, 1 / 3, 1 / 3)), 0)
        portals = both(portal(weight, start, direction), portal(missing, sink, constant(SINKWARDS)))
        return both(seen, portals)
