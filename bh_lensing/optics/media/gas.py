"""What is the same for all of a hole's gas, and what the gas needs to know of a ray."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ...expr import Scalar, Vector, group
from ...expr.functions import clamp, maximum, mix, sqrt, vector
from ...expr.rolling import selected
from ..appearance import Clouds, Haze
from ..geodesics.segment import Photon
from ..hole import Hole, Style, time_at
from ..own import Source
from ..settings import Settings
from ..spacetime.orbits import CircularOrbits, PageThorne, hottest_radius
from .turbulence import Clock, Flow

_CLOSE, _FAR = 1.1, 1.6  # disk radii to the camera


@dataclass(frozen=True)
class Gas:
    settings: Settings
    style: Style
    orbits: CircularOrbits
    inner: Scalar
    outer: Scalar
    furthest: Scalar  # the greater of the two
    per_width: Scalar  # over the distance between them
    stream_end: Scalar  # by this radius, the clouds that spiral in from the inner edge have faded
    cloud_cells: (
        Vector  # of their noise: to a radian, a unit of the direction's z, an e-fold of radius
    )
    thickness: Scalar
    profile: PageThorne
    profile_scale: Scalar  # maps a disk that starts inside the last stable orbit onto the profile
    peak_flux: Scalar
    flow: Flow
    time: Scalar  # the hole's, which unlike the flow's never wraps
    own: tuple[Source, ...]
    closeness: Scalar  # of the camera, for a whole frame: 0 from afar, and 1 over the disk
    styles: tuple[tuple[Scalar, Style], ...] = ()  # in a loop over holes: 1 for the present one's

    def in_its_style[N](self, switch: str, function: Callable[["Gas"], N]) -> N:
        """For what depends on a field of `style` that may differ between the holes of a loop."""
        weights: dict[Any, Scalar] = {}
        for weight, style in self.styles:
            value = getattr(style, switch)
            weights[value] = weight + weights.get(value, 0)
        if len(weights) < 2:
            return function(self)
        restyled = (replace(self, style=replace(self.style, **{switch: one})) for one in weights)
        return selected(list(map(function, restyled)), list(weights.values()))

    def within(self, radius: Scalar) -> Scalar:
        return clamp(radius, self.inner, self.furthest)

    def seen_shifts(self, photon: Photon, doppler: Scalar, clock: Scalar) -> tuple[Scalar, Scalar]:
        """Observed over emitted frequency, as dialled for colour and for brightness."""
        dials, motion = self.settings, photon.shift.motion
        own, seen = (one**dials.gravitational_redshift for one in (clock, photon.shift.gravity))
        # So bracketed, the first half is as a rule the opacity's, and the second is the ray's.
        return (
            (doppler**dials.doppler_colour * own) * (seen * motion**dials.observer_colour),
            (doppler**dials.doppler_beaming * own) * (seen * motion**dials.observer_beaming),
        )


def disk_radii(settings: Settings, orbits: CircularOrbits) -> tuple[Scalar, Scalar]:
    """Inner and outer. The outer is 0 if there is no room for gas."""
    chosen = maximum(settings.disk_inner, orbits.photon * 1.02)
    inner = mix(orbits.innermost_stable, chosen, settings.disk_inner > 0)
    return inner, settings.disk_outer * (settings.disk_outer > inner)


@group("Gas")
def gas_of(hole: Hole, clock: Clock) -> Gas:
    settings, orbits = hole.settings, hole.orbits
    stable = orbits.innermost_stable
    inner, outer = disk_radii(settings, orbits)
    profile_scale = maximum(stable / inner, 1)
    profile, thickness = orbits.profile, maximum(settings.disk_thickness, 1e-4)
    outer *= hole.frame.present
    cells = vector(Clouds.AROUND, Clouds.UPWARD / (Haze.TOP * thickness), Clouds.OUTWARD)
    streams = clamp(orbits.photon * Clouds.DARK_GAP, *(inner * one for one in Clouds.STREAM_END))
    return Gas(
        settings=settings,
        style=replace(
            hole.style, spacetime=Style.spacetime, observer="HOVER"
        ),  # gas cares for neither
        orbits=orbits,
        inner=inner,
        outer=outer,
        furthest=maximum(outer, inner),
        per_width=1 / maximum(outer - inner, 1e-6),
        stream_end=maximum(streams, mix(orbits.photon, inner, 0.1)),
        cloud_cells=cells * sqrt(settings.disk_pattern_scale),
        thickness=thickness,
        profile=profile,
        profile_scale=profile_scale,
        peak_flux=profile.flux(maximum(hottest_radius(stable), inner)),
        flow=Flow.of(settings, orbits, inner, clock),
        time=time_at(settings, clock.seconds),
        own=hole.own,
        closeness=clamp((hole.camera_radius / maximum(outer, 1) - _FAR) / (_CLOSE - _FAR)),
    )
