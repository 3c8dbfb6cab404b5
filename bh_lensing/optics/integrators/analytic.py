"""The integrator for ordinary nodes, which can neither step until done nor branch."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...expr import Vector, group
from ..geodesics.analytic import Solver, follow
from ..geodesics.observer import Shift
from ..hole import Hole
from ..media.turbulence import Clock
from . import one_hole, several_holes
from .ray import Ray, Sky, Traced


@dataclass(frozen=True)
class Analytic:
    solve: Solver | None = None  # in place of a lone hole's own spacetime: the cache
    is_scripted = False

    def sky_direction(self, holes: Sequence[Hole], origin: Vector, view: Vector) -> Vector:
        return sky_of(tuple(holes), origin, view, self.solve).direction

    def trace(
        self, holes: Sequence[Hole], clock: Clock, ray: Ray, shift: Shift | None = None
    ) -> Traced:
        if len(holes) > 1:
            return several_holes.trace(holes, clock, ray, shift)
        return one_hole.trace(holes[0], clock, ray, shift, self.solve)


@group("Sky Direction")
def sky_of(
    holes: tuple[Hole, ...], origin: Vector, view: Vector, solve: Solver | None = None
) -> Sky:
    if len(holes) > 1:
        return several_holes.sky_of(holes, origin, view)
    flyby = follow(holes[0], origin, view, solve)
    return Sky(flyby.sky, flyby.escapes, flyby.shift)
