"""EEVEE's lens where it may not be opaque, as in front of volumes and blended materials.

A blended surface can read the depth buffer but not the colour buffer. So it bends no object, and
only lays the gas and the shadow over those that are behind them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from ...expr import Light, Scalar, Vector, constant, group
from ...expr.blender import both, emission, node
from ...expr.functions import dot, length, maximum, minimum, mix
from ..geodesics.segment import ENDLESS
from ..geodesics.trajectory import Trajectory
from ..hole import Frame, Hole
from ..media.transfer import Transfer
from .depth_buffer import Screen, Sighting, from_view
from .ray import Ray, Sky
from .screen_space import ScreenSpace
from .several_holes import Journey


@dataclass(frozen=True)
class Overlay(ScreenSpace):
    def along(self, frame: Frame, path: Trajectory, ray: Ray, sky: Sky) -> tuple[Sighting, Scalar]:
        """The path ends where it is as far from the hole as the surface is."""
        sighting = _straight_behind(self.screen, (frame,), ray.view)
        near, far = path.within(length(frame.local_point(sighting.point)))
        return sighting, mix(ENDLESS, mix(far, near, sighting.fraction < 1), sighting.found)

    def among(self, holes: Sequence[Hole], ray: Ray, journey: Journey) -> Sighting:
        return _straight_behind(self.screen, tuple(one.frame for one in holes), ray.view)

    def drawn(
        self,
        holes: Sequence[Hole],
        ray: Ray,
        sky: Sky,
        sighting: Sighting,
        gas: Transfer,
        behind: Vector,
    ) -> Light:
        return _laid_over(self, sighting, gas, behind, sky.escapes)


@group("Object Behind")
def _straight_behind(screen: Screen, frames: tuple[Frame, ...], view: Vector) -> Sighting:
    """It counts as met only if it is in front of every hole."""
    texel = screen.read(screen.here)
    point = from_view(texel.point)
    gaps = (mix(1, dot(one.centre - point, view), one.present) for one in frames)
    is_met = texel.is_surface * (reduce(minimum, gaps) > 0)
    return Sighting(texel.is_surface, point, mix(Sighting.missed().fraction, constant(0), is_met))


@group("Draw Overlay")
def _laid_over(
    lens: Overlay, sighting: Sighting, gas: Transfer, sky: Vector, escapes: Scalar
) -> Light:
    is_open = maximum(escapes, sighting.fraction < 1)
    clear = gas.transmittance * is_open
    own = gas.radiance + sky * (gas.transmittance - clear)  # with a wormhole's far side
    # The World has this picture too, so over it the two must add up to one.
    whole = (gas.radiance + sky * gas.transmittance + lens.air) * (1 - clear)
    light = mix(whole, own, maximum(sighting.found, lens.clear_film))
    return both(emission(light), node("ShaderNodeBsdfTransparent", {"Color": clear}).light())
