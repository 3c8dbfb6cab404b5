"""The thin gas above and below the disk's sheet."""

from typing import NamedTuple

from ....expr import Scalar, constant, group
from ....expr.functions import clamp, dot, exp, log, maximum, minimum, mix, sqrt, vector
from ....expr.ordering import march
from ....expr.structure import unfolded
from ...appearance import Haze
from ...geodesics.segment import PathPoint, PathSegment, Photon
from ..gas import Gas
from ..transfer import Transfer
from ..turbulence import billows
from .glow import radiance
from .matter import Matter, edges, opacity_shift, painted
from .sheet import crossed_sheet

_PROFILE_AREA = Haze.TOP * 32 / 35  # of (1 - (height / TOP)^2)^3
_HAZE_EDGES = unfolded(Haze.RIM), unfolded(Haze.FRAY)
_FEWEST_BEHIND = 0.05  # samples to a radian behind the sheet, over those in front
_SIDEWAYS, _RADIAL = 2.0, 6.0  # samples a radian and an e-fold, for one sample a scale height
_DENSEST = 6.0  # times as many, at most, in dense haze


class _HazeSoFar(NamedTuple):
    transfer: Transfer
    in_front: Scalar  # transmittance from the camera to the sheet


@group("Sheet and Haze")
def sheet_in_haze(gas: Gas, segment: PathSegment, samples: Scalar) -> Transfer:
    geodesic, trajectory = segment.geodesic, segment.geodesic.trajectory
    (sheet_radiance, clear), crossing, on_sheet = crossed_sheet(gas, segment, segment.holds_centre)
    first, last = ends = segment.end_places(clear)
    drag_rate = (last.frame_drag - first.frame_drag) / maximum(
        segment.finish - segment.start, 1e-12
    )
    drag_at_camera = first.frame_drag - drag_rate * segment.start
    near, far = segment.outside(0.9 * gas.inner, ends)
    samples = segment.samples(samples, _wanted_samples(gas, segment, first.radius, last.radius))
    # Haze behind the sheet gets fewer samples, each of which stands for a longer step.
    to_sheet, plenty = clamp(crossing, near, far), maximum(sqrt(clear), _FEWEST_BEHIND)
    step = ((far - to_sheet) * plenty + (to_sheet - near)) / samples
    per_area = -step / trajectory.impact
    delay_rate = minimum(on_sheet.radius, gas.outer) / trajectory.impact

    def sample(_: Scalar, past: Scalar, so_far: _HazeSoFar) -> tuple[Scalar, _HazeSoFar]:
        behind = past > 0
        stretch = mix(1, 1 / plenty, behind)
        angle = past * stretch + to_sheet
        on_path = trajectory.place(angle).radius
        radius = gas.within(on_path)  # as the haze takes it, which Cycles then does once
        delay = (angle - crossing) * radius * delay_rate + on_sheet.delay
        frame_drag = (drag_rate * angle + drag_at_camera) * trajectory.has_drag
        point = PathPoint(trajectory.circle.at(angle), frame_drag, on_path, delay)
        source, optical_depth = haze(gas, geodesic.photon, point)
        radiance, before = so_far.transfer
        after = before * exp(optical_depth * radius * (stretch * per_area))
        radiance += source * ((before - after) * mix(1, clear, behind))
        in_front = mix(after, so_far.in_front, behind)
        return past + step, _HazeSoFar(Transfer(radiance, after), in_front)

    start = step * geodesic.jitter - (to_sheet - near), _HazeSoFar(Transfer.clear(), constant(1))
    (radiance, left), in_front = march(samples, start, sample, at_once=3)
    return Transfer(radiance + sheet_radiance * in_front, left * clear)


def _wanted_samples(gas: Gas, segment: PathSegment, first: Scalar, last: Scalar) -> Scalar:
    """So that none spans more than an eddy. `first` and `last` are the radii of the ends."""
    settings, trajectory = gas.settings, segment.geodesic.trajectory
    turn = segment.finish - segment.start
    pattern = _SIDEWAYS * turn + _RADIAL * abs(log(last / first))
    pattern = maximum(
        pattern * maximum(settings.disk_pattern_scale, 1), abs(segment.climb) / gas.thickness
    )
    # Of dense haze only the near side of a step is seen, which one sample does not stand for.
    optical_depth = settings.disk_density * settings.disk_haze / gas.thickness
    optical_depth *= turn * sqrt(first * last) / trajectory.impact
    per_height = gas.style.quality.adaptive_samples / Haze.TOP
    return per_height * clamp(optical_depth, pattern, _DENSEST * pattern)


@group("Haze")
def haze(gas: Gas, photon: Photon, point: PathPoint) -> Matter:
    radius, delay = gas.within(point.radius), point.delay * gas.settings.light_delay
    height = dot(point.direction, vector(0, 0, 1 / gas.thickness))
    eddies = gas.flow.eddies(point.direction, point.frame_drag, radius, height, delay)
    matter = _wispy(gas, photon, radius, height, billows(eddies))
    return painted(gas, point.direction, radius, matter, point.frame_drag)


def _wispy(gas: Gas, photon: Photon, radius: Scalar, height: Scalar, wisps: Scalar) -> Matter:
    """`height` is in scale heights."""
    settings = gas.settings
    stir = settings.disk_turbulence
    wisps *= stir
    room = maximum(1 - height**2 / Haze.TOP**2, 0)
    # Higher up, only the strongest eddies are left, which frays the top into wisps.
    usual = settings.disk_density * settings.disk_haze / (gas.thickness * _PROFILE_AREA)
    at_top = (Haze.CONTRAST + Haze.CONTRAST_AT_TOP) * usual
    contrast = room * (-Haze.CONTRAST_AT_TOP * usual) + at_top
    thinning = Haze.THINNING_AT_TOP * minimum(stir, 1) * usual
    cover = maximum(wisps * contrast + (room * thinning + (usual - thinning)), 0)
    density = edges(gas, radius, wisps, _HAZE_EDGES) * room**3 * cover
    density /= opacity_shift(gas, photon, radius)
    # Dusty wisps are cooler than the sheet, and stand out dark against it.
    dust = -settings.disk_dust
    glow = exp(wisps * (dust * Haze.DUST_CONTRAST) + dust * minimum(stir, 1))
    return Matter(radiance(gas, photon, radius, glow), density)
