"""Where along a path the disk and the jets are.

The gas fills a wedge of latitudes, and a ray's latitude is a sine of the angle that it has swept.
So each passage through the gas is a known window of that angle, centred on a crossing of z = 0,
and no disk is too thin to be found.
"""

import math

from ...expr import Scalar, group
from ...expr.functions import (
    acos,
    asin,
    clamp,
    maximum,
    minimum,
    mix,
    sqrt,
)
from ..appearance import Haze
from ..media import clouds
from ..media.gas import Gas
from ..media.jets import EDGE
from .sightline import Sightline, Windows
from .track import Span

_PHOTON_SPHERE = 3.1  # and a little, inside which `within` tells no radii apart


@group("Windows")
def disk_windows(gas: Gas, sightline: Sightline) -> Windows:
    circle = sightline.track.circle
    half_width = asin(minimum(Haze.TOP * gas.thickness / circle.tilt, 1))
    half_width *= gas.style.disk == "VOLUME"
    return Windows.over(-circle.phase, half_width, *gas_span(gas, sightline))


def jet_windows(gas: Gas, sightline: Sightline) -> Windows:
    circle = sightline.track.circle
    near, far = sightline.track.within(gas.settings.jet_length)
    edge = sqrt(1 - (EDGE * gas.settings.jet_width) ** 2)
    half_width = acos(minimum(edge / circle.tilt, 1))
    centre = math.pi / 2 - circle.phase
    return Windows.over(centre, half_width, near, minimum(far, sightline.stop))


@group("Span of Gas")
def gas_span(gas: Gas, sightline: Sightline) -> Span:
    track = sightline.track
    near, far = track.within(maximum(gas.outer, 1e-3))
    # A captured ray that is inside the gas's inner edge has done with it.
    hollow = 0.88 * mix(gas.inner, gas.stream_end, clouds.share(gas) > 0)
    plunged = mix(minimum(track.within(hollow).near, far), far, track.escapes)
    far = mix(far, plunged, track.is_tight * (hollow > _PHOTON_SPHERE))
    return Span(near, minimum(far, sightline.stop) * (gas.outer > 0))


def haze_samples_of(gas: Gas) -> tuple[int, ...]:
    return () if gas.style.disk == "NONE" else gas.style.quality.haze_samples


def crossings(gas: Gas, sightline: Sightline) -> list[Scalar]:
    """The angle at which each passage that is drawn crosses z = 0."""
    first = disk_windows(gas, sightline).first_centre
    return [first + index * math.pi for index in range(len(haze_samples_of(gas)))]


def first_place(gas: Gas, sightline: Sightline) -> Scalar | None:
    """A path's first place finishes sums that all the others share, and whose terms are many."""
    if not haze_samples_of(gas):
        return None
    track = sightline.track
    first = track.place(clamp(crossings(gas, sightline)[0], 0, track.end))
    return first.radius + first.twist + first.travel_time
