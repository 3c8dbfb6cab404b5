"""The disk's gas as clouds: a coarse field gives their shapes, and fine detail lies on their skins.

The field is positive inside a cloud, and in proportion to its density. A ray takes it as linear
between two samples, so a few samples find a surface. That is shaded once, with every octave.
"""

from dataclasses import replace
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
    tanh,
    vector,
)
from ....expr.textures import noise
from ...appearance import CloudBlur, Clouds, Haze
from ...geodesics.segment import PathPoint, Photon
from ..gas import Gas
from ..turbulence import Eddies, Octaves
from .glow import radiance
from .matter import Matter, opacity_shift, painted

_TO_UNIT_DEVIATION = 3.2
_SMOOTHSTEP_SPREAD = 5**0.5  # half its width, over the deviation of the step that it blurs


class Slice(NamedTuple):
    """The gas between two samples of the field."""

    optical_depth: Scalar
    filled: Scalar  # the fraction of its length that is in a cloud
    cloudiness: Scalar  # the fraction of its optical depth that is cloud, and not haze
    glow: Scalar


class Detail(NamedTuple):
    relief: Scalar  # e-folds of the glow
    wisps: Scalar  # noise with a deviation of 1, by which thin gas is torn
    unseen: Scalar  # the fraction of that noise's variance that is left out


def fraction(gas: Gas) -> Scalar:
    """A thin disk has no depth to hold clouds."""
    return gas.settings.disk_clouds * (gas.style.disk == "VOLUME")


def left_in_sheet(gas: Gas) -> Gas:
    """The gas that is still a sheet under haze."""
    density = gas.settings.disk_density * (1 - fraction(gas)) ** 2
    return replace(gas, settings=replace(gas.settings, disk_density=density))


@group("Cloud Field")
def field(gas: Gas, point: PathPoint, stirred: Scalar, octaves: Octaves) -> Scalar:
    """Where it is not `stirred` it is its mean, which needs no noise."""
    eddies = _eddies(gas, point, gas.cloud_cells)

    def add(index: Scalar, total: Scalar) -> Scalar:
        where, weight = eddies.generation(index)
        return total + noise(where, octaves.detail, Clouds.ROUGHNESS) * weight

    pattern = repeat(eddies.overlap, constant(0), add)
    whole = _field_of(gas, point, pattern, octaves.gain * _TO_UNIT_DEVIATION)
    return mix(_field_of(gas, point, constant(0)), whole, stirred)


def _field_of(gas: Gas, point: PathPoint, pattern: Scalar, gain: Real = 1.0) -> Scalar:
    """For a pattern to which `gain` gives a deviation of 1."""
    stir = gain * minimum(gas.settings.disk_turbulence, Clouds.MOST_STIR)
    cover = _room(gas, point.radius) * Clouds.COVER_INWARD + Clouds.COVER
    cover += _towards_top(gas, point, -Clouds.CLEARING_AT_TOP)
    cover += _plunge(gas, point.radius) * -Clouds.CLEARING_IN_STREAMS
    return pattern * stir + cover


@group("Cloud Slice")
def slice_between(
    gas: Gas, before: Scalar, after: Scalar, radius: Scalar, reach: Scalar, blur: Scalar
) -> Slice:
    """From the field at its two ends. `reach` is its length over its radius.

    `blur` is how much the field differs within a pixel. No edge is drawn sharper than that.
    """
    settings = gas.settings
    first, last = maximum(before, 0), maximum(after, 0)
    filled = (first + last) / (abs(before) + (abs(after) + 1e-9))
    # Opacity falls outwards, so that the rim is smoke and not rubble.
    scale = settings.disk_density * fraction(gas) ** 2 / (Haze.TOP * gas.thickness)
    column = reach * _room(gas, radius) * (scale * (Clouds.OPACITY / 2))
    cloud, haze = (first + last) * filled, settings.disk_haze * (2 * Clouds.HAZE / Clouds.OPACITY)
    cloud /= cloud * column * (blur / (first + last + 1e-6)) ** 2 * CloudBlur.CLEARNESS + 1
    density = smoothstep(*Clouds.HAZE_FROM, before + after) * haze + cloud
    optical_depth = density * column
    # The light comes from about one optical depth in. Where that is thin gas, it is a hot skin.
    seen = mix(first, last, (optical_depth * (4 / 3) + 4) ** -0.5)
    core = exp(-Clouds.CORE_DARKNESS * _dustiness(gas))
    depth = blur * CloudBlur.SKIN + 1 / Clouds.SKIN_SHARPNESS
    glow = exp(-seen / depth) * ((1 - core) * Clouds.SKIN_GLOW) + core
    return Slice(optical_depth, filled, cloud / (density + 1e-9), glow)


def detail(gas: Gas, entry: PathPoint, footprint: Scalar, strength: Scalar) -> Detail:
    """Where a ray enters a cloud."""
    cells = sqrt(gas.settings.disk_pattern_scale) * vector(*Clouds.FINE_CELLS)
    coarse, fine = _eddies(gas, entry, gas.cloud_cells), _eddies(gas, entry, cells)
    broad = Octaves.within(footprint * gas.cloud_cells.z * 2, 3, Clouds.RELIEF_ROUGHNESS)
    narrow = Octaves.within(footprint * cells.z, Clouds.FINE_DETAIL, Clouds.FINE_ROUGHNESS)

    def add(index: Scalar, sums: tuple[Scalar, Scalar]) -> tuple[Scalar, Scalar]:
        where, weight = coarse.generation(index)
        here, inwards = (
            noise(where - (0, 0, step), broad.detail, Clouds.RELIEF_ROUGHNESS)
            for step in (0, Clouds.RELIEF_STEP)
        )
        wound = fine.generation(index)[0] + vector(*Clouds.FINE_WARP) * here
        wisps = noise(wound, narrow.detail * (strength > 0), Clouds.FINE_ROUGHNESS)
        return sums[0] + (here - inwards) * weight, sums[1] + wisps * weight

    # A face that looks towards the hole is heated by it.
    facing, wisps = repeat(coarse.overlap, (constant(0), constant(0)), add)
    stir = gas.settings.disk_turbulence * strength
    wisps *= narrow.gain * minimum(stir, 1) * Clouds.PER_DEVIATION
    seen = narrow.variance * minimum(stir, 1) ** 2
    # Light leaks from the creases between billows.
    creases = (sqrt(seen) * 0.8 - abs(wisps)) * Clouds.CREASES
    relief = facing * (broad.gain * stir * Clouds.RELIEF) + (wisps * Clouds.FILAMENTS + creases)
    relief = tanh(relief / Clouds.MOST_RELIEF) * Clouds.MOST_RELIEF
    balance = broad.variance * stir**2 * Clouds.RELIEF_BALANCE + seen * Clouds.FINE_BALANCE
    return Detail(relief - balance, wisps, 1 - seen)


def skin(
    gas: Gas,
    photon: Photon,
    point: PathPoint,
    detail: Detail,
    glow: Scalar,
    in_front: Scalar,
    optical_depth: Scalar,
) -> Matter:
    """Its `optical_depth` is a factor. `in_front` is the transmittance of the dust before it."""
    cooling = _towards_top(gas, point, Clouds.COOLING_AT_TOP * _dustiness(gas))
    # Half of the contrast is temperature, and half is dust, which does not turn the gas red.
    half = sqrt(glow * exp(detail.relief - cooling) * Clouds.GLOW)
    radius = gas.within(point.radius)
    source = radiance(gas, photon, radius, half) * (half * (1 - _plunge(gas, point.radius)) ** 2)
    reddening = vector(*Clouds.REDDENING) ** ((1 - in_front) * _dustiness(gas))
    source = gas.style.palette.filtered(source, reddening)
    edge = sqrt(detail.unseen * _SMOOTHSTEP_SPREAD**2 + Clouds.TORN_EDGE**2)
    solidity = log(optical_depth * (1 / Clouds.TORN_DEPTH) + 0.3) * Clouds.SOLIDITY + detail.wisps
    fraying = smoothstep(-edge, edge, solidity) * Clouds.WISP_DENSITY
    fraying /= opacity_shift(gas, photon, radius)
    return painted(gas, point.direction, radius, Matter(source, fraying), point.frame_drag)


def heat(gas: Gas, radius: Scalar) -> Scalar:
    """Roughly the flux, by which a march weights each cloud."""
    return maximum(radius, gas.inner) ** (gas.settings.disk_falloff * -3)


def _dustiness(gas: Gas) -> Scalar:
    return sqrt(gas.settings.disk_dust * minimum(gas.settings.disk_turbulence, 1))


def _towards_top(gas: Gas, point: PathPoint, at_top: Scalar | float) -> Scalar:
    """It grows as the square of the height."""
    return point.direction.z**2 * (at_top / (Haze.TOP * gas.thickness) ** 2)


def _room(gas: Gas, radius: Scalar) -> Scalar:
    """1 up to the inner edge, and 0 from the outer."""
    return clamp(radius * -gas.per_width + gas.outer * gas.per_width)


@group("Plunge")
def _plunge(gas: Gas, radius: Scalar) -> Scalar:
    """0 from the inner edge outwards, and 1 where the streams end."""
    per_length = -1 / (gas.inner - gas.stream_end)
    return clamp(radius * per_length + -gas.inner * per_length)


@group("Cloud Eddies")
def _eddies(gas: Gas, point: PathPoint, fineness: Vector) -> Eddies:
    """Inside the inner edge, the edge's own eddies are drawn out along a spiral."""
    direction = point.direction
    orbit, plunge = maximum(point.radius, gas.inner), _plunge(gas, point.radius)
    fallen = 1 - gas.stream_end / gas.inner
    e_folds = log(orbit) + plunge * (fallen * -Clouds.STREAM_CELLS)
    girth = direction.z * fineness.y + fineness.x
    at_rest = vector(direction.x * girth, direction.y * girth, e_folds * fineness.z)
    turned = point.frame_drag + plunge * (fallen * -Clouds.STREAM_WINDING)
    return gas.flow.sheared(at_rest, turned, orbit, e_folds, point.delay * gas.settings.light_delay)
