"""What is seen through the gas: a colour, stars, or a ray that Cycles is to go on with."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Light, Scalar, Vector, constant, group
from ...expr.blender import both, choose_per_frame, emission, only_where, portal
from ...expr.functions import maximum, minimum, mix
from ...expr.textures import raycast
from ..media.transfer import Transfer
from ..sky.stars import Stars

_PASSES_THROUGH = 0.51
RELAY_GAIN = 1e3
NEVER_SUNK = 1e6  # an `Onward.fraction` that passes whatever the gas hides
SINKWARDS = (0.36, 0.48, 0.8)  # the direction in which rays are sent into the sink
_WHITE = constant((1, 1, 1))


class Sink(NamedTuple):
    """A surface of ours to which a ray is sent, so that passes show the gas or the hole.

    Cycles writes Depth at the first surface that passes on less than half. So a ray to the sky
    comes here amplified, and the sink `relays` it. It absorbs those along its `direction`.
    """

    is_open: Scalar  # for a whole frame
    point: Vector  # on the surface, or inside it
    margin: Scalar  # by which a ray starts short of that
    reach: Scalar  # for a whole frame: the size of a sink that the point is inside
    direction: Vector
    chance: Scalar  # in [0, 1), another for each sample

    def start(self, direction: Vector) -> Vector:
        return self.point - direction * self.margin

    def relays(self, direction: Vector) -> Scalar:
        """A ray that missed it would stay amplified."""
        return raycast(self.start(direction), direction, self.reach + 2 * self.margin).own


class Onward(NamedTuple):
    """A ray for Cycles to go on with, in the scene's units."""

    tint: Vector
    start: Vector
    direction: Vector
    sink: Sink
    fraction: Scalar  # of the light that counts as passing, were there no gas
    air: Vector  # light in front of the gas, which the portal carries too if it can
    air_gain: Scalar  # by which it must multiply that light, and 0 if it cannot
    is_painted: Scalar  # as `Exits.paints`
    is_sent: Scalar  # or else its tint is black
    is_skyward: Scalar


@dataclass(frozen=True)
class Backdrop:
    colour: Vector
    onward: Onward | None = None
    stars: Stars | None = None  # beside the colour
    gas_tint: Vector = _WHITE  # of what is laid over it

    @property
    def per_ray(self) -> Vector:
        """It needs all that the backdrop keeps on Cycles' stack."""
        if self.onward is None:
            return self.colour
        return mix(self.colour, sum(self.onward[:3], self.colour), self.onward.is_sent)

    def behind(self, gas: Transfer) -> Light:
        light = gas.radiance * self.gas_tint + self.colour * gas.transmittance
        shader = (
            _with_portal(light, gas.transmittance, self.onward) if self.onward else emission(light)
        )
        return both(shader, self.stars.glow(gas.transmittance)) if self.stars else shader

    def flattened(self, after: Scalar | None = None) -> "Backdrop":
        """With its stars in its colour, which is then smaller to compile but skips nothing."""
        if self.stars is None:
            return self
        return replace(self, colour=self.colour + self.stars.colour(after), stars=None)


@group("Onward")
def _with_portal(light: Vector, transmittance: Scalar, onward: Onward) -> Light:
    tint, start, direction, sink, fraction, air, air_gain, is_painted, is_sent, is_skyward = onward
    passing = fraction * (transmittance + 1 / NEVER_SUNK)
    is_dense = (passing < _PASSES_THROUGH) * (passing * RELAY_GAIN > 1) * is_skyward
    is_relayed = choose_per_frame(sink.is_open, is_dense * sink.relays(direction), constant(0))
    gain, start = mix(1, RELAY_GAIN, is_relayed), mix(start, sink.start(direction), is_relayed)
    passing *= gain
    # What cannot be relayed, such as a ray to an object, is sunk by chance.
    odds = choose_per_frame(sink.is_open, minimum(passing / _PASSES_THROUGH, 1), constant(1))
    carried = choose_per_frame(is_painted, air_gain * (odds > 0.9999), constant(0))
    weight = (tint * transmittance + air * carried) * gain
    sent, missing = portal(weight, start, direction), maximum(_PASSES_THROUGH - passing, 0)
    # Cycles chooses between portals by their weights, which paint has made meaningless.
    sunk = sink.chance > odds - 1e-7
    chosen = portal(
        mix(weight * (1 / odds), _PASSES_THROUGH, sunk),
        mix(start, sink.start(sink.direction), sunk),
        mix(direction, sink.direction, sunk),
    )
    absorbed = portal(missing, sink.start(sink.direction), sink.direction)
    sinking = choose_per_frame(is_painted, chosen, both(sent, absorbed))
    glow = emission(light + air * (carried < 0.5))
    return both(glow, choose_per_frame(sink.is_open, sinking, only_where(is_sent, sent)))
