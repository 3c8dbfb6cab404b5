"""What another hole does to a lamp's light: it is a thin lens, whose disk hides its images."""

from typing import NamedTuple

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import clamp, distance, dot, exp, length, maximum, mix, normalize, sqrt
from ..hole import Frame, Hole
from ..media.disk.sheet import streaked_sheet
from ..media.gas import Gas, gas_of
from ..media.unbent import Glance
from .irradiance import ANY_CLOCK

# A ray is bent by 4 / (b - this), within 4% of the exact angle from an impact parameter of 7 M.
_STRONG_FIELD = 3.1
_DIP = 1.2  # M, by which a ray comes nearer than its impact parameter
_CAUSTIC = 0.15  # M. So near the axis, the magnification stops growing


class LensedLight(NamedTuple):
    gain: Scalar
    rise: Scalar  # by which the sine of its mean elevation, as it leaves the lamp, is greater


@group("Past Another Hole")
def past_hole(hole: Hole, other: Hole, point: Vector, lit: Vector) -> LensedLight:
    """For light from a `point` to one that is `lit`, both in the frame of its `hole`."""
    own, frame = hole.frame, other.frame
    source, target = (frame.local_point(own.scene_point(one)) for one in (point, lit))
    apart, heading = distance(source, target), normalize(target - source)
    before = clamp(-dot(source, heading), 0, apart)
    nearest = source + heading * before
    miss = maximum(length(nearest), 1e-6)
    einstein = 4 * before * (1 - before / apart)  # the square of the ring's radius
    is_between = einstein / (einstein + 1)
    least = _STRONG_FIELD * is_between

    gas = gas_of(other.restyled(disk="NONE" if other.style.disk == "NONE" else "THIN"), ANY_CLOCK)
    gain = rise = constant(0)
    for side in 1, -1:
        # The lens equation, b - offset = einstein / (b - least), and its derivative.
        offset = miss * side
        root = sqrt((offset - least) ** 2 + 4 * einstein)
        beyond = (offset - least + root) / 2
        impact = least + beyond
        magnified = impact * beyond / (root * sqrt(miss**2 + _CAUSTIC**2))
        corner = nearest * ((impact - _DIP * is_between) / offset)
        image = magnified * _clear(gas, source, corner) * _clear(gas, corner, target)
        gain += image
        rise += image * abs(_leaving(own, frame, corner - source + heading * 1e-3).z)
    rise = rise / maximum(gain, 1e-9) - abs(_leaving(own, frame, heading).z)
    # Deeper in the other's field, the images are smaller and bluer.
    lapse, settings = sqrt(maximum(1 - 2 / length(target), 1 / 3)), hole.settings
    shift = lapse**-settings.gravitational_redshift
    gain *= lapse**2 * hole.style.palette.gain(settings.disk_temperature, shift)
    return LensedLight(mix(1, gain, frame.present), rise * frame.present)


def _leaving(own: Frame, frame: Frame, direction: Vector) -> Vector:
    return normalize(own.local_direction(frame.scene_direction(direction)))


@group("Through a Disk")
def _clear(gas: Gas, start: Vector, finish: Vector) -> Scalar:
    """The transmittance of a straight segment, with all the gas taken for an even sheet."""
    if gas.style.disk == "NONE":
        return constant(1)
    fraction = clamp(start.z / (start.z - finish.z))
    glance = Glance(mix(start, finish, fraction), normalize(finish - start))
    radius, steepness = gas.within(length(glance.point)), abs(glance.towards_viewer.z)
    sheet = streaked_sheet(gas, glance.photon, radius, steepness, constant(0), constant(0))
    return exp(-sheet.optical_depth * (start.z * finish.z < 0))
