"""The angular motion of light round a spinning hole.

Apart from frame dragging, a ray's direction runs along a great circle that precesses about Z.
The angle along the circle is a pendulum's: in Mino time its rate squared is kappa + a^2 z^2, with z
the sine of the latitude. Nothing in this is singular at the poles.
"""

from dataclasses import dataclass

import numpy as np

from ....expr import Scalar, Vector, group
from ....expr.functions import (
    atan2,
    cos,
    cross,
    dot,
    maximum,
    minimum,
    mix,
    normalize,
    polynomial,
    sin,
    smoothstep,
    sqrt,
    vector,
)
from ..path import GreatCircle

# Above these kappas the pendulum circulates evenly enough for a Fourier series. Below, a ray is
# nearly radial, and lasts so short a Mino time that one Gaussian quadrature spans it.
_CIRCULATES = (1.0, 1.6)
_LEAST_RATE = 2e-5  # a radial ray must still sweep an angle that float32 can divide up
_GAUSS = np.polynomial.legendre.leggauss(3)
_PLACES, _WEIGHTS = (_GAUSS[0] + 1) / 2, _GAUSS[1] / 2

type _Ripple = tuple[Scalar, Scalar, Scalar]
"""The 2nd, 4th and 6th harmonics, as the first of them times a polynomial in sin^2."""


def _harmonics(second: Scalar, fourth: Scalar, sixth: Scalar) -> _Ripple:
    return second + fourth * 2 + sixth * 3, fourth * -4 + sixth * -16, sixth * 16


def _rippled(ripple: _Ripple, angle: Scalar) -> Scalar:
    return polynomial(ripple, sin(angle) ** 2) * sin(angle * 2)


@dataclass(frozen=True)
class Angular:
    circle: GreatCircle
    node: Scalar  # the camera's angle past the plane z = 0
    first_rate: Scalar
    top_rate: Scalar  # the rate that the pendulum would have at a pole
    precession: Scalar
    true_swing: Scalar  # the rate squared is slowest^2 + swing sin^2(angle past the plane)
    swing: Scalar  # less than the true one for a ray that would all but stop, or swing back
    slowest: Scalar
    relative_swing: Scalar  # over its square
    circulates: Scalar
    pace: Scalar  # mean Mino time per radian, if it circulates
    unevenness: Scalar  # (fastest - slowest) / (fastest + slowest)
    ripple: _Ripple  # of the mean angle, against the angle past the plane
    lead: Scalar  # their sum at the camera

    @property
    def typical_rate(self) -> Scalar:
        return mix(self.first_rate, 1 / self.pace, self.circulates)

    @group("Time at Angle")
    def time_at(self, angle: Scalar) -> Scalar:
        """Mino time since the camera."""
        # No constant of the ray is added to a vector, or it would stay thrice on Cycles' stack.
        past = self.node + angle
        height = sin(vector(angle, angle, angle) * tuple(_PLACES - 1) + past)
        slowness = (height**2 * self.relative_swing + 1) ** -0.5
        brief = dot(slowness, tuple(_WEIGHTS)) * angle / self.slowest
        circulated = (_rippled(self.ripple, past) + angle - self.lead) * self.pace
        return mix(brief, circulated, self.circulates)

    def angle_at(self, time: Scalar) -> Scalar:
        """The inverse of `time_at`."""
        return self._angle_at(time, self.swing)

    def true_angle_at(self, time: Scalar) -> Scalar:
        """The same, but free to swing back."""
        return self._angle_at(time, self.true_swing)

    def precessed(self, time: Scalar, angle: Scalar) -> Scalar:
        """Integrates 1 / (top rate + rate), from the rate's mean and the variance of its trend."""
        total = maximum(self.top_rate * time + angle, 1e-15)
        trend = (angle - self.first_rate * time) / total
        return self.precession * time**2 / total * (trend**2 / 3 + 1)

    def polar_time(self, angle: Scalar) -> Scalar:
        """The part of coordinate time that depends on latitude: a^2 z^2, over Mino time."""
        wave = sin(angle) / maximum(angle, 1e-20) * cos(2 * self.node + angle)
        # The ray lingers near the plane, which weights the mean.
        height = 1 - wave - self.unevenness * self.circulates * (0.5 - wave**2 / 2)
        return self.true_swing * height / 2 * self.time_at(angle)

    @group("Angle at Time")
    def _angle_at(self, time: Scalar, swing: Scalar) -> Scalar:
        return mix(self._stepped(time, swing), self._circulated(time), self.circulates)

    def _circulated(self, time: Scalar) -> Scalar:
        """Jacobi's amplitude, by its Fourier series."""
        n, mean = self.unevenness, time / self.pace + self.lead
        ripple = _harmonics((n**2 * (-3 / 32) - 0.5) * n, n**2 / 16, n**3 / -96)
        return _rippled(ripple, self.node + mean) + mean

    def _stepped(self, time: Scalar, swing: Scalar) -> Scalar:
        """Integrates the pendulum's pull twice, along a Taylor series of its own motion."""
        # Every vector here holds the time, or it would stay on Cycles' stack between calls.
        even, swung = self.first_rate * time, swing * time**2
        bend = tuple(_PLACES**2 / 2) * (sin(2 * self.node) * swung)
        bend += tuple(_PLACES**3 / 3) * (cos(2 * self.node) * swung * even)
        pull = sin(bend + tuple(_PLACES * 2) * even + self.node * 2)
        return dot(pull, tuple(_WEIGHTS * (1 - _PLACES) / 2)) * swung + even


@group("Angular Motion")
def angular_motion(direction: Vector, velocity: Vector, spin: Scalar) -> tuple[Angular, Scalar]:
    """From the direction's Mino-time velocity, without dragging. Also Carter's K."""
    round_z = cross((0, 0, 1), direction)
    east = normalize(round_z + vector(1e-12, 0, 0))
    north = cross(direction, east)
    eastward, northward, focus = (
        dot(velocity, east),
        dot(velocity, north),
        dot(round_z, east) * spin,
    )

    # The velocity lies on an ellipse with foci `focus` to the east and west. Its half axes are the
    # pendulum's rates at a pole and here, and its eccentric anomaly is the circle's heading.
    carter = (eastward - focus) ** 2 + northward**2
    with_spin, against = sqrt(carter), sqrt((eastward + focus) ** 2 + northward**2)
    top_rate = maximum((with_spin + against) / 2, 1e-9)
    # Where a ray swings back the ellipse is flat, and only this order of work cancels nothing.
    excess = eastward**2 + northward**2 - focus**2
    larger = sqrt(maximum((with_spin * against + abs(excess)) / 2, 1e-18))
    climb = mix(
        larger / maximum(abs(focus), 1e-9) * (2 * (northward > 0) - 1),
        northward / larger,
        excess > 0,
    )
    rate = maximum(mix(abs(focus * northward) / larger, larger, excess > 0), _LEAST_RATE)
    circle = GreatCircle.through(direction, east * (eastward / top_rate) + north * climb)
    node = atan2(direction.z, circle.across.z)

    # The path is told by its angle, which must therefore grow. No ray that slows by this much
    # reaches the plane before the horizon, so every crossing is still exact.
    gained = (spin * direction.z) ** 2
    kept = minimum(0.8 * rate**2 / maximum(gained, 1e-20), 1)
    true_swing = spin**2 * (direction.z**2 + circle.across.z**2)
    swing, slowest_squared = true_swing * kept, rate**2 - gained * kept
    slowest, fastest = sqrt(slowest_squared), sqrt(slowest_squared + swing)

    # The Fourier series of 1 / |1 - n exp(2i angle)|, integrated.
    n = swing / (fastest + slowest) ** 2
    ripple = _harmonics((n**2 / 16 + 0.5) * n, n**2 * (3 / 16), n**3 * (5 / 48))
    circulates = smoothstep(*_CIRCULATES, top_rate**2 - spin**2)
    pace = (2 + n**2 * (1 / 2 + 9 / 32 * n**2)) / (fastest + slowest)
    angular = Angular(
        circle=circle,
        node=node,
        first_rate=rate,
        top_rate=top_rate,
        precession=eastward * focus * spin / top_rate,
        true_swing=true_swing,
        swing=swing,
        slowest=slowest,
        relative_swing=swing / slowest_squared,
        circulates=circulates,
        pace=pace,
        unevenness=n,
        ripple=ripple,
        lead=_rippled(ripple, node),
    )
    return angular, carter
