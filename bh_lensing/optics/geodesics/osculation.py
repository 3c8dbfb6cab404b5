"""Osculating geodesics, by which a ray past several holes becomes one ray past each.

Where the ray first comes to a hole's media, it goes on as that hole alone would send it. The other
holes have bent it up to there, and hardly do within them.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    atan2,
    cross,
    distance,
    dot,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    sqrt,
    vector,
)
from ..hole import Frame
from ..spacetime.launch import Metric
from ..spacetime.orbits import horizon_radius
from ..spacetime.path import Path, Sight
from .bounds import Ball, Bounds, ChordEnd
from .leapfrog import Flight, Leapfrog, elapsed, leap
from .observer import Shift
from .segment import ENDLESS, Geodesic
from .superposition import Centre

# M. Any ray that comes so near has arrived. Nearer, its aim would no longer tell where it lies
# against the shadow's edge, as the photon ring's filter needs.
_NEAREST = 5.0
_NEGLIGIBLE = 2e-3  # radians of bending, about the error of the leaps themselves
_UNBOUNDED = 1e7  # M


class OsculatingRay(NamedTuple):
    """In one hole's frame and M."""

    sight: Sight
    stop: Scalar  # the angle at which it ends, and 0 if it never came
    head_start: Scalar
    elapsed: Scalar  # since the camera
    depth: Scalar  # orders the holes along the ray, in the scene's units

    def geodesic(self, path: Path, shift: Shift, jitter: Scalar) -> Geodesic:
        whole = Geodesic.of(path, shift, jitter, length(self.sight.origin))
        first_delay = self.elapsed - self.head_start
        return replace(whole, stop=self.stop, head_start=self.head_start, first_delay=first_delay)


class Arrival(NamedTuple):
    """The leap in which a ray comes to a hole's media. Until then, it is the latest leap."""

    position: Vector  # at its start
    velocity: Vector
    notes: Vector  # there, the time and `swept`; and the fraction of the leap, or -1 if none
    swept: Scalar  # about this hole, by all of the ray that has been seen

    @staticmethod
    def awaited(swept: Scalar) -> "Arrival":
        return Arrival(vector(0, 0, 0), vector(0, 0, 0), vector(0, 0, -1), swept)

    @property
    def has_come(self) -> Scalar:
        return self.notes.z > -0.5

    def noting(self, start: Flight, time: Scalar, fraction: Scalar, sweep: Scalar) -> "Arrival":
        return Arrival(
            mix(start.position, self.position, self.has_come),
            mix(start.velocity, self.velocity, self.has_come),
            mix(vector(time, self.swept, fraction), self.notes, self.has_come),
            self.swept + sweep,
        )


def angle_about(frame: Frame, start: Vector, finish: Vector) -> Scalar:
    first, last = normalize(frame.centre - start), frame.centre - finish
    return atan2(length(cross(first, last)), dot(first, last))


@group("Sphere of Influence")
def sphere_of_influence(own: Frame, others: tuple[Frame, ...]) -> Ball:
    """Across it, the other holes bend a ray by next to nothing, so a ray in it has arrived."""
    reach = constant(_UNBOUNDED)
    for other in others:
        apart, scale = distance(own.centre, other.centre), 6 * other.unit / _NEGLIGIBLE
        # A mass m pulls with at most 3 m / r^2, over the sphere's whole width.
        radius = apart / own.unit / (1 + sqrt(scale / apart) + scale / apart)
        reach = minimum(reach, mix(_UNBOUNDED, radius, other.present))
    return Ball(maximum(reach, _NEAREST) * own.present)


@group("Arrival")
def arrival_fraction(
    centre: Centre, regions: Sequence[Bounds], start: Vector, finish: Vector
) -> Scalar:
    """Of a chord, at which it first may be in any of the regions; or else -1."""
    frame, chord = centre.frame, finish - start
    lines = frame.centre - start, frame.centre - finish
    ends = [ChordEnd(dot(line, frame.z_axis), length(line)) for line in lines]
    heading, per_length = normalize(chord), 1 / length(chord)
    nearest, miss = dot(lines[0], heading) * per_length, length(cross(lines[0], heading))
    fractions = []
    for region in regions:
        half = sqrt((region.reach * frame.unit) ** 2 - miss**2) * per_length
        near, far = region.latitudes_along(*ends)
        near = maximum(nearest - half, near)
        fractions.append(mix(2, near, near < minimum(nearest + half, far)))
    fraction = reduce(minimum, fractions)
    # A falling camera's rays may start where no one hovers.
    is_outside = ends[0].radius > 1.05 * horizon_radius(centre.spin) * frame.unit
    return mix(-1, fraction, (fraction < 1) * is_outside)


@group("Osculating Ray")
def osculating_ray(
    stepper: Leapfrog, centre: Centre, spin: Scalar, arrival: Arrival, is_cut_short: Scalar
) -> OsculatingRay:
    """A ray `is_cut_short` by an object or another hole."""
    notes = arrival.notes
    time, swept, fraction = notes.x, notes.y, notes.z
    start = stepper.flight(arrival.position, arrival.velocity, arrival.has_come)
    there, stride, *_ = leap(stepper, start, fraction)
    time += elapsed(stepper.centres, start.position, there.position, stride)
    swept += angle_about(centre.frame, start.position, there.position)
    origin = centre.frame.local_point(there.position)
    view = Metric.at(origin, -spin).view_of(centre.frame.local_direction(there.velocity))
    stop = mix(ENDLESS, maximum(arrival.swept - swept, 0), is_cut_short) * arrival.has_come
    sight = Sight(origin, view, constant(0))
    return OsculatingRay(sight, stop, centre.head_start, time / centre.frame.unit, time)
