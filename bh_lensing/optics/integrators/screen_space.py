"""The integrator for EEVEE's lens, which finds objects in the depth buffer.

A shader cannot read the colour buffer, but a Refraction BSDF can. So once a ray's surface is found,
the lens refracts straight towards it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...expr import Light, Scalar, Vector, constant, group
from ...expr.blender import both, choose_per_frame, emission, node, only_where
from ...expr.functions import (
    atan2,
    cross,
    dot,
    length,
    minimum,
    mix,
    normalize,
    smoothstep,
)
from ..geodesics.clocks import object_tint
from ..geodesics.multi_plane import lens_planes
from ..geodesics.observer import Shift
from ..geodesics.osculation import OsculatingRay
from ..geodesics.polyline import Polyline
from ..geodesics.segment import ENDLESS
from ..geodesics.trajectory import SolvedTrajectory, Trajectory
from ..hole import Frame, Hole
from ..media.transfer import Transfer
from ..media.turbulence import Clock
from .analytic import sky_of
from .backdrop import Backdrop
from .compositing import Media, rolled_transfer
from .depth_buffer import Screen, Sighting, from_view, march
from .ray import Ray, Sky, Traced
from .rolled import along_each, flyby_of, journey_past
from .several_holes import Journey

_IOR = 510 / 8  # it bends by up to 89 degrees, and EEVEE's ten bits hold it exactly
_EASING = 0.6
_SEAM = (0.05, 0.3)  # of `Screen.margin`
_FAINTEST = 1e-5

type _Seen = tuple[Sky, tuple[Vector, Vector] | None, Sighting, Transfer]


@dataclass(frozen=True)
class ScreenSpace:
    deviation: Scalar  # as `Rolled` has it
    screen: Screen
    has_objects: Scalar  # for a whole frame, as is the next
    clear_film: Scalar
    air: Vector  # the fraction of the World that lies in front
    is_scripted = False

    def sky_direction(self, holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector:
        return sky_of(tuple(holes), origin, view).direction

    def trace(
        self, holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None
    ) -> Traced:
        past = self._past_several if len(holes) > 1 else self._past_one
        sky, slopes, sighting, seen = past(holes, clock, ray)

        def over(backdrop: Backdrop) -> Light:
            return self.drawn(holes, ray, sky, sighting, seen, backdrop.flattened().colour)

        return Traced(*sky, None, over, lambda _: seen, slopes=slopes)

    def along(self, frame: Frame, path: Trajectory, ray: Ray, sky: Sky) -> tuple[Sighting, Scalar]:
        """What a ray meets past one hole, and the angle at which its path ends."""
        return _along(self.screen, frame, path, sky, ray.jitter)

    def among(self, holes: Sequence[Hole], ray: Ray, journey: Journey) -> Sighting:
        """As in Cycles, an approximate light model bends objects by the nearest hole alone."""
        if journey.chords:
            return _along_chords(self.screen, journey.chords, journey.sky, ray.jitter)
        nearest = lens_planes(holes, ray.origin, ray.view)[0]
        sky = Sky(nearest.sky, nearest.escapes, nearest.shift)
        return self.along(nearest.hole.frame, nearest.geodesic(ray.jitter).trajectory, ray, sky)[0]

    def drawn(
        self,
        holes: Sequence[Hole],
        ray: Ray,
        sky: Sky,
        sighting: Sighting,
        gas: Transfer,
        behind: Vector,
    ) -> Light:
        # Among several holes, what spin does to a clock is not worth its uniforms.
        still = (replace(one, settings=replace(one.settings, spin=constant(0))) for one in holes)
        tint = object_tint(
            tuple(still if holes[1:] else holes), ray.origin, sighting.point, sky.shift
        )
        return _drawn(self, ray.view, sighting, tint, gas, behind, sky.escapes)

    def _past_one(self, holes: Sequence[Hole], clock: Clock, ray: Ray) -> _Seen:
        hole = holes[0]
        sky, slopes, geodesic = flyby_of(hole, ray, None, self.deviation)
        found = self.along(hole.frame, geodesic.trajectory, ray, sky)
        missed = Sighting.missed(), constant(ENDLESS)
        sighting, stop = choose_per_frame(self.has_objects, found, missed)
        return sky, slopes, sighting, rolled_transfer(Media.of(hole, clock), geodesic.until(stop))

    def _past_several(self, holes: Sequence[Hole], clock: Clock, ray: Ray) -> _Seen:
        journey = journey_past(holes, clock, ray._replace(kept_from=from_view(self.screen.here)))
        sky, rays, _, slopes, _ = journey
        found = self.among(holes, ray, journey)
        sighting = choose_per_frame(self.has_objects, found, Sighting.missed())
        cut = [
            one and _cut(hole.frame, one, sighting) for hole, one in zip(holes, rays, strict=True)
        ]
        return sky, slopes, sighting, along_each(holes, clock, cut, sky.shift, ray)


@group("Objects on Screen")
def _along(
    screen: Screen, frame: Frame, path: Trajectory, sky: Sky, jitter: Scalar
) -> tuple[Sighting, Scalar]:
    assert isinstance(path, SolvedTrajectory)
    outward, start = path.circle.start, frame.local_point(from_view(screen.here))
    begin = minimum(atan2(length(cross(outward, start)), dot(outward, start)), 0.95 * path.end)

    def angle_at(fraction: Scalar) -> Scalar:
        return mix(begin, path.end, _eased(fraction))

    def point_at(fraction: Scalar) -> Vector:
        angle = angle_at(fraction)
        place = path.outline(angle)
        return frame.scene_point(path.direction(angle, place) * place.radius)

    sighting = march(screen, point_at, sky.direction, sky.escapes, jitter)
    return sighting, mix(angle_at(minimum(sighting.fraction, 1)), ENDLESS, sighting.fraction > 1)


@group("Objects on Screen")
def _along_chords(screen: Screen, chords: Polyline, sky: Sky, jitter: Scalar) -> Sighting:
    def point_at(fraction: Scalar) -> Vector:
        return chords.point_at(_eased(fraction))

    return march(screen, point_at, sky.direction, sky.escapes, jitter)


def _eased(fraction: Scalar) -> Scalar:
    """A ray crosses the screen fastest as it leaves."""
    return fraction * (1 + _EASING * (1 - fraction))


@group("Ray to Object")
def _cut(frame: Frame, ray: OsculatingRay, sighting: Sighting) -> OsculatingRay:
    start, end = ray.sight.origin, frame.local_point(sighting.point)
    swept = atan2(length(cross(start, end)), dot(start, end))
    is_ahead = dot(end - start, ray.sight.view) > 0
    # A second image's ray has gone the longer way round.
    is_round = dot(cross(start, end), cross(start, ray.sight.view)) < 0
    stop = mix(swept, math.tau - swept, is_round) * is_ahead
    return ray._replace(stop=minimum(ray.stop, mix(stop, ENDLESS, sighting.fraction > 1)))


@group("Draw Lens")
def _drawn(
    lens: ScreenSpace,
    view: Vector,
    sighting: Sighting,
    tint: Vector,
    gas: Transfer,
    sky: Vector,
    escapes: Scalar,
) -> Light:
    found, way = sighting.found, sighting.point - from_view(lens.screen.here)
    # Where a surface cuts the lens, a pixel's error would be a wide angle.
    aim = normalize(mix(view, normalize(way), smoothstep(*_SEAM, length(way) / lens.screen.margin)))
    inputs = {
        "Color": tint * (gas.transmittance * found),
        "Roughness": constant(0),
        "IOR": constant(_IOR),
        "Normal": view - aim * _IOR,
    }
    refraction = node("ShaderNodeBsdfRefraction", inputs).light()
    to_sky = gas.transmittance * (1 - found)

    over_sky = emission(gas.radiance + sky * to_sky + lens.air * (1 - found))
    kept = gas.radiance + sky * (to_sky * (1 - escapes))  # with a wormhole's far side
    # EEVEE dims what a surface emits by its holdout.
    clearness = minimum(to_sky * escapes, 1 - _FAINTEST * (length(kept) > _FAINTEST))
    holdout = only_where(clearness, node("ShaderNodeHoldout").light())
    over_film = both(emission(kept * (1 / (1 - clearness))), holdout)
    picture = choose_per_frame(lens.clear_film, over_film, over_sky)
    return choose_per_frame(lens.has_objects, both(picture, refraction), picture)
