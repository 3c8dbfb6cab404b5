"""A ray's whole way past one hole: from tables, from Kerr's closed form, or from the cache."""

from collections.abc import Callable
from typing import NamedTuple

from ...expr import Scalar, Vector
from ...expr.functions import length, mix
from ..hole import Hole
from ..spacetime.path import Path, Sight
from .observer import Shift, observe, total_shift
from .segment import ENDLESS, Geodesic

type Solver = Callable[[Scalar, Sight], Path]
"""From the spin and the sight."""


class Flyby(NamedTuple):
    hole: Hole
    sight: Sight
    path: Path
    shift: Shift
    sky: Vector  # in the scene
    escapes: Scalar

    def geodesic(self, jitter: Scalar) -> Geodesic:
        whole = Geodesic.of(self.path, self.shift, jitter, length(self.sight.origin))
        return whole.until(ENDLESS * self.hole.frame.present)


def follow(hole: Hole, origin: Vector, view: Vector, solve: Solver | None = None) -> Flyby:
    """One hole's effect on a ray that is given in the scene's frame and units."""
    sight, doppler = observe(hole, origin, view)
    path = solve(hole.spin, sight) if solve else hole.spacetime.path(sight, hole.spin)
    shift, present = total_shift(hole, doppler, path.blueshift), hole.frame.present
    sky = mix(view, hole.frame.scene_direction(path.sky), present)
    return Flyby(hole, sight, path, shift, sky, mix(1, path.escapes, present))
