"""How a line of sight becomes a photon, for the closed forms and the marcher alike.

A ray traced into the past round a hole of spin a is a photon sent forwards round one of spin -a,
so `spin` here is the reversed one.
"""

from typing import NamedTuple

from ...expr import Real, Scalar, Vector, constant, group
from ...expr.functions import cross, distance, dot, length, log, maximum, mix, normalize, sqrt
from ...expr.graph import is_constant
from .orbits import horizon_radius
from .path import Sight

LEAST_ENERGY = 1e-5  # of a photon, over the frequency at which the camera sees it
TORTOISE_HOLD = 2e-3  # M from the horizon


class Launch(NamedTuple):
    """A photon of unit energy, with its velocities in Mino time."""

    u: Scalar
    direction: Vector
    infall: Scalar  # du / d(time)
    velocity: Vector  # of the direction, without frame dragging
    blueshift: Scalar  # 0 if the ray is not to be followed
    energy: Scalar = constant(1)  # -1 for some photons that never leave the ergosphere


class RadialPotential(NamedTuple):
    """In Mino time, r'^2 = (r^2 + lean)^2 - K (r^2 - 2r + a^2), with Carter's constant K.

    So u'^2 = 1 + c2 u^2 + c3 u^3 + c4 u^4. If the energy is -1, so is the sign of that r^2.
    """

    lean: Scalar  # a^2 E - a L_z
    c2: Scalar
    c3: Scalar
    c4: Scalar

    @staticmethod
    def of(spin: Scalar, momentum: Scalar, carter: Scalar, energy: Real = 1) -> "RadialPotential":
        lean = spin * (spin * energy - momentum)
        c2 = 2 * lean * energy - carter
        return RadialPotential(lean, c2, 2 * carter, lean**2 - carter * spin**2)


class Opening(NamedTuple):
    """tan(alpha / 2) sqrt(1 - 2u) of a hovering view, as a ratio. It is finite at the horizon."""

    across: Scalar
    along: Scalar

    @staticmethod
    def of(sight: Sight, u: Scalar) -> "Opening":
        # Two chords give the half angle precisely at both ends, as acos does not. A radial boost
        # only scales it.
        outward, boost = normalize(sight.origin), Opening.per_half_tangent(sight, u)
        return Opening(distance(sight.view, -outward) * boost, distance(sight.view, outward))

    @staticmethod
    def per_half_tangent(sight: Sight, u: Scalar) -> Scalar:
        """That of the sight's own view."""
        return mix(sqrt(1 - 2 * u), 1 + sqrt(2 * u), sight.infall)

    @property
    def value(self) -> Scalar:
        return self.across / maximum(self.along, 1e-7)


def hovering_blueshift(u: Scalar) -> Scalar:
    """With no spin. Held just off the horizon."""
    return maximum(1 - 2 * u, 1e-4) ** -0.5


@group("Tortoise")
def tortoise(radius: Scalar) -> Scalar:
    """The time that radial light takes to a radius, from r = 2.56. Held just off the horizon."""
    return radius + 2 * log(maximum(radius / 2 - 1, TORTOISE_HOLD / 2))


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


class Metric(NamedTuple):
    """Kerr's, at a point: Sigma, Delta and A of Bardeen, Press and Teukolsky, over powers of r."""

    spin: Scalar
    u: Scalar
    radius: Scalar
    direction: Vector
    sigma: Scalar
    delta: Scalar
    bulge: Scalar
    area: Scalar  # the root of A

    @staticmethod
    def at(point: Vector, spin: Scalar, least_radius: float = 1e-3) -> "Metric":
        radius, direction = maximum(length(point), least_radius), normalize(point)
        u = 1 / radius
        flat = (spin * u) ** 2
        sigma = 1 + flat * direction.z**2
        bulge = flat * (sigma + 2 * u)
        area = sqrt(sigma**2 + bulge * (1 - direction.z**2))
        return Metric(spin, u, radius, direction, sigma, 1 - 2 * u + flat, bulge, area)

    @property
    def falling_speed(self) -> Scalar:
        """From rest far away, past the observer with no angular momentum. 1 on the horizon."""
        return sqrt(2 * self.u * (1 + (self.spin * self.u) ** 2)) / self.area

    def dragged_energy(self, view: Vector) -> Scalar:
        """What the turning of space adds to the energy of a photon of unit frequency."""
        around = cross(self.direction, view).z
        return 2 * self.spin * self.u**2 * around / (self.area * sqrt(self.sigma))

    def falling_energy(self, view: Vector) -> Scalar:
        """At infinity, of a photon that the falling observer sees at unit frequency."""
        return 1 + self.falling_speed * dot(self.direction, view) + self.dragged_energy(view)

    def view_of(self, velocity: Vector) -> Vector:
        """The hovering view whose `launch` moves that way, against the length r^2 d(Mino time)."""
        outward, east = dot(velocity, self.direction), cross((0, 0, 1), self.direction)
        flattening = self.bulge / ((self.area + self.sigma) * self.area)
        across = velocity - self.direction * outward - east * (dot(east, velocity) * flattening)
        return normalize(across + self.direction * (outward / sqrt(maximum(self.delta, 1e-6))))

    def launch(self, view: Vector, infall: Scalar, energy: Scalar) -> Launch:
        """A radial boost leaves the part of the view that lies across the radius as it is."""
        per_energy = 1 / maximum(abs(energy), LEAST_ENERGY)
        direction, sigma, normal = self.direction, self.sigma, cross(self.direction, view)
        sideways = cross(normal, direction) * sigma + cross((0, 0, 1), direction) * (
            normal.z * self.bulge / (self.area + sigma)
        )
        velocity = sideways * (self.radius * per_energy / sqrt(sigma))
        return Launch(
            self.u, direction, infall * per_energy, velocity, per_energy, 2 * (energy > 0) - 1
        )


def hovers(sight: Sight) -> bool:
    """Whether it is known, as the nodes are built, that the camera is held in place."""
    return is_constant(sight.infall, 0)


def launch_with_spin(sight: Sight, spin: Scalar) -> Launch:
    """From the frame of the observer with no angular momentum, who may be falling."""
    if hovers(sight):
        # It sees nothing from inside the horizon, and much deeper its numbers would overflow.
        return _hovering(Metric.at(sight.origin, spin, least_radius=0.5), sight.view)
    return _falling(Metric.at(sight.origin, spin), sight)


def _hovering(metric: Metric, view: Vector) -> Launch:
    spin, u, radius, direction, sigma, delta, _, area = metric
    delta = maximum(delta, 1e-6)
    energy = (sigma * sqrt(delta) + 2 * spin * u**2 * cross(direction, view).z) / (
        area * sqrt(sigma)
    )
    start = metric.launch(view, -sqrt(sigma * delta) * dot(direction, view), energy)
    return start._replace(blueshift=start.blueshift * (radius > horizon_radius(spin)))


def _falling(metric: Metric, sight: Sight) -> Launch:
    """The boost of `Opening`, in which nothing divides by Delta."""
    lapse_squared = metric.sigma * metric.delta / metric.area**2
    boost = maximum(mix(sqrt(lapse_squared), 1 + metric.falling_speed, sight.infall), 1e-3)
    outwards = dot(metric.direction, sight.view) / 2
    ahead, aside = lapse_squared / boost * (0.5 - outwards), boost * (0.5 + outwards)
    energy = ahead + aside + metric.dragged_energy(sight.view)
    start = metric.launch(sight.view, (ahead - aside) * metric.area, energy)

    # Inside, light that has not come in through the horizon has come from no part of our universe.
    horizon = horizon_radius(metric.spin)
    entered = 2 * horizon * start.energy > metric.spin * cross(start.direction, start.velocity).z
    possible = mix(entered * (start.infall < 0), 1, metric.radius > horizon)
    return start._replace(blueshift=start.blueshift * possible)
