"""Light paths round a hole with no spin, read from the tables of `solver.tables`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    asin,
    atan2,
    clamp,
    cos,
    cross,
    dot,
    exp,
    length,
    log,
    maximum,
    minimum,
    mix,
    modulo,
    normalize,
    sin,
    sqrt,
    vector,
)
from ...expr.ordering import computed_after
from ...expr.structure import unfolded
from ...expr.textures import texel
from ...solver.accuracy import ModelError, model_error
from ...solver.fan import DrawnRay, Fan, trace_fan
from ...solver.models import LightModel, Schwarzschild, light_model, model_choices
from ...solver.tables import (
    DEFAULT_SIZE,
    EDGE_FOLDS,
    MAX_LOG_WINDING,
    MAX_U,
    OUTLINE_PHASES,
    Table,
    bake,
)
from .base import Spacetime
from .kerr import Kerr
from .launch import Launch, Opening, hovering_blueshift, hovers, launch_without_spin, tortoise
from .patches import patch
from .path import GreatCircle, Place, Ring, Sight

_NEAR_EDGE = 5.0  # a log winding at which the sweep has come to grow as it does
_GAUSS_PLACES, _GAUSS_WEIGHTS = (0.1127017, 0.5, 0.8872983), (5 / 18, 8 / 18, 5 / 18)


@dataclass(frozen=True)
class Spherical(Spacetime):
    """Any `LightModel`. Gas and observers move as they do round Schwarzschild's hole."""

    model: LightModel = Schwarzschild()  # noqa: RUF009
    table_size: int = DEFAULT_SIZE

    deepest_fall = 1 / MAX_U

    @classmethod
    def choices(cls) -> dict[str, tuple[str, str]]:
        return model_choices()

    @classmethod
    def from_switches(cls, switches: Mapping[str, object]) -> "Spherical":
        return cls(light_model(switches), cast(int, switches.get("table_size", DEFAULT_SIZE)))

    @property
    def label(self) -> str:
        return self.model.offered.label

    @property
    def options(self) -> tuple[str, ...]:
        return (*self.model.options, "table_size")

    @property
    def has_paths(self) -> bool:
        return self.model.has_paths

    @property
    def can_march(self) -> bool:
        return self.model == Schwarzschild()

    def with_spin(self) -> Spacetime | None:
        return Kerr() if self.model.offered.identifier == Schwarzschild.identifier else None

    def tables(self) -> dict[str, Table]:
        return bake(self.model, self.table_size)

    def path(self, sight: Sight, spin: Scalar) -> "SphericalPath":
        return spherical_path(sight, is_exact=self.can_march)

    def launch(self, sight: Sight, spin: Scalar) -> Launch:
        return launch_without_spin(sight)

    def fan(self, fan: Fan, spin: float) -> list[DrawnRay]:
        return trace_fan(self.model, fan)

    def shadow_angle(self, distance: float) -> float:
        return float(self.model.critical_angle(np.array(1 / distance)))

    def error(self, distance: float) -> ModelError:
        return model_error(self.model, distance)


@dataclass(frozen=True)
class TableColumn:
    """One column of the orbit tables, and how the ray's own angle maps to progress along it."""

    column: Scalar
    log_winding: Scalar
    escapes: Scalar
    size: Scalar  # the unit of its radii and times
    start: Scalar
    rate: Scalar
    behind: Scalar  # the angle from infinity to the camera. Endless for a ray that goes outwards
    leaves: Scalar  # whether the ray ends at infinity
    least_impact: Scalar  # the nearest that any of its tangents comes to the hole

    def read(self, table: str, progress: Scalar) -> Scalar:
        return patch(table, self.column, progress, self.log_winding, progress)


class _Aim(NamedTuple):
    """A ray's place in the table of sweeps."""

    u: Scalar
    row: Scalar
    opening: Scalar
    shadow: Scalar  # the opening of its edge

    @property
    def nearness(self) -> Scalar:
        return self.shadow / self.opening


@dataclass(frozen=True)
class SphericalPath:
    sky: Vector
    escapes: Scalar
    circle: GreatCircle
    end: Scalar
    angular_momentum: Scalar
    impact: Scalar
    blueshift: Scalar
    camera_radius: Scalar
    time_inside: Scalar
    orbit: TableColumn
    sight: Sight
    aim: _Aim
    is_exact: bool  # as Schwarzschild's, which needs fewer tables, and whose `within` can be tight

    def slopes(self) -> tuple[Vector, Vector]:
        return _slopes(self.aim, self.circle, self.sky, self.sight.view)

    def ring(self) -> Ring:
        return _ring(self.aim, self.sight)

    def outwards(self, step: Scalar) -> "SphericalPath":
        return _path(self.sight, exp(step), self.is_exact)

    def radius(self, angle: Scalar) -> Scalar:
        orbit, progress = self.orbit, _progress(self.orbit, angle)
        straight = sin(progress * (orbit.escapes * (math.pi / 2) + math.pi / 2))
        return orbit.size / (straight * orbit.read("orbit", progress))

    def outline(self, angle: Scalar) -> Place:
        return Place(self._rough_radius(angle), constant(0), constant(0))

    def _rough_radius(self, angle: Scalar) -> Scalar:
        if not self.is_exact:  # some laws have a kink, which no cubic follows
            return self.radius(angle)
        orbit = self.orbit
        (level, level3), (slope, slope3) = (
            texel("outline", vector(orbit.column, row, 0)) for row in (0.25, 0.75)
        )
        c = (slope * orbit.log_winding + level) * orbit.size
        c3 = (slope3 * orbit.log_winding + level3) * orbit.size
        last = mix(*OUTLINE_PHASES, orbit.escapes)
        phase = angle * (orbit.rate * last) + orbit.start * last
        s = sin(clamp(phase, 1e-7 * last, (1 - 1e-6) * last))
        return (((c3 * s + c.z) * s + c.y) * s + c.x) / s

    def frame_drag(self, angle: Scalar) -> Scalar:
        return constant(0)

    def within(self, radius: Scalar) -> tuple[Scalar, Scalar]:
        orbit, outside = self.orbit, maximum(radius, 3.1)
        # No orbit dips more than 2.2 below its impact parameter, until it plunges from r = 3.
        reach, slowing = outside + mix(1.2, 2.2, clamp(12 / radius - 1)), constant(1)
        if self.is_exact:
            slowing = 0.998 / sqrt(1 - 2 / outside)
            reach = outside * slowing * 1.004
        entry = asin(orbit.least_impact / reach) * slowing
        far = (self.end - entry * orbit.leaves) * (orbit.least_impact < reach)
        return maximum(entry - orbit.behind, 0), far

    def travel_time(self, angle: Scalar) -> Scalar:
        there = _clock(self.orbit, _progress(self.orbit, angle), self.radius(angle))
        here = _clock(self.orbit, _progress(self.orbit, constant(0)), self.camera_radius)
        return abs(there - here) + self.time_inside


def spherical_path(sight: Sight, is_exact: bool = False) -> SphericalPath:
    return _path(sight, unfolded(1), is_exact)


@group("Light Path")
def _path(sight: Sight, widening: Scalar, is_exact: bool) -> SphericalPath:
    camera_radius = clamp(length(sight.origin), 1 / MAX_U, 1e9)
    u = 1 / camera_radius
    outward = normalize(sight.origin)
    circle = GreatCircle.through(outward, sight.view)

    opening = maximum(Opening.of(sight, u).value * widening, 1e-6 * u)

    row = sqrt(u / (u + 0.5) * ((MAX_U + 0.5) / MAX_U))
    shadow, critical = _exact_edge(u) if is_exact else _tabulated_edge(u, row)
    nearness = shadow / opening
    escapes = nearness < 1
    sweep = _sweep(u, row, opening, _log_winding(nearness))

    lapse_squared = 1 - 2 * u
    impact = opening * (2 * camera_radius) / maximum(opening**2 + lapse_squared, 1e-12)
    if not is_exact:
        fraction = nearness / (1 + nearness)
        impact *= patch("impact", sqrt(fraction), row, fraction, u)
    # An inward ray's phase is the sweep of the opposite ray. That is tiny for one aimed almost at
    # the hole, where the logarithm's two bounds are more precise than it is.
    inwards = opening**2 < lapse_squared
    opposite = maximum(lapse_squared, 1e-9) / opening
    z = minimum(shadow / opposite, 1 - 1e-6)
    behind = _sweep(u, row, opposite, clamp(-log(1 - z), z, z / (1 - z)))
    phase = mix(sweep, behind, inwards)
    orbit, left = _join_orbit(impact, critical, phase, inwards, sweep)
    if is_exact:
        orbit = replace(orbit, least_impact=impact)
    time_inside = constant(0)
    if not hovers(sight):
        time_inside = _time_inside(impact, camera_radius)
        left = computed_after(left, time_inside)
    # Inside the photon sphere some rays run from horizon to horizon. No gas can orbit there.
    is_free = maximum(escapes, orbit.escapes < inwards)

    return SphericalPath(
        sky=circle.at(sweep),
        escapes=escapes,
        circle=circle,
        end=left * is_free,
        angular_momentum=impact * dot(cross(outward, (0, 0, 1)), circle.across),
        impact=impact,
        blueshift=hovering_blueshift(u),
        camera_radius=camera_radius,
        time_inside=time_inside,
        orbit=orbit,
        sight=sight,
        aim=_Aim(u, row, opening, shadow),
        is_exact=is_exact,
    )


def _tabulated_edge(u: Scalar, row: Scalar) -> tuple[Scalar, Scalar]:
    """The shadow's opening, and its impact parameter."""
    along = modulo(minimum(row, 1 - 1e-6) * EDGE_FOLDS, 1)
    edge, _ = texel("edge", vector(along, row, 0))
    return (edge.x + edge.y * u) * u, edge.z


def _exact_edge(u: Scalar) -> tuple[Scalar, Scalar]:
    """From cos(alpha) = (1 - 3u) sqrt(1 + 6u), in a form in which nothing cancels."""
    fraction, critical = 1 / (sqrt(6 * u + 1) + 1), Schwarzschild().critical_impact
    return (fraction * fraction + fraction) * u * (18 / critical), constant(critical)


@group("Slopes")
def _slopes(aim: _Aim, circle: GreatCircle, sky: Vector, view: Vector) -> tuple[Vector, Vector]:
    """Round the hole, the sky turns as the view does. Outwards, `_sweep` is differentiated."""
    (u, row, opening, _), nearness = aim, aim.nearness
    log_winding, flat = _log_winding(nearness), opening * u + opening
    c, c3 = texel("sweep", vector(sqrt(log_winding / MAX_LOG_WINDING), row, 0))
    per_e_fold = 2 / (flat + 1 / flat) + (c.y + c3 * u) * nearness / maximum(1 - nearness, 1e-7)
    normal = cross(circle.start, circle.across)
    off_axis = maximum(dot(view, circle.across), 1e-9)
    around = normal * (dot(sky, circle.across) / off_axis)
    return around, cross(normal, sky) * (per_e_fold / off_axis)


def _ring(aim: _Aim, sight: Sight) -> Ring:
    sweep = _sweep(aim.u, aim.row, aim.shadow, unfolded(_NEAR_EDGE)) - _NEAR_EDGE
    edge = aim.shadow / Opening.per_half_tangent(sight, aim.u)
    return Ring(-log(aim.nearness), edge, sweep, constant(1))


@group("Sweep")
def _sweep(u: Scalar, row: Scalar, opening: Scalar, log_winding: Scalar) -> Scalar:
    bend = patch("sweep", sqrt(log_winding / MAX_LOG_WINDING), row, log_winding, u)
    return 2 * atan2(1, opening * u + opening) + bend


def _join_orbit(
    impact: Scalar, critical: Scalar, phase: Scalar, inwards: Scalar, sweep: Scalar
) -> tuple[TableColumn, Scalar]:
    """The orbit, and the angle that is left of it."""
    escapes = impact > critical
    log_winding = _log_winding(minimum(impact / critical, critical / impact))
    column = 0.5 + (escapes - 0.5) * sqrt(maximum(log_winding, 1e-9) / MAX_LOG_WINDING)
    line, _ = texel("span", vector(column, 0.5, 0))
    span = (line.x + line.y * log_winding) * mix(impact, 1, escapes)
    size = mix(1, impact, escapes)
    # The sweep is known better than the span, so an escaping ray is stretched to end with it.
    plunges = escapes < inwards
    left = mix(sweep, span - phase, plunges)
    span = mix(span, phase + left, inwards)
    rate = (2 * inwards - 1) / span
    course = phase / span, rate, mix(1e3, phase, inwards), 1 - plunges
    return TableColumn(column, log_winding, escapes, size, *course, impact * line.z), left


def _progress(orbit: TableColumn, angle: Scalar) -> Scalar:
    return clamp(orbit.start + orbit.rate * angle, 1e-7, 1 - 1e-6)


@group("Clock")
def _clock(orbit: TableColumn, progress: Scalar, radius: Scalar) -> Scalar:
    side = cos(progress * (orbit.escapes * math.pi))
    return orbit.read("delay", progress) * orbit.size - side * tortoise(radius)


@group("Time Inside")
def _time_inside(impact: Scalar, camera_radius: Scalar) -> Scalar:
    """The tables' clock stops at the horizon. This is the ingoing time from there to the camera."""
    depth = maximum(2 - camera_radius, 0)
    u = 1 / (2 - constant(_GAUSS_PLACES) * depth)
    across = (u * impact) ** 2
    speed = sqrt(across * (2 * u - 1) + 1)
    return dot(across / (speed**2 + speed), _GAUSS_WEIGHTS) * depth


@group("Log Winding")
def _log_winding(nearness: Scalar) -> Scalar:
    return -log(maximum(1 - nearness, math.exp(-MAX_LOG_WINDING)))
