"""The part of a path along which gas is gathered, and the windows of angle in which it lies."""

import math
from dataclasses import dataclass

from ...expr import Scalar, constant, group
from ...expr.functions import (
    clamp,
    maximum,
    mix,
    modulo,
)
from ...expr.structure import unfolded
from ..media.gas import Photon
from ..spacetime.path import Place
from .track import Span, Track


@dataclass(frozen=True)
class Sightline:
    """The part of a path that is seen, and how to sample it."""

    track: Track
    photon: Photon
    stop: Scalar  # the angle at which something opaque ends it
    jitter: Scalar
    head_start: Scalar

    def delay(self, place: Place) -> Scalar:
        return place.travel_time - self.head_start


@dataclass(frozen=True)
class StandIn:
    """The ray that draws one of the later passages, where `ring` spreads it."""

    in_band: Scalar
    weight: Scalar
    track: Track


@dataclass(frozen=True)
class Window:
    start: Scalar
    centre: Scalar
    finish: Scalar
    met: Scalar

    @property
    def is_crossed(self) -> Scalar:
        """Whether the ray goes through its centre."""
        return (self.centre > self.start) * (self.centre < self.finish)


@dataclass(frozen=True)
class Windows:
    """A series of windows, pi apart, cut to the angles from `near` to `far`."""

    first_centre: Scalar
    half_width: Scalar
    near: Scalar
    far: Scalar

    @staticmethod
    def over(any_centre: Scalar, half_width: Scalar, near: Scalar, far: Scalar) -> "Windows":
        earliest = near - half_width
        last_missed = earliest - modulo(earliest - any_centre, math.pi)
        return Windows(last_missed + math.pi, half_width, near, far)

    def nth(self, index: Scalar | int) -> Window:
        return _window(self, unfolded(constant(index) * math.pi))


@group("Window")
def _window(windows: Windows, turn: Scalar) -> Window:
    centre = windows.first_centre + turn
    start = maximum(centre - windows.half_width, windows.near)
    finish = clamp(centre + windows.half_width, start, maximum(windows.far, start))
    return Window(start, centre, finish, start < windows.far)


@group("Outside")
def outside(radius: Scalar, window: Window, first: Scalar, last: Scalar) -> Span:
    """A window, less an end that is inside a radius. `first` and `last` are the radii of its ends.

    Along an orbit 1/r bulges above its chord, so a little of what is inside remains.
    """
    inside = radius / first, radius / last
    edge = mix(window.start, window.finish, clamp((1 - inside[0]) / (inside[1] - inside[0])))
    return Span(mix(window.start, edge, inside[0] > 1), mix(window.finish, edge, inside[1] > 1))
