"""What the marcher needs to know of a ray's equations: its path, one smooth step at a time."""

from typing import NamedTuple, Protocol

from ...expr import Scalar, Vector

GOING, ESCAPED, STOPPED = 0.0, 1.0, 2.0  # a ray's fates
FARTHEST = 1e7  # M: infinity, where a point is needed


class Spot(NamedTuple):
    """A point of an arc as one hole sees it, in M. Rates are per whole arc."""

    bearing: Vector
    radius: Scalar
    delay: Scalar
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


class Stepper[State](Protocol):
    def step(self, state: State) -> tuple[Arc, State, Scalar]:
        """The next arc, and the ray's state and fate at its end."""

    def heading(self, state: State) -> Vector:
        """In the scene: where the light of a ray that has escaped came from."""
