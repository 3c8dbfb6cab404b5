"""A neutron star: an opaque, glowing ball that turns about Z, with a hot spot at each pole of a
tilted axis.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    acos,
    clamp,
    cos,
    dot,
    maximum,
    minimum,
    mix,
    modulo,
    rotate_z,
    sin,
    smoothstep,
    sqrt,
    vector,
)
from ...expr.ordering import computed_after, march
from ...expr.textures import noise
from ..geodesics.bounds import Ball
from ..geodesics.segment import PathPoint, PathSegment, Photon
from ..hole import Hole
from .gas import Gas
from .march import Coefficients, Sample
from .medium import Medium
from .transfer import Layer, Transfer

_STEPS = 5
_NEAR_ENOUGH = 2e-4  # of the radius
_TOP_SPEED = 0.9  # of the equator
_SPOT_EDGE = (0.6, 1.4)  # radii between which a spot fades
_MOTTLE_CELLS, _MOTTLE_HEAT, _MOTTLE_FRAYING = 4.0, 0.16, 0.5


class StellarSurface(Medium):
    @staticmethod
    def is_in(hole: Hole) -> bool:
        return hole.style.surface

    def bounds(self, gas: Gas) -> Ball:
        return Ball(gas.settings.surface_radius)

    def coefficients(self, gas: Gas, photon: Photon, sample: Sample) -> Coefficients:
        """It has no depth. With lensing off it is a mesh."""
        return Coefficients(constant((0, 0, 0)), constant(0))

    def split(self, gas: Gas, segment: PathSegment, cuts: Sequence[Scalar]) -> tuple[Layer, ...]:
        return (self.layer(gas, segment),)

    @group("Surface")
    def layer(self, gas: Gas, segment: PathSegment) -> Layer:
        geodesic, trajectory = segment.geodesic, segment.geodesic.trajectory
        radius = gas.settings.surface_radius
        angle, is_met = landing(segment, radius)
        place = trajectory.place(angle)
        point = PathPoint(
            trajectory.circle.at(angle), place.frame_drag, radius, geodesic.delay(place)
        )
        outflow = sqrt(1 - (trajectory.impact / radius) ** 2 * (1 - 2 / radius))
        light = surface_radiance(gas, geodesic.photon, Sample(point, outflow))
        return Layer(Transfer(light * is_met, 1 - is_met), angle)


class _Approach(NamedTuple):
    angle: Scalar
    u: Scalar


@group("Landing")
def landing(segment: PathSegment, radius: Scalar) -> tuple[Scalar, Scalar]:
    """The angle at which a ray first comes within a radius, and whether it does.

    Each step fits 1 / r with a parabola, through the last two places and curved as Binet's equation
    has it, and goes to where that lands, or else to its top. So a grazing ray is as easy as any.
    """
    place, start, finish = segment.geodesic.trajectory.place, segment.start, segment.finish
    target = 1 / maximum(radius, 1e-3)

    def step(_: Scalar, angle: Scalar, last: _Approach) -> tuple[Scalar, _Approach]:
        u, way = 1 / place(angle).radius, angle - last.angle
        mean = (u + last.u) / 2
        curving, short = maximum(mean - 3 * mean**2, 1e-3), target - u
        slope = (u - last.u) / way - curving * way / 2
        spare = slope**2 - 2 * curving * short
        lands = (spare > 0) * (slope > 0)
        ahead = mix((slope - sqrt(spare)) / curving, 2 * short / (slope + sqrt(spare)), lands)
        is_settled = abs(short) < _NEAR_ENOUGH * target / 4
        return clamp(angle + ahead * (1 - is_settled), start, finish), _Approach(angle, u)

    first = _Approach(start, 1 / place(start).radius)
    second = computed_after(mix(start, finish, 0.25), first.u)
    angle, u = march(_STEPS, (second, first), step)
    is_inside = first.u > target
    is_met = maximum(u > target * (1 - _NEAR_ENOUGH), is_inside) * segment.is_met
    return mix(angle, start, is_inside), is_met


@group("Surface's Light")
def surface_radiance(gas: Gas, photon: Photon, sample: Sample) -> Vector:
    settings, palette, point = gas.settings, gas.style.palette, sample.point
    radius, period, outward = maximum(point.radius, 3), settings.surface_period, point.outward
    turns = modulo(gas.time / period, 1) - point.delay * settings.light_delay / period
    fixed = rotate_z(outward, -math.tau * turns)
    mottle = noise(fixed, 4, 0.6, _MOTTLE_CELLS) * settings.surface_mottle
    pole = vector(sin(settings.spot_tilt), 0, cos(settings.spot_tilt))
    off_pole = acos(minimum(abs(dot(fixed, pole)), 1)) / maximum(settings.spot_size, 1e-6)
    spot = smoothstep(*_SPOT_EDGE, off_pole + _MOTTLE_FRAYING * mottle)
    heat = mix(settings.spot_heat, 1, spot) * (1 + _MOTTLE_HEAT * mottle)

    lapse_squared = 1 - 2 / radius
    rate = minimum(math.tau / period, _TOP_SPEED * sqrt(lapse_squared) / radius)
    speed_squared = (rate * radius) ** 2 * (1 - outward.z**2) / lapse_squared
    doppler = sqrt(1 - speed_squared) / maximum(1 - rate * photon.angular_momentum, 0.05)
    hue, beam = gas.seen_shifts(photon, doppler, sqrt(lapse_squared))
    # Eddington's grey atmosphere, which gives as much light in all as a black body does.
    limb = 0.5 + 0.75 * clamp(sample.outflow * doppler)
    temperature = settings.surface_temperature
    strength = palette.gain(temperature, heat * beam) * limb * settings.surface_brightness
    colour = palette.blackbody(temperature * heat * hue)
    deep, kept = palette.deepened(colour, settings.disk_saturation)
    return deep * (kept * strength)
