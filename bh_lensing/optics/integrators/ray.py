"""What a back end is asked, and what it answers. All is in the scene's frame and units."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from ...expr import Light, Scalar, Vector, constant
from ..geodesics.observer import Shift
from ..hole import Hole
from ..media.turbulence import Clock
from ..sampled.chords import Surface
from .backdrop import Backdrop, Veil


class Probe(NamedTuple):
    """Asks for the scene's objects to be looked for."""

    start: Vector  # a point on the ray, just outside the lens's shell
    active: Scalar
    is_late: Scalar = constant(0)  # for a whole frame: the start may be well along the path
    spare: Scalar = constant(0)  # how many surfaces of our own it may have to pass
    is_central: Scalar = constant(0)  # for a whole frame: the ray is from the camera's very centre


class Ray(NamedTuple):
    origin: Vector
    view: Vector
    jitter: Scalar  # in [0, 1), another for each sample
    probe: Probe | None = None
    pixel: Scalar | None = None  # radians. Thinner images may be spread over it
    eye: Vector | None = None  # what distances are measured from, if not the origin
    for_stars: bool = False  # asks for `Traced.slopes`, where they would otherwise be left out
    pivot: Scalar | None = None  # how far behind the origin it parted from its neighbours


class Sky(NamedTuple):
    """Where on the sky a ray's light came from, if it `escapes`."""

    direction: Vector
    escapes: Scalar
    shift: Shift


type Over = Callable[[Backdrop], Light]
"""Lays gas over a backdrop."""


class Traced(NamedTuple):
    sky: Vector
    escapes: Scalar
    shift: Shift
    surface: Surface | None
    over: Over  # the gas in front of the surface or the sky
    veil: Callable[[], Veil]  # the same as values
    two_ways: tuple[Over, Over] | None = None  # the same and faster: over the sky, and the surface
    slopes: tuple[Vector, Vector] | None = None  # as `Pencil` has them, where they come cheaply
    meeting: Callable[[], tuple[Scalar, Vector]] | None = None  # as `whereabouts.gas_met`
    skips_stars: bool = False  # `over` takes a backdrop that is not `settled`


class Backend(Protocol):
    """The first hole's settings say how the camera moves."""

    def sky_direction(self, holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector: ...

    def trace(
        self, holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None
    ) -> Traced:
        """`shift` replaces that at the ray's origin."""
