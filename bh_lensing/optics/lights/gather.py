"""The picture's own gas along one ray, in stages. A ray pays only for those that it meets."""

from typing import Protocol

from ...expr import Scalar, Vector, constant, group, repeat
from ...expr.functions import floor, length, maximum, mix, smoothstep, vector
from ...expr.structure import unfolded
from ..integrators.backdrop import Veil
from ..media.gas import Gas
from ..media.glow import radiance
from ..sampled.glows import jet_passage
from ..sampled.passage import passage
from ..sampled.sightline import Sightline
from ..sampled.windows import disk_windows, jet_windows

_HIDDEN = 0.003  # the transmittance behind which nothing counts
_GUESSES = 3  # in each of two passages


class RayBatch(Protocol):
    """The rays of all probes."""

    def keep[T](self, values: T, wanted: Scalar = ...) -> T:
        """Computes at most four numbers, once, for the rays that want them. Others get 0."""

    def summed(self, value: Vector) -> Vector:
        """Over the rays of a probe."""

    def drop(self, unwanted: Scalar) -> None: ...


@group("Ray's Promise")
def promise(gas: Gas, sightline: Sightline) -> Vector:
    """Guesses that need no noise: the disk's light, whether it is met at all, and the jets'."""
    light = met = jets = constant(0)
    if gas.style.disk != "NONE":
        windows = disk_windows(gas, sightline)

        def add(index: Scalar, total: Scalar) -> Scalar:
            nth = floor((index + 0.5) / _GUESSES)
            window = windows.nth(nth)
            angle = mix(window.start, window.finish, (index + 0.5) / _GUESSES - nth)
            radius = sightline.track.place(angle).radius
            there = window.met * smoothstep(0.6, 1, radius / gas.inner)
            glow = radiance(gas, sightline.photon, maximum(radius, gas.inner * 1.05), unfolded(1))
            return total + length(glow) * there

        light, met = repeat(2 * _GUESSES, light, add), windows.nth(0).met
    if gas.style.jets:
        window = jet_windows(gas, sightline).nth(0)
        jets = window.met * (window.finish > window.start)
    return vector(light, met, jets)


def gather(gas: Gas, sightline: Sightline, batch: RayBatch) -> Vector:
    veil, jets, keep = Veil.clear(), [], batch.keep
    if gas.style.jets:
        cones = keep(jet_windows(gas, sightline))
        for window in map(cones.nth, range(2)):
            light = jet_passage(gas, sightline, window)
            jets.append((window.centre, keep(light, window.met)))
    if gas.style.disk != "NONE":
        windows = keep(disk_windows(gas, sightline))
        for index in range(len(gas.style.quality.haze_samples)):
            window = windows.nth(index)
            light, clear = passage(gas, sightline, window, index)
            light, opacity = keep((light, 1 - clear), window.met * (veil.transmittance > _HIDDEN))
            veil = veil.over(Veil(light, 1 - opacity))
            jets = [(at, one * mix(1, 1 - opacity, at > window.centre)) for at, one in jets]
    return sum((light for _, light in jets), veil.light)
