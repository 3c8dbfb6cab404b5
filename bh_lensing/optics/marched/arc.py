"""What the marcher needs to know of a spacetime: a ray's path, one smooth step at a time."""

from typing import NamedTuple, Protocol

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import cross, distance, length, maximum, mix, normalize, sqrt
from ..hole import Hole
from ..spacetime.kerr.path import Launch, launch
from ..spacetime.path import Sight

GOING, ESCAPED, STOPPED = 0.0, 1.0, 2.0  # a ray's fates
FARTHEST = 1e7  # M: infinity, where a point is needed


class Spot(NamedTuple):
    """A point of an arc as one hole sees it, in M. Rates are per whole arc."""

    bearing: Vector
    radius: Scalar
    lag: Scalar
    angular_momentum: Scalar


class Pace(NamedTuple):
    """What is cheap to know of a point of an arc, and enough to tell how far off the gas is."""

    height: Scalar  # the bearing's z
    radius: Scalar
    climb: Scalar  # of the height
    closing: Scalar  # of the radius, inwards
    turn: Scalar  # of the bearing
    speed: Scalar  # affine length


class Arc(Protocol):
    """One step. A `share` of it runs from 0 to `end`; `hole` is an index."""

    @property
    def end(self) -> Scalar:
        """1, unless the ray reaches infinity sooner."""

    def pace(self, hole: int, share: Scalar) -> Pace: ...

    def spot(self, hole: int, share: Scalar) -> Spot: ...

    def point(self, share: Scalar) -> tuple[Vector, Scalar]:
        """In the scene; and a weight with which a straight line is the points' weighted mean."""


class Spacetime[State](Protocol):
    def step(self, state: State) -> tuple[Arc, State, Scalar]:
        """The next arc, and the ray's state and fate at its end."""

    def heading(self, state: State) -> Vector:
        """In the scene: where the light of a ray that has escaped came from."""


@group("Launch")
def launch_from(hole: Hole, sight: Sight) -> Launch:
    """Into the past, so with the spin reversed. The blueshift is 0 if no light comes that way."""
    if hole.style.spins:
        return launch(sight, -hole.settings.spin)
    u, outward = 1 / maximum(length(sight.origin), 1e-3), normalize(sight.origin)
    # A radial boost scales tan(alpha / 2), by a factor that is finite through the horizon.
    lapse_squared = 1 - 2 * u
    boost = mix(sqrt(lapse_squared), 1 + sqrt(2 * u), sight.infall)
    inward, backward = distance(sight.view, outward), distance(sight.view, -outward)
    ahead, aside = lapse_squared * inward**2, (boost * backward) ** 2
    energy = ahead + aside
    possible = energy > 1e-6
    per_energy = possible / maximum(energy, 1e-6)
    sideways = cross(cross(outward, sight.view), outward)
    return Launch(
        u,
        outward,
        (ahead - aside) * per_energy,
        sideways * (4 * boost * per_energy / u),
        possible / sqrt(maximum(lapse_squared, constant(1e-4))),
    )
