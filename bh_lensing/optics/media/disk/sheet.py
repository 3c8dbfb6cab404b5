"""The dense gas in the disk's mid-plane, which carries the finest detail.

A ray crosses it at one known point, so it is sharp and free of noise however few samples there are.
"""

import math
from typing import NamedTuple

from ....expr import Real, Scalar, Vector, constant, group, repeat
from ....expr.functions import (
    clamp,
    exp,
    log,
    maximum,
    minimum,
    mix,
    smoothstep,
    sqrt,
)
from ....expr.structure import unfolded
from ...appearance import Sheet
from ...geodesics.segment import PathPoint, PathSegment, Photon, defocusing
from ..gas import Gas
from ..transfer import Transfer
from ..turbulence import streaks
from .glow import radiance
from .matter import Matter, edges, opacity_shift, outwardness, painted

_SHEET_EDGES = unfolded(Sheet.RIM), unfolded(1)
_FLATTEST = 0.1  # past which the pattern along the orbit would go too


class SheetHit(NamedTuple):
    transfer: Transfer
    angle: Scalar
    point: PathPoint


def crossed_sheet(gas: Gas, segment: PathSegment, is_crossed: Scalar) -> SheetHit:
    geodesic, trajectory = segment.geodesic, segment.geodesic.trajectory
    angle = minimum(clamp(segment.centre, segment.start, segment.finish), trajectory.end)
    there = trajectory.place(angle)
    point = PathPoint(
        trajectory.circle.at(angle), there.frame_drag, there.radius, geodesic.delay(there)
    )
    steepness = trajectory.circle.tilt * trajectory.impact / there.radius
    # A grazing ray's footprint is drawn out along it, and the pattern is finest along the radius.
    slant = sqrt(1 - (trajectory.impact / there.radius) ** 2) / maximum(steepness, _FLATTEST)
    footprint = geodesic.footprint(point) * (defocusing(angle) + maximum(slant, 1))
    source, optical_depth = sheet(gas, geodesic.photon, point, steepness, footprint)
    clear = mix(1, exp(-optical_depth), is_crossed)
    transfer = Transfer(source * (1 - clear), clear)
    return SheetHit(segment.skipping(is_crossed, transfer, Transfer.clear()), angle, point)


@group("Sheet")
def sheet(
    gas: Gas, photon: Photon, point: PathPoint, steepness: Scalar, footprint: Scalar
) -> Matter:
    """`steepness` is the ray's momentum across the plane, over its energy: in flat space, the sine
    of its angle to the plane.
    """
    radius, delay = gas.within(point.radius), point.delay * gas.settings.light_delay
    eddies = gas.flow.eddies(point.direction, point.frame_drag, radius, None, delay)
    lanes, filaments, unseen = streaks(eddies, footprint * gas.flow.cells.z)

    def add(index: Scalar, sums: tuple[Vector, Scalar]) -> tuple[Vector, Scalar]:
        """The mean over what is unseen, by Gauss-Hermite quadrature on two points."""
        there = unseen * (2 * index - 1) + filaments
        source, optical_depth = streaked_sheet(gas, photon, radius, steepness, lanes, there)
        clear = exp(-optical_depth)
        return sums[0] + source * (1 - clear), sums[1] + clear

    light, clear = repeat(2, (constant((0, 0, 0)), constant(0)), add)
    matter = Matter(light * (1 / (2 - clear)), -log(maximum(clear / 2, 1e-30)))
    return painted(gas, point.direction, radius, matter, point.frame_drag)


@group("Streaks")
def streaked_sheet(
    gas: Gas, photon: Photon, radius: Scalar, steepness: Scalar, lanes: Scalar, filaments: Scalar
) -> Matter:
    settings = gas.settings
    stir = settings.disk_turbulence
    outward = outwardness(gas, radius)

    def mixed(weights: tuple[float, float], gain: Real = 1.0, plus: Real = 0.0) -> Scalar:
        first, second = (constant(weight) * gain for weight in weights)
        return lanes * first + (filaments * second + plus)

    dustiness = mixed(Sheet.DUST, plus=Sheet.DUST_OUTWARD * outward)
    dust = smoothstep(Sheet.DUST_ONSET, Sheet.DUST_ONSET + Sheet.DUST_RANGE, dustiness)
    dust *= settings.disk_dust * minimum(stir, 1)
    glow = exp(mixed(Sheet.GLOW, stir, -Sheet.GLOW_BALANCE * stir**2)) * (1 - dust) ** 3
    clumping = mixed(Sheet.CLUMPS, stir, -Sheet.CLUMP_BALANCE * stir)
    clumps = exp(clumping * (Sheet.CLUMPS_AT_RIM + outward) + Sheet.DUST_OPACITY * dust)
    fraction = 1 - settings.disk_haze if gas.style.disk == "VOLUME" else 1.0
    density = settings.disk_density * fraction * math.hypot(1, Sheet.SLANT)
    sine = minimum(steepness * opacity_shift(gas, photon, radius), 1)
    slanted = density * clumps / sqrt(sine**2 + Sheet.SLANT**2)
    optical_depth = edges(gas, radius, mixed(Sheet.FRAY, stir), _SHEET_EDGES) * slanted
    return Matter(radiance(gas, photon, radius, glow), optical_depth)


@group("Smooth Face")
def smooth_face(gas: Gas, photon: Photon, radius: Scalar) -> Vector:
    """The radiance of the disk's face with its pattern evened out, for lighting the scene."""
    radius = gas.within(radius)
    settings = gas.settings
    lost_to_dust = (
        Sheet.MEAN_LOSS_TO_DUST * settings.disk_dust * minimum(settings.disk_turbulence, 1)
    )
    cover = edges(gas, radius, unfolded(0), _SHEET_EDGES)
    opacity = 1 - exp(-2 * settings.disk_density * cover)
    return radiance(gas, photon, radius, 1 - lost_to_dust) * opacity
