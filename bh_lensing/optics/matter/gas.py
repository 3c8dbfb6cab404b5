"""What is the same for all of a hole's gas, and what the gas needs to know of a ray."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ...expr import Scalar, group
from ...expr.functions import (
    maximum,
    mix,
)
from ..hole import Hole, Settings, Style, time_at
from ..own import Source
from ..spacetime.observer import Shift
from ..spacetime.orbits import (
    CircularOrbits,
    PageThorne,
    hottest_radius,
)
from .turbulence import Clock, Flow


class Photon(NamedTuple):
    """What the gas needs to know of the ray that sees it."""

    angular_momentum: Scalar
    shift: Shift


@dataclass(frozen=True)
class Gas:
    settings: Settings
    style: Style
    orbits: CircularOrbits
    inner: Scalar
    outer: Scalar
    thickness: Scalar
    profile: PageThorne
    profile_scale: Scalar  # maps a disk that starts inside the last stable orbit onto the profile
    peak_flux: Scalar
    flow: Flow
    time: Scalar  # the hole's, which unlike the flow's never wraps
    own: tuple[Source, ...]

    def seen_shifts(self, photon: Photon, doppler: Scalar, clock: Scalar) -> tuple[Scalar, Scalar]:
        """Observed over emitted frequency, as dialled for colour and for brightness."""
        dials, motion = self.settings, photon.shift.motion
        gravity = (clock * photon.shift.gravity) ** dials.gravitational_redshift
        return (
            gravity * doppler**dials.doppler_colour * motion**dials.observer_colour,
            gravity * doppler**dials.doppler_beaming * motion**dials.observer_beaming,
        )


@group("Disk Radii")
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
    profile = orbits.profile
    return Gas(
        settings=settings,
        style=replace(
            hole.style, spacetime=Style.spacetime, observer="HOVER"
        ),  # gas cares for neither
        orbits=orbits,
        inner=inner,
        outer=outer * hole.frame.present,
        thickness=maximum(settings.disk_thickness, 1e-4),
        profile=profile,
        profile_scale=profile_scale,
        peak_flux=profile.flux(maximum(hottest_radius(stable), inner)),
        flow=Flow.of(settings, orbits, inner, clock),
        time=time_at(settings, clock.seconds),
        own=hole.own,
    )
