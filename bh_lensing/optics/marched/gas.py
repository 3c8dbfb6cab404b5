"""Gathers the gas's light along one arc, in cells as small as the pattern, striding over gaps."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from ...expr import Scalar, Vector, choose_in_script, constant, repeat
from ...expr.functions import clamp, exp, maximum, minimum, mix, sqrt
from ..appearance import Haze
from ..backdrop import Veil
from ..matter.disk import haze, sheet
from ..matter.gas import Gas, Photon
from ..matter.jets import EDGE, jet_light
from ..spacetime.observer import Shift
from .arc import Arc, Pace

OPAQUE = 1e-4  # a transmittance behind which nothing more is looked for
_MOST_CELLS = 4096  # in one arc: only a guard, so that no setting can hang a render
_WHOLE = 2.0  # a share that is longer than any arc
_SIDEWAYS, _RADIAL = 2.0, 6.0  # cells a radian and an e-fold, for one cell a scale height
_DENSEST = 6.0  # times as many, at most, in dense haze


class _March(NamedTuple):
    share: Scalar
    veil: Veil


class _Cell(NamedTuple):
    start: Scalar
    finish: Scalar
    sample: Scalar


def gather(
    gases: Sequence[Gas], shift: Shift, arc: Arc, stop: Scalar, jitter: Scalar, veil: Veil
) -> Veil:
    """The veil with the gas along the arc, up to the share `stop`, put behind it."""
    lit = {i: gas for i, gas in enumerate(gases) if gas.style.disk != "NONE" or gas.style.jets}
    if not lit:
        return veil

    def cross(cell: _Cell, veil: Veil) -> Veil:
        for hole, gas in lit.items():
            if gas.style.jets:
                veil = _jet(gas, shift, arc, hole, cell, veil)
            if gas.style.disk != "NONE":
                veil = _disk(gas, shift, arc, hole, cell, veil)
        return veil

    if len(lit) == 1 and not any(g.style.jets or g.style.disk == "VOLUME" for g in lit.values()):
        return cross(_Cell(constant(0), stop, constant(0)), veil)

    def advance(_: Scalar, march: _March) -> _March:
        start = march.share
        stride = reduce(minimum, (_stride(gas, arc.pace(i, start)) for i, gas in lit.items()))
        finish = minimum(start + maximum(stride, 1 / _MOST_CELLS), stop)
        return _March(finish, cross(_Cell(start, finish, mix(start, finish, jitter)), march.veil))

    def done(march: _March) -> Scalar:
        return 1 - (march.share < stop) * (march.veil.transmittance > OPAQUE)

    return repeat(_MOST_CELLS + 1, _March(constant(0), veil), advance, done).veil


def _stride(gas: Gas, pace: Pace) -> Scalar:
    """One cell, or as far as there is surely no gas. Thin disks get cells to keep them in order."""
    settings, style = gas.settings, gas.style
    cells = style.quality.marched_cells / Haze.TOP
    turn, falling = maximum(pace.turn, 1e-9), abs(pace.closing) / pace.radius

    def gap(latitude: Scalar, reach: Scalar) -> Scalar:
        # The radius is convex, so its tangent reaches any sphere first.
        outside = (pace.radius - reach) / maximum(pace.closing, 1e-9)
        return minimum(maximum(0.7 * latitude / turn, outside), _WHOLE)

    strides = []
    if style.disk != "NONE":
        pattern = (_SIDEWAYS * turn + _RADIAL * falling) * maximum(settings.disk_pattern_scale, 1)
        pattern = maximum(abs(pace.climb) / gas.thickness, pattern)
        # Of dense haze only the near side of a cell is seen, which one sample does not stand for.
        optical_depth = settings.disk_density * settings.disk_haze / gas.thickness
        cell = 1 / (
            cells * clamp(optical_depth * pace.speed / pace.radius, pattern, _DENSEST * pattern)
        )
        strides.append(maximum(cell, gap(abs(pace.height) - Haze.TOP * gas.thickness, gas.outer)))
    if style.jets:
        cell = 1 / (cells * maximum(turn / settings.jet_width, _RADIAL * falling))
        off_axis = sqrt(1 - pace.height**2) - EDGE * settings.jet_width
        strides.append(maximum(cell, gap(off_axis, settings.jet_length)))
    return reduce(minimum, strides)


def _disk(gas: Gas, shift: Shift, arc: Arc, hole: int, cell: _Cell, veil: Veil) -> Veil:
    source, optical_depth = Veil.clear().light, constant(0)
    if gas.style.disk == "VOLUME":
        pace, spot = arc.pace(hole, cell.sample), arc.spot(hole, cell.sample)
        matter = haze(
            gas, Photon(spot.angular_momentum, shift), spot.bearing, spot.radius, spot.delay
        )
        inside = (abs(pace.height) < Haze.TOP * gas.thickness) * _between_edges(gas, pace.radius)
        hazy = matter._replace(
            optical_depth=matter.optical_depth * pace.speed * (cell.finish - cell.start)
        )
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


def _jet(gas: Gas, shift: Shift, arc: Arc, hole: int, cell: _Cell, veil: Veil) -> Veil:
    pace, spot = arc.pace(hole, cell.sample), arc.spot(hole, cell.sample)
    closing = clamp(pace.closing / pace.speed, -1, 1)
    photon = Photon(spot.angular_momentum, shift)
    glow = jet_light(gas, photon, spot.bearing, spot.radius, closing, spot.delay)
    lit = veil.over(Veil(glow * (pace.speed * (cell.finish - cell.start)), constant(1)))
    near_axis = 1 - pace.height**2 < (EDGE * gas.settings.jet_width) ** 2
    return choose_in_script(near_axis * (pace.radius < gas.settings.jet_length), lit, veil)
