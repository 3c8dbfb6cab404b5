"""One passage through clouds whose field is drawn by lot, which is far cheaper than their noise.

The draws are correlated from step to step as that noise is. What the field does to the light is
the picture's own.
"""

from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import cos, dot, exp, log, maximum, minimum, mix, modulo, sin, sqrt, vector
from ..appearance import Clouds, Haze
from ..backdrop import Veil
from ..matter import clouds
from ..matter.gas import Gas, Photon
from ..spacetime.path import GreatCircle

_CELL = 0.45  # of Perlin's noise: the distance over which its correlation falls by e
# E-folds that fine detail adds to the light, along the plane and across it. Fitted to renders.
_MEAN_RELIEF = (-0.2, 0.06)
_OCTAVES = tuple(Clouds.ROUGHNESS ** (2 * octave) for octave in range(3))  # their variances


class Arc(NamedTuple):
    """Part of a path."""

    circle: GreatCircle
    impact: Scalar
    start: Scalar
    finish: Scalar
    radii: Vector  # at its start, middle and finish


class _March(NamedTuple):
    pattern: Scalar
    field: Scalar
    place: Vector  # in the noise's cells
    transmittance: Scalar
    moments: Vector  # the light, and that times its angle and times the transmittance before it


def normal(lot: Scalar) -> Scalar:
    """Tukey's approximation to the quantiles of a normal variable."""
    return 4.91 * (lot**0.14 - (1 - lot) ** 0.14)


@group("Drawn Clouds")
def drawn_clouds(gas: Gas, photon: Photon, arc: Arc, steps: Scalar, ray: Scalar) -> Veil:
    middle, half = (arc.start + arc.finish) / 2, (arc.finish - arc.start) / 2
    first, centre, last = 1 / arc.radii.x, 1 / arc.radii.y, 1 / arc.radii.z
    bulge = (2 * centre - first - last) / (2 * maximum(1 - cos(half), 1e-5))
    slope = (last - first) / (2 * maximum(sin(half), 1e-12))
    cells = vector(Clouds.AROUND, Clouds.UPWARD / (Haze.TOP * gas.thickness), Clouds.OUTWARD)
    cells *= sqrt(gas.settings.disk_pattern_scale)
    stride = 2 * half / (steps - 1)

    def point_at(angle: Scalar) -> clouds.Point:
        radius = 1 / maximum(centre + bulge * (cos(angle) - 1) + slope * sin(angle), 1e-7)
        return clouds.Point(arc.circle.at(middle + angle), constant(0), radius, constant(0))

    def step(index: Scalar, march: _March) -> _March:
        angle = stride * index - half
        point = point_at(angle)
        place = vector(angle, point.bearing.z, log(point.radius)) * cells
        apart = dot(place - march.place, place - march.place) / _CELL**2
        kept = dot(exp(vector(-1, -4, -16) * apart), _OCTAVES) * ((index > 0) / sum(_OCTAVES))
        lot = modulo((ray + 0.5) * modulo(sqrt(index * 7.3 + steps * 1.7), 1), 1)
        pattern = march.pattern * kept + normal(lot) * sqrt(1 - kept**2)
        field = clouds.field_of(gas, point, pattern)
        reach = point.radius * (stride / arc.impact * (index > 0))
        met = clouds.slice_between(gas, march.field, field, point.radius, reach)
        transmittance = march.transmittance * exp(-met.optical_depth)
        light = (march.transmittance - transmittance) * met.glow * clouds.heat(gas, point.radius)
        moments = vector(1, angle - stride * met.filled, march.transmittance) * light
        return _March(pattern, field, place, transmittance, march.moments + moments)

    start = _March(constant(0), constant(-1), vector(0, 0, 0), constant(1), vector(1e-30, 0, 0))
    *_, transmittance, moments = repeat(steps, start, step)
    where = point_at(moments.y / moments.x)
    glow = moments.x / (clouds.heat(gas, where.radius) * maximum(1 - transmittance, 1e-6))
    in_front = constant(1) if gas.style.ramp else moments.z / moments.x  # moments do not redden
    steepness = minimum(arc.circle.tilt * arc.impact / where.radius, 1)
    even = clouds.Detail(mix(*_MEAN_RELIEF, steepness), constant(0))
    source, opacity = clouds.skin(gas, photon, where, even, glow, in_front)
    clear = maximum(transmittance, 1e-12) ** opacity
    return Veil(source * (1 - clear), clear)
