"""One passage of a ray through the clouds.

Steps are short where the field is near 0. Nothing is left to chance, so there is no noise: the
cloud that gives most light lends its detail to the whole, and less so as another comes to rival it.
"""

from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import (
    clamp,
    computed_after,
    exp,
    floor,
    length,
    log,
    maximum,
    minimum,
    mix,
    modulo,
    smoothstep,
    vector,
)
from ..integrators.backdrop import Veil
from ..media import clouds
from ..media.gas import Gas
from .sightline import Sightline, Window, outside
from .stretch import Stretch
from .track import Span

_STEPS = 14  # in the first passage. Every quality has the same, since other steps find other wisps
_EVEN_SLICES, _SHORT = 7, (3.8, 4.2)  # of a passage that crosses no more of the noise's cells
_FAR = 1.4, 2.1  # disk radii to the camera. From nearer, even slices would show as hard edges
_SHORTEST, _PER_FIELD = 0.024, 0.045  # a step's length over the radius
_CLOSE_UP = 3.0, 4.0  # the first over the second is taken off a step at the camera, less from afar
_PROMINENCE = 0.42, 0.75  # shares of the light between which a cloud's detail sets in


class _Sample(NamedTuple):
    angle: Scalar
    radius: Scalar
    field: Scalar


class _Cloud(NamedTuple):
    entry: Scalar  # an angle
    light: Scalar


class _March(NamedTuple):
    ahead: Scalar  # the angle of the next sample
    last: _Sample
    current: _Cloud
    brightest: _Cloud
    transmittance: Scalar
    moments: Vector  # the light, and that times its angle and times the transmittance before it
    before_sheet: Vector  # light and transmittance


class Steps(NamedTuple):
    taken: Scalar
    compiled: Scalar  # a constant, and no fewer
    is_first: Scalar
    is_short: Scalar  # known to be, as the shader is compiled

    @staticmethod
    def in_passage(index: Scalar, known: Scalar, is_short: Scalar) -> "Steps":
        """Each image is thinner than the last, and gets half as many. In a loop, `known` is 0."""
        taken, most = (floor(_STEPS * constant(0.5) ** one + 0.5) for one in (index, known))
        return Steps(taken, mix(most, _EVEN_SLICES + 1, is_short), index < 0.5, is_short)


@group("Way Through Clouds")
def course(gas: Gas, sightline: Sightline, window: Window) -> tuple[Span, Scalar]:
    """The part of a window that holds clouds, and 1 where it is so short that a few steps do."""
    track = sightline.track
    first, last = (track.place(angle).radius for angle in (window.start, window.finish))
    near, far = outside(gas.stream_end, window, first, last)
    climb = track.circle.height_at(far) - track.circle.height_at(near)
    way = vector(far - near, climb, log(last / first)) * gas.cloud_cells
    is_far = smoothstep(*_FAR, sightline.head_start / gas.outer)
    return Span(near, far), smoothstep(*_SHORT, length(way)) * -is_far + is_far


@group("Clouds")
def cloud_layers(
    gas: Gas, sightline: Sightline, window: Window, steps: Steps
) -> tuple[tuple[Veil, Veil], Scalar]:
    """The clouds before the mid-plane, and those beyond it; and the mean angle of their light."""
    (near, far), shortness = course(gas, sightline, window)
    middle, half = (near + far) / 2, maximum(far - near, 0) / 2
    is_even = maximum(1 - steps.is_first, steps.is_short)
    evenness = mix(shortness, 1, is_even)
    stretch, per_angle = Stretch.of(sightline, middle, half), 1 / sightline.track.impact
    slices = minimum(steps.taken - 1, _EVEN_SLICES)
    has_sheet = clouds.share(gas) < 1  # if not, Cycles folds away all that keeps the two apart

    def step(index: Scalar, march: _March) -> _March:
        point, last = stretch.at(march.ahead), march.last
        # A short passage begins and ends where the gas does, and there are no clouds to find.
        has_ended = mix(march.ahead > half * 0.999, 1, is_even) * (index > slices - 0.5)
        is_end = mix(has_ended, 1, index < 0.5)
        here = _Sample(march.ahead, point.radius, clouds.field(gas, point, 1 - is_end * evenness))
        per_radius = here.radius * per_angle
        # The first sample only begins a slice.
        reach = (here.angle - last.angle) * per_radius * (index > 0)
        met = clouds.slice_between(gas, last.field, here.field, here.radius, reach)
        angle, radius = (mix(*ends, met.filled) for ends in zip(here[:2], last[:2], strict=True))
        transmittance = march.transmittance * exp(-met.optical_depth)
        light = (march.transmittance - transmittance) * met.glow * clouds.heat(gas, radius)
        moments = vector(1, angle, march.transmittance) * light + march.moments

        goes_on = last.field > 0
        current = _Cloud(
            mix(angle, march.current.entry, goes_on),
            march.current.light * goes_on + light * met.cloudiness,
        )
        brightest = _Cloud(
            mix(march.brightest.entry, current.entry, current.light > march.brightest.light),
            maximum(march.brightest.light, current.light),
        )
        is_before = (last.angle < window.centre - middle) * has_sheet
        before_sheet = mix(march.before_sheet, vector(moments.x, transmittance, 0), is_before)

        rest, left = half - here.angle, maximum(steps.taken - 1 - index, 1)
        shortening = 1 - _CLOSE_UP[0] / (point.delay + (sightline.head_start + _CLOSE_UP[1]))
        wanted = (abs(here.field) * _PER_FIELD + _SHORTEST) * shortening / per_radius
        stride = clamp(wanted, rest / left**2, rest * minimum(2 / left, 1))
        ahead = here.angle + mix(stride, minimum(half * (2 / slices), rest), evenness)
        orderly = computed_after(ahead, moments + before_sheet * has_sheet)
        orderly = computed_after(orderly, brightest.entry + brightest.light)
        ahead = mix(ahead, orderly, modulo(index, 2))
        return _March(ahead, here, current, brightest, transmittance, moments, before_sheet)

    one, none = constant(1), _Cloud(-half, constant(0))
    first = _March(
        -half, _Sample(-half, one, -one), none, none, one, vector(1e-30, 0, 0), vector(0, 1, 0)
    )
    march = repeat(steps.compiled, first, step, steady=gas.steady)
    return _shaded(gas, sightline, stretch, march), middle + march.moments.y / march.moments.x


def _shaded(gas: Gas, sightline: Sightline, stretch: Stretch, march: _March) -> tuple[Veil, Veil]:
    total = march.moments.x
    means = march.moments / total
    centre, entry = stretch.at(means.y), stretch.at(march.brightest.entry)
    glow = total / (clouds.heat(gas, centre.radius) * maximum(1 - march.transmittance, 1e-6))
    detail = clouds.detail(gas, entry, smoothstep(*_PROMINENCE, march.brightest.light / total))
    source, fraying = clouds.skin(gas, sightline.photon, centre, detail, glow, means.z)
    clear = maximum(march.transmittance, 1e-12) ** fraying
    light = source * (1 - clear)
    nearer = Veil(light * (march.before_sheet.x / total), march.before_sheet.y**fraying)
    seen = maximum(nearer.transmittance, 1e-12)
    return nearer, Veil((light - nearer.light) * (1 / seen), minimum(clear / seen, 1))
