"""Another hole, which magnifies this one's light, or hides it, for a station that is behind it."""

from dataclasses import replace
from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import (
    cross,
    distance,
    dot,
    exp,
    length,
    log,
    maximum,
    mix,
    normalize,
    rotate_z,
    smoothstep,
)
from ..hole import Frame, Hole, Style, fixed_hole
from ..media.gas import disk_radii
from ..sampled.leg import follow
from ..spacetime import Kerr
from ..spacetime.path import place_at

_IN_FRONT = 0.6, 0.85  # cosines, at this hole, between the station and the other
_FADE = 0.7, 0.95  # of the way across a disk, where a slanting ray starts to get through


class Neighbour(NamedTuple):
    frame: Frame  # in this hole's frame and M
    spin: Scalar
    inner: Scalar
    outer: Scalar
    density: Scalar
    dark: Hole | None  # all of it but its light, where the picture leaps past the two

    @staticmethod
    def of(other: Hole, own: Frame, is_leapt: bool) -> "Neighbour":
        far, settings = other.frame, other.settings
        axes = map(own.local_direction, (far.x_axis, far.y_axis, far.z_axis))
        frame = Frame(own.local_point(far.centre), *axes, far.unit / own.unit, far.present)  # type: ignore[call-arg]
        density = settings.disk_density * (other.style.disk != "NONE")
        plain = Style(Kerr(), other.style.disk, quality=other.style.quality)
        dark = Hole(frame, replace(settings, disk_brightness=constant(0)), plain)
        radii = disk_radii(settings, other.orbits)
        return Neighbour(frame, settings.spin, *radii, density, dark if is_leapt else None)

    def sway(self, origin: Vector) -> Scalar:
        """1 if it is in front of this hole. From the side, it only moves this one's image."""
        cosine = dot(normalize(origin), normalize(self.frame.centre))
        return smoothstep(*_IN_FRONT, cosine) * self.frame.present

    def delay(self, origin: Vector) -> Scalar:
        """Shapiro's, from this hole. No ray that gets by passes through the other's centre."""
        frame, direct = self.frame, length(origin)
        by_way = length(frame.centre) + distance(origin, frame.centre)
        ratio = (by_way + direct) / maximum(by_way - direct, frame.unit)
        return 2 * frame.unit * log(ratio) * frame.present


@group("Past Neighbour")
def passed(other: Neighbour, origin: Vector, view: Vector) -> tuple[Vector, Vector, Scalar]:
    """The straight ray that leaves it, as an origin and a view, and the share that gets by."""
    frame, sway = other.frame, other.sway(origin)
    # A ray that ends at this hole has only a part of the other's bend.
    share = smoothstep(-1.1, 1, dot(normalize(origin), normalize(frame.centre)))
    frame = replace(frame, unit=frame.unit * share)
    plain = fixed_hole(Style(Kerr()), {"spin": other.spin})
    leg = follow(Hole(frame, plain.settings, plain.style), origin, view)
    path, sight = leg.path, leg.sight
    crossing, last = path.circle.first_crossing, place_at(path, path.end)
    normal = rotate_z(cross(path.circle.start, path.circle.across), last.twist)
    miss = normalize(cross(path.sky, normal)) * length(cross(sight.origin, sight.view))
    start = frame.scene_point(miss + path.sky * dot(sight.origin, sight.view))

    outward = (place_at(path, crossing).radius - other.inner) / (other.outer - other.inner)
    is_met = (crossing < path.end) * (outward > 0) * (other.outer > 0)
    hidden = is_met * (1 - smoothstep(*_FADE, outward)) * (1 - exp(-other.density))
    return start, leg.sky, mix(1, leg.escapes * (1 - hidden), sway)
