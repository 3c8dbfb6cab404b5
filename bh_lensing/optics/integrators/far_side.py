"""The sky behind a wormhole. To all else, its mouth is a shadow, which this light fills."""

from dataclasses import replace

from ...expr import Scalar, Vector, constant, group
from ...expr.functions import cross, dot, normalize, vector
from ...expr.textures import environment
from ..appearance import MilkyWay
from ..hole import Hole
from ..sky.footprint import footprint
from ..sky.stars import star_field

_OTHER_SEED = 0.5  # the near side's are whole numbers
# Chosen by eye: a bluer galaxy, whose bulge lies ahead of a camera that comes from -Y.
_CENTRE, _POLE = (-0.28, 0.96, 0.0), (0.576, 0.168, 0.8)
_TINT = (0.72, 0.98, 1.7)


def has_far_stars(hole: Hole) -> bool:
    return hole.spacetime.has_far_side and hole.style.far_sky is None


@group("Far Sky")
def far_sky(
    hole: Hole, sky: Vector, slopes: tuple[Vector, Vector] | None, deviation: Scalar
) -> Vector:
    """In a direction of the scene. Only stars need the slopes, and their images' deviation."""
    settings, image = hole.settings, hole.style.far_sky
    if image is not None:
        return environment(image, sky) * settings.far_sky_brightness
    assert slopes is not None
    other = replace(hole, settings=replace(settings, star_seed=settings.star_seed + _OTHER_SEED))
    direction, right, up = map(_to_its_galaxy, (sky, *slopes))
    seen = footprint(direction, right, up, deviation)
    return (
        hole.style.palette.filtered(star_field(other, seen), constant(_TINT))
        * settings.far_sky_brightness
    )


def _to_its_galaxy(direction: Vector) -> Vector:
    """The turn that takes this galaxy's axes to those of the one that the stars are drawn for."""
    pole, centre = normalize(MilkyWay.POLE), normalize(MilkyWay.CENTRE)
    axes = (_POLE, pole), (_CENTRE, centre), (cross(_POLE, _CENTRE), cross(pole, centre))
    return sum((to * dot(direction, own) for own, to in axes), vector(0, 0, 0))
