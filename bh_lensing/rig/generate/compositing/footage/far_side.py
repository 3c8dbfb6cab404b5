"""What footage shows inside a wormhole's mouth: the sky that a render would."""

from typing import NamedTuple

import bpy

from .....expr import Scalar, Vector
from .....expr.blender import node
from .....expr.compositing import size_of
from .....optics.hole import Hole
from .....optics.integrators.far_side import far_sky
from .....optics.plate import Panorama, as_environment, footprint
from .....optics.sky.footprint import star_deviation
from .sampling import Beam, beam_of, filtered

_PIXEL_FILTER = 1.3  # by which a render's would widen a star


class FarView(NamedTuple):
    hole: Hole
    sky: Vector  # in the scene's frame, and zero outside the mouth
    pixel_angle: Scalar
    image: bpy.types.Image | None = None


def far_colour(view: FarView, place: Vector, size: Vector) -> Vector:
    beam, settings = beam_of(view.sky, place, size), view.hole.settings
    if view.image:
        image = node("CompositorNodeImage", image=view.image).opaque()
        area = footprint(Panorama(size_of(image)), *Beam(*map(as_environment, beam)))
        return filtered(image, area, True)[0] * settings.far_sky_brightness
    right, above = ((one - beam.sky) * (1 / view.pixel_angle) for one in beam[1:])
    deviation = star_deviation(settings, view.pixel_angle) * _PIXEL_FILTER
    return far_sky(view.hole, beam.sky, (right, above), deviation)
