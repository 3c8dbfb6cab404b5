"""Several holes at once: the law that both back ends step along, in the scene's frame and units.

Each hole adds the acceleration and the dragging that it would give the ray alone. That is exact
for one hole and an approximation for more: no such sum solves Einstein's equations.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import cross, dot, maximum, mix
from ...expr.graph import is_constant
from ..hole import Frame, Hole
from ..spacetime.launch import Launch, head_start
from ..spacetime.orbits import horizon_radius, photon_orbit
from ..spacetime.path import Sight
from .observer import Shift, observe, total_shift

_DEEPEST = 1.085  # M: nearer to the fastest holes, dragging is too stiff to follow


class Centre(NamedTuple):
    frame: Frame  # with the first hole at the origin
    spin: Scalar  # reversed, as in `launch`
    head_start: Scalar
    axis: Vector
    capture: Scalar  # the distance within which a ray that is falling is lost

    @property
    def spins(self) -> bool:
        """Whether it may, as the nodes are built."""
        return not is_constant(self.spin, 0)

    @staticmethod
    def of(hole: Hole, origin: Vector, camera_radius: Scalar) -> "Centre":
        frame, spin = replace(hole.frame, centre=hole.frame.centre - origin), -hole.spin
        # No ray that is falling inside the innermost photon orbit comes back.
        radius = maximum(mix(horizon_radius(spin), photon_orbit(abs(spin)), 0.3), _DEEPEST)
        axis = cross(frame.x_axis, frame.y_axis)  # a mirrored hole spins the other way
        capture = radius * frame.unit * frame.present
        return Centre(frame, spin, head_start(camera_radius), axis, capture)


class Outset(NamedTuple):
    centres: tuple[Centre, ...]
    position: Vector  # from the first hole
    velocity: Vector  # without the dragging; about a unit vector
    possible: Scalar  # 0 if no light comes that way
    shift: Shift


class Pull(NamedTuple):
    """`mino`'s equations, against the length r^2 d(Mino time)."""

    inward: Scalar  # these two are accelerations, times the distance
    upward: Scalar
    drag: Scalar  # the speed at which the ray is carried about the axis, were it on the equator
    lateness: Scalar  # what is added to the rate of coordinate time
    tidal: Scalar  # the part of `inward` that is curvature, and not the shape of the coordinates
    well: Scalar  # by which the square of the speed exceeds that of the energy


@group("Launch")
def launch_at(hole: Hole, sight: Sight) -> Launch:
    return hole.spacetime.launch(sight, hole.spin)


def outset(holes: Sequence[Hole], camera: Vector, view: Vector) -> Outset:
    """The first hole's settings say how the camera moves."""
    first = holes[0]
    sight, doppler = observe(first, camera, view, stepped=True, keeps_azimuth=True)
    starts, at_rest = [launch_at(first, sight)], first.frame.scene_direction(sight.view)
    for hole in holes[1:]:
        hovering = hole.restyled(observer="HOVER")
        starts.append(launch_at(hole, observe(hovering, camera, at_rest)[0]))

    motion, gravity = total_shift(first, doppler, mix(1, starts[0].blueshift, first.frame.present))
    origin, velocity, possible, centres = first.frame.centre, at_rest, constant(1), []
    for index, (hole, start) in enumerate(zip(holes, starts, strict=True)):
        frame = hole.frame
        alone = frame.scene_direction(start.velocity * start.u - start.direction * start.infall)
        velocity += (alone - at_rest) * frame.present
        possible *= mix(1, start.blueshift * start.energy > 0, frame.present)
        if index:
            gravity *= mix(1, start.blueshift, frame.present)
        centres.append(Centre.of(hole, origin, 1 / start.u))
    shift = Shift(motion, maximum(gravity, 1e-3))
    return Outset(tuple(centres), camera - origin, velocity, possible, shift)


def pull(centre: Centre, outward: Vector, u: Scalar, velocity: Vector) -> Pull:
    normal = cross(outward, velocity)
    height, around, spin_u = dot(outward, centre.axis), dot(normal, centre.axis), centre.spin * u
    tilted = (spin_u * height) ** 2
    total_momentum_squared = dot(normal, normal) - tilted
    tidal = 3 * u * (total_momentum_squared + spin_u * (spin_u - 2 * around))
    inward = tidal + spin_u**2 * (1 + 2 * (height**2 + around**2 - total_momentum_squared))
    held = (2 - centre.spin * around) / maximum(1 - 2 * u + spin_u**2, 2e-4)
    lateness = 2 * u * (1 + u * held) + tilted
    well = (2 / 3) * tidal + spin_u**2 * (1 + height**2 + around**2 - total_momentum_squared)
    return Pull(inward, spin_u**2 * height, spin_u * u * held, lateness, tidal, well)
