"""The angular motion of light round a spinning hole.

Apart from frame dragging, a ray's bearing runs along a great circle that slowly precesses about Z.
The angle along the circle is a pendulum's: in Mino time its rate squared is kappa + a^2 z^2, with z
the sine of the latitude. Nothing in this is singular at the poles.
"""

from dataclasses import dataclass

from ..expr import Scalar, Vector, group
from ..expr.functions import (
    atan2,
    cos,
    cross,
    dot,
    length,
    maximum,
    mix,
    sin,
    smoothstep,
    sqrt,
    vector,
)
from .path import GreatCircle

_HARMONICS = (2.0, 4.0, 6.0)
# Below this kappa the pendulum may swing back. Such rays are nearly radial, so they last only a
# short Mino time.
_WHIRLS = 1.0


@dataclass(frozen=True)
class Angular:
    circle: GreatCircle
    spin: Scalar
    kappa: Scalar
    top_rate: Scalar  # the rate that the pendulum would have at a pole
    first_rate: Scalar
    precession: Scalar
    node: Scalar  # the camera's angle past the plane z = 0
    pace: Scalar  # mean Mino time per radian
    ripple: Vector  # and its harmonics

    def time_at(self, angle: Scalar) -> Scalar:
        """Mino time since the camera. For nearly radial rays, the pendulum's rate is held."""
        # The difference of two sines, as a product, is precise for small angles.
        middle, half = (
            vector(*_HARMONICS) * (self.node + angle / 2),
            vector(*_HARMONICS) * (angle / 2),
        )
        return self.pace * angle + 2 * dot(self.ripple, cos(middle) * sin(half))

    def angle_at(self, time: Scalar) -> Scalar:
        angle = time / self.pace
        for _ in range(2):
            slope = self.pace + dot(
                self.ripple * _HARMONICS, cos(vector(*_HARMONICS) * (self.node + angle))
            )
            angle -= (self.time_at(angle) - time) / slope
        return angle

    def exact_angle_at(self, time: Scalar) -> Scalar:
        """`angle_at`, with a Taylor series for the nearly radial rays."""
        height, climb, rate = self.circle.start.z, self.circle.across.z, self.first_rate
        pull, stiffness = self.spin**2 * height * climb, self.spin**2 * (climb**2 - height**2)
        fourth = pull * (stiffness - 4 * rate**2)
        series = time * (
            rate + time * (pull / 2 + time * (stiffness * rate / 6 + time * fourth / 24))
        )
        return mix(series, self.angle_at(time), self.kappa > _WHIRLS)

    def precessed(self, time: Scalar, angle: Scalar) -> Scalar:
        """The rate varies so little with the pendulum's that its mean will do."""
        return self.precession * time**2 / maximum(self.top_rate * time + angle, 1e-20)


@group("Angular Motion")
def angular_motion(bearing: Vector, velocity: Vector, spin: Scalar) -> tuple[Angular, Scalar]:
    """From the bearing's Mino-time velocity, without dragging. Also Carter's K."""
    round_z = cross((0, 0, 1), bearing)
    with_spin, against = length(velocity - round_z * spin), length(velocity + round_z * spin)
    top_rate = maximum((with_spin + against) / 2, 1e-9)
    kappa = top_rate**2 - spin**2
    precession = dot(velocity, round_z) * spin**2 / top_rate
    rate = sqrt(kappa + (spin * bearing.z) ** 2)
    heading = velocity - round_z * (precession / (top_rate + rate))
    circle, rate = GreatCircle.through(bearing, heading), maximum(length(heading), 1e-6)

    swing = spin**2 * smoothstep(0.3 * _WHIRLS, _WHIRLS, kappa)
    slowest = sqrt(maximum(rate**2 - swing * bearing.z**2, 1e-12))
    fastest = sqrt(slowest**2 + swing * circle.tilt**2)
    # The Fourier series of 1 / |1 - n exp(2i angle)|, integrated.
    n, pace = (fastest - slowest) / (fastest + slowest), 2 / (fastest + slowest)
    ripple = vector(n / 2 + 3 / 16 * n**3, 3 / 16 * n**2, 5 / 48 * n**3) * pace
    pace *= 1 + n**2 * (1 / 4 + 9 / 64 * n**2)
    node = atan2(bearing.z, circle.across.z)
    return Angular(
        circle, spin, kappa, top_rate, rate, precession, node, pace, ripple
    ), with_spin**2
