"""What an integrator is asked, and what it answers. All is in the scene's frame and units."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from ...expr import Light, Scalar, Vector
from ..geodesics.observer import Shift
from ..hole import Hole
from ..media.transfer import Transfer
from ..media.turbulence import Clock
from .backdrop import Backdrop
from .objects import Probe, Surface


class Ray(NamedTuple):
    origin: Vector
    view: Vector
    jitter: Scalar  # in [0, 1), another for each sample
    probe: Probe | None = None
    pixel: Scalar | None = None  # radians. Thinner images may be spread over it
    eye: Vector | None = None  # what distances are measured from, if not the origin
    for_stars: bool = False  # asks for `Traced.slopes`, where they would otherwise be left out
    pivot: Scalar | None = None  # how far behind the origin it parted from its neighbours
    kept_from: Vector | None = None  # asks for a stepped path's chords, from this point on


class Sky(NamedTuple):
    """Where on the sky a ray's light came from, if it `escapes`."""

    direction: Vector
    escapes: Scalar
    shift: Shift


type Over = Callable[[Backdrop], Light]
"""Lays gas over a backdrop."""


class Shortcut(NamedTuple):
    """For rays that miss the gas, which then pay for a surface or for stars, and not for both."""

    meets_gas: Scalar
    over: Over  # for the rays that do
    surface: Surface  # for the others. It shares no nodes, which Cycles would run for every ray


class Traced(NamedTuple):
    sky: Vector
    escapes: Scalar
    shift: Shift
    surface: Surface | None
    over: Over  # the gas in front of the surface or the sky
    transfer: Callable[[object], Transfer]  # the same as values, after what Cycles is to do first
    shortcut: Shortcut | None = None
    slopes: tuple[Vector, Vector] | None = None  # as in `PathWithDifferentials`, if they are cheap
    meeting: Callable[[], tuple[Scalar, Vector]] | None = None  # as `disk_hit`
    skips_stars: bool = False  # `over` takes a backdrop that is not `flattened`


class RayIntegrator(Protocol):
    """The first hole's settings say how the camera moves."""

    @property
    def is_scripted(self) -> bool: ...

    def sky_direction(self, holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector: ...

    def trace(
        self, holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None
    ) -> Traced:
        """`shift` replaces that at the ray's origin."""
