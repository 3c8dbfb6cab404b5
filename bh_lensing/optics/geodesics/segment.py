"""A ray past one hole, and its segments: all that a medium is told of where light has gone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Scalar, Vector, choose_in_script, group
from ...expr.functions import clamp, cos, exp, floor, minimum, mix, rotate_z, sin
from ...expr.ordering import computed_after, in_turn
from ...expr.rolling import rolled
from ...expr.structure import unfolded
from ..spacetime.launch import head_start
from ..spacetime.path import GreatCircle, Path, Place
from .fits import ConicFit
from .observer import Shift
from .trajectory import Interval, SolvedTrajectory, Trajectory

ENDLESS = 1e3  # radians: more than any path sweeps
_POINT = unfolded(0)
_MOST_SAMPLES = 1024  # only a guard, so that no setting can hang a render


class Photon(NamedTuple):
    """What sets the frequency at which gas sees a ray."""

    angular_momentum: Scalar
    shift: Shift


@dataclass(frozen=True)
class PathPoint:
    """In the hole's frame, in M."""

    direction: Vector
    frame_drag: Scalar  # about Z, still to be given to the direction
    radius: Scalar
    delay: Scalar  # how long before the frame's time its light left

    @property
    def outward(self) -> Vector:
        return rotate_z(self.direction, self.frame_drag)


@dataclass(frozen=True)
class Geodesic:
    """The part of a ray that is seen, as one hole has it."""

    trajectory: Trajectory
    photon: Photon
    stop: Scalar  # the angle at which something opaque ends it
    jitter: Scalar  # in [0, 1), another for each sample
    head_start: Scalar  # about the camera's distance. So much of any light's time is no delay
    first_delay: Scalar  # that at angle 0
    pixel: Scalar = _POINT  # radians between neighbouring rays. The gas's finer detail is left out
    is_adaptive: bool = False  # it is one of many steps, in a script that can loop and branch
    is_rolled: bool = False  # it is for EEVEE, which compiles a loop's body once

    @staticmethod
    def of(path: Path, shift: Shift, jitter: Scalar, camera_radius: Scalar) -> "Geodesic":
        """All of a path that starts at the camera."""
        photon = Photon(path.angular_momentum, Shift(*map(unfolded, shift)))
        lead, trajectory = head_start(camera_radius), SolvedTrajectory.of(path)
        return Geodesic(trajectory, photon, unfolded(ENDLESS), jitter, lead, -lead)

    def delay(self, place: Place) -> Scalar:
        return place.travel_time + self.first_delay

    def footprint(self, point: PathPoint) -> Scalar:
        """How far apart neighbouring rays would be in flat space, over the radius."""
        return (point.delay * self.pixel + self.head_start * self.pixel) / point.radius

    def places_at(self, angles: Sequence[Scalar], are_in_turn: bool = False) -> Sequence[Place]:
        place = self.trajectory.place
        if self.is_rolled:
            return rolled(place, angles)
        return in_turn(place, angles) if are_in_turn else list(map(place, angles))

    def until(self, stop: Scalar) -> "Geodesic":
        return replace(self, stop=minimum(stop, self.stop))

    def after(self, *earlier: object) -> "Geodesic":
        """The same, but Cycles begins on its segments only once it has finished with `earlier`."""
        return replace(self, stop=computed_after(self.stop, earlier))


def defocusing(angle: Scalar) -> Scalar:
    """What lensing adds to a footprint, over it. Round the photon sphere, rays part by a factor of
    e in each radian. The scale is fitted to the disk's far side.
    """
    return exp(minimum(angle, 12)) * 0.065


@dataclass(frozen=True)
class PathSegment:
    """One crossing of a medium's bounds, between two angles."""

    geodesic: Geodesic
    start: Scalar
    centre: Scalar  # of the whole crossing, even where the segment is only a part of that
    finish: Scalar
    is_met: Scalar  # or else it is empty
    order: Scalar  # of the image: how many crossings came before

    @property
    def holds_centre(self) -> Scalar:
        return (self.centre > self.start) * (self.centre < self.finish)

    @property
    def climb(self) -> Scalar:
        """Of the sine of its latitude."""
        circle = self.geodesic.trajectory.circle
        return circle.height_at(self.finish) - circle.height_at(self.start)

    def samples(self, fixed: Scalar, wanted: Scalar) -> Scalar:
        """Nodes need a count that is the same for every ray."""
        return minimum(floor(wanted) + 1, _MOST_SAMPLES) if self.geodesic.is_adaptive else fixed

    def skipping[N](self, is_needed: Scalar, value: N, otherwise: N) -> N:
        """`value`, which must be the same as `otherwise` where it is not needed."""
        return choose_in_script(is_needed, value, otherwise) if self.geodesic.is_adaptive else value

    def end_places(self, *earlier: object) -> Sequence[Place]:
        ends = self.start, self.finish
        return self.geodesic.places_at([computed_after(angle, earlier) for angle in ends])

    def outside(self, radius: Scalar, ends: Sequence[Place]) -> Interval:
        """Less an end that is inside a radius. 1/r bulges above its chord, so a little remains."""
        first, last = (radius / one.radius for one in ends)
        edge = mix(self.start, self.finish, clamp((1 - first) / (last - first)))
        return Interval(mix(self.start, edge, first > 1), mix(self.finish, edge, last > 1))


@dataclass(frozen=True)
class LocalFit:
    """The points of a geodesic near one of them, from which its angles are counted."""

    circle: GreatCircle
    fit: ConicFit
    has_drag: Scalar

    @staticmethod
    def of(geodesic: Geodesic, middle: Scalar, half: Scalar) -> "LocalFit":
        trajectory, circle = geodesic.trajectory, geodesic.trajectory.circle
        places = geodesic.places_at((middle - half, middle, middle + half), are_in_turn=True)
        delayed = tuple(one._replace(travel_time=geodesic.delay(one)) for one in places)
        across = circle.across * cos(middle) - circle.start * sin(middle)
        fit = ConicFit.through(delayed, half, half)
        return LocalFit(GreatCircle(circle.at(middle), across), fit, trajectory.has_drag)

    @group("Point on Fit")
    def at(self, angle: Scalar) -> PathPoint:
        radius, frame_drag, delay = self.fit.place(angle)
        return PathPoint(self.circle.at(angle), frame_drag * self.has_drag, radius, delay)
