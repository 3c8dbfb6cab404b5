"""Gathers a medium that is known only at points, in steps of about equal length."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise as neighbours
from typing import NamedTuple

from ...expr import Scalar, Vector, constant
from ...expr.functions import (
    acos,
    atan2,
    clamp,
    cos,
    dot,
    exp,
    length,
    maximum,
    minimum,
    mix,
    normalize,
    sin,
    vector,
)
from ...expr.ordering import computed_after, in_turn, march
from ...expr.structure import pairwise
from ..geodesics.fits import ChebyshevFit
from ..geodesics.segment import PathPoint, PathSegment
from ..geodesics.trajectory import Interval
from .transfer import Layer, Transfer

_LONGEST = 11.0  # radians that are followed: later images are thinner than any pixel
_USUAL_SWEEP = 2.0  # radians, over which a script spreads as many samples as nodes have in all


class Sample(NamedTuple):
    point: PathPoint
    outflow: Scalar  # the cosine between the light's way and the way out from the hole


class Coefficients(NamedTuple):
    source: Vector  # radiance, were it opaque
    extinction: Scalar  # optical depth per M
    emission: Vector = constant((0, 0, 0))  # radiance per M, of gas that absorbs nothing


class _Gathered(NamedTuple):
    whole: Transfer
    before_cuts: tuple[Transfer, ...]
    delay: Scalar


def marched_span(segment: PathSegment) -> Interval:
    """The horizon itself is left out, where rounding alone decides the frame drag."""
    trajectory = segment.geodesic.trajectory
    far = minimum(segment.finish, trajectory.end * (0.998 + 0.002 * trajectory.escapes))
    return Interval(minimum(segment.start, far), minimum(far, segment.start + _LONGEST))


def marched(
    coefficients: Callable[[Sample], Coefficients],
    segment: PathSegment,
    fit: ChebyshevFit,
    span: Interval,
    samples: Scalar,
    cuts: Sequence[Scalar],
) -> tuple[Layer, ...]:
    geodesic, (near, far) = segment.geodesic, span
    samples = segment.samples(samples, samples * (far - near) / _USUAL_SWEEP + samples / 10)
    # With its angles scaled, a path is nearly a straight line, along which the steps are equal.
    # It is a change of variable, so a poor likeness costs noise, not light.
    first, middle, last = in_turn(lambda at: fit.at(at)[1], (near, (near + far) / 2, far))
    opening = 2 * acos(clamp((middle / first + middle / last) / 2, 1e-4, 0.9999))
    stride = vector(last * cos(opening) - first, last * sin(opening), 0) * (1 / samples)
    scale = (far - near) / opening
    sweep = scale * first * stride.y / geodesic.trajectory.impact

    def step(_: Scalar, on_line: Vector, so_far: _Gathered) -> tuple[Vector, _Gathered]:
        angle = near + atan2(on_line.y, on_line.x) * scale
        direction, radius, _ = fit.at(angle)
        way = (radius / length(on_line)) ** 2 * sweep
        duration = way / maximum(1 - 2 / radius, 0.1)
        point = PathPoint(direction, constant(0), radius, so_far.delay + duration * geodesic.jitter)
        outflow = -dot(normalize(on_line), normalize(stride))
        source, extinction, emission = coefficients(Sample(point, outflow))
        radiance, seen = so_far.whole
        left = seen * exp(-extinction * way)
        whole = Transfer(radiance + source * (seen - left) + emission * (seen * way), left)
        before_cuts = tuple(
            pairwise(partial(mix, fraction=angle < cut), before, whole)
            for cut, before in zip(cuts, so_far.before_cuts, strict=True)
        )
        return on_line + stride, _Gathered(whole, before_cuts, so_far.delay + duration)

    delay = geodesic.delay(geodesic.trajectory.place(computed_after(near, last)))
    start = computed_after(vector(first, 0, 0) + stride * geodesic.jitter, delay)
    nothing = _Gathered(Transfer.clear(), (Transfer.clear(),) * len(cuts), delay)
    whole, before_cuts, _ = march(samples, (start, nothing), step)
    depths = (
        [cuts[0] - 1, *((a + b) / 2 for a, b in neighbours(cuts)), cuts[-1] + 1] if cuts else [near]
    )
    parts = neighbours((Transfer.clear(), *before_cuts, whole))
    return tuple(Layer(b.beyond(a), depth) for (a, b), depth in zip(parts, depths, strict=True))
