"""One crossing of the clouds.

Steps are short where the field is near 0. The cloud that gives most light lends its detail to the
whole. From afar that fades as another comes to rival it, so there is no noise. From close by, where
it would leave flat patches, the samples of a pixel take turns among the rivals instead.
"""

from functools import partial
from typing import NamedTuple

from ....expr import Scalar, Vector, constant, group
from ....expr.blender import choose_per_frame
from ....expr.functions import (
    clamp,
    exp,
    floor,
    length,
    log,
    maximum,
    minimum,
    mix,
    smoothstep,
    sqrt,
    vector,
)
from ....expr.ordering import march
from ....expr.structure import pairwise
from ...appearance import CloudBlur, Clouds
from ...geodesics.segment import Geodesic, LocalFit, PathSegment, defocusing
from ..gas import Gas
from ..transfer import OPAQUE, Transfer
from ..turbulence import Octaves
from . import cloud_field

_STEPS = 14  # in the first crossing. Every quality has the same, since other steps find other wisps
_CLOSE_STEPS = 12  # more, for a camera over the disk, whose rays run a long way in it
_EVEN_SLICES, _SHORT = 7, (3.8, 4.2)  # of a crossing that crosses no more of the noise's cells
_FAR = 1.4, 2.1  # disk radii to the camera. From nearer, even slices would show as hard edges
_SHORTEST, _PER_FIELD = 0.024, 0.045  # a step's length over the radius
_ADAPTIVE_STEP = 0.03  # the same, on average, where there can be any number
_CLOSE_UP = 3.0, 4.0  # the first over the second is taken off a step at the camera, less from afar
_FIELD_SLANT, _DETAIL_SLANT = 2.5, (0.7, 4.2)  # by which a footprint is drawn out on a cloud
_PROMINENCE = 0.42, 0.75  # fractions of the light between which a cloud's detail sets in
_CLOSE_PROMINENCE = 0.28  # added to that fraction
_RIVALRY = 0.06  # by which either rival's fraction may differ from a half


class _FieldSample(NamedTuple):
    angle: Scalar
    radius: Scalar
    field: Scalar


class _Cloud(NamedTuple):
    entry: Scalar  # an angle
    light: Scalar


class _CloudsSoFar(NamedTuple):
    last: _FieldSample
    current: _Cloud
    chosen: _Cloud
    transmittance: Scalar
    moments: Vector  # the light, and that times its angle and times the transmittance before it
    before_sheet: Vector  # light and transmittance


@group("Clouds")
def cloud_layers(gas: Gas, segment: PathSegment) -> tuple[Transfer, Transfer, Scalar]:
    """The clouds before the mid-plane, those beyond it, and the mean angle of their light."""
    geodesic, circle = segment.geodesic, segment.geodesic.trajectory.circle
    first, last = ends = segment.end_places()
    near, far = segment.outside(gas.stream_end, ends)
    middle, half = (near + far) / 2, maximum(far - near, 0) / 2
    fit, per_angle = LocalFit.of(geodesic, middle, half), 1 / geodesic.trajectory.impact
    climb = circle.height_at(far) - circle.height_at(near)

    # Each image is thinner than the last, and gets half as many steps.
    in_radii = 2 * half * sqrt(first.radius * last.radius) * per_angle
    wanted = maximum(in_radii / _ADAPTIVE_STEP, abs(climb) / gas.thickness) + 1
    is_even = segment.order > 0.5
    usual = floor(_STEPS * constant(0.5) ** segment.order + 0.5)
    taken = segment.samples(gas.closeness * (1 - is_even) * _CLOSE_STEPS + usual, wanted)
    cells = length(vector(far - near, climb, log(last.radius / first.radius)) * gas.cloud_cells)
    is_far = smoothstep(*_FAR, geodesic.head_start / gas.outer) * (not geodesic.is_adaptive)
    evenness = mix(smoothstep(*_SHORT, cells) * -is_far + is_far, 1, is_even)
    lot = (geodesic.jitter * 2 - 1) * (gas.closeness * _RIVALRY) + 0.5
    slices = minimum(taken - 1, _EVEN_SLICES)
    has_no_sheet = 1 - (cloud_field.fraction(gas) < 1)
    to_cells = (defocusing(middle) + _FIELD_SLANT) * gas.cloud_cells.z
    octaves = Octaves.within(
        geodesic.footprint(fit.at(-half / 2)) * to_cells, Clouds.DETAIL, Clouds.ROUGHNESS
    )
    stir = minimum(gas.settings.disk_turbulence, Clouds.MOST_STIR)
    unseen_field = sqrt(1 - octaves.variance) * stir * CloudBlur.OF_UNSEEN

    def step(index: Scalar, at: Scalar, so_far: _CloudsSoFar) -> tuple[Scalar, _CloudsSoFar]:
        point, last = fit.at(at), so_far.last
        # A short crossing begins and ends where the gas does, and there are no clouds to find.
        has_ended = mix(at > half * 0.999, 1, is_even) * (index > slices - 0.5)
        is_end = mix(has_ended, 1, index < 0.5)
        stirred = 1 - is_end * evenness
        # No step can be skipped, but its noise can be cut to one octave where it is not seen.
        detail = octaves.detail * (stirred * so_far.transmittance > OPAQUE)
        field = cloud_field.field(gas, point, stirred, octaves._replace(detail=detail))
        blur = minimum(geodesic.footprint(point) * (to_cells * CloudBlur.PER_CELL), CloudBlur.MOST)
        blur = maximum(blur, unseen_field)
        here = _FieldSample(at, point.radius, blur * CloudBlur.SWELLING + field)
        per_radius = here.radius * per_angle
        # The first sample only begins a slice.
        reach = (here.angle - last.angle) * per_radius * (index > 0)
        met = cloud_field.slice_between(gas, last.field, here.field, here.radius, reach, blur)
        angle, radius = (mix(*ends, met.filled) for ends in zip(here[:2], last[:2], strict=True))
        transmittance = so_far.transmittance * exp(-met.optical_depth)
        light = (so_far.transmittance - transmittance) * met.glow * cloud_field.heat(gas, radius)
        moments = vector(1, angle, so_far.transmittance) * light + so_far.moments

        goes_on = last.field > 0
        current = _Cloud(
            mix(angle, so_far.current.entry, goes_on),
            so_far.current.light * goes_on + light * met.cloudiness,
        )
        is_chosen = current.light > moments.x * lot
        chosen = pairwise(partial(mix, fraction=is_chosen), so_far.chosen, current)
        is_before = last.angle < segment.centre - middle
        before_sheet = mix(so_far.before_sheet, vector(moments.x, transmittance, 0), is_before)
        before_sheet = choose_per_frame(has_no_sheet, so_far.before_sheet, before_sheet)

        rest, left = half - here.angle, maximum(taken - 1 - index, 1)
        shortening = 1 - _CLOSE_UP[0] / (point.delay + (geodesic.head_start + _CLOSE_UP[1]))
        wanted = (abs(here.field) * _PER_FIELD + _SHORTEST) * shortening / per_radius
        stride = clamp(wanted, rest / left**2, rest * minimum(2 / left, 1))
        even = minimum(half * (2 / slices), rest)
        ahead = here.angle + choose_per_frame(is_even, even, mix(stride, even, evenness))
        return ahead, _CloudsSoFar(here, current, chosen, transmittance, moments, before_sheet)

    one, none = constant(1), _Cloud(-half, constant(0))
    unseen = _CloudsSoFar(
        _FieldSample(-half, one, -one), none, none, one, vector(1e-30, 0, 0), vector(0, 1, 0)
    )
    seen = march(-floor(-taken), (-half, unseen), step, at_once=1 + has_no_sheet)
    return *_shaded(gas, geodesic, middle, fit, seen), middle + seen.moments.y / seen.moments.x


def _shaded(
    gas: Gas, geodesic: Geodesic, middle: Scalar, fit: LocalFit, seen: _CloudsSoFar
) -> tuple[Transfer, Transfer]:
    total = seen.moments.x
    means = seen.moments / total
    centre, entry = fit.at(means.y), fit.at(seen.chosen.entry)
    glow = total / (cloud_field.heat(gas, centre.radius) * maximum(1 - seen.transmittance, 1e-6))
    # From afar, clouds are seen edge on and behind one another. From close by, their faces are.
    slant = clamp((entry.delay + geodesic.head_start) / entry.radius * 1.2, *_DETAIL_SLANT)
    footprint = geodesic.footprint(entry) * (defocusing(middle + seen.chosen.entry) + slant)
    prominence = seen.chosen.light / total + gas.closeness * _CLOSE_PROMINENCE
    strength = smoothstep(*_PROMINENCE, prominence)
    detail = cloud_field.detail(gas, entry, footprint, strength)
    depth = -log(maximum(seen.transmittance, 1e-12))
    source, fraying = cloud_field.skin(gas, geodesic.photon, centre, detail, glow, means.z, depth)
    clear = exp(-depth * fraying)
    whole = Transfer(source * (1 - clear), clear)
    nearer = Transfer(whole.radiance * (seen.before_sheet.x / total), seen.before_sheet.y**fraying)
    return nearer, whole.beyond(nearer)
