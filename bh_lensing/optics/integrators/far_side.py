"""The sky behind a wormhole. To all else, its mouth is a shadow, which this light fills."""

from dataclasses import replace

from ...expr import Scalar, Vector, group
from ...expr.functions import vector
from ...expr.textures import blended
from ..hole import Hole
from ..plate import Panorama
from ..sky.footprint import footprint
from ..sky.stars import star_field

_OTHER_SEED = 0.5  # the near side's are whole numbers


def has_far_stars(hole: Hole) -> bool:
    return hole.spacetime.has_far_side and hole.style.far_sky is None


@group("Far Sky")
def far_sky(
    hole: Hole, sky: Vector, slopes: tuple[Vector, Vector] | None, deviation: Scalar
) -> Vector:
    """In a direction of the scene. Only stars need the slopes, and their images' deviation."""
    settings, image = hole.settings, hole.style.far_sky
    if image is not None:
        colour, _ = blended(image, Panorama(vector(1, 1, 0)).place(as_environment(sky)))
        return colour * settings.far_sky_brightness
    assert slopes is not None
    other = replace(hole, settings=replace(settings, star_seed=settings.star_seed + _OTHER_SEED))
    direction, right, up = map(_to_its_galaxy, (sky, *slopes))
    seen = footprint(direction, right, up, deviation)
    return star_field(other, seen) * settings.far_sky_brightness


def as_environment(direction: Vector) -> Vector:
    """From the scene's frame to a `Panorama`'s. An Environment Texture's centre lies along +X."""
    return vector(-direction.y, direction.z, -direction.x)


def _to_its_galaxy(direction: Vector) -> Vector:
    """A turn, so that the band does not run on from the near side's."""
    return vector(direction.z, direction.y, -direction.x)
