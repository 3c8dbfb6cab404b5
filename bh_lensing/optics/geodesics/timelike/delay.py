"""The horizon's logarithms, and how long light takes from a body to the camera."""

from typing import NamedTuple

from ....expr import Scalar, Vector, group
from ....expr.functions import distance, length, log, maximum, minimum, normalize
from ...spacetime.orbits import horizon_radius, inner_horizon_radius

FROZEN = 1e-3  # M over the horizon, where a body that is seen from outside stops
LET_THROUGH = 0.5  # M over the horizon, from where a camera's clock is no longer slowed


class Ingoing(NamedTuple):
    """What Kerr's ingoing time and azimuth have over Boyer and Lindquist's."""

    tortoise: Scalar
    winding: Scalar
    slope: Scalar  # of the tortoise coordinate, against the radius


@group("Ingoing Coordinates")
def ingoing(spin: Scalar, radius: Scalar, hold: Scalar) -> Ingoing:
    """Within `hold` of the horizon they run on in a straight line, and so stay finite."""
    outer, inner = horizon_radius(spin), inner_horizon_radius(spin)
    held = maximum(radius, outer + hold)
    near, far, gap = held - outer, held - inner, outer - inner
    deeper, slope = (radius - held) / (near * far), (held**2 + spin**2) / (near * far)
    tortoise = held + log(near) * (2 * outer / gap) - log(far) * (2 * inner / gap)
    winding = (log(near) - log(far)) * (spin / gap) + deeper * spin
    return Ingoing(tortoise + (radius - held) * slope, winding, slope)


class Viewer(NamedTuple):
    point: Vector
    tortoise: Scalar
    lag: Scalar  # of its own clock behind coordinate time, which it has only near the horizon

    @staticmethod
    def at(spin: Scalar, point: Vector, frozen: Scalar, let_through: Scalar) -> "Viewer":
        radius = length(point)
        outside = ingoing(spin, maximum(radius, horizon_radius(spin) + frozen), frozen).tortoise
        return Viewer(point, outside, ingoing(spin, radius, let_through).tortoise - outside)


@group("Light Travel Time")
def travel_time(viewer: Viewer, point: Vector, tortoise: Scalar) -> Scalar:
    """Along the first image's ray. It is exact if that is radial.

    To the straight line's excess over the radial one it adds Shapiro's delay, as a fit to rays with
    no spin that stays finite behind the hole. There `clearance` is 0, and in front it is 1.
    """
    radius, other, chord = length(point), length(viewer.point), distance(point, viewer.point)
    halfway = length(normalize(point) + normalize(viewer.point))
    clearance = minimum(halfway * maximum(radius, other) / (radius + other + chord), 1)
    depth = 1 / radius + 1 / other
    shapiro = (1 - clearance) ** 2 * (9.7 + 28.5 * depth) / (1 + 1.56 * clearance + 7.05 * depth)
    radial = abs(viewer.tortoise - tortoise) - viewer.lag
    return radial + (chord - abs(other - radius)) + shapiro
