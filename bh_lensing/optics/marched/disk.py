"""One cell of an arc's way through the disk."""

from typing import NamedTuple

from ...expr import Scalar, Vector, choose_in_script, constant
from ...expr.functions import clamp, exp, maximum, mix
from ..appearance import Haze
from ..geodesics.arc import Arc, Pace
from ..geodesics.observer import Shift
from ..integrators.backdrop import Veil
from ..media import clouds
from ..media.disk import haze, sheet
from ..media.gas import Gas, Photon

_SIDEWAYS, RADIAL = 2.0, 6.0  # cells a radian and an e-fold, for one cell a scale height
_DENSEST = 6.0  # times as many, at most, in dense haze
_CLOUD_CELL = 0.03  # of the radius, about as long as a step at a surface in nodes


class Cell(NamedTuple):
    start: Scalar
    finish: Scalar
    sample: Scalar


def disk_cell(gas: Gas, pace: Pace) -> Scalar:
    """The share of the arc that one cell spans."""
    settings, cells = gas.settings, gas.style.quality.marched_cells / Haze.TOP
    turn, falling = maximum(pace.turn, 1e-9), abs(pace.closing) / pace.radius
    pattern = (_SIDEWAYS * turn + RADIAL * falling) * maximum(settings.disk_pattern_scale, 1)
    pattern = maximum(abs(pace.climb) / gas.thickness, pattern)
    # Of dense haze only the near side of a cell is seen, which one sample does not stand for.
    optical_depth = settings.disk_density * settings.disk_haze / gas.thickness
    pace_in_radii = pace.speed / pace.radius
    in_haze = cells * clamp(optical_depth * pace_in_radii, pattern, _DENSEST * pattern)
    in_clouds = maximum(pace_in_radii / _CLOUD_CELL, abs(pace.climb) / gas.thickness)
    cloudy = clouds.share(gas)
    return 1 / maximum(in_haze * (cloudy < 1), in_clouds * (cloudy > 0))


def cross_disk(gas: Gas, shift: Shift, arc: Arc, hole: int, cell: Cell, veil: Veil) -> Veil:
    cloudy = clouds.share(gas)
    if gas.style.disk == "VOLUME":
        veil = choose_in_script(cloudy > 0, _cross_clouds(gas, shift, arc, hole, cell, veil), veil)
    flat = _cross_sheet(clouds.left_in_sheet(gas), shift, arc, hole, cell, veil)
    return choose_in_script(cloudy < 1, flat, veil)


def _cross_clouds(gas: Gas, shift: Shift, arc: Arc, hole: int, cell: Cell, veil: Veil) -> Veil:
    """Each cell is shaded on its own, where the ray enters the cloud in it."""

    def point(share: Scalar) -> clouds.Point:
        spot = arc.spot(hole, share)
        return clouds.Point(spot.bearing, constant(0), spot.radius, spot.delay)

    pace = arc.pace(hole, (cell.start + cell.finish) / 2)
    before, after = (clouds.field(gas, point(share)) for share in (cell.start, cell.finish))
    reach = pace.speed * (cell.finish - cell.start) / pace.radius
    met = clouds.slice_between(gas, before, after, pace.radius, reach)
    entry = mix(cell.start, cell.finish, (1 - met.filled) * (before < 0))
    photon = Photon(arc.spot(hole, entry).angular_momentum, shift)
    detail = clouds.detail(gas, point(entry), met.cloudiness)
    source, fraying = clouds.skin(gas, photon, point(entry), detail, met.glow, veil.transmittance)
    clear = exp(-met.optical_depth * fraying)
    lit = choose_in_script(
        met.optical_depth > 0, veil.over(Veil(source * (1 - clear), clear)), veil
    )
    inside = (pace.radius > gas.stream_end) * (pace.radius < gas.outer)
    return choose_in_script(inside * (abs(pace.height) < Haze.TOP * gas.thickness), lit, veil)


def _cross_sheet(gas: Gas, shift: Shift, arc: Arc, hole: int, cell: Cell, veil: Veil) -> Veil:
    source, optical_depth = Veil.clear().light, constant(0)
    if gas.style.disk == "VOLUME":
        pace, spot = arc.pace(hole, cell.sample), arc.spot(hole, cell.sample)
        matter = haze(
            gas, Photon(spot.angular_momentum, shift), spot.bearing, spot.radius, spot.delay
        )
        inside = (abs(pace.height) < Haze.TOP * gas.thickness) * _between_edges(gas, pace.radius)
        way = pace.speed * (cell.finish - cell.start) / spot.radius
        hazy = matter._replace(optical_depth=matter.optical_depth * way)
        source, optical_depth = choose_in_script(
            inside, hazy, matter._replace(source=source, optical_depth=optical_depth)
        )

    def layer(source: Vector, optical_depth: Scalar) -> Veil:
        return Veil(source * (1 - exp(-optical_depth)), exp(-optical_depth))

    before, after = (arc.pace(hole, share).height for share in (cell.start, cell.finish))
    crossing = plane_crossing(arc, hole, cell.start, cell.finish)
    pace, spot = arc.pace(hole, crossing), arc.spot(hole, crossing)
    steepness = abs(pace.climb) * pace.radius / pace.speed
    photon = Photon(spot.angular_momentum, shift)
    dense = layer(*sheet(gas, photon, spot.bearing, spot.radius, steepness, spot.delay))
    # The sheet splits the cell's haze in two.
    nearer = (crossing - cell.start) / (cell.finish - cell.start)
    split = veil.over(layer(source, optical_depth * nearer)).over(dense)
    split = split.over(layer(source, optical_depth * (1 - nearer)))
    unsplit = choose_in_script(optical_depth > 0, veil.over(layer(source, optical_depth)), veil)
    # A camera that lies in the plane is no crossing.
    crosses = (abs(before) > 0) * (1 - (before * after > 0))
    return choose_in_script(
        crosses, choose_in_script(_between_edges(gas, pace.radius), split, unsplit), unsplit
    )


def plane_crossing(arc: Arc, hole: int, start: Scalar, finish: Scalar) -> Scalar:
    """The share at which the arc crosses a hole's plane z = 0, given that it does between two."""
    before, after = (arc.pace(hole, share).height for share in (start, finish))
    share = mix(start, finish, before / (before - after))
    for _ in range(2):
        pace = arc.pace(hole, share)
        share = clamp(share - pace.height / pace.climb, start, finish)
    return share


def _between_edges(gas: Gas, radius: Scalar) -> Scalar:
    return (radius > gas.inner) * (radius < gas.outer)
