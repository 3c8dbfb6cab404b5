"""The picture's own gas along one ray, in stages. A ray pays only for those that it meets."""

from typing import Protocol

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import floor, length, maximum, mix, smoothstep, vector
from ...expr.structure import unfolded
from ..geodesics.bounds import Wedge
from ..geodesics.segment import Geodesic
from ..integrators.compositing import Media
from ..media.disk.glow import radiance
from ..media.gas import Gas
from ..media.transfer import Layer, Transfer, composited

_HIDDEN = 0.003  # the transmittance behind which nothing counts
_GUESSES = 3  # in the first crossing. One more, in the middle of the second, counts as many


class RayBatch(Protocol):
    """The rays of all probes."""

    def keep[T](self, values: T, wanted: Scalar = ...) -> T:
        """Computes at most four numbers, once, for the rays that want them. Others get 0."""

    def summed(self, value: Vector) -> Vector:
        """Over the rays of a probe."""

    def drop(self, unwanted: Scalar) -> None: ...


@group("Ray's Promise")
def promise(media: Media, geodesic: Geodesic) -> Vector:
    """Guesses that need no noise: the disk's light, and whether it, and other media, are met."""
    light = met = others = constant(0)
    for bounds in media.bounds:
        is_met = bounds.crossings(geodesic).segment(geodesic, 0).is_met
        if isinstance(bounds, Wedge):
            light, met = _disk_light(media.gas, bounds, geodesic), maximum(met, is_met)
        else:
            others = maximum(others, is_met)
    return vector(light, met, others)


def _disk_light(gas: Gas, wedge: Wedge, geodesic: Geodesic) -> Scalar:
    def add(index: Scalar, total: Scalar) -> Scalar:
        order = floor((index + 0.5) / _GUESSES)
        segment = wedge.crossings(geodesic).segment(geodesic, order)
        angle = mix(segment.start, segment.finish, mix((index + 0.5) / _GUESSES, 0.5, order))
        radius = geodesic.trajectory.place(angle).radius
        glow = radiance(gas, geodesic.photon, maximum(radius, gas.inner * 1.05), unfolded(1))
        weight = mix(1, _GUESSES, order) * segment.is_met * smoothstep(0.6, 1, radius / gas.inner)
        return total + length(glow) * weight

    return repeat(_GUESSES + 1, constant(0), add)


def gather(media: Media, geodesic: Geodesic, batch: RayBatch) -> Vector:
    layers = []
    for medium, bounds in zip(media.members, media.bounds, strict=True):
        crossings, seen = batch.keep(bounds.crossings(geodesic)), constant(1)
        for order in range(bounds.most_crossings):
            segment = crossings.segment(geodesic, order)
            light, clear = medium.layer(media.gas, segment).transfer
            light, opacity = batch.keep((light, 1 - clear), segment.is_met * (seen > _HIDDEN))
            layers.append(Layer(Transfer(light, 1 - opacity), segment.centre))
            seen *= 1 - opacity
    return composited(layers).radiance
