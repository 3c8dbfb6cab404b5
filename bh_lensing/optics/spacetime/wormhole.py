"""The wormhole of Interstellar, whose light paths are read from the tables of `solver.wormhole`.

The scene is its near side, down to the mouth at r = 2. The sphere inside that holds the rest, so
that a camera can simply be moved through: first the throat, and then the far side, turned inside
out, with its infinity at the centre.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from ...expr import Kind, Scalar, Vector, constant, group, variable
from ...expr.evaluate import evaluate
from ...expr.functions import (
    atan2,
    clamp,
    cross,
    dot,
    length,
    log,
    maximum,
    minimum,
    mix,
    normalize,
    sin,
    sqrt,
    vector,
)
from ...solver.fan import POINTS, DrawnRay, Fan, polylines
from ...solver.tables import Table
from ...solver.wormhole import (
    FILM_LENGTH,
    FILM_WIDTH,
    MOST_WINDING,
    THROAT,
    bake_wormhole,
    winding_rate,
)
from .base import Spacetime
from .launch import Launch
from .patches import patch
from .path import GreatCircle, Sight

_RIGHT_ANGLE = math.pi / 2
_NEAREST = _RIGHT_ANGLE * math.exp(-MOST_WINDING)  # a climb plus a rise


@dataclass(frozen=True)
class Wormhole(Spacetime):
    throat_length: float = FILM_LENGTH
    lensing_width: float = FILM_WIDTH

    has_gravity = False
    has_far_side = True
    room = 6.5
    deepest_fall = 0.0

    @classmethod
    def choices(cls) -> dict[str, tuple[str, str]]:
        return {"WORMHOLE": ("Wormhole", "A throat to another sky, with no gravity and no gas")}

    @classmethod
    def from_switches(cls, switches: Mapping[str, object]) -> "Wormhole":
        return cls(**{key: cast(float, switches[key]) for key in cls().options if key in switches})

    @property
    def options(self) -> tuple[str, ...]:
        return "throat_length", "lensing_width"

    @property
    def far_mouth(self) -> float:
        """Its radius in the scene. A short throat keeps its length, and none takes up over 1 M."""
        return THROAT - self.throat_length / (1 + self.throat_length)

    def tables(self) -> dict[str, Table]:
        return bake_wormhole(self.lensing_width)

    def path(self, sight: Sight, spin: Scalar) -> "WormholePath":
        return _path(self, sight.origin, sight.view)

    def launch(self, sight: Sight, spin: Scalar) -> Launch:
        u, outward = 1 / maximum(length(sight.origin), THROAT), normalize(sight.origin)
        sideways = cross(cross(outward, sight.view), outward)
        return Launch(u, outward, -dot(outward, sight.view), sideways * (1 / u), constant(1))

    def fan(self, fan: Fan, spin: float) -> list[DrawnRay]:
        view, fraction = variable("view", Kind.VECTOR), variable("fraction")
        path = _path(self, vector(*map(float, fan.outward * fan.radius)), view)
        angle = path.end * fraction
        directions, radii, escapes = evaluate(
            (path.circle.at(angle), path.radius(angle), path.escapes),
            {
                view: fan.directions(np.pi - fan.angles),
                fraction: np.linspace(0, 1, POINTS)[:, None],
            },
            self.tables(),
        )
        return polylines(fan, directions, 1 / radii, escapes > 0)

    def shadow_angle(self, distance: float) -> float:
        """That of the mouth."""
        return math.asin(min(THROAT / distance, 1))

    def end_of_fall(self, spin: Scalar) -> Scalar:
        return constant(0)

    def orbiting_speed(self, here: Vector, spin: Scalar) -> Scalar:
        return constant(0)

    def falling_shift(self, here: Vector, view: Vector, spin: Scalar) -> Scalar:
        return constant(1)


@dataclass(frozen=True)
class WormholePath:
    """All but `sky` and `escapes` tell of its part on the near side, where the objects are."""

    sky: Vector
    escapes: Scalar  # to the near side's sky
    circle: GreatCircle
    end: Scalar
    angular_momentum: Scalar
    impact: Scalar
    least_radius: Scalar
    column: Scalar
    root_winding: Scalar
    start: Scalar  # its progress, which is 0 at infinity and 1 at the least radius
    rate: Scalar

    @property
    def blueshift(self) -> Scalar:
        return constant(1)

    def radius(self, angle: Scalar) -> Scalar:
        progress = self.start + self.rate * angle
        progress = maximum(minimum(progress, 2 - progress), 1e-7)
        flare = patch("flare", self.column, progress, self.root_winding, progress)
        return self.least_radius / (sin(progress * _RIGHT_ANGLE) * flare)

    def frame_drag(self, angle: Scalar) -> Scalar:
        return constant(0)

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        return constant(0), self.end * (self.least_radius < radius)

    def travel_time(self, angle: Scalar) -> Scalar:
        """Taking radial distances for differences of r, as they are beyond the lensing width."""
        return self.impact * angle + self._radial_time(angle) - self._radial_time(constant(0))

    def _radial_time(self, angle: Scalar) -> Scalar:
        radius, impact = self.radius(angle), self.impact
        falls = (self.rate > 0) * (self.start + self.rate * angle < 1)
        leg = sqrt(radius**2 - impact**2)
        return (1 - 2 * falls) * (leg - impact * atan2(leg, impact))


class _Slant(NamedTuple):
    """An angle from 0 to a right angle, which this keeps precise at both ends."""

    sine: Scalar
    cosine: Scalar


@group("Wormhole Path")
def _path(shape: Wormhole, origin: Vector, view: Vector) -> WormholePath:
    outward, depth = normalize(origin), clamp(length(origin), 1e-9, 1e9)
    circle, radial = GreatCircle.through(outward, view), dot(view, outward)
    is_near, goes_in = depth > THROAT, radial < 0
    u = minimum(THROAT / depth, 1) * minimum(depth / shape.far_mouth, 1)
    rise = _Slant(sqrt((1 - u) * (1 + u)), u)
    climb = _Slant(abs(radial), maximum(length(cross(view, outward)), 1e-6 * u))

    # b / rho, and its square less 1. At its least radius a ray has a climb or a rise, not both.
    impact, first, second = climb.cosine / u, rise.sine * climb.cosine, climb.sine * u
    excess = (first - second) / u * ((first + second) / u)
    turns, size = excess > 0, maximum(impact, 1)
    gap = maximum(sqrt(abs(excess)) / size, _NEAREST)
    least = _Slant(gap * (1 - turns), minimum(impact, 1)), _Slant(gap * turns, 1 / size)
    way_out, half = (_way_out(shape.lensing_width, *one) for one in ((climb, rise), least))

    # The camera is on one side, or else on both, with no way to go to either mouth.
    behind = clamp((THROAT - depth) * (1 + shape.throat_length), 0, shape.throat_length)
    in_throat = mix(behind, shape.throat_length - behind, goes_in)
    leaves = mix(goes_in, 1 - goes_in, is_near) * (u < 1)
    passes = (1 - leaves) * (1 - turns)
    sweep = mix(2 * half - way_out, way_out, leaves) + passes * in_throat * impact / (THROAT * gap)
    escapes = mix(is_near, 1 - goes_in, passes)

    emerges = escapes * (1 - is_near)
    seen = mix(sweep, half - way_out, passes) * is_near + half * emerges
    entry = (sweep - half) * emerges
    root = sqrt(log(_RIGHT_ANGLE / atan2(gap, minimum(impact, 1 / impact))) / MOST_WINDING)
    return WormholePath(
        sky=circle.at(sweep) * (2 * escapes - 1),
        escapes=escapes,
        circle=GreatCircle(circle.at(entry), circle.at(entry + _RIGHT_ANGLE)),
        end=seen,
        angular_momentum=cross(view, outward).z * (THROAT / u),
        impact=impact * THROAT,
        # A ray that is never on the near side stays at the camera, and meets nothing.
        least_radius=mix(depth, size * THROAT, is_near + emerges),
        column=0.5 + (turns - 0.5) * maximum(root, 1e-4),
        root_winding=root,
        start=mix(1, way_out / half, is_near),
        rate=(2 * goes_in * is_near - 1) / half,
    )


@group("Way Out")
def _way_out(width: float, climb: _Slant, rise: _Slant) -> Scalar:
    """The angle that a ray sweeps from a point to infinity, going away from the throat."""
    x, y = atan2(*climb), atan2(*rise)
    smooth = patch("way out", sqrt(x / _RIGHT_ANGLE), sqrt(y / _RIGHT_ANGLE), x, y)
    bend = smooth - winding_rate(width) * log(maximum(x + y, _NEAREST))
    return atan2(climb.cosine, climb.sine) + bend * climb.cosine * rise.cosine
