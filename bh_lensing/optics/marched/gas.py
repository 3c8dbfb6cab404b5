"""Gathers the gas's light along one arc, in cells as small as the pattern, striding over gaps."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from ...expr import Scalar, choose_in_script, constant, repeat
from ...expr.functions import clamp, maximum, minimum, mix, sqrt
from ..appearance import Haze
from ..geodesics.arc import Arc, Pace
from ..geodesics.observer import Shift
from ..integrators.backdrop import OPAQUE, Veil
from ..media.gas import Gas, Photon
from ..media.jets import EDGE, jet_light
from .disk import RADIAL, Cell, cross_disk, disk_cell

_MOST_CELLS = 4096  # in one arc: only a guard, so that no setting can hang a render
_WHOLE = 2.0  # a share that is longer than any arc


class _March(NamedTuple):
    share: Scalar
    veil: Veil


def gather(
    gases: Sequence[Gas], shift: Shift, arc: Arc, stop: Scalar, jitter: Scalar, veil: Veil
) -> Veil:
    """The veil with the gas along the arc, up to the share `stop`, put behind it."""
    lit = {i: gas for i, gas in enumerate(gases) if gas.style.disk != "NONE" or gas.style.jets}
    if not lit:
        return veil

    def cross(cell: Cell, veil: Veil) -> Veil:
        for hole, gas in lit.items():
            if gas.style.jets:
                veil = _jet(gas, shift, arc, hole, cell, veil)
            if gas.style.disk != "NONE":
                veil = cross_disk(gas, shift, arc, hole, cell, veil)
        return veil

    if len(lit) == 1 and not any(g.style.jets or g.style.disk == "VOLUME" for g in lit.values()):
        return cross(Cell(constant(0), stop, constant(0)), veil)

    def advance(_: Scalar, march: _March) -> _March:
        start = march.share
        stride = reduce(minimum, (_stride(gas, arc.pace(i, start)) for i, gas in lit.items()))
        finish = minimum(start + maximum(stride, 1 / _MOST_CELLS), stop)
        return _March(finish, cross(Cell(start, finish, mix(start, finish, jitter)), march.veil))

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
        cell = disk_cell(gas, pace)
        strides.append(maximum(cell, gap(abs(pace.height) - Haze.TOP * gas.thickness, gas.outer)))
    if style.jets:
        cell = 1 / (cells * maximum(turn / settings.jet_width, RADIAL * falling))
        off_axis = sqrt(1 - pace.height**2) - EDGE * settings.jet_width
        strides.append(maximum(cell, gap(off_axis, settings.jet_length)))
    return reduce(minimum, strides)


def _jet(gas: Gas, shift: Shift, arc: Arc, hole: int, cell: Cell, veil: Veil) -> Veil:
    pace, spot = arc.pace(hole, cell.sample), arc.spot(hole, cell.sample)
    closing = clamp(pace.closing / pace.speed, -1, 1)
    photon = Photon(spot.angular_momentum, shift)
    glow = jet_light(gas, photon, spot.bearing, spot.radius, closing, spot.delay)
    lit = veil.over(Veil(glow * (pace.speed * (cell.finish - cell.start)), constant(1)))
    near_axis = 1 - pace.height**2 < (EDGE * gas.settings.jet_width) ** 2
    return choose_in_script(near_axis * (pace.radius < gas.settings.jet_length), lit, veil)
