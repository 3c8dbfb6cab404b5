"""How a line of sight becomes a photon, for the closed forms and the marcher alike.

A ray traced into the past round a hole of spin a is a photon sent forwards round one of spin -a,
so `spin` here is the reversed one.
"""

from typing import NamedTuple

from ...expr import Scalar, Vector
from ...expr.functions import cross, distance, dot, length, log, maximum, mix, normalize, sqrt
from .path import Sight


class Launch(NamedTuple):
    """A photon of unit energy, with its velocities in Mino time."""

    u: Scalar
    bearing: Vector
    infall: Scalar  # du / d(time)
    velocity: Vector  # of the bearing, without frame dragging
    blueshift: Scalar  # 0 if the energy is negative, which only a captured photon's can be


class RadialPotential(NamedTuple):
    """In Mino time, r'^2 = (r^2 + lean)^2 - K (r^2 - 2r + a^2), with Carter's constant K.

    So u'^2 = 1 + c2 u^2 + c3 u^3 + c4 u^4.
    """

    lean: Scalar  # a^2 - a L_z
    c2: Scalar
    c3: Scalar
    c4: Scalar

    @staticmethod
    def of(spin: Scalar, momentum: Scalar, carter: Scalar) -> "RadialPotential":
        lean = spin * (spin - momentum)
        return RadialPotential(lean, 2 * lean - carter, 2 * carter, lean**2 - carter * spin**2)


class Opening(NamedTuple):
    """tan(alpha / 2) sqrt(1 - 2u) of a hovering view, as a ratio. It is finite at the horizon."""

    across: Scalar
    along: Scalar

    @staticmethod
    def of(sight: Sight, u: Scalar) -> "Opening":
        # Two chords give the half angle precisely at both ends, as acos does not. A radial boost
        # only scales it.
        outward = normalize(sight.origin)
        boost = mix(sqrt(1 - 2 * u), 1 + sqrt(2 * u), sight.infall)
        return Opening(distance(sight.view, -outward) * boost, distance(sight.view, outward))

    @property
    def value(self) -> Scalar:
        return self.across / maximum(self.along, 1e-7)


def hovering_blueshift(u: Scalar) -> Scalar:
    """With no spin. Held just off the horizon."""
    return maximum(1 - 2 * u, 1e-4) ** -0.5


def tortoise(radius: Scalar) -> Scalar:
    """The time that radial light takes to a radius, from r = 2.56. Held just off the horizon."""
    return radius + 2 * log(maximum(radius / 2 - 1, 1e-3))


def head_start(camera_radius: Scalar) -> Scalar:
    """Time that is common to the whole picture, and so is no delay. Finite on the horizon."""
    return abs(tortoise(camera_radius))


def launch_without_spin(sight: Sight) -> Launch:
    """For a camera that hovers or falls, inside the horizon too."""
    u, outward = 1 / maximum(length(sight.origin), 1e-3), normalize(sight.origin)
    opening = Opening.of(sight, u)
    ahead, aside = (1 - 2 * u) * opening.along**2, opening.across**2
    possible = ahead + aside > 1e-6
    per_energy = possible / maximum(ahead + aside, 1e-6)
    sideways = normalize(cross(cross(outward, sight.view), outward))
    return Launch(
        u,
        outward,
        (ahead - aside) * per_energy,
        sideways * (2 * opening.across * opening.along * per_energy / u),
        possible * hovering_blueshift(u),
    )


def launch_with_spin(sight: Sight, spin: Scalar) -> Launch:
    """From the frame of the observer with no angular momentum."""
    radius, bearing = maximum(length(sight.origin), 1e-3), normalize(sight.origin)
    u = 1 / radius
    flat = (spin * u) ** 2
    # Sigma, Delta and A of Bardeen, Press and Teukolsky (1972), over their powers of r.
    sigma, delta = 1 + flat * bearing.z**2, maximum(1 - 2 * u + flat, 1e-6)
    bulge = flat * (sigma + 2 * u)
    area = sqrt(sigma**2 + bulge * (1 - bearing.z**2))
    normal = cross(bearing, sight.view)
    energy = (sigma * sqrt(delta) + 2 * spin * u**2 * normal.z) / (area * sqrt(sigma))
    blueshift = (energy > 1e-3) / maximum(energy, 1e-3)
    sideways = cross(normal, bearing) * sigma + cross((0, 0, 1), bearing) * (
        normal.z * bulge / (area + sigma)
    )
    infall = -sqrt(sigma * delta) * dot(bearing, sight.view) * blueshift
    return Launch(u, bearing, infall, sideways * (radius * blueshift / sqrt(sigma)), blueshift)
