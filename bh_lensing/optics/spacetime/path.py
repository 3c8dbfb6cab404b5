"""What the disk, the lens and the sky need to know of a light path."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from ...expr import Real, Scalar, Triple, Vector, group
from ...expr.functions import (
    atan2,
    cos,
    cross,
    distance,
    maximum,
    modulo,
    normalize,
    rotate_z,
    sin,
    sqrt,
    vector,
)


class Sight(NamedTuple):
    """A line of sight in the hole's frame, in M."""

    origin: Vector
    view: Vector  # unit, as the hovering observer there measures it
    infall: Scalar  # 1 if `view` is instead that of an observer falling from far away


def square_to(view: Vector, pole: Triple = (0.1104, 0.2208, 0.9691)) -> tuple[Vector, Vector]:
    """Two unit vectors across a direction: round the pole, and away from it."""
    right = normalize(cross(view, pole) + vector(1e-9, 0, 0))
    return right, cross(view, right)


def half_tangent(sight: Sight) -> Scalar:
    """tan(alpha / 2), with alpha the view's angle from the hole."""
    outward = normalize(sight.origin)
    return distance(sight.view, -outward) / maximum(distance(sight.view, outward), 1e-7)


@dataclass(frozen=True)
class GreatCircle:
    """The directions that a ray takes, against the angle that it has swept since the camera."""

    start: Vector
    across: Vector

    @staticmethod
    def through(start: Vector, heading: Vector) -> "GreatCircle":
        # The nudge gives the one ray that has no plane of its own some plane.
        normal = cross(start, heading) + vector(3e-13, 2e-13, 1e-13)
        return GreatCircle(start, normalize(cross(normal, start)))

    @group("Point on Circle")
    def at(self, angle: Real) -> Vector:
        return self.start * cos(angle) + self.across * sin(angle)

    def height_at(self, angle: Real) -> Scalar:
        return self.start.z * cos(angle) + self.across.z * sin(angle)

    @property
    @group("Circle's Tilt")
    def tilt(self) -> Scalar:
        """Sine of the highest latitude."""
        return maximum(sqrt(self.start.z**2 + self.across.z**2), 1e-6)

    @property
    @group("Circle's Phase")
    def phase(self) -> Scalar:
        """The angle of its start from where it rises through the plane z = 0."""
        # Rounding leaves a camera that lies in the plane just off that of a turned hole.
        return atan2(self.start.z * (abs(self.start.z) > 1e-6), self.across.z)

    @property
    def first_crossing(self) -> Scalar:
        """Of that plane, in (0, pi]. A camera that lies in it is no crossing."""
        return math.pi - modulo(self.phase, math.pi)


class Path(Protocol):
    """A ray followed backwards from the camera, against the angle swept along its `circle`."""

    @property
    def sky(self) -> Vector:
        """Where the light came from, if it `escapes`."""

    @property
    def escapes(self) -> Scalar: ...

    @property
    def circle(self) -> GreatCircle: ...

    @property
    def end(self) -> Scalar:
        """The angle at infinity or at the horizon."""

    @property
    def angular_momentum(self) -> Scalar:
        """The photon's L_z / E."""

    @property
    def impact(self) -> Scalar:
        """b, such that the affine length of the path grows by r^2 / b per radian."""

    @property
    def blueshift(self) -> Scalar:
        """Frequency for an observer who hovers at the camera, over that at infinity."""

    def radius(self, angle: Scalar) -> Scalar: ...

    def frame_drag(self, angle: Scalar) -> Scalar:
        """How far spin has dragged the ray about Z, off its circle."""

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        """Angles between which lies all of the path that is inside a radius. May be generous."""

    def travel_time(self, angle: Scalar) -> Scalar:
        """Coordinate time that light takes from there to the camera."""


class Ring(NamedTuple):
    """Where a ray lies against the shadow's edge, round which ever thinner images crowd."""

    offset: Scalar  # the logarithm of its tan(alpha / 2) over the edge's
    edge: Scalar  # the edge's tan(alpha / 2)
    sweep: Scalar  # just outside the edge, a ray sweeps this angle less `winding` log(offset)
    winding: Scalar


class Ringed(Protocol):
    def ring(self) -> Ring: ...

    def outwards(self, step: Scalar) -> Path:
        """The path whose `Ring.offset` is greater by a step."""


@runtime_checkable
class PathWithDifferentials(Path, Ringed, Protocol):
    """A path that knows its neighbours, at little cost."""

    def slopes(self) -> tuple[Vector, Vector]:
        """Of `sky`, per radian of the view, along two directions that are square to each other."""


@runtime_checkable
class Cornered(Protocol):
    """A path that may know where its chords end, in the hole's frame."""

    @property
    def corners(self) -> tuple[Vector, ...]: ...


class Place(NamedTuple):
    radius: Scalar
    frame_drag: Scalar
    travel_time: Scalar

    @staticmethod
    def on(path: Path, angle: Scalar) -> "Place":
        return Place(path.radius(angle), path.frame_drag(angle), path.travel_time(angle))


@runtime_checkable
class Outlined(Protocol):
    def outline(self, angle: Scalar) -> Place:
        """With no time. It is cheaper to read many times over, and truer than a chord is."""


@group("Place")
def place_at(path: Path, angle: Scalar) -> Place:
    """The path's methods as one group, built once. Cycles drops what is not read."""
    return Place.on(path, angle)


def direction_at(path: Path, angle: Scalar) -> Vector:
    return rotate_z(path.circle.at(angle), place_at(path, angle).frame_drag)
