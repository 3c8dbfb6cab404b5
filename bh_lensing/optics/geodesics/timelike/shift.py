"""The whole shift of a moving body's light: its clock's rate, and Doppler's factor."""

from typing import NamedTuple

from ....expr import Scalar, Vector, group
from ....expr.functions import cross, distance, dot, maximum, minimum, normalize, sqrt
from ...hole import Frame
from ...spacetime.launch import Metric

# On a launched object's geometry. The clock's rate is the second one's X.
MOTION_ATTRIBUTES = ("bh_velocity", "bh_clock")


class BodyMotion(NamedTuple):
    velocity: Vector  # past the hovering observer, along the scene's axes
    clock: Scalar  # its rate against coordinate time. 0 for an object that is not launched


@group("Moving Emitter")
def shift_along(
    frame: Frame, spin: Scalar, point: Vector, heading: Vector, motion: BodyMotion
) -> Scalar:
    """Frequency at infinity over that emitted, for light that leaves a point of the scene.

    `heading` is its direction in the scene, which is that of the coordinates.
    """
    metric, heading = Metric.at(frame.local_point(point), spin), frame.local_direction(heading)
    outward, delta = metric.direction, maximum(metric.delta, 1e-6)
    east, radial = cross((0, 0, 1), outward), outward * dot(heading, outward)
    widening = metric.bulge / ((metric.area + metric.sigma) * metric.sigma)
    measured = normalize(
        heading + radial * (1 / sqrt(delta) - 1) + east * (dot(east, heading) * widening)
    )
    # The hovering observer is itself carried round, at this velocity.
    carried = east * (2 * spin * metric.u**2 / (metric.sigma * sqrt(delta)))
    along = dot(measured, carried)
    seen = normalize(measured * (along + sqrt(along**2 + 1 - dot(carried, carried))) - carried)
    doppler = 1 / (1 - dot(frame.local_direction(motion.velocity), seen))
    return motion.clock * doppler * maximum(1 + dot(carried, seen), 0)


@group("Heading")
def heading_to(frame: Frame, point: Vector, viewer: Vector) -> Vector:
    """Of the light that reaches the viewer, where no ray tells it (Beloborodov 2002)."""
    outward, straight = normalize(point - frame.centre), normalize(viewer - point)
    here, there = (
        maximum(1 - 2 * frame.unit / distance(one, frame.centre), 1e-4) for one in (point, viewer)
    )
    along = dot(outward, straight)
    cosine = 1 - (1 - along) * minimum(here / there, 1)
    aside = normalize(straight - outward * along) * sqrt(maximum(1 - cosine**2, 0))
    return outward * (cosine * sqrt(here)) + aside
